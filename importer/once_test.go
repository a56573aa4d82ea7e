package importer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/klauspost/compress/gzip"
	"pgregory.net/rapid"

	"github.com/shardlog/shardlog/engine"
)

// TestOnce plays out the life of a folder of logs. In the model, each log is a text and each
// file is a prefix of one; the store must hold, of each log, the longest prefix that was imported.
func TestOnce(t *testing.T) {
	t.Parallel()
	type version struct{ log, lines int }
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp(root, "")
		if err != nil {
			t.Fatal(err)
		}
		b := benchIn(t, dir)
		banner := records("banner", 0, rapid.SampledFrom([]int{0, 1, 30}).Draw(t, "banner"))
		text := func(v version) string { return banner + records(fmt.Sprint("log", v.log), 100, 100+v.lines) }
		files, imported := map[string]version{}, map[int]int{}
		current := version{lines: 1}
		save := func(name string, v version) {
			switch files[name] = v; rapid.IntRange(0, 3).Draw(t, "form") {
			case 0:
				b.write(name, gzipped(text(v)))
			case 1:
				b.write(name, strings.TrimSuffix(text(v), "\n"))
			case 2:
				b.write(name, text(v)+`{"time":`)
			default:
				b.write(name, text(v))
			}
		}
		save("app.log", current)
		for step := range rapid.IntRange(1, 10).Draw(t, "steps") {
			switch rapid.SampledFrom([]string{"grow", "rotate", "copy", "import"}).Draw(t, "step") {
			case "grow":
				current.lines += rapid.IntRange(1, 20).Draw(t, "lines")
			case "rotate":
				save(fmt.Sprint("app.log.", step), current)
				current = version{current.log + 1, 1}
			case "copy":
				save(fmt.Sprint("copy.", step), version{current.log, rapid.IntRange(1, current.lines).Draw(t, "lines")})
			case "import":
				names := rapid.SliceOfN(rapid.SampledFrom(slices.Sorted(maps.Keys(files))), 1, 4).Draw(t, "names")
				_, err := b.run(context.Background(), Options{}, names...)
				b.check(err)
				for _, name := range names {
					imported[files[name].log] = max(imported[files[name].log], files[name].lines)
				}
			}
			save("app.log", current)
		}
		var want strings.Builder
		for log, lines := range imported {
			want.WriteString(text(version{log, lines}))
		}
		if got, want := slices.Sorted(strings.Lines(b.text())), slices.Sorted(strings.Lines(want.String())); !slices.Equal(got, want) {
			t.Fatalf("the store holds %d lines, want %d", len(got), len(want))
		}
	})
}

func TestFilesThatDifferLate(t *testing.T) {
	b := newBench(t)
	shared := records("a", 0, 500)
	b.write("long", shared+records("long", 500, 503))
	b.write("short", shared+records("s", 500, 501))
	b.write("middle", shared+records("m", 500, 501)+records("long", 501, 502))
	b.write("torn", shared+"torn")
	b.touch("torn", epoch)
	b.imports(503+502+501+501, 0, "long", "middle", "short", "torn")
	b.imports(0, 503+502+501+501, "torn", "short", "long", "middle")
}

func TestOlderCopyOfPlainText(t *testing.T) {
	b := newBench(t)
	b.write("a", "one\ntwo\ntwo\nthree\nfour\n")
	b.write("copy", "one\ntwo\ntwo\nthr")
	b.touch("copy", epoch)
	b.write("other", "one\ntwo\ntwo\ntwo\n")
	b.imports(5+4, 4, "a", "copy", "other")
}

func TestNewLogThatIsOnlyABannerSoFar(t *testing.T) {
	b := newBench(t)
	b.write("old", "starting\n"+records("old", 0, 2))
	b.write("new", "starting\n")
	b.imports(3, 1, "old", "new")
	b.append("new", records("new", 0, 2))
	b.imports(3, 3, "old", "new")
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
	b.touch("a", epoch)
	b.imports(2, 2, "a")
	b.append("a", "\r\nmore\n")
	b.imports(1, 4, "a")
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
	b.write("a", `[{"n":1}]`)
	b.imports(0, 1, "a")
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
	b.write("a", records("a", 0, 10))
	b.write("part", records("a", 0, 4))
	b.write("b", records("b", 0, 5))
	rival := sync.OnceFunc(func() { b.imports(4, 0, "part") })
	s, err := b.run(t.Context(), Options{Progress: func(Progress) { rival() }, Stdin: strings.NewReader("piped\n")}, "a", Stdin, "b")
	if err != nil || s.Imported != 6+5+1 || s.Skipped != 4 {
		t.Fatalf("got %+v, %v", s.Counts, err)
	}
	b.holds(records("a", 0, 10) + records("b", 0, 5) + "piped\n")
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

func TestMarksNameNothing(t *testing.T) {
	b := newBench(t)
	b.write("secret.log", "secret\nsecret")
	b.touch("secret.log", epoch)
	b.imports(2, 0, "secret.log")
	marks, err := b.store.Marks(engine.DefaultInstance)
	if err != nil || len(marks) != 1 {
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
