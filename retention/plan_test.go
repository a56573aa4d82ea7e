package retention_test

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/retention"
)

func TestSlipsAreRefused(t *testing.T) {
	f := newFixture(t)
	f.add("web", aged(day, `"userId":"u1","service":"cart"`))
	check := func(filter engine.Filter, words string) {
		t.Helper()
		for _, action := range []retention.Action{retention.Delete, retention.Anonymize} {
			_, err := retention.Prepare(t.Context(), f.Store, retention.Request{Action: action, Filter: filter})
			wantRefusal(t, err, words)
		}
	}
	check(engine.Filter{}, "--all")
	check(engine.Filter{MaxID: 1}, "--all")
	check(user("u1", ""), "empty")
	check(user("u1\r"), "line end")
	check(engine.Filter{Query: " "}, "empty")
	check(engine.Filter{Query: `service:""`}, "empty")
	check(engine.Filter{Query: "NOT servce:cart"}, `did you mean "service"`)
	check(engine.Filter{Level: entry.Debug}, "level:debug")
	check(engine.Filter{Instance: "web", Mentions: true}, "whom")
	check(engine.Filter{Since: today, Until: today}, "range")
	wantRefusal(t, retention.CheckTyped("2026-01..6m"), "minutes or months")

	readOnly := openFixture(t, f.Dir(), engine.Options{ReadOnly: true})
	_, err := retention.Prepare(t.Context(), readOnly.Store, retention.Request{Action: retention.Delete, All: true})
	if !errors.Is(err, engine.ErrReadOnly) {
		t.Errorf("on a read-only store: %v", err)
	}
}

func TestScope(t *testing.T) {
	check := func(filter engine.Filter, want string) {
		t.Helper()
		if got := retention.Scope(filter, time.FixedZone("CEST", 2*60*60)); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
	check(user("u\x1b1"), `the entries of user "u\x1b1", in every instance, over all time`)
	check(engine.Filter{Users: []string{"a", "b"}, Mentions: true, Instance: "web", Since: today},
		`the entries of users "a", "b" and those that mention them, in instance "web", from 2026-06-15 14:00:00 CEST on`)
	check(engine.Filter{Query: `"a b"`, Since: today, Until: today.Add(time.Millisecond)},
		"every entry matching `\"a b\"`, in every instance, from 2026-06-15 14:00:00 CEST to just before 2026-06-15 14:00:00.001 CEST")
}

func TestAPlanByQueryLeavesLaterImportsAlone(t *testing.T) {
	f := newFixture(t)
	f.add("web", aged(day, `"userId":"u1"`))
	plan := f.prepare(retention.Delete, engine.Filter{Query: "user:u1"})
	f.add("web", aged(2*day, `"userId":"u1"`))
	if outcome := f.apply(plan); outcome.Deleted != 1 || len(f.entries()) != 1 {
		t.Errorf("%+v leaves %d entries", outcome, len(f.entries()))
	}
}

func TestAPersonsPastThatArrivesAfterThePlanGoesToo(t *testing.T) {
	f := newFixture(t)
	f.add("web", aged(day, `"userId":"u1"`))
	plan := f.prepare(retention.Delete, user("u1"))
	f.add("web", aged(2*day, `"userId":"u1"`), aged(day, `"msg":"locked u1"`), aged(-day, `"userId":"u1"`))
	outcome := f.apply(plan)
	receipts, err := f.Receipts("u1")
	f.must(err)
	if outcome.Deleted != 2 || outcome.Redacted != 1 || outcome.Findings.RemainingEntries != 1 || len(receipts) != 2 {
		t.Errorf("%+v has %d receipts", outcome, len(receipts))
	}
}

func TestADeleteNamesTheRulesThatItOverrides(t *testing.T) {
	f := newFixture(t)
	f.add("web", aged(day, `"userId":"u1","category":"audit"`), aged(day, `"userId":"u2"`), aged(40*day, `"userId":"u1"`))
	f.set(retention.Rule{Keep: 30 * day})
	f.set(retention.Rule{Key: where("category:audit"), Keep: retention.Forever})
	want := []string{"This overrides the retention rule for `category:audit` (keep forever), which would keep 1 entry."}
	if notes := f.prepare(retention.Delete, user("u1")).Notes; !slices.Equal(notes, want) {
		t.Errorf("the notes are %q", notes)
	}
}

func TestRemainsArePredicted(t *testing.T) {
	original := newFixture(t)
	for _, age := range []time.Duration{day, 9 * day} {
		original.add("web", aged(age, `"userId":"u1","msg":"u1 is here"`), aged(age, `"userId":"adm","msg":"locked u1"`),
			aged(age, `"seen":{"u1":2}`), aged(age, `"msg":"locked u10"`))
	}
	check := func(mentions bool, until time.Time, want engine.Remains) {
		t.Helper()
		for _, action := range []retention.Action{retention.Delete, retention.Anonymize} {
			f := original.copy()
			plan := f.prepare(action, engine.Filter{Users: []string{"u1"}, Mentions: mentions, Until: until})
			if outcome := f.apply(plan); !reflect.DeepEqual(plan.Remains, want) || !reflect.DeepEqual(outcome.Findings.Remains, want) {
				t.Errorf("%s: predicted %+v, left %+v; want %+v", action, plan.Remains, outcome.Remains, want)
			}
		}
	}
	check(false, time.Time{}, engine.Remains{})
	check(true, time.Time{}, engine.Remains{})
	check(false, today.Add(-5*day), engine.Remains{RemainingMentions: 2, RemainingEntries: 1})
	check(true, today.Add(-5*day), engine.Remains{RemainingMentions: 2, RemainingEntries: 1})
}

func TestAnErasedUserLeavesTheRules(t *testing.T) {
	original := newFixture(t)
	original.add("web", aged(day, `"userId":"7","retries":7`), aged(day, `"userId":"a b"`), aged(day, `"userId":"77"`))
	check := func(query string, filter engine.Filter, want, note string) {
		t.Helper()
		f := original.copy()
		f.set(retention.Rule{Key: where(query), Keep: retention.Forever})
		plan := f.prepare(retention.Delete, filter)
		f.apply(plan)
		rules, err := retention.Rules(f.Store)
		f.must(err)
		got := ""
		if len(rules) > 0 {
			got = rules[0].Where
		}
		if got != want || !slices.ContainsFunc(plan.Notes, func(n string) bool { return strings.Contains(n, note) }) {
			t.Errorf("%s became %q with the notes %q; want %q and %q", query, got, plan.Notes, want, note)
		}
	}
	check("user:7", user("7"), "", "goes with")
	check("user:7", engine.Filter{Query: "user:7"}, "", "goes with")
	check(`user:"a b" level:error`, user("a b"), "", "goes with")
	check("user:(77 OR 7)", user("7"), "user:(77 OR erased-user)", "becomes")
	check("user:(7 OR erased-user)", user("7"), "", "goes with")
	check(`NOT user:"7"`, user("7"), "NOT user:erased-user", "becomes")
	check("user:7 OR retries:7", user("7"), "user:erased-user OR retries:7", "keeps the id")
	check("user:7", engine.Filter{Users: []string{"7"}, Until: today.Add(-9 * day)}, "user:7", "keeps the id")
}
