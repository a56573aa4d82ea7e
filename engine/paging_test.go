package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
)

var newYear = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// written is what the model knows of an entry.
type written struct {
	entry.Cursor
	user, line string
}

func drawLine(t *rapid.T, id uint64) written {
	// Few distinct times make ties, and their spread crosses months.
	at := newYear.Add(time.Duration(rapid.IntRange(0, 12).Draw(t, "week"))*7*24*time.Hour +
		time.Duration(rapid.IntRange(0, 3).Draw(t, "tick"))*time.Microsecond)
	w := written{Cursor: entry.Cursor{Nanos: at.UnixNano(), ID: id}, user: rapid.SampledFrom([]string{"", "u1", "u10", "u1:x"}).Draw(t, "user")}
	rest := rapid.SampledFrom([]string{
		``, `,"n":1.50`, ` , "a" : [1,{"b":null},"\u00e9\/"] `, `,"k":1,"k":"2"`, ",\"bad\":\"\xff\"",
	}).Draw(t, "rest")
	w.line = fmt.Sprintf(`{"time":%q,"userId":%q,"msg":"job %d"%s}`, at.Format(time.RFC3339Nano), w.user, rapid.Uint64().Draw(t, "n"), rest)
	return w
}

func TestPagingEqualsASortedSlice(t *testing.T) {
	parent := t.TempDir()
	stores := 0
	rapid.Check(t, func(t *rapid.T) {
		stores++
		open := func() *engine.Store {
			s, err := engine.Open(fmt.Sprint(parent, "/", stores), engine.Options{Create: true})
			if err != nil {
				t.Fatal(err)
			}
			s.Shrink(rapid.IntRange(1, 4).Draw(t, "scale"))
			return s
		}
		s := open()
		var model []written
		for range rapid.IntRange(1, 8).Draw(t, "commits") {
			var lines [][]byte
			for range rapid.IntRange(1, 40).Draw(t, "lines") {
				model = append(model, drawLine(t, uint64(len(model)+1)))
				lines = append(lines, []byte(model[len(model)-1].line))
			}
			if err := s.Append(t.Context(), "", lines...); err != nil {
				t.Fatal(err)
			}
			if rapid.Bool().Draw(t, "reopen") {
				s = open()
			}
		}
		for range 4 {
			comparePaging(t, s, model)
		}
	})
}

func comparePaging(t *rapid.T, s *engine.Store, model []written) {
	r := engine.Request{OldestFirst: rapid.Bool().Draw(t, "oldestFirst"), Limit: rapid.IntRange(1, 60).Draw(t, "limit")}
	if rapid.Bool().Draw(t, "byUser") {
		r.Users = []string{"u1"}
	}
	if rapid.Bool().Draw(t, "byTime") {
		r.Since = time.Unix(0, rapid.SampledFrom(model).Draw(t, "since").Nanos)
		r.Until = time.Unix(0, rapid.SampledFrom(model).Draw(t, "until").Nanos)
	}
	want := slices.DeleteFunc(slices.Clone(model), func(w written) bool {
		return r.Users != nil && w.user != "u1" || !r.Since.IsZero() && (w.Nanos < r.Since.UnixNano() || w.Nanos >= r.Until.UnixNano())
	})
	slices.SortFunc(want, func(a, b written) int { return a.Compare(b.Cursor) })
	if !r.OldestFirst {
		slices.Reverse(want)
	}

	var streamed, paged []written
	for e, err := range s.Entries(t.Context(), engine.Request{Filter: r.Filter, OldestFirst: r.OldestFirst}) {
		if err != nil {
			t.Fatal(err)
		}
		streamed = append(streamed, written{e.Cursor(), e.User, string(e.Line)})
	}
	for more := true; more; {
		page, err := s.Page(t.Context(), r)
		if err != nil {
			t.Fatal(err)
		}
		if page.HasMore != (len(paged)+r.Limit < len(want)) {
			t.Fatalf("HasMore is %v after %d of %d entries", page.HasMore, len(paged)+len(page.Entries), len(want))
		}
		for _, e := range page.Entries {
			paged = append(paged, written{e.Cursor(), e.User, string(e.Line)})
		}
		r.Cursor, more = page.NextCursor, page.HasMore
	}
	count, err := s.Count(t.Context(), r.Filter)
	if err != nil || !slices.Equal(paged, want) || !slices.Equal(streamed, want) || count != int64(len(want)) {
		t.Fatalf("count %d, %v\npaged    %v\nstreamed %v\nwant     %v", count, err, paged, streamed, want)
	}
}

// halfYear holds six months of two blocks each. Only its 20,000th entry belongs to the user "rare".
func halfYear(t *testing.T) *engine.Store {
	t.Helper()
	s, err := engine.Open(t.TempDir(), engine.Options{Create: true})
	if err != nil {
		t.Fatal(err)
	}
	const perMonth = 4000
	var lines [][]byte
	for i := range 6 * perMonth {
		user := fmt.Sprint("u", i%7)
		if i == 20_000-1 {
			user = "rare"
		}
		at := newYear.AddDate(0, i/perMonth, 0).Add(time.Duration(i%perMonth) * time.Minute)
		lines = append(lines, fmt.Appendf(nil, `{"time":%q,"user":%q,"pad":%q}`, at.Format(time.RFC3339), user, strings.Repeat("x", 900)))
	}
	if err := s.Append(t.Context(), "", lines...); err != nil {
		t.Fatal(err)
	}
	s.Opened()
	return s
}

func TestAPageOpensOnlyWhatItNeeds(t *testing.T) {
	s := halfYear(t)
	check := func(r engine.Request, wantEntries int, wantShards, wantBlocks int64) {
		t.Helper()
		page, err := s.Page(t.Context(), r)
		if shards, blocks := s.Opened(); err != nil || len(page.Entries) != wantEntries || shards != wantShards || blocks != wantBlocks {
			t.Errorf("%d entries from %d shards and %d blocks, %v; want %d from %d and %d",
				len(page.Entries), shards, blocks, err, wantEntries, wantShards, wantBlocks)
		}
	}
	march := newYear.AddDate(0, 2, 0)
	check(engine.Request{}, 500, 1, 1)
	check(engine.Request{OldestFirst: true, Limit: 1000}, 1000, 1, 1)
	check(engine.Request{Cursor: entry.Cursor{Nanos: march.UnixNano(), ID: 1}}, 500, 1, 1)
	check(engine.Request{Filter: engine.Filter{Since: march, Until: march.Add(time.Hour)}}, 60, 1, 1)
	check(engine.Request{Filter: engine.Filter{Users: []string{"rare"}}}, 1, 6, 1)
	check(engine.Request{Filter: engine.Filter{Query: "user:rare"}}, 1, 6, 1)
	check(engine.Request{Filter: engine.Filter{Users: []string{"nobody"}}}, 0, 6, 0)

	if _, err := s.Delete(t.Context(), engine.Filter{Until: march}); err != nil {
		t.Fatal(err)
	}
	count, err := s.Count(t.Context(), engine.Filter{})
	if shards, _ := s.Opened(); err != nil || count != 16_000 || shards != 0 {
		t.Errorf("dropping two months and counting opened %d shards, and left %d entries, %v", shards, count, err)
	}
}
