package cli

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"

	"github.com/shardlog/shardlog/engine"
)

// These tests need a real terminal, pipe or signal, which scripts do not have.

// hangLimit ends a process that would otherwise hang its test.
const hangLimit = time.Minute

func storeWith(t *testing.T, lines ...string) *engine.Store {
	t.Helper()
	store, err := engine.Open(filepath.Join(t.TempDir(), "store"), engine.Options{Create: true})
	must(t, err)
	appendLines(t, store, lines...)
	return store
}

func appendLines(t *testing.T, store *engine.Store, lines ...string) {
	t.Helper()
	must(t, store.Append(t.Context(), engine.DefaultInstance, bytes.Split([]byte(strings.Join(lines, "\n")), []byte("\n"))...))
}

func numberedLines(n int) []string {
	lines := make([]string, n)
	for i := range lines {
		lines[i] = fmt.Sprintf(`{"time":"2026-02-10T08:00:00Z","level":"info","msg":"entry %d","n":%d}`, i, i)
	}
	return lines
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// shardlog prepares a process with a clean environment. TestMain has put the program on the PATH.
func shardlog(t *testing.T, store *engine.Store, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), hangLimit)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "shardlog", args...)
	cmd.Env = []string{"TERM=xterm-256color", "TZ=UTC", "GOCOVERDIR=" + os.Getenv("GOCOVERDIR")}
	if store != nil {
		cmd.Env = append(cmd.Env, "SHARDLOG_STORE="+store.Dir())
	}
	return cmd
}

// startOnTerminal gives cmd a terminal of 80 by 24 that never answers a question.
func startOnTerminal(t *testing.T, cmd *exec.Cmd) *os.File {
	t.Helper()
	terminal, err := pty.StartWithAttrs(cmd, &pty.Winsize{Cols: 80, Rows: 24}, &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 1})
	must(t, err)
	t.Cleanup(func() { terminal.Close() })
	return terminal
}

func outputOnTerminal(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	output, _ := io.ReadAll(startOnTerminal(t, cmd)) // a terminal's end is an error on Linux
	if err := cmd.Wait(); err != nil {
		t.Fatalf("%v: %v\n%s", cmd.Args, err, output)
	}
	return strings.ReplaceAll(string(output), "\r\n", "\n")
}

func readUntil(t *testing.T, r io.Reader, want string) {
	t.Helper()
	var seen []byte
	for chunk := make([]byte, 4096); !strings.Contains(ansi.Strip(string(seen)), want); {
		n, err := r.Read(chunk)
		if seen = append(seen, chunk[:n]...); err != nil {
			t.Fatalf("%v before %q in %q", err, want, seen)
		}
	}
}

func wantExit(t *testing.T, cmd *exec.Cmd, want int) {
	t.Helper()
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != want {
		t.Fatalf("%v ended with %v, want exit code %d", cmd.Args, err, want)
	}
}

func TestStartAsksTheTerminalNothing(t *testing.T) {
	if output := outputOnTerminal(t, shardlog(t, nil, "version")); strings.Contains(output, "\x1b") {
		t.Fatalf("version wrote an escape code: %q", output)
	}
}

func TestTerminalGetsOnePageAndTheWayOn(t *testing.T) {
	store := storeWith(t, numberedLines(502)...)
	page := ansi.Strip(outputOnTerminal(t, shardlog(t, store, "query")))
	_, hint, _ := strings.Cut(page, "--cursor ")
	cursor, _, _ := strings.Cut(hint, ",")
	if rows := strings.Count(page, "INFO"); rows != 500 || cursor == "" {
		t.Fatalf("got %d rows and the cursor %q", rows, cursor)
	}
	got := ansi.Strip(outputOnTerminal(t, shardlog(t, store, "query", "--cursor", cursor)))
	want := "2026-02-10 08:00:00.000  INFO  entry 1  n=1\n2026-02-10 08:00:00.000  INFO  entry 0  n=0\n"
	if got != want {
		t.Fatalf("the second page is\n%s", got)
	}
}

func TestNoOutputLetsALogActOnTheTerminal(t *testing.T) {
	store := storeWith(t,
		`{"time":"2026-02-10T08:00:00Z","userId":"u\u001b[2J","msg":"a\u001b]0;title\u0007","k\u001b[2J":1}`,
		"{\"time\":\"2026-02-10T08:00:00Z\",\"msg\":\"\u009b2J \u202e\"}",
		"plain \x1b[2J\x9b")
	for _, args := range [][]string{
		{"query"}, {"query", "--json"}, {"query", "--fields", "user,message"},
		{"query", "--format", "raw"}, {"query", "--format", "ndjson"}, {"query", "--format", "csv"},
		{"top", "message"}, {"top", "message", "--json"}, {"fields"}, {"patterns"},
		{"histogram", "--by", "user"}, {"user", "u\x1b[2J"}, {"stats", "k\x1b[2J", "--by", "user"},
	} {
		cmd := shardlog(t, store, args...)
		cmd.Env = append(cmd.Env, "NO_COLOR=1")
		output := outputOnTerminal(t, cmd)
		if output == "" || strings.ContainsAny(output, "\x1b\a\u009b\u202e") || strings.Contains(output, "\x9b") {
			t.Errorf("%q wrote %q", args, output)
		}
	}
}

func TestBarsFitTheTerminal(t *testing.T) {
	long := strings.Repeat("界", 60)
	store := storeWith(t, `{"k":"`+long+`"}`, `{"k":"`+long+`"}`, `{"k":"short"}`)
	got := ansi.Strip(outputOnTerminal(t, shardlog(t, store, "top", "k")))
	want := "COUNT  K\n" +
		"    2  " + strings.Repeat("界", 30) + "…  ██████████\n" +
		"    1  short" + strings.Repeat(" ", 56) + "  █████\n"
	if got != want {
		t.Fatalf("got\n%swant\n%s", got, want)
	}
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	store := storeWith(t, numberedLines(5000)...)
	for _, args := range [][]string{{"query"}, {"query", "--json", "--limit", "1000"}, {"query", "--follow", "--limit", "1"}} {
		cmd, stderr := shardlog(t, store, args...), new(strings.Builder)
		cmd.Stderr = stderr
		stdout, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		readUntil(t, stdout, "entry 4999")
		stdout.Close()
		wantExit(t, cmd, exitDone)
		if stderr.Len() > 0 {
			t.Errorf("%v said %q", args, stderr)
		}
	}
}

func TestFollowPrintsTheNewestAndThenWhatArrives(t *testing.T) {
	store := storeWith(t, numberedLines(5)...)
	cmd := shardlog(t, store, "query", "entry", "--follow", "--limit", "2", "--fields", "message", "--format", "text")
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	lines := bufio.NewScanner(stdout)
	next := func(want string) {
		t.Helper()
		if !lines.Scan() || lines.Text() != want {
			t.Fatalf("got %q, want %q", lines.Text(), want)
		}
	}
	next("entry 3")
	next("entry 4")
	appendLines(t, store, `{"msg":"no match"}`, `{"time":"2020-01-01T00:00:00Z","msg":"a late entry"}`)
	next("a late entry")
	must(t, cmd.Process.Signal(os.Interrupt))
	wantExit(t, cmd, exitInterrupted)
}

func TestTemporaryStoreGoesOnEveryExit(t *testing.T) {
	for name, end := range map[string]func(*exec.Cmd, *os.File){
		"quit":      func(_ *exec.Cmd, terminal *os.File) { fmt.Fprint(terminal, "q") },
		"terminate": func(cmd *exec.Cmd, _ *os.File) { _ = cmd.Process.Signal(syscall.SIGTERM) },
		"hang up":   func(cmd *exec.Cmd, _ *os.File) { _ = cmd.Process.Signal(syscall.SIGHUP) },
	} {
		t.Run(name, func(t *testing.T) {
			temp, cmd := t.TempDir(), shardlog(t, nil)
			cmd.Env = append(cmd.Env, "TMPDIR="+temp)
			stdin, err := cmd.StdinPipe() // it stays open, so the import is still running
			must(t, err)
			terminal := startOnTerminal(t, cmd)
			fmt.Fprintln(stdin, `{"msg":"piped in"}`)
			readUntil(t, terminal, "piped in")
			go io.Copy(io.Discard, terminal) //nolint:errcheck // it ends with the terminal
			end(cmd, terminal)
			if err := cmd.Wait(); !cmd.ProcessState.Exited() {
				t.Fatalf("it did not end by itself: %v", err)
			}
			if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
				t.Fatalf("left behind: %v (%v)", left, err)
			}
		})
	}
}
