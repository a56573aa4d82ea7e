package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/importer"
)

// importFiles returns a store of files, which are given as pairs of a name and a text.
func importFiles(t *testing.T, files ...string) *engine.Store {
	t.Helper()
	dir := t.TempDir()
	var paths []string
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
		paths = append(paths, path)
	}
	store := newStore(t)
	if _, err := importer.Import(t.Context(), store, paths, importer.Options{Zone: time.UTC}); err != nil {
		t.Fatal(err)
	}
	return store
}

func TestRowsNameTheirFilesWhenThereAreSeveral(t *testing.T) {
	line := func(message string) string { return lineAt(today, "info", message) + "\n" }
	d := start(t, Options{Source: importFiles(t, "web/app.log", line("one"), "jobs/app.log", line("two"), "db.log", line("three"))}, small)
	d.shows("SOURCE", "INFO  web/app.log", "INFO  jobs/app.log two", "INFO  db.log")

	old := lineAt(today.Add(-time.Hour), "info", "far below") + "\n"
	d = start(t, Options{Source: importFiles(t, "web/app.log", strings.Repeat(line("one"), 200), "jobs/app.log", old), PageSize: 20}, small)
	d.shows("INFO  web/app.log one")

	start(t, Options{Source: importFiles(t, "app.log", line("one"))}, small).lacks("SOURCE")
}

func TestALineOfATraceCanBeFilteredOn(t *testing.T) {
	t.Parallel()
	d := start(t, Options{Source: newStore(t,
		lineAt(today, "error", "failed\n\tat Pool.get(Pool.java:88)\n\tat Cart.add(Cart.java:12)"),
		lineAt(today.Add(-time.Second), "error", "failed again\n\tat Pool.get(Pool.java:88)"),
		lineAt(today.Add(-time.Minute), "error", "failed elsewhere"),
	)}, large)
	d.shows("failed (+2 lines)", "failed again (+1 line)")
	d.press("enter", "jjj")
	d.shows("▸     at Pool.get(Pool.java:88)")
	d.press("+")
	d.shows(`/ "at Pool.get(Pool.java:88)"`, "2 matches")
}

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestLargeEntriesAreHeldAbridgedAndShownWhole(t *testing.T) {
	const entries, size = 100, 300 << 10
	store := newStore(t)
	for i := range entries {
		add(t, store, fmt.Sprintf(`{"time":%q,"body":%q,"msg":"upload %d","last":"end-%d"}`, today.Format(time.RFC3339), strings.Repeat("x", size), i, i))
	}
	before := liveBytes()
	d := start(t, Options{Source: store}, large)
	if held := liveBytes() - before; held > entries*size/4 {
		t.Errorf("the screen holds %d bytes", held)
	}
	d.shows("upload 99", "100 entries")
	d.isOn(strings.Repeat("x", size) + `","msg":"upload 99"`)
	d.press("enter", "G", "k", "C")
	d.shows("307 kB", "end-99", "end-98")
}

// server returns the files of a machine: an access log, a Java program's log with a trace, and syslog.
func server() []string {
	return []string{
		"access.log", `10.0.0.7 - ada [01/Mar/2026:10:00:00 +0000] "GET /cart?id=7 HTTP/1.1" 200 512 "-" "curl/8.5" 0.012
10.0.0.8 - - [01/Mar/2026:10:00:03 +0000] "POST /checkout HTTP/1.1" 502 0 "-" "curl/8.5" 5.003
`,
		"orders.log", `2026-03-01 10:00:01.250 INFO [main] c.shop.Orders - order accepted order=o-1042 items=3
2026-03-01 10:00:04.500 ERROR [http-3] c.shop.Orders - checkout failed order=o-1043
java.sql.SQLException: no connection
	at com.shop.Pool.get(Pool.java:88)
	at com.shop.Orders.place(Orders.java:41)
`,
		"syslog", "2026-03-01T10:00:02+00:00 web1 sshd[812]: Failed password for root from 203.0.113.9 port 4022 ssh2\n",
	}
}

func TestEveryRowOfTheDetailsFindsItsEntry(t *testing.T) {
	store := importFiles(t, server()...)
	d := start(t, Options{Source: store}, large)
	for range 5 {
		line := d.copied("y")
		for row := range 16 {
			d.press("enter", strings.Repeat("j", row), "*")
			found := false
			for e := range store.Entries(t.Context(), engine.Request{Filter: d.scope.Filter}) {
				found = found || string(e.Line) == line
			}
			if !found || d.scope.Query == "" {
				t.Fatalf("row %d of the details gives %q, which does not find %s", row, d.scope.Query, line)
			}
			d.press("esc")
		}
		d.press("j")
	}
}
