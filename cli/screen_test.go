package cli

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// browse opens the screen on a file, with temporary files and the history in folders of the test's own.
func browse(t *testing.T, home, file string) (*exec.Cmd, *os.File) {
	t.Helper()
	cmd := shardlog(t, nil, file)
	cmd.Env = append(cmd.Env, "HOME="+home, "TMPDIR="+filepath.Join(home, "tmp"))
	must(t, os.MkdirAll(filepath.Join(home, "tmp"), 0o700))
	terminal := startOnTerminal(t, cmd)
	readUntil(t, terminal, "signed in")
	go io.Copy(io.Discard, terminal) //nolint:errcheck // it ends with the terminal
	return cmd, terminal
}

const signIn = `{"time":"2026-02-10T08:00:00Z","userId":"u_1042","msg":"signed in"}`

func homeWithLog(t *testing.T) (home, file string) {
	home = t.TempDir()
	file = filepath.Join(home, "app.log")
	must(t, os.WriteFile(file, []byte(signIn+"\n"), 0o600))
	return home, file
}

func TestAKilledScreensStoreGoesAtTheNextStart(t *testing.T) {
	t.Parallel()
	home, file := homeWithLog(t)
	left := func() int {
		names, err := os.ReadDir(filepath.Join(home, "tmp"))
		must(t, err)
		return len(names)
	}
	killed, _ := browse(t, home, file)
	must(t, killed.Process.Kill())
	if _ = killed.Wait(); left() != 1 {
		t.Fatalf("the kill left %d stores", left())
	}
	next, terminal := browse(t, home, file)
	fmt.Fprint(terminal, "q")
	if wantExit(t, next, exitDone); left() != 0 {
		t.Errorf("%d stores are left", left())
	}
}

func TestADeleteReachesTheHistoryOfFiles(t *testing.T) {
	home, file := homeWithLog(t)
	t.Setenv("XDG_STATE_HOME", filepath.Join(home, ".local", "state"))
	history := func() (queries string) {
		cache, err := openHistory(false)
		must(t, err)
		items, err := cache.List("")
		must(t, err)
		for _, item := range items {
			queries += string(item.Value) + "\n"
		}
		return queries
	}
	screen, terminal := browse(t, home, file)
	fmt.Fprint(terminal, "/signed\rX/user:u_1042\rq")
	if wantExit(t, screen, exitDone); !strings.Contains(history(), "user:u_1042") {
		t.Fatalf("the history is %q", history())
	}
	erase := shardlog(t, storeWith(t, signIn), "delete", "--user", "u_1042", "--yes")
	erase.Env = append(erase.Env, "HOME="+home, "TMPDIR="+filepath.Join(home, "tmp"))
	must(t, erase.Run())
	if history() != "signed\n" {
		t.Errorf("the history is %q", history())
	}
}
