package tui

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/cache"
	"github.com/shardlog/shardlog/retention"
)

func wantCount(t *testing.T, store *engine.Store, filter engine.Filter, want int64) {
	t.Helper()
	if got := count(t, store, filter); got != want {
		t.Fatalf("%d entries match %+v, want %d", got, filter, want)
	}
}

func remembered(t *testing.T, store *engine.Store) string {
	t.Helper()
	items, err := cache.Open(store.Disk(), store.Now).List("")
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for _, item := range items {
		text.WriteString(item.Key + "=" + string(item.Value) + "\n")
	}
	return text.String()
}

var ada = engine.Filter{Users: []string{"ada"}}

func TestDeleteByUserCoversAllTime(t *testing.T) {
	d, store := openShop(t)
	d.press("u", "ada", "enter", "t", "2026-02", "enter", "D", "user", "enter", "enter")
	d.shows("over all time", "90 to delete")
	d.press("enter", "yes", "enter")
	wantCount(t, store, ada, 90)

	d.press("ctrl+u", "delete", "enter")
	d.shows("90 deleted", "untouched")
	wantCount(t, store, ada, 0)
	wantCount(t, store, engine.Filter{}, 300)
	d.press("enter")
	d.lacks("ada")
	d.press("5")
	d.shows("90 deleted")
}

func TestDeleteTakesAProposedUserExactly(t *testing.T) {
	t.Parallel()
	store := newStore(t, `{"userId":"ada"}`, `{"userId":"a\u001bda "}`)
	d := start(t, Options{Source: store}, small)
	d.press("U", "D", "enter", "delete", "enter")
	wantCount(t, store, ada, 1)
	wantCount(t, store, engine.Filter{}, 1)
}

func TestDeleteByTime(t *testing.T) {
	d, store := openShop(t)
	d.press("u", "ada", "enter", "D", "time", "enter", "60d", "enter")
	d.shows("write ..60d for what is older")
	d.press("ctrl+u", "..2m", "enter")
	d.shows("minutes or months")
	d.press("ctrl+u", "..2026-02-01", "enter")
	d.shows("124 to delete")
	d.press("delete", "enter")
	wantCount(t, store, engine.Filter{Until: time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC)}, 0)
	wantCount(t, store, engine.Filter{}, 390-124)
}

func TestDeleteByFilterTakesWhatWasPreviewed(t *testing.T) {
	d, store := openShop(t)
	d.press("D", "filter", "enter")
	d.shows("there is no filter")
	d.press("L", "warn", "enter", "D", "filter", "enter")
	d.shows("matching `level:>=warn", "60 to delete")
	add(t, store, `{"time":"2026-03-01T00:00:00Z","level":"error","msg":"after the preview"}`)
	d.press("delete", "enter", "enter")
	d.shows("1 match", "after the preview")
	wantCount(t, store, engine.Filter{}, 331)
}

func TestDeleteRefusesAMisspeltField(t *testing.T) {
	d, store := openShop(t)
	d.press("/", "-servise:orders", "enter", "D", "filter", "enter", "delete", "enter")
	d.shows(`did you mean "service"`)
	wantCount(t, store, engine.Filter{}, 390)
}

func TestConfirmationTypedAheadOfThePlanIsIgnored(t *testing.T) {
	d, store := openShop(t)
	d.typeAhead("Duser", "enter", "ada", "enter", "delete", "enter")
	d.shows("90 to delete")
	wantCount(t, store, ada, 90)
}

func TestAnonymizeRedrawsTheRows(t *testing.T) {
	d, store := openShop(t)
	d.press("jjj", "U", "A", "enter", "anonymize", "enter", "enter")
	wantCount(t, store, ada, 0)
	wantCount(t, store, engine.Filter{}, 390)
	d.lacks("ada")
}

func TestRunningTheRules(t *testing.T) {
	d, store := openShop(t)
	if _, err := retention.Set(t.Context(), store, retention.Key{}, nil); err != nil {
		t.Fatal(err)
	}
	d.poll()
	d.press("5", "R", "run", "enter", "enter")
	d.shows("No entry would change", "246 deleted")
	wantCount(t, store, engine.Filter{}, 144)
}

func TestAnErasedUserIsNeverRememberedAgain(t *testing.T) {
	d, store := openShop(t)
	d.press("/", "pool", "enter", "X", "/", "user:ada", "enter", ":", "save this", "enter", "hers", "enter")
	if text := remembered(t, store); strings.Count(text, "ada") != 2 {
		t.Fatalf("before the delete, the cache holds:\n%s", text)
	}
	other := start(t, Options{Source: store}, small)

	d.press("D", "enter", "enter", "delete", "enter", "enter", "esc", "esc", "esc", "X")
	d.press("/", "ctrl+r")
	d.lacks("ada")
	d.press("esc", "ada", "enter", ":", "save this", "enter", "again", "enter")
	other.press("/", "up", "up", "ctrl+u", `user:(bob OR "ada")`, "enter", "X", "/", "userId:ada", "enter", "X", "/", "slow", "enter")

	if text := remembered(t, store); strings.Contains(text, "ada") || !strings.Contains(text, "pool") || !strings.Contains(text, "slow") {
		t.Fatalf("after the delete, the cache holds:\n%s", text)
	}
}

func TestDeleteByFilterForgetsWhatItNamed(t *testing.T) {
	d, store := openShop(t)
	save := func(name, query string) { d.press("X", "/", query, "enter", ":", "save this", "enter", name, "enter") }
	save("slowness", "slow")
	save("from 10.0.0.2", "cart")
	save("suspect", "ms:>20 10.0.0.2")
	d.press("X", "/", "ip:10.0.0.2", "enter", "D", "filter", "enter")
	d.shows(`go with it: "from 10.0.0.2",`, `"suspect".`)
	d.lacks("slowness")
	d.press("delete", "enter", "enter", "X", "/", "10.0.0.2", "enter") // to see that it is gone
	if text := remembered(t, store); strings.Contains(text, "10.0.0.2") || !strings.Contains(text, "name=slowness") {
		t.Fatalf("the cache holds:\n%s", text)
	}

	save("hers", "user:ada")
	d.press("D", "filter", "enter", "delete", "enter", "enter")
	if text := remembered(t, store); strings.Contains(text, "ada") {
		t.Fatalf("the cache holds:\n%s", text)
	}
}

func TestDeleteByTimeKeepsTheSavedViews(t *testing.T) {
	d, _ := openShop(t)
	d.press("/", "slow", "enter", ":", "save this", "enter", "slowness", "enter", "D", "time", "enter", "2026-01", "enter")
	d.lacks("Saved views")
	d.press("delete", "enter", "enter", ":")
	d.shows("View: slowness")
}

func TestReadOnlyRemembersInMemoryAndOffersNoDelete(t *testing.T) {
	t.Parallel()
	store := copyOf(t, newStore(t, shop()...), engine.Options{ReadOnly: true})
	d := start(t, Options{Source: store}, large)
	d.press("/", "pool", "enter", "m", "X", "/", "up", "enter")
	d.shows("30 matches", "read-only")
	d.press(":", "delete")
	d.lacks("Delete")
	if text := remembered(t, store); text != "" {
		t.Fatalf("the cache holds:\n%s", text)
	}
}

func TestExportIsPrivateAndNeverOverwrites(t *testing.T) {
	d, _ := openShop(t)
	path := filepath.Join(t.TempDir(), "ada.ndjson")
	d.press("t", "2026-03", "enter", "jjj", "U", "S", path, "enter")
	d.shows("Exported 90 entries")
	var want []byte
	for i := 356; i >= 0; i -= 4 {
		want = append(want, shop()[i]+"\n"...)
	}

	d.press("esc", "S", path, "enter")
	d.shows("left as")
	got, err := os.ReadFile(path)
	if err != nil || !bytes.Equal(got, want) {
		t.Fatalf("the file holds %q, %v", got, err)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the file is %v, %v", info, err)
	}
}

func TestCopyingTheCommandLine(t *testing.T) {
	d, store := openShop(t)
	d.press("/", `-"it's" $(id)`, "enter", "u", "ada", "enter", "t", "2026-02", "enter", "L", "info", "enter", "o")
	want := " --tz=UTC --since=2026-02-01T00:00:00Z --until=2026-03-01T00:00:00Z --user=ada --level=info --oldest-first -- '-\"it'\\''s\" $(id)'"
	if got := d.copied("Y"); !strings.HasPrefix(got, "shardlog query --store=") || !strings.Contains(got, store.Dir()) || !strings.HasSuffix(got, want) {
		t.Fatalf("copied %s", got)
	}
}

func TestCopyingAShardFilter(t *testing.T) {
	d := start(t, Options{Source: newStore(t, shop()[:40]...)}, large)
	d.press("4", "o")
	if got := d.copied("Y"); !strings.Contains(got, " --shard=") {
		t.Errorf("copied %s", got)
	}
}

func TestDeleteByUserForgetsTheirLinkedIdentifiers(t *testing.T) {
	d, store := openShop(t)
	line := `{"time":"2026-01-05T10:00:00Z","userId":"u_77","email":"zo@example.org"}`
	if err := store.Append(t.Context(), "", []byte(line)); err != nil {
		t.Fatal(err)
	}
	d.press("/", "zo@example.org", "enter", "X", "D", "enter", "ctrl+u", "u_77", "enter")
	d.shows(`erased too: email "zo@example.org"`)
	d.press("delete", "enter", "enter", "X", "/", "to:Zo@example.org", "enter")
	if text := remembered(t, store); strings.Contains(text, "example.org") {
		t.Fatalf("the cache holds:\n%s", text)
	}
}
