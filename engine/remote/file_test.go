package remote_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine/remote"
)

func numberedLines(from, to int) (text string) {
	for n := from; n < to; n++ {
		text += fmt.Sprintln("line", n)
	}
	return text
}

func TestAFollowedFileGoesOnWhereItsConnectionBroke(t *testing.T) {
	dir := t.TempDir()
	path, pidFile := filepath.Join(dir, "app.log"), filepath.Join(dir, "pid")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	write := func(text string, flag int) {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o600)
		must(err)
		_, err = file.WriteString(text)
		must(err)
		must(file.Close())
	}
	rotate := func(text string) {
		must(os.Rename(path, path+".1"))
		write(text, 0)
	}
	hangUp := func() {
		text, err := os.ReadFile(pidFile)
		must(err)
		pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
		must(err)
		must(syscall.Kill(-pid, syscall.SIGKILL))
	}
	write(numberedLines(0, 300)+"torn", 0)
	warnings := make(chan string, 10)
	ssh := remote.SSH{Command: `sh -c 'echo $$ >` + pidFile + `; exec sh' ssh`}
	file, err := ssh.FollowFile(t.Context(), remote.Address{Host: "host", Path: path}, func(text string) { warnings <- text })
	must(err)
	defer file.Close()
	expect := func(want string) {
		t.Helper()
		got := make([]byte, len(want))
		if _, err := io.ReadFull(file, got); string(got) != want || err != nil {
			t.Fatalf("got %.60q, %v; want %.60q", got, err, want)
		}
	}
	expect(numberedLines(0, 300) + "torn")

	hangUp()
	write(" and mended\n", os.O_APPEND)
	expect(" and mended\n")

	rotate(numberedLines(300, 600))
	expect(numberedLines(300, 600))
	hangUp()
	write("after a rotation", os.O_APPEND)
	expect("after a rotation")

	hangUp()
	rotate("rotated meanwhile\n")
	expect("\nrotated meanwhile\n")
	for _, want := range []string{"trying again", "trying again", "trying again", "last lines may be missing"} {
		if got := <-warnings; !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAFileOnAFrozenHostFails(t *testing.T) {
	frozen := remote.SSH{Command: `sh -c 'echo shardlog file follows; echo one; exec sleep 60' ssh`, Patience: 2 * time.Second}
	file, err := frozen.OpenFile(t.Context(), remote.Address{Host: "host", Path: "/app.log"})
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if text, err := io.ReadAll(file); string(text) != "one\n" || err == nil || !strings.Contains(err.Error(), "stopped answering") {
		t.Errorf("%q, %v", text, err)
	}
}
