package cli

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/importer"
)

// The store in testdata/store-v2 stands for those of format 2. It holds the files in sources, less the
// person u_0026. It has every syntax, traces, an active shard, an archive, a rule, a receipt and a tombstone.
const (
	version2        = "../testdata/store-v2"
	version2Entries = 4863
	version2Digest  = "eef5d6c993c689a3a7ed058c9a71a2c37e55ab3f8b77eda50fc8e0186d2371ed"
)

func TestAStoreOfVersion2OpensWhole(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join(version2, "store"))))
	store, err := engine.Open(dir, engine.Options{})
	must(t, err)
	expectVersion2Entries(t, store)

	// A checkout gives each file a new inode and time. A file of a few undated lines is then taken for another, so those are left out.
	var sources []string
	for _, name := range []string{"access", "app", "chat", "database", "logfmt", "mixed", "months", "shop"} {
		sources = append(sources, filepath.Join(version2, "sources", name+".log.gz"))
	}
	summary, err := importer.Import(t.Context(), store, sources, importer.Options{})
	if err != nil || summary.Imported != 0 {
		t.Errorf("its sources were imported again: %+v, %v", summary, err)
	}
	must(t, store.Append(t.Context(), "", []byte(`{"time":"2026-03-01T00:00:00Z","userId":"u_0026"}`))) // it is suppressed
	if v, err := store.Verify(t.Context(), nil); err != nil || v.Receipts != 1 || v.Erased != 1 || len(v.Breaks) > 0 || v.Entries > 0 {
		t.Errorf("verify says %+v, %v", v, err)
	}
	_, err = store.Compact(t.Context(), nil)
	must(t, err)
	expectVersion2Entries(t, store)
}

func expectVersion2Entries(t *testing.T, store *engine.Store) {
	t.Helper()
	report, err := store.Check(t.Context(), "", nil)
	if err != nil || report.Entries != version2Entries || len(report.Damaged)+len(report.Strays) > 0 {
		t.Errorf("check found %+v, %v", report, err)
	}
	digest := sha256.New()
	for e, err := range store.Entries(t.Context(), engine.Request{}) {
		must(t, err)
		fmt.Fprintf(digest, "%d %d %q %q %d %d %v\n", e.ID, e.Nanos, e.Source, e.Line, e.Level, e.Split.Shape.Syntax, e.Split.Roles)
		for _, field := range e.Fields() {
			fmt.Fprintf(digest, "%q %d %q\n", field.Path, field.Kind, field.Value)
		}
	}
	if got := fmt.Sprintf("%x", digest.Sum(nil)); got != version2Digest {
		t.Errorf("the entries have the digest %s", got)
	}
	// A changed hash or summary would leave the entries whole, and hide them from a search.
	for query, want := range map[string]int64{
		"user:u_0040":                        3,
		"status:500":                         38,
		"service:orders":                     145,
		"IllegalStateException":              11,
		`"GET /cart"`:                        51,
		"expired":                            161,
		"app:sharesd":                        1,
		"lease:kube-system/a":                1,
		"level:>=error":                      284,
		"requestId:f3bb80c10478c855a38edfdf": 1,
	} {
		if got, err := store.Count(t.Context(), engine.Filter{Query: query}); got != want || err != nil {
			t.Errorf("%s matches %d, want %d; %v", query, got, want, err)
		}
	}
}
