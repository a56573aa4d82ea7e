package cli

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine"
)

var (
	kills  = flag.Int("kills", 12, "how many imports and deletes the crash test kills")
	rounds = flag.Int("rounds", 4, "how many times each writer of the crowd test writes")
)

// growingLog is a file whose lines are all different, and the lines that a store should have of it.
type growingLog struct {
	path    string
	written int
	kept    []string
	erased  []int // users; the lines are dated in their past
	naming  bool  // each line names a second user
}

func (g *growingLog) grow(t *testing.T, n int, user func() int) {
	var added []string
	for range n {
		g.written++
		subject := filepath.Base(g.path)
		if g.naming {
			subject = fmt.Sprint("for u", user())
		}
		added = append(added, fmt.Sprintf(`{"time":"2026-%02d-10T08:00:00Z","userId":"u%d","msg":"%s line %d"}`,
			1+g.written%3, user(), subject, g.written))
	}
	file, err := os.OpenFile(g.path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	must(t, err)
	defer file.Close()
	_, err = file.WriteString(strings.Join(added, "\n") + "\n")
	must(t, err)
	for _, user := range g.erased {
		added = without(added, user)
	}
	g.kept = append(g.kept, added...)
}

// without returns lines as the erasure of a user leaves them.
func without(lines []string, user int) []string {
	lines = slices.DeleteFunc(lines, isOf(user))
	for i, line := range lines {
		lines[i] = strings.Replace(line, fmt.Sprintf("for u%d ", user), "for redacted ", 1)
	}
	return lines
}

func isOf(user int) func(string) bool {
	id := fmt.Sprintf(`"u%d"`, user)
	return func(line string) bool { return strings.Contains(line, id) }
}

// linesByID returns a sound store's lines in the order in which they were imported.
func linesByID(t *testing.T, store *engine.Store) []string {
	t.Helper()
	state, err := store.State(t.Context())
	must(t, err)
	lines := make([]string, state.LastID+1)
	for e, err := range store.Entries(t.Context(), engine.Request{LinesOnly: true}) {
		if must(t, err); lines[e.ID] != "" {
			t.Fatalf("two entries have the id %d", e.ID)
		}
		lines[e.ID] = string(e.Line)
	}
	if report, err := store.Check(t.Context(), "", nil); err != nil || len(report.Damaged)+len(report.Strays) > 0 {
		t.Fatalf("check says %+v, %v", report, err)
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

func succeed(t *testing.T, store *engine.Store, args ...string) string {
	cmd, stderr := shardlog(t, store, args...), new(strings.Builder)
	cmd.Stderr = stderr
	output, err := cmd.Output()
	if err != nil {
		t.Errorf("%q: %v\n%s", args, err, stderr)
	}
	return string(output)
}

func staged(store *engine.Store) []string {
	files, _ := filepath.Glob(store.Dir() + "/staging/*")
	return files
}

// killWhileWriting starts a command, waits for it to stage something, and kills it after a delay.
func killWhileWriting(t *testing.T, store *engine.Store, delay time.Duration, args ...string) (killed bool) {
	cmd, before := shardlog(t, store, args...), staged(store)
	must(t, cmd.Start())
	ended, end := context.WithCancel(t.Context())
	go func() {
		_ = cmd.Wait() // its state says more
		end()
	}()
	for ended.Err() == nil && slices.Equal(staged(store), before) {
		time.Sleep(100 * time.Microsecond)
	}
	time.Sleep(delay)
	_ = cmd.Process.Kill() // it may have ended
	<-ended.Done()
	if cmd.ProcessState.ExitCode() > 0 {
		t.Fatalf("%q: %v", args, cmd.ProcessState)
	}
	return !cmd.ProcessState.Exited()
}

func TestKillsLoseNothingDoubleNothingAndBringNothingBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var store *engine.Store
	var log *growingLog
	someone := func() int { return len(log.erased) + random.IntN(6) }
	killed, committed, window := 0, 0, map[string]time.Duration{"import": 10 * time.Millisecond, "delete": 10 * time.Millisecond}
	for attempt := 0; killed < *kills; attempt++ {
		if attempt%50 == 0 {
			store, log = storeWith(t), &growingLog{path: filepath.Join(t.TempDir(), "app.log"), naming: true}
		}
		before, args := slices.Clone(log.kept), []string{"import", log.path}
		if attempt%50%3 == 2 {
			user := someone()
			log.erased = append(log.erased, user)
			args, log.kept = []string{"delete", "--user", fmt.Sprint("u", user), "--yes"}, without(log.kept, user)
		} else {
			log.grow(t, 1+random.IntN(3000), someone)
		}

		// The window of the kill grows and shrinks, so as to cover a command's whole life on any machine.
		wasKilled := killWhileWriting(t, store, time.Duration(random.Int64N(int64(window[args[0]])+1)), args...)
		got := linesByID(t, store)
		done := slices.Equal(got, log.kept)
		if wasKilled {
			killed, window[args[0]] = killed+1, window[args[0]]*21/20+time.Microsecond
			if done {
				committed++
			}
		} else {
			window[args[0]] = window[args[0]] * 3 / 4
		}
		partImported := args[0] == "import" && len(got) > len(before) && len(got) < len(log.kept) && slices.Equal(got, log.kept[:len(got)])
		if cutShort := wasKilled && (slices.Equal(got, before) || partImported); !done && !cutShort {
			t.Fatalf("%q left %d lines, from %d on the way to %d", args, len(got), len(before), len(log.kept))
		}

		succeed(t, store, args...)
		if got := linesByID(t, store); !slices.Equal(got, log.kept) {
			t.Fatalf("%q, run again, left %d lines of %d", args, len(got), len(log.kept))
		}
		if left := staged(store); args[0] == "delete" && len(left) > 0 {
			t.Fatalf("%q left %q", args, left)
		}
	}
	t.Logf("%d kills, of which %d came after the commit", killed, committed)
}

func TestTwoImportersADeleterAndEightReaders(t *testing.T) {
	const keeper, doomed, perRound = 0, 1, 700
	store, dir := storeWith(t), t.TempDir()
	logs := []*growingLog{{path: dir + "/a.log"}, {path: dir + "/b.log"}}
	var writers, readers sync.WaitGroup
	for i, log := range logs {
		log.grow(t, 1, func() int { return doomed })
		writers.Go(func() {
			for range *rounds {
				log.grow(t, perRound, func() int { return keeper })
				log.grow(t, 100, func() int { return doomed })
				succeed(t, store, "import", logs[i].path, logs[1-i].path) // so they race for each file too
			}
		})
	}
	erase := []string{"delete", "--user", fmt.Sprint("u", doomed), "--yes"}
	writers.Go(func() {
		for range *rounds {
			succeed(t, store, erase...)
			succeed(t, store, "compact")
		}
	})
	writing, stop := context.WithCancel(t.Context())
	for range 8 {
		readers.Go(func() {
			var seen map[string]bool
			for writing.Err() == nil && !t.Failed() {
				lines := map[string]bool{}
				for line := range strings.Lines(succeed(t, store, "query", "--user", fmt.Sprint("u", keeper), "--format", "raw", "--limit", "0")) {
					if lines[line] {
						t.Errorf("a reader got %s twice", line)
					}
					lines[line] = true
					delete(seen, line)
				}
				if len(seen) > 0 {
					t.Errorf("a reader missed %d lines that it had seen before", len(seen))
				}
				seen = lines
			}
		})
	}
	writers.Wait()
	stop()
	readers.Wait()

	succeed(t, store, erase...)
	succeed(t, store, "import", dir)
	got, want := linesByID(t, store), slices.DeleteFunc(slices.Concat(logs[0].kept, logs[1].kept), isOf(doomed))
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("the store has %d lines of %d", len(got), len(want))
	}
}

func TestAStoppedReaderBlocksNobody(t *testing.T) {
	store := storeWith(t, numberedLines(5000)...)
	reader := shardlog(t, store, "query", "--format", "raw")
	stdout, err := reader.StdoutPipe()
	must(t, err)
	must(t, reader.Start())
	readUntil(t, stdout, "entry 4999") // it has more to say than a pipe holds, so it is still reading
	must(t, reader.Process.Signal(syscall.SIGSTOP))

	appendLines(t, store, numberedLines(1)...)
	succeed(t, store, "delete", "n:>=4000", "--yes")
	succeed(t, store, "compact")
	if count := succeed(t, store, "count"); count != "4001\n" {
		t.Errorf("counted %q", count)
	}
	must(t, reader.Process.Signal(syscall.SIGCONT))
	readUntil(t, stdout, `"entry 0"`)
	wantExit(t, reader, exitDone)
}

// stopHoldingTheLock stops an importer at a moment when it holds the commit lock.
func stopHoldingTheLock(t *testing.T, store *engine.Store) *exec.Cmd {
	for {
		writer := shardlog(t, store, "import", "-")
		writer.Stdin = strings.NewReader(numberedLines(1)[0])
		must(t, writer.Start())
		holds := func() bool {
			note, _ := os.ReadFile(store.Dir() + "/commit.lock")
			return bytes.HasSuffix(note, fmt.Appendf(nil, " %d", writer.Process.Pid))
		}
		for start := time.Now(); !holds() && time.Since(start) < time.Second/4; { //nolint:revive // the moment is short
		}
		must(t, writer.Process.Signal(syscall.SIGSTOP))
		if time.Sleep(50 * time.Millisecond); holds() {
			return writer
		}
		must(t, writer.Process.Signal(syscall.SIGCONT))
		wantExit(t, writer, exitDone)
	}
}

func TestAStoppedWriterIsNamedAfterABoundedWait(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits ten seconds for a lock")
	}
	t.Parallel()
	store := storeWith(t, numberedLines(3)...)
	writer := stopHoldingTheLock(t, store)
	succeed(t, store, "check")

	other, stderr := shardlog(t, store, "delete", "--all", "--yes"), new(strings.Builder)
	other.Stderr = stderr
	must(t, other.Start())
	wantExit(t, other, exitBusy)
	if name := fmt.Sprint("shardlog, process ", writer.Process.Pid); !strings.Contains(stderr.String(), name) {
		t.Errorf("%q does not name %s", stderr, name)
	}
	must(t, writer.Process.Kill())
	wantExit(t, writer, -1)
	succeed(t, store, "delete", "--all", "--yes")
}
