package tui

import (
	"os"
	"testing"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/cache"
)

func TestMarksMakeATimeline(t *testing.T) {
	t.Chdir(t.TempDir())
	store := newStore(t,
		`{"time":"2026-03-01T10:00:02Z","msg":"three `+"```"+` ticks \u001b[2J"}`,
		`{"time":"2026-03-01T10:00:01Z","msg":"soon erased"}`,
		`{"time":"2026-03-01T10:00:00Z","msg":"deploy"}`)
	d := start(t, Options{Source: store}, large)
	d.press("m", "j", "N", "odd", "enter", "j", "N", "it starts here", "enter")
	d.shows("[it starts here] deploy")
	if _, err := store.Delete(t.Context(), engine.Filter{Query: "soon"}); err != nil {
		t.Fatal(err)
	}

	want := "# Timeline\n\n## 2026-03-01 10:00:00.000 UTC: it starts here\n\nFrom `default`:\n\n" +
		"```\n" + `{"time":"2026-03-01T10:00:00Z","msg":"deploy"}` + "\n```\n\n" +
		"## 2026-03-01 10:00:01.000 UTC: odd\n\nThis entry is no longer in the store.\n\n" +
		"## 2026-03-01 10:00:02.000 UTC\n\nFrom `default`:\n\n" +
		"````\n" + `{"time":"2026-03-01T10:00:02Z","msg":"three ` + "```" + ` ticks \u001b[2J"}` + "\n````\n"
	later := start(t, Options{Source: store}, small)
	later.press("'")
	if got := later.copied("y"); got != want {
		t.Errorf("the timeline is\n%s", got)
	}
	later.press("S", "incident.md", "enter")
	if got, err := os.ReadFile("incident.md"); string(got) != want {
		t.Errorf("the file is\n%s (%v)", got, err)
	}
	later.press("S", "incident.md", "enter")
	later.shows("exists")
	later.press("enter")
	later.isOn("deploy")
}

func TestATemporaryStoreCopiesACommandForItsFiles(t *testing.T) {
	t.Parallel()
	d := start(t, Options{Source: newStore(t, shop()...), Temporary: true, Flags: []Flag{
		{Name: "file", Value: "/var/log/my app.log"}, {Name: "file", Value: "/var/log/b.log"}, {Name: "user-field", Value: "who"},
	}}, large)
	d.lacks("Shards")
	d.lacks("Retention")
	d.press("/", "pool", "enter")
	if got := d.copied("Y"); got != `shardlog query --file='/var/log/my app.log' --file=/var/log/b.log --user-field=who --tz=UTC -- pool` {
		t.Errorf("Y copied %s", got)
	}
}

func TestHistoryOutlivesATemporaryStoreButNotAnErasure(t *testing.T) {
	t.Parallel()
	home, usual := newStore(t), newStore(t, shop()...)
	history := History{
		Open:     func(bool) (*cache.Cache, error) { return cache.Open(home.Disk(), home.Now), nil },
		Receipts: usual.Receipts,
	}
	onFiles := func() *driver {
		return start(t, Options{Source: newStore(t, shop()[:8]...), Temporary: true, History: history}, small)
	}
	onFiles().press("m", "/", "cart", "enter", "X", "/", "user:ada", "enter")

	d := onFiles()
	d.lacks("●") // a mark is a place in one store
	d.press("/", "ctrl+r")
	d.shows("user:ada", "cart")

	start(t, Options{Source: usual, History: history}, large).press("jjj", "D", "enter", "enter", "delete", "enter")
	onFiles().press("/", "ada", "enter")
	d = onFiles()
	d.press("/", "ctrl+r")
	d.shows("│▸cart")
	d.lacks("user:ada")
	d.lacks("│ ada")
}

func TestQuittingPrintsTheNotesThatNoStoreKeeps(t *testing.T) {
	t.Parallel()
	printed := func(temporary bool, keys ...string) string {
		d := start(t, Options{Source: newStore(t, lineAt(today, "info", "deploy")), Temporary: temporary}, small)
		d.press(keys...)
		if err := d.printNotes(t.Context()); err != nil {
			t.Fatal(err)
		}
		return d.terminal.String()
	}
	want := "# Timeline\n\n## 2026-04-02 09:00:00.000 UTC: it starts here\n\nFrom `default`:\n\n```\n" + lineAt(today, "info", "deploy") + "\n```\n"
	if got := printed(true, "N", "it starts here", "enter"); got != want {
		t.Errorf("a temporary store printed\n%s", got)
	}
	if got := printed(false, "N", "kept", "enter") + printed(true, "m"); got != "" {
		t.Errorf("no note was lost, and yet this was printed:\n%s", got)
	}
}
