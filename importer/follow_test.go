package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// background runs an import until stop, which returns its summary.
func (b *bench) background(o Options, names ...string) (stop func() Summary) {
	ctx, cancel := context.WithCancel(context.Background())
	var summary Summary
	done := make(chan error)
	go func() {
		var err error
		summary, err = b.run(ctx, o, names...)
		done <- err
	}()
	return func() Summary {
		b.t.Helper()
		cancel()
		if err := <-done; !errors.Is(err, context.Canceled) {
			b.t.Fatalf("it ended with %v", err)
		}
		return summary
	}
}

// await waits for a background import. The deadline only keeps a failure from hanging.
func (b *bench) await(want string) {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); len(b.text()) < len(want) && time.Now().Before(deadline); {
		time.Sleep(20 * time.Millisecond)
	}
}

func (b *bench) comesToHold(want string) {
	b.t.Helper()
	b.await(want)
	b.holds(want)
}

func (b *bench) comesToHoldInAnyOrder(want string) {
	b.t.Helper()
	b.await(want)
	if got := b.text(); !slices.Equal(slices.Sorted(strings.Lines(got)), slices.Sorted(strings.Lines(want))) {
		b.t.Fatalf("the store holds %d lines, want %d:\n%.1000s", strings.Count(got, "\n"), strings.Count(want, "\n"), got)
	}
}

func TestFollowThroughRename(t *testing.T) {
	b := newBench(t)
	stop := b.background(Options{Follow: true}, "app.log") // before it exists
	b.write("app.log", records("a", 0, 2)+records("a", 2, 3)[:9])
	b.comesToHold(records("a", 0, 2))

	b.rename("app.log", "app.log.1")
	b.append("app.log.1", records("a", 2, 4)[9:])
	b.write("app.log", records("a", 4, 5))
	b.comesToHold(records("a", 0, 5))
	b.append("app.log.1", records("a", 5, 6)) // its writer has yet to reopen
	b.comesToHold(records("a", 0, 6))
	stop()
	b.imports(0, 6, "app.log", "app.log.1")
}

func TestFollowThroughCopyTruncate(t *testing.T) {
	b := newBench(t)
	b.write("app.log", records("a", 0, 2))
	b.write("app.other.log", records("other", 0, 2))
	stop := b.background(Options{Follow: true}, "app.log")
	b.comesToHold(records("a", 0, 2))

	// Line 2 is only ever seen in the copy, and the file is longer than before at once.
	b.write("app.log.1", records("a", 0, 3))
	b.write("app.log", records("a", 3, 9))
	b.comesToHold(records("a", 0, 9))
	if s := stop(); s.Imported != 9 || len(s.Problems) > 0 {
		t.Errorf("got %+v", s)
	}
}

func TestFollowFolder(t *testing.T) {
	b := newBench(t)
	b.write("app.log", records("a", 0, 50))
	stop := b.background(Options{Follow: true}, ".")
	b.comesToHold(records("a", 0, 50))

	// A copy and an archive are seen while they are being written.
	archive := gzipped(records("a", 0, 50))
	b.write("app.log.1", records("a", 0, 20))
	b.write("app.log.1.gz", archive[:len(archive)/2])
	b.write("new.log", records("a", 50, 51))
	b.comesToHold(records("a", 0, 51))
	b.append("app.log.1", records("a", 20, 50))
	b.append("app.log.1.gz", archive[len(archive)/2:])
	b.append("new.log", records("a", 51, 52))
	b.comesToHold(records("a", 0, 52))
	if s := stop(); s.Imported != 52 || len(s.Problems) > 0 {
		t.Errorf("got %+v", s)
	}
}

// heldUp runs a follower, and changes files while it cannot look.
func (b *bench) heldUp(names ...string) (while func(change func()), stop func() Summary) {
	b.write("nudge", "")
	changes, done := make(chan func(), 1), make(chan bool)
	stop = b.background(Options{Follow: true, Progress: func(Progress) {
		select {
		case change := <-changes:
			change()
			done <- true
		default:
		}
	}}, append(names, "nudge")...)
	return func(change func()) {
		changes <- change
		b.append("nudge", "\n")
		<-done
	}, stop
}

func TestFollowThroughRotationsToUnusualNames(t *testing.T) {
	for first, second := range map[string]string{"app-1.log": "app-2.log", "app.log.a": "app.log.b"} {
		t.Run(first, func(t *testing.T) {
			b := newBench(t)
			b.write("app.log", records("a", 0, 1))
			while, stop := b.heldUp("app.log")
			b.comesToHold(records("a", 0, 1))
			while(func() {
				b.rename("app.log", first)
				b.write(second, records("a", 1, 2))
				b.write("app-worker1.log", records("other", 1, 2))
				b.write("app.log", records("a", 2, 3))
			})
			b.comesToHoldInAnyOrder(records("a", 0, 3))
			stop()
		})
	}
}

func TestFollowThroughSeveralRotationsAtOnce(t *testing.T) {
	for _, mode := range []string{"rename", "copy"} {
		for _, folder := range []string{"logs/", "logs/old/", "archive/"} {
			t.Run(mode+" to "+folder, func(t *testing.T) {
				b := newBench(t)
				b.check(errors.Join(os.MkdirAll(b.path("logs/old"), 0o700), os.Mkdir(b.path("archive"), 0o700)))
				b.write(folder+"app.log.9", records("earlier", 0, 2))
				b.touch(folder+"app.log.9", epoch)
				b.write("logs/app.log", records("a", 0, 1))
				while, stop := b.heldUp("logs/app.log")
				b.comesToHold(records("a", 0, 1))
				while(func() {
					b.append("logs/app.log", records("a", 1, 2))
					if mode == "rename" {
						b.rename("logs/app.log", folder+"app.log.3")
					} else {
						b.write(folder+"app.log.3", records("a", 0, 2))
					}
					b.write(folder+"app.log.2.gz", gzipped(records("a", 2, 3)))
					b.write(folder+"app.log.1", records("a", 3, 4))
					b.write("logs/app.log", records("a", 4, 5))
				})
				b.comesToHoldInAnyOrder(records("a", 0, 5))
				if s := stop(); s.Imported != 5 || len(s.Problems) > 0 {
					t.Errorf("got %+v", s)
				}
			})
		}
	}
}

func TestFollowCatchesUpOnRotationsSinceItsLastRun(t *testing.T) {
	b := newBench(t)
	b.write("app.log", records("a", 0, 1))
	b.touch("app.log", epoch)
	b.imports(1, 0, "app.log")
	b.append("app.log", records("a", 1, 2))
	b.rename("app.log", "app.log.2")
	b.write("app.log.1.gz", gzipped(records("a", 2, 3)))
	b.write("app.log", records("a", 3, 4))
	stop := b.background(Options{Follow: true}, "app.log")
	b.comesToHoldInAnyOrder(records("a", 0, 4))
	stop()
}

func TestFollowThroughAnEdit(t *testing.T) {
	b := newBench(t)
	b.write("a", records("a", 0, 5))
	while, stop := b.heldUp("a")
	b.comesToHold(records("a", 0, 5))
	while(func() {
		b.append("a", records("a", 5, 6))
		b.write("edited", records("a", 0, 2)+records("a", 3, 7))
		b.rename("edited", "a")
	})
	b.comesToHold(records("a", 0, 7))
	stop()
}

func TestTruncationWithoutACopyIsNamed(t *testing.T) {
	b := newBench(t)
	b.check(os.MkdirAll(b.path("var/log"), 0o700))
	b.write("var/log/a", "started\n")
	problems := make(chan Problem, 1)
	stop := b.background(Options{Follow: true, Problem: func(p Problem) { problems <- p }}, "var/log/a")
	b.comesToHold("started\n")
	b.write("var/log/a", "")
	if p := <-problems; !strings.Contains(p.Reason, "truncated") {
		t.Errorf("got %v", p)
	}
	b.append("var/log/a", "started\n")
	b.comesToHold("started\nstarted\n")
	stop()
}

func TestFollowMoreFilesThanStayOpen(t *testing.T) {
	b := newBench(t)
	b.check(os.Mkdir(b.path("logs"), 0o700))
	stop := b.background(Options{Follow: true}, "logs")
	var want string
	for round := range 2 {
		for n := range 3 * maxOpenFiles {
			name := fmt.Sprint("logs/", n, ".log")
			b.append(name, records(name, round, round+1))
			if want += records(name, round, round+1); round == 1 {
				b.rename(name, name+".1")
			}
		}
		b.comesToHoldInAnyOrder(want)
	}
	stop()
	b.imports(0, 6*maxOpenFiles, "logs")
}

func TestAHeldRecordIsKeptAtTheEnd(t *testing.T) {
	b := newBench(t)
	b.write("a", "first\nfailed\n\tat a.B.c(B.java:1)\n")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s, _ := b.run(ctx, Options{Follow: true, Progress: func(Progress) { cancel() }}, "a")
	if s.Imported != 2 {
		t.Errorf("got %+v", s.Counts)
	}
	b.imports(0, 2, "a")
}

func TestTwoFollowers(t *testing.T) {
	b := newBench(t)
	b.write("a", "")
	first, second := b.background(Options{Follow: true}, "a"), b.background(Options{Follow: true}, "a")
	for n := range 3 {
		b.append("a", records("a", n, n+1))
		b.comesToHold(records("a", 0, n+1))
	}
	if n := first().Imported + second().Imported; n != 3 {
		t.Errorf("they imported %d lines", n)
	}
	b.holds(records("a", 0, 3))
}

func TestSlowPipe(t *testing.T) {
	b := newBench(t)
	r, w := io.Pipe()
	defer w.Close()
	stop := b.background(Options{Stdin: r}, Stdin)
	_, _ = io.WriteString(w, "a\nb")
	b.comesToHold("a\n")
	_, _ = io.WriteString(w, "c\nd")
	_, _ = w.Write(nil) // returns once the text before it has been handed on
	stop()
	b.holds("a\nbc\nd\n")
}
