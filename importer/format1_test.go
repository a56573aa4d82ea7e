package importer

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"
)

// The store in testdata/format1 was made by version 1, from the logs beside it. It is never made again.
func format1Bench(t *testing.T) *bench {
	t.Parallel()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/format1")); err != nil {
		t.Fatal(err)
	}
	return benchIn(t, dir)
}

// adds checks the text that an import adds to the store.
func (b *bench) adds(want string, names ...string) {
	b.t.Helper()
	before := b.text()
	_, err := b.run(context.Background(), Options{}, names...)
	b.check(err)
	if got := strings.TrimPrefix(b.text(), before); got != want {
		b.t.Fatalf("the import added %q, want %q", got, want)
	}
}

func (b *bench) read(name string) string {
	text, err := os.ReadFile(b.path(name))
	b.check(err)
	return string(text)
}

func TestFormat1FilesAddNothing(t *testing.T) {
	b := format1Bench(t)
	b.write("logs/trace.log.1.gz", gzipped(b.read("logs/trace.log")))
	b.write("logs/older", strings.Join(strings.SplitAfter(b.read("logs/lines.ndjson"), "\n")[:31], ""))
	b.adds("", "logs")
	b.adds("", "logs")

	// From now on, an edit is recognised too.
	b.write("logs/lines.ndjson", strings.Replace(b.read("logs/lines.ndjson"), `"n":7}`, `"n":-7}`, 1))
	b.adds(`{"time":"2026-02-10T08:00:07Z","n":-7}`+"\n", "logs")
}

func TestFormat1FilesThatChangeBeforeTheirNextImport(t *testing.T) {
	b := format1Bench(t)
	lines, trace := b.read("logs/lines.ndjson"), b.read("logs/trace.log")
	b.write("logs/lines.ndjson", strings.Replace(lines, `"n":7}`, `"n":-7}`, 1))
	b.adds(`{"time":"2026-02-10T08:00:07Z","n":-7}`+"\n", "logs/lines.ndjson")

	const first = "2026-02-10 09:00:00 INFO put first\n"
	b.write("logs/trace.log", first+trace)
	b.adds(first, "logs/trace.log")

	// A stream, too, leaves entries under a file's name and no outline. Six lines are proof only under that name.
	name := b.path("logs/six")
	_, err := b.run(t.Context(), Options{Streams: map[string]io.Reader{name: strings.NewReader(records("a", 0, 6))}}, "logs/six")
	b.check(err)
	b.write("logs/six", records("a", 1, 7))
	b.write("logs/other host", records("a", 0, 6))
	b.imports(1, 5, "logs/six")
	b.imports(6, 0, "logs/other host")
}

func TestFormat1FilesAddOnlyTheRest(t *testing.T) {
	b := format1Bench(t)
	for name, rest := range map[string]string{
		"trace.log":    "2026-02-10 08:01:00 ERROR failed\n\tat a.B.c(B.java:1)\n",
		"table.csv":    "2026-02-10T08:01:00Z,warn,late\n",
		"lines.ndjson": `{"n":40}` + "\n",
		"short.log":    "ok\n",
	} {
		b.append("logs/"+name, rest)
		b.adds(rest, "logs/"+name)
		if last := b.entries()[len(b.entries())-1]; name == "table.csv" && last.Message != "late" {
			t.Errorf("the new row has the message %q", last.Message)
		}
	}
	b.append("logs/torn.log", "hed\n")
	b.write("logs/array.json", "[\n  {\"n\": 1},\n  {\"n\": 2},\n  {\"n\": 3}\n]\n")
	b.adds("unfinished\n"+`{"n":3}`+"\n", "logs/torn.log", "logs/array.json")
	b.adds("", "logs")
}
