package importer

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/klauspost/compress/gzip"

	"github.com/shardlog/shardlog/engine"
)

func TestFilesThatDifferLate(t *testing.T) {
	b := newBench(t)
	shared := records("a", 0, 500)
	b.write("long", shared+records("long", 500, 503))
	b.write("short", shared+records("s", 500, 501))
	b.write("middle", shared+records("m", 500, 501)+records("long", 501, 502))
	b.imports(503+502+501, 0, "long", "middle", "short")
	b.imports(0, 503+502+501, "short", "long", "middle")
}

func TestNewLogThatIsOnlyABannerSoFar(t *testing.T) {
	b := newBench(t)
	banner := records("banner", 0, 30)
	b.write("old", banner+records("old", 30, 32))
	b.write("new", banner)
	b.imports(32, 30, "old", "new")
	b.append("new", records("new", 30, 32))
	b.imports(32, 32, "old", "new")
}

func TestErasedLinesStayErased(t *testing.T) {
	b := newBench(t)
	b.write("earlier", records("a", 0, 10)) // it ends with a line of u0
	b.write("a", records("a", 0, 30))
	b.write("unseen", records("a", 0, 20))
	b.imports(30, 10, "earlier", "a")
	_, err := b.store.Delete(t.Context(), engine.Filter{Users: []string{"u0"}})
	b.check(err)
	b.imports(0, 60, "earlier", "a", "unseen")
}

func TestTornLine(t *testing.T) {
	b := newBench(t)
	first, second := records("a", 0, 1), records("a", 1, 2)
	b.write("a", first+second[:9])
	if s := b.imports(1, 0, "a"); s.Pending != 1 {
		t.Errorf("got %+v", s.Counts)
	}
	b.touch("a", epoch)
	b.imports(1, 1, "a")
	b.imports(0, 2, "a")

	// The record is of use only if it is whole, so it comes whole after its fragment.
	b.append("a", second[9:]+"end")
	b.imports(1, 2, "a")
	b.append("a", "\r\nmore\n")
	b.imports(2, 3, "a")
	b.holds(first + second[:9] + "\n" + second + "end\nmore\n")
}

func TestTornLineOfUTF16Waits(t *testing.T) {
	b := newBench(t)
	b.write("a", "\xff\xfea\x00\n\x00b\x00c")
	b.imports(1, 0, "a")
	b.append("a", "\x00\n\x00")
	b.imports(1, 1, "a")
	b.holds("a\nbc\n")
}

func TestGrownArray(t *testing.T) {
	b := newBench(t)
	b.write("a", `[{"n":1},{"n":2}]`)
	b.imports(2, 0, "a")
	b.imports(0, 2, "a")
	b.write("a", `[{"n":1},{"n":2},{"n":3}]`)
	b.imports(1, 2, "a")
}

func TestCutArchiveThenWhole(t *testing.T) {
	b := newBench(t)
	text := records("a", 0, 5000)
	b.write("a.gz", gzipped(text)[:len(gzipped(text))/2])
	s, err := b.run(t.Context(), Options{}, "a.gz")
	if err != nil || len(s.Problems) != 1 || s.Imported == 0 {
		t.Fatalf("got %+v, %v", s, err)
	}
	b.write("a.gz", gzipped(text))
	b.imports(5000-s.Imported, s.Imported, "a.gz")
	b.holds(text)
}

func TestAgain(t *testing.T) {
	b := newBench(t)
	b.write("a", records("a", 0, 3))
	for range 2 {
		_, err := b.run(t.Context(), Options{Again: true}, "a")
		b.check(err)
	}
	b.imports(0, 3, "a")
	b.holds(records("a", 0, 3) + records("a", 0, 3))
}

func TestInterruptedImportGoesOn(t *testing.T) {
	b := newBench(t)
	const lines = 3 * maxChunkLines
	b.write("a", records("a", 0, lines))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s, err := b.run(ctx, Options{Progress: func(Progress) { cancel() }}, "a")
	if !errors.Is(err, context.Canceled) || s.Imported == 0 || s.Imported == lines {
		t.Fatalf("imported %d: %v", s.Imported, err)
	}
	b.imports(lines-s.Imported, s.Imported, "a")
	b.holds(records("a", 0, lines))
}

func TestRivalCommitsFirst(t *testing.T) {
	b := newBench(t)
	b.write("a", records("a", 0, 16))
	b.write("part", records("a", 0, 10))
	b.write("b", records("b", 0, 5))
	rival := sync.OnceFunc(func() { b.imports(10, 0, "part") })
	s, err := b.run(t.Context(), Options{Progress: func(Progress) { rival() }, Stdin: strings.NewReader("piped\n")}, "a", Stdin, "b")
	if err != nil || s.Imported != 6+5+1 || s.Skipped != 10 {
		t.Fatalf("got %+v, %v", s.Counts, err)
	}
	b.holds(records("a", 0, 16) + records("b", 0, 5) + "piped\n")
}

func TestImportersAtOnce(t *testing.T) {
	b := newBench(t)
	text := records("a", 0, 2*maxChunkLines)
	b.write("a", text)
	var all sync.WaitGroup
	for range 3 {
		all.Go(func() {
			if s, err := b.run(t.Context(), Options{Eager: true}, "a"); err != nil || s.Imported+s.Skipped != 2*maxChunkLines {
				t.Errorf("got %+v, %v", s.Counts, err)
			}
		})
	}
	all.Wait()
	b.holds(text)
}

func TestCheckpointsNameNothing(t *testing.T) {
	b := newBench(t)
	b.write("secret.log", "secret\nsecret")
	b.touch("secret.log", epoch)
	b.imports(2, 0, "secret.log")
	marks, err := b.store.Marks(engine.DefaultInstance)
	if err != nil || len(marks) == 0 {
		t.Fatalf("got %d marks, %v", len(marks), err)
	}
	for key, value := range marks {
		if bytes.Contains(append(value, key...), []byte("secret")) {
			t.Errorf("%s is %q", key, value)
		}
	}
}

func TestOlderCopyWithALineThatWasLeftOut(t *testing.T) {
	b := newBench(t)
	start := records("a", 0, 50) + strings.Repeat(`{"a":`, 600) + "\n" + records("a", 50, 52)
	b.write("a", start+records("a", 52, 60))
	b.write("copy", start)
	b.imports(60, 53, "a", "copy")
}

func gzipped(text string) string {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.StatelessCompression)
	_, _ = io.WriteString(w, text)
	w.Close()
	return out.String()
}
