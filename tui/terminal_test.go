//go:build unix

package tui

import (
	"bytes"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/shardlog/shardlog/engine"
)

// TestRunOnATerminal runs the real program in a copy of the test, and commits from this process.
func TestRunOnATerminal(t *testing.T) {
	const storeVariable = "SHARDLOG_TEST_STORE"
	if dir := os.Getenv(storeVariable); dir != "" {
		store, err := engine.Open(dir, engine.Options{})
		if err == nil {
			err = Run(t.Context(), Options{Source: store})
		}
		if err != nil {
			t.Fatal(err)
		}
		return
	}
	t.Parallel()
	store := newStore(t, `{"time":"2026-01-01T00:00:00Z","msg":"was there"}`)
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestRunOnATerminal$")
	child.Env = append(os.Environ(), storeVariable+"="+store.Dir(), "CI=1") // so that Bubble Tea asks this silent terminal nothing
	terminal, err := pty.StartWithSize(child, &pty.Winsize{Cols: 80, Rows: 24})
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	defer time.AfterFunc(time.Minute, func() { _ = child.Process.Kill() }).Stop()
	expect := func(keys, want string) {
		t.Helper()
		if _, err := terminal.WriteString(keys); err != nil {
			t.Fatal(err)
		}
		var seen []byte
		for buffer := make([]byte, 4096); !bytes.Contains(seen, []byte(want)); {
			n, err := terminal.Read(buffer)
			if seen = append(seen, buffer[:n]...); err != nil {
				t.Fatalf("no %q in %q: %v", want, seen, err)
			}
		}
	}
	expect("", "was there")
	expect("F", "following")
	add(t, store, `{"time":"2026-01-02T00:00:00Z","msg":"came later"}`)
	expect("", "came later")
	expect("y", "\x1b]52;c;")
	expect("q", "PASS")
	if err := child.Wait(); err != nil {
		t.Fatal(err)
	}
}
