package cli

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/cache"
	"github.com/shardlog/shardlog/importer"
	"github.com/shardlog/shardlog/retention"
)

// The store in testdata/store-v1 is never made again: it stands for those that users have. It holds
// the files in sources and one piped line, less the user u_0026, and with u_0009 anonymised.
// It has every encoding of a column, a shard with shifted ids, and an active shard of two parts.
const (
	version1        = "../testdata/store-v1"
	version1Entries = 5640
	version1Digest  = "042252d7849556be639a6c6396a22f15ff2844721e5e448e86f17fcb296465b1"
)

func TestAStoreOfVersion1OpensWhole(t *testing.T) {
	store := openVersion1(t)
	expectVersion1Entries(t, store)

	receipts, err := store.Receipts("u_0026")
	if err != nil || len(receipts) != 1 || receipts[0].Deleted != 1 {
		t.Errorf("the receipts of the deleted user are %+v, %v", receipts, err)
	}
	rules, err := retention.Rules(store)
	const day = 24 * time.Hour
	if err != nil || !slices.Equal(rules, []retention.Rule{
		{Keep: 90 * day, AnonymizeAfter: 30 * day, MaxSize: 20e9},
		{Key: retention.Key{Instance: "shop", Where: "level:debug"}, Keep: 7 * day},
	}) {
		t.Errorf("the rules are %v, %v", rules, err)
	}
	if views, err := cache.Open(store.Disk(), time.Now).List("screen/view/"); err != nil || len(views) != 1 {
		t.Errorf("the saved views are %q, %v", views, err)
	}
}

func TestAStoreOfVersion1KnowsItsSources(t *testing.T) {
	store := openVersion1(t)
	for file, instance := range map[string]string{"shop": "shop", "fleet": "fleet", "odd": "odd", "late": "odd", "tokens": "odd"} {
		path := filepath.Join(version1, "sources", file+".log.gz")
		summary, err := importer.Import(t.Context(), store, []string{path}, importer.Options{Instance: instance})
		if err != nil || summary.Imported != 0 || summary.Skipped == 0 {
			t.Errorf("%s was imported again: %+v, %v", file, summary, err)
		}
	}
}

func TestAStoreOfVersion1SurvivesARewrite(t *testing.T) {
	store := openVersion1(t)
	if _, err := store.Compact(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	expectVersion1Entries(t, store)
}

func openVersion1(t *testing.T) *engine.Store {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(version1, "store"))); err != nil {
		t.Fatal(err)
	}
	store, err := engine.Open(dir, engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return store
}

func expectVersion1Entries(t *testing.T, store *engine.Store) {
	t.Helper()
	report, err := store.Check(t.Context(), "", nil)
	if err != nil || report.Entries != version1Entries || len(report.Damaged)+len(report.Strays) > 0 {
		t.Errorf("check found %+v, %v", report, err)
	}
	digest := sha256.New()
	for e, err := range store.Entries(t.Context(), engine.Request{}) {
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(digest, "%d %d %q %q %q %q %q %q %d %t %t\n",
			e.ID, e.Nanos, e.Instance, e.Source, e.Line, e.User, e.IP, e.Message, e.Level, e.JSON, e.Anonymized)
	}
	if got := fmt.Sprintf("%x", digest.Sum(nil)); got != version1Digest {
		t.Errorf("the entries have the digest %s", got)
	}

	// A changed hash or summary would leave the entries whole, and hide them from a search.
	expect := func(query string, want int64) {
		t.Helper()
		if got, err := store.Count(t.Context(), engine.Filter{Query: query}); got != want || err != nil {
			t.Errorf("%s matches %d, want %d; %v", query, got, want, err)
		}
	}
	expect("user:u_0040", 25)
	expect("user:cri-user", 3)
	expect("user:(u_0026 OR u_0009)", 0)
	expect("trace_id:e826e3589fcefa4a32c976efc69e4f42", 4)
	expect("message:stalled", 119)
	expect("instance:shop pool", 96)
	expect("token:KKGKGHJKJKGJJJHJHGGJJGKH*", 1)
	expect("instance:odd level:>=error", 5)
}
