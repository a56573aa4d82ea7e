package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
)

// failer is what testing.T and rapid.T have in common.
type failer interface {
	Helper()
	Fatal(...any)
	Fatalf(string, ...any)
}

// A bench is a folder of logs and a store.
type bench struct {
	t     failer
	dir   string
	store *engine.Store
}

func newBench(t *testing.T) *bench {
	t.Parallel()
	return benchIn(t, t.TempDir())
}

func benchIn(t failer, dir string) *bench {
	store, err := engine.Open(filepath.Join(dir, "store"), engine.Options{Create: true})
	b := &bench{t, dir, store}
	b.check(err)
	return b
}

func (b *bench) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) write(name, text string) { b.check(os.WriteFile(b.path(name), []byte(text), 0o600)) }

func (b *bench) append(name, text string) {
	f, err := os.OpenFile(b.path(name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	b.check(err)
	_, err = f.WriteString(text)
	b.check(errors.Join(err, f.Close()))
}

func (b *bench) rename(from, to string) { b.check(os.Rename(b.path(from), b.path(to))) }

func (b *bench) touch(name string, when time.Time) { b.check(os.Chtimes(b.path(name), when, when)) }

func (b *bench) run(ctx context.Context, o Options, names ...string) (Summary, error) {
	paths := slices.Clone(names)
	for i, name := range names {
		if name != Stdin {
			paths[i] = b.path(name)
		}
	}
	return Import(ctx, b.store, paths, o)
}

// imports checks how many lines an import adds and skips.
func (b *bench) imports(imported, skipped int64, names ...string) Summary {
	b.t.Helper()
	s, err := b.run(context.Background(), Options{}, names...)
	b.check(err)
	if s.Imported != imported || s.Skipped != skipped {
		b.t.Fatalf("imported %d and skipped %d, want %d and %d; problems: %v", s.Imported, s.Skipped, imported, skipped, s.Problems)
	}
	return s
}

// entries come in the order of their import.
func (b *bench) entries() (entries []entry.Entry) {
	for e, err := range b.store.Entries(context.Background(), engine.Request{}) {
		b.check(err)
		entries = append(entries, e)
	}
	slices.SortFunc(entries, func(x, y entry.Entry) int { return cmp.Compare(x.ID, y.ID) })
	return entries
}

func (b *bench) text() string {
	var text strings.Builder
	for _, e := range b.entries() {
		text.Write(e.Line)
		text.WriteByte('\n')
	}
	return text.String()
}

func (b *bench) holds(want string) {
	b.t.Helper()
	if got := b.text(); got != want {
		b.t.Fatalf("the store holds %d lines, want %d:\n%.1000s", strings.Count(got, "\n"), strings.Count(want, "\n"), got)
	}
}

var epoch = time.Date(2026, 2, 10, 8, 0, 0, 0, time.UTC)

// records makes lines from..to-1 of a log, a second apart, by users u0 to u2 in turn.
func records(log string, from, to int) string {
	var text strings.Builder
	for n := from; n < to; n++ {
		fmt.Fprintf(&text, `{"time":%d,"userId":"u%d","msg":"%s %d"}`+"\n", epoch.Unix()+int64(n), n%3, log, n)
	}
	return text.String()
}

func TestMissingTimes(t *testing.T) {
	b := newBench(t)
	const chunksWorth = maxChunkLines + 10
	plain := strings.Repeat("at frame\n", chunksWorth)
	b.write("a", plain+records("a", 5, 6)+plain+plain+records("a", 9, 10)+"2026-02-10 08:00:20Z leading\n")
	b.write("b", "no time\n{}\n")
	b.touch("b", epoch.Add(time.Hour))
	s := b.imports(3*chunksWorth+5, 0, "a", "b")
	if s.WithoutTime != 3*chunksWorth+2 || s.Unparsed != 3*chunksWorth+1 {
		t.Errorf("got %+v", s.Counts)
	}
	b.append("a", "later\n")
	b.touch("a", epoch.Add(2*time.Hour))
	b.imports(1, 3*chunksWorth+3, "a")

	var got []int64
	for _, e := range b.entries() {
		got = append(got, e.Time().Unix()-epoch.Unix())
	}
	if want := []int64{5, 9, 20, 3600, 7200}; !slices.Equal(slices.Compact(got), want) {
		t.Errorf("the times run %v, want %v", got[:len(want)], want)
	}
}

func TestWhatSettlesATimeMayLieChunksAhead(t *testing.T) {
	b := newBench(t)
	const many = 4 * maxChunkLines
	b.write("order", strings.Repeat(`{"time":"10/02/2026 08:00:00"}`+"\n", many)+`{"time":"13/02/2026 08:00:00"}`+"\n")
	b.write("day", strings.Repeat("08:00:00 INFO a\n", many)+"20:00:00 INFO b\n08:00:00 INFO c\n")
	b.touch("day", epoch.Add(25*time.Hour))
	for _, name := range []string{"order", "day"} {
		s, err := b.run(t.Context(), Options{Zone: time.UTC, DryRun: true}, name)
		if b.check(err); s.WithoutTime != 0 || !s.Oldest.Equal(epoch) {
			t.Errorf("%s: %d lines have no time, and the oldest is of %v", name, s.WithoutTime, s.Oldest)
		}
	}
}

func TestALineWithoutATimeAtTheEndOfAChunkWaitsForTheNext(t *testing.T) {
	b := newBench(t)
	b.write("a", strings.Repeat(records("a", 0, 1)+"{}\n", 3*maxChunkLines)+records("a", 1, 2))
	if s := b.imports(6*maxChunkLines+1, 0, "a"); !s.Newest.Equal(epoch.Add(time.Second)) {
		t.Errorf("the newest line is of %v", s.Newest)
	}
}

func TestSources(t *testing.T) {
	b := newBench(t)
	b.check(os.MkdirAll(b.path("sub/.hidden"), 0o700))
	b.write("sub/.hidden/x", "x\n")
	b.write("sub/new", records("a", 1, 2))
	b.write("sub/old", records("a", 0, 1))
	b.touch("sub/old", epoch)
	b.check(os.Symlink(b.dir, b.path("sub/loop")))
	b.imports(2, 0, ".")
	for range 2 { // by now the store's folder has files
		_, err := b.run(t.Context(), Options{Stdin: strings.NewReader("piped")}, ".", Stdin)
		b.check(err)
	}
	var got []string
	for _, e := range b.entries() {
		got = append(got, e.Source)
	}
	if want := []string{b.path("sub/old"), b.path("sub/new"), "", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestLinesPastALimitAreNamed(t *testing.T) {
	b := newBench(t)
	deep := strings.Repeat(`{"a":`, 600) + "1" + strings.Repeat("}", 600) + "\n"
	b.write("a", records("a", 0, 1)+deep+strings.Repeat("x", 17<<20)+"\n"+records("a", 1, 2))
	s := b.imports(2, 0, "a")
	lines := []int64{s.Problems[0].Line, s.Problems[1].Line}
	if s.Rejected != 2 || !slices.Equal(lines, []int64{2, 3}) {
		t.Errorf("got %v", s.Problems)
	}
	b.holds(records("a", 0, 2))
}

func TestStrictStopsBeforeTheLine(t *testing.T) {
	b := newBench(t)
	b.write("a", records("a", 0, 2)+"oops\n"+records("a", 2, 4))
	s, err := b.run(t.Context(), Options{Strict: true}, "a")
	if !errors.Is(err, ErrUnparsed) || !strings.Contains(err.Error(), "a:3") || s.Imported != 2 {
		t.Fatalf("imported %d: %v", s.Imported, err)
	}
	b.write("a", records("a", 0, 4))
	b.imports(2, 2, "a")
}

func TestStreamIsKeptUpToAFailure(t *testing.T) {
	b := newBench(t)
	r, w := io.Pipe()
	go func() {
		_, _ = io.WriteString(w, "a\nb")
		w.CloseWithError(errors.New("line noise"))
	}()
	s, err := b.run(t.Context(), Options{Stdin: r}, Stdin)
	if err != nil || len(s.Problems) != 1 || s.Problems[0].String() != "standard input: line noise" {
		t.Errorf("got %v, %v", s.Problems, err)
	}
	b.holds("a\nb\n")
}

func BenchmarkImport(b *testing.B) {
	text := records("a", 0, 500_000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		b.StopTimer()
		in := benchIn(b, b.TempDir())
		in.write("a", text)
		b.StartTimer()
		in.imports(500_000, 0, "a")
	}
}

func TestTheSummaryQuotesATimeThatCannotBeRead(t *testing.T) {
	b := newBench(t)
	b.write("a", `{"time":12}`+"\n"+`{"time":"02/10/2026 08:00"}`+"\n"+`{"time":"03/10/2026 08:00"}`+"\n")
	s, err := b.run(t.Context(), Options{}, "a")
	if b.check(err); s.WithoutTime != 3 || s.UnreadTime != "02/10/2026 08:00" {
		t.Errorf("%d lines have no time, and the example is %q", s.WithoutTime, s.UnreadTime)
	}
}

func TestBracketsPastTheLimitAreRefused(t *testing.T) {
	b := newBench(t)
	deep := func(opening string) string { return strings.Repeat(opening, 1_000_000) + "\n" }
	kept := strings.Repeat("[", 512) + strings.Repeat("]", 512) + "\n" + `["\"` + deep("[") + "[info] " + deep("[")
	b.write("a", deep("[")+deep("{")+deep(" [1,")+deep(`[{"a":`)+deep(`{"a":`)+kept)
	s := b.imports(3, 0, "a")
	for i, p := range s.Problems {
		if p.Line != int64(i+1) || !strings.Contains(p.Reason, "nests deeper than 512 levels") {
			t.Errorf("problem %d is %v", i, p)
		}
	}
	if s.Rejected != 5 || len(s.Problems) != 5 {
		t.Errorf("%d lines were rejected, with the problems %v", s.Rejected, s.Problems)
	}
}
