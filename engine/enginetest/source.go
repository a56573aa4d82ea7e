package enginetest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/aggregate"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/stage"
	"github.com/shardlog/shardlog/engine/when"
)

// MakeSource returns a source that holds some lines, and a function that stores more.
// When either returns, the lines can be read. Which instance or store takes each line is up to it.
type MakeSource func(t *testing.T, lines []string) (source engine.Source, add func(lines ...string))

// sample is a line of the suite's log, and what it says.
type sample struct {
	number  int
	time    time.Time
	level   entry.Level
	user    string // or ""
	service string // or "", in which case the line is plain text
	millis  int
}

const samples = 1300 // more than the largest page

// sampleLog returns its samples out of order, with many at one instant. They are recent, so that no retention drops them.
func sampleLog() (log []sample) {
	start := time.Now().UTC().Truncate(time.Hour).Add(-30 * time.Hour)
	for n := range samples {
		s := sample{number: n, time: start.Add(time.Duration(n*7%400) * time.Minute), level: entry.Info, millis: n * 37 % 1009}
		if n%9 == 0 {
			s.level = entry.Error
		}
		if n%10 != 0 {
			s.service, s.user = []string{"cart", "Größe", "pay \"out\""}[n%3], fmt.Sprintf("u%d", n%41)
		}
		log = append(log, s)
	}
	return log
}

func (s sample) line() string {
	stamp := s.time.Format(time.RFC3339)
	if s.service == "" {
		return fmt.Sprintf("%s %s job %d failed in main.go:91", stamp, strings.ToUpper(s.level.String()), s.number)
	}
	return fmt.Sprintf(`{"time":%q,"level":%q,"msg":"Served order %d","userId":%q,"service":%q,"http":{"ms":%d},"tags":["all","t%d"]}`,
		stamp, s.level, s.number, s.user, s.service, s.millis, s.number%4)
}

func linesOf(log []sample) (lines []string) {
	for _, s := range log {
		lines = append(lines, s.line())
	}
	return lines
}

// suite is a source, and the log that it holds.
type suite struct {
	engine.Source
	log []sample
	add func(lines ...string)
}

// TestSource holds a source to the behaviour that the screen and the commands count on.
func TestSource(t *testing.T, makeSource MakeSource) {
	s := suite{log: sampleLog()}
	s.Source, s.add = makeSource(t, linesOf(s.log))
	t.Run("state", s.testState)
	t.Run("filters", s.testFilters)
	t.Run("roles", s.testRoles)
	t.Run("paging", s.testPaging)
	t.Run("summaries", s.testSummaries)
	t.Run("stages", s.testStages)
	t.Run("errors", s.testErrors)
	t.Run("watermarks", s.testWatermarks) // last, since it adds lines
	t.Run("empty", func(t *testing.T) {
		source, add := makeSource(t, nil)
		suite{Source: source, add: add}.testEmpty(t)
	})
}

func (s suite) matching(matches func(sample) bool) []sample {
	return slices.DeleteFunc(slices.Clone(s.log), func(one sample) bool { return !matches(one) })
}

func (s suite) read(t *testing.T, r engine.Request) (entries []entry.Entry) {
	t.Helper()
	for e, err := range stage.Entries(t.Context(), s, r) {
		if err != nil {
			t.Fatalf("%+v: %v", r, err)
		}
		entries = append(entries, e)
	}
	return entries
}

func storedLines(entries []entry.Entry) (lines []string) {
	for _, e := range entries {
		lines = append(lines, string(e.Line))
	}
	return lines
}

// checkMatches holds Entries and Count to some lines.
func (s suite) checkMatches(t *testing.T, f engine.Filter, want []string) {
	t.Helper()
	got := storedLines(s.read(t, engine.Request{Filter: f}))
	count, err := engine.Count(t.Context(), s, f)
	if slices.Sort(got); err != nil || count != int64(len(want)) || !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("%+v gives %d entries and a count of %d, %v; want these %d: %.200q", f, len(got), count, err, len(want), want)
	}
}

func (s suite) testState(t *testing.T) {
	state, err := s.State(t.Context())
	first := s.log[0].time
	if err != nil || state.Count != samples || state.Watermark == "" || !state.Oldest.Equal(first) || !state.Newest.Equal(first.Add(399*time.Minute)) {
		t.Errorf("the state is %+v, %v", state, err)
	}
}

func (s suite) testFilters(t *testing.T) {
	check := func(f engine.Filter, matches func(sample) bool) {
		t.Helper()
		s.checkMatches(t, f, linesOf(s.matching(matches)))
	}
	ask := func(text string, matches func(sample) bool) {
		t.Helper()
		check(engine.Filter{Query: text}, matches)
	}
	isJSON := func(one sample) bool { return one.service != "" }
	ask("", func(sample) bool { return true })
	ask("ERVED", isJSON)
	ask("nowhere", func(sample) bool { return false })
	ask("GRÖSSE", func(one sample) bool { return one.service == "Größe" })
	ask(`service:"pay \"out\""`, func(one sample) bool { return one.service == `pay "out"` })
	ask("service!=cart", func(one sample) bool { return one.service != "cart" })
	ask("main.go:91", func(one sample) bool { return !isJSON(one) })
	ask(`"ERROR job"`, func(one sample) bool { return !isJSON(one) && one.level == entry.Error })
	ask("http:* tags:t1", func(one sample) bool { return isJSON(one) && one.number%4 == 1 })
	ask("http.ms:>=1s OR user:u7", func(one sample) bool { return isJSON(one) && one.millis >= 1000 || one.user == "u7" })
	ask(`message:~"r 12\d$" -level:error`, func(one sample) bool { return isJSON(one) && one.number/10 == 12 && one.level != entry.Error })
	check(engine.Filter{Level: entry.Warn}, func(one sample) bool { return one.level == entry.Error })
	check(engine.Filter{Users: []string{"u1", "u40"}}, func(one sample) bool { return one.user == "u1" || one.user == "u40" })
	since, until := s.log[10].time, s.log[20].time
	check(engine.Filter{Since: since, Until: until}, func(one sample) bool { return !one.time.Before(since) && one.time.Before(until) })
}

func (s suite) testRoles(t *testing.T) {
	want := s.log[99]
	entries := s.read(t, engine.Request{Filter: engine.Filter{Query: `message="Served order 99"`}})
	if len(entries) != 1 {
		t.Fatalf("%d entries", len(entries))
	}
	e := entries[0]
	if !e.Time().Equal(want.time) || e.Level != want.level || e.User != want.user || e.Message != "Served order 99" || !e.JSON || e.Split == nil || len(e.Fields()) != 8 {
		t.Errorf("the entry is %+v", e)
	}
}

func (s suite) testPaging(t *testing.T) {
	newestFirst := s.read(t, engine.Request{})
	for i := 1; i < len(newestFirst); i++ {
		if newestFirst[i].Cursor().Compare(newestFirst[i-1].Cursor()) >= 0 {
			t.Fatalf("%v follows %v", newestFirst[i].Cursor(), newestFirst[i-1].Cursor())
		}
	}
	for _, oldestFirst := range []bool{false, true} {
		var paged []entry.Entry
		for r, more := (engine.Request{OldestFirst: oldestFirst, Limit: 211}), true; more && len(paged) <= samples; {
			page, err := engine.ReadPage(t.Context(), s, r)
			if paged, more = append(paged, page.Entries...), page.HasMore; err == nil && more {
				r.Cursor, err = entry.ParseCursor(page.NextCursor.String())
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		if oldestFirst {
			slices.Reverse(paged)
		}
		if !slices.Equal(storedLines(paged), storedLines(newestFirst)) {
			t.Errorf("oldest first %v: the pages hold %d entries, which are not those of one read", oldestFirst, len(paged))
		}
	}
	middle := newestFirst[samples/2]
	for _, r := range []engine.Request{{Cursor: middle.Cursor().JustAfter(), Limit: 1}, {Cursor: middle.Cursor().JustBefore(), OldestFirst: true, Limit: 1}} {
		if got := s.read(t, r); len(got) != 1 || got[0].Cursor() != middle.Cursor() {
			t.Errorf("%+v does not start with the entry at %v", r, middle.Cursor())
		}
	}
	for range s.Entries(t.Context(), engine.Request{}) {
		break // a read that is abandoned must leave the source usable
	}
	if got := s.read(t, engine.Request{Limit: 3, LinesOnly: true}); !slices.Equal(storedLines(got), storedLines(newestFirst[:3])) {
		t.Errorf("the three newest are %q", storedLines(got))
	}
}

func (s suite) testSummaries(t *testing.T) {
	ctx, all := t.Context(), engine.Filter{}
	count := func(matches func(sample) bool) int64 { return int64(len(s.matching(matches))) }
	withJSON := count(func(one sample) bool { return one.service != "" })

	top, err := engine.Top(ctx, s, all, "user", 5)
	for i, row := range top {
		if row.Count != count(func(one sample) bool { return one.user == row.Value }) || i > 0 && row.Count > top[i-1].Count {
			t.Errorf("the top users are %v", top)
		}
	}
	tags, tagsErr := engine.Top(ctx, s, all, "tags", 0)
	if err != nil || tagsErr != nil || len(top) != 5 || len(tags) != 5 || tags[0] != (engine.ValueCount{Value: "all", Count: withJSON}) {
		t.Errorf("the top users are %v, %v; the tags %v, %v", top, err, tags, tagsErr)
	}
	fields, err := engine.Fields(ctx, s, all)
	if err != nil || !slices.Contains(fields, engine.FieldCount{Name: "http.ms", Count: withJSON}) {
		t.Errorf("the fields are %v, %v", fields, err)
	}
	patterns, err := engine.Patterns(ctx, s, all, 1)
	if err != nil || len(patterns) != 1 || patterns[0].Pattern != "Served order <*>" || patterns[0].Count != withJSON {
		t.Errorf("the patterns are %v, %v", patterns, err)
	}

	var millis []int
	for _, one := range s.matching(func(one sample) bool { return one.service == "cart" }) {
		millis = append(millis, one.millis)
	}
	slices.Sort(millis)
	stats, err := engine.StatsOf(ctx, s, engine.Filter{Query: "service:cart"}, "http.ms", "service")
	if err != nil || len(stats) != 1 || stats[0].Count != int64(len(millis)) || stats[0].Min != float64(millis[0]) ||
		stats[0].P95 != float64(millis[(95*len(millis)+99)/100-1]) {
		t.Errorf("the stats are %+v, %v", stats, err)
	}

	zone := time.FixedZone("", 5*3600+1800)
	h, err := engine.HistogramOf(ctx, s, all, engine.HistogramOptions{Step: when.Step{Fixed: time.Hour}, By: "level", Zone: zone})
	if err != nil || len(h.Buckets) != 8 {
		t.Fatalf("the histogram is %+v, %v", h, err)
	}
	for _, b := range h.Buckets {
		inside := func(one sample) bool { return !one.time.Before(b.Start) && one.time.Before(b.End) }
		if b.Count != count(inside) || b.By["error"] != count(func(one sample) bool { return inside(one) && one.level == entry.Error }) {
			t.Errorf("a bucket is %+v", b)
		}
	}
	profile, err := engine.ProfileOf(ctx, s, all, "u3")
	if err != nil || profile.Count != count(func(one sample) bool { return one.user == "u3" }) || len(profile.Latest) != 10 {
		t.Errorf("the profile is %+v, %v", profile, err)
	}
	unknown, err := engine.UnknownFields(ctx, s, "sevrice:cart http.ms:1")
	if err != nil || len(unknown) != 1 || unknown[0].Nearest != "service" {
		t.Errorf("the unknown fields are %v, %v", unknown, err)
	}
}

func (s suite) testStages(t *testing.T) {
	slowest := s.matching(func(one sample) bool { return one.service != "" && one.millis == 1008 })
	got := s.read(t, engine.Request{Filter: engine.Filter{Query: "| sort -http.ms | head 1"}})
	if len(got) != 1 || !slices.Contains(linesOf(slowest), string(got[0].Line)) {
		t.Errorf("the slowest is %q", storedLines(got))
	}
	for text, want := range map[string]string{
		"| stats uniq(user), uniq(tags) by level | where level:info":     "info 41 5",
		`| extract "job <n> failed" | stats max(n), min(n)`:              "1290 0",
		"| stats count by user, service | stats count | where count:>99": "124",
	} {
		table, err := stage.Rows(t.Context(), s, engine.Request{Filter: engine.Filter{Query: text}}, nil)
		if err != nil || len(table.Rows) != 1 {
			t.Fatalf("%s gives %+v, %v", text, table, err)
		}
		var cells []string
		for _, cell := range table.Rows[0].Cells {
			cells = append(cells, cell.Text)
		}
		if got := strings.Join(cells, " "); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func (s suite) testErrors(t *testing.T) {
	for _, f := range []engine.Filter{{Query: "(open"}, {Users: []string{""}}, {After: "no watermark"}} {
		_, pageErr := engine.ReadPage(t.Context(), s, engine.Request{Filter: f})
		_, countErr := engine.Count(t.Context(), s, f)
		if !errors.Is(pageErr, engine.ErrInvalid) || !errors.Is(countErr, engine.ErrInvalid) {
			t.Errorf("%+v gives %v and %v", f, pageErr, countErr)
		}
		if _, ok := errors.AsType[*query.SyntaxError](countErr); ok != (f.Query != "") {
			t.Errorf("%+v gives %#v", f, countErr)
		}
	}
	if _, err := s.Aggregate(t.Context(), engine.Filter{}, aggregate.By("")); !errors.Is(err, engine.ErrInvalid) {
		t.Errorf("grouping by no field gives %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := engine.Top(cancelled, s, engine.Filter{Query: "served"}, "user", 1); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled summary gives %v", err)
	}
}

func (s suite) testWatermarks(t *testing.T) {
	before, err := s.State(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	s.checkMatches(t, engine.Filter{After: before.Watermark}, nil)
	// One is older than all the rest: what counts is when a line was stored.
	late := linesOf([]sample{
		{number: samples, time: s.log[0].time.Add(-time.Hour), level: entry.Error},
		{number: samples + 1, time: s.log[5].time, level: entry.Error},
		{number: samples + 2, time: s.log[5].time, level: entry.Info},
	})
	s.add(late...)
	if after, err := s.State(t.Context()); err != nil || after.Watermark == before.Watermark || after.Generation <= before.Generation {
		t.Errorf("the state went from %+v to %+v, %v", before, after, err)
	}
	s.checkMatches(t, engine.Filter{After: before.Watermark}, late)
	s.checkMatches(t, engine.Filter{Through: before.Watermark}, linesOf(s.log))

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	later := sample{number: samples + 3, time: s.log[1].time, level: entry.Error}.line()
	var followed []string
	for entries, err := range engine.Follow(ctx, s, engine.Filter{Level: entry.Error, After: before.Watermark}) {
		if followed = append(followed, storedLines(entries)...); err != nil || len(followed) > 2 {
			break
		} else if len(followed) == 2 {
			s.add(later)
		}
	}
	if want := []string{late[0], late[1], later}; !slices.Equal(followed, want) {
		t.Errorf("following gives %q, want %q", followed, want)
	}
}

func (s suite) testEmpty(t *testing.T) {
	state, err := s.State(t.Context())
	if err != nil || state.Count != 0 || state.Watermark == "" || !state.Oldest.IsZero() {
		t.Fatalf("the state is %+v, %v", state, err)
	}
	s.checkMatches(t, engine.Filter{}, nil)
	if h, err := engine.HistogramOf(t.Context(), s, engine.Filter{}, engine.HistogramOptions{}); err != nil || len(h.Buckets) > 0 {
		t.Errorf("the histogram is %+v, %v", h, err)
	}
	first := linesOf(sampleLog()[:1])
	s.add(first...)
	s.checkMatches(t, engine.Filter{Through: state.Watermark}, nil)
	s.checkMatches(t, engine.Filter{After: state.Watermark}, first)
}

// StoreOf returns a store of some lines in a temporary folder, and a function that stores more.
func StoreOf(t testing.TB, options engine.Options, lines []string) (store *engine.Store, add func(lines ...string)) {
	t.Helper()
	options.Create, options.Temporary = true, true
	store, err := engine.Open(t.TempDir(), options)
	if err != nil {
		t.Fatal(err)
	}
	add = func(lines ...string) {
		t.Helper()
		var data [][]byte
		for _, line := range lines {
			data = append(data, []byte(line))
		}
		if err := store.Append(t.Context(), engine.DefaultInstance, data...); err != nil {
			t.Fatal(err)
		}
	}
	if len(lines) > 0 {
		add(lines...)
	}
	return store, add
}
