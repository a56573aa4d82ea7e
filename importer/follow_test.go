package importer

import (
	"context"
	"errors"
	"io"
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

// comesToHold waits for a background import. The deadline only keeps a failure from hanging.
func (b *bench) comesToHold(want string) {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); len(b.text()) < len(want) && time.Now().Before(deadline); {
		time.Sleep(20 * time.Millisecond)
	}
	b.holds(want)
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
