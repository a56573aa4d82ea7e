package retention_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/retention"
)

// sample is an entry as the model sees it.
type sample struct {
	instance string
	a, b     bool
	age      time.Duration
}

func (s sample) matches(k retention.Key) bool {
	byQuery := map[string]bool{"": true, "a:true": s.a, "NOT b:true": !s.b, "a:true OR b:true": s.a || s.b}
	return byQuery[k.Where] && (k.Instance == "" || k.Instance == s.instance)
}

// due says, one entry at a time, what the rules mean.
func (s sample) due(rules []retention.Rule, period func(retention.Rule) time.Duration) bool {
	rules = slices.DeleteFunc(slices.Clone(rules), func(r retention.Rule) bool { return !s.matches(r.Key) || period(r) == 0 })
	var longest time.Duration
	for _, r := range rules {
		yields := slices.ContainsFunc(rules, func(n retention.Rule) bool {
			return n.Key != r.Key && slices.Contains([]retention.Key{{}, {Instance: n.Instance}, {Where: n.Where}}, r.Key)
		})
		if !yields {
			longest = max(longest, period(r))
		}
	}
	return longest != 0 && s.age > longest
}

func TestRunsAgreeWithTheModel(t *testing.T) {
	f := newFixture(t)
	var samples []sample
	for _, instance := range []string{"api", "web"} {
		var lines [][]byte
		for i := range 16 {
			s := sample{instance, i&1 != 0, i&2 != 0, time.Duration(i/4*2+1) * day}
			samples, lines = append(samples, s), append(lines, aged(s.age, `"a":%t,"b":%t`, s.a, s.b))
		}
		f.add(instance, lines...)
	}
	rule := rapid.Custom(func(t *rapid.T) retention.Rule {
		return retention.Rule{
			Key: retention.Key{
				Instance: rapid.SampledFrom([]string{"", "", "api", "web"}).Draw(t, "instance"),
				Where:    rapid.SampledFrom([]string{"", "a:true", "NOT b:true", "a:true OR b:true"}).Draw(t, "where"),
			},
			Keep:           rapid.SampledFrom([]time.Duration{0, 2 * day, 3 * day, 6 * day, retention.Forever}).Draw(t, "keep"),
			AnonymizeAfter: rapid.SampledFrom([]time.Duration{0, time.Hour, 4 * day}).Draw(t, "anonymize"),
		}
	}).Filter(func(r retention.Rule) bool { return r.AnonymizeAfter < r.Keep || r.Keep == 0 && r.AnonymizeAfter != 0 })

	rapid.Check(t, func(rt *rapid.T) {
		rules := rapid.SliceOfNDistinct(rule, 1, 5, func(r retention.Rule) retention.Key { return r.Key }).Draw(rt, "rules")
		f.must(f.UpdatePolicy(t.Context(), func([]byte) ([]byte, error) { return json.Marshal(rules) })) // in one commit, for speed
		var want, explained engine.Tally
		for _, s := range samples {
			if s.due(rules, func(r retention.Rule) time.Duration { return r.Keep }) {
				want.Deleted++
			} else if s.due(rules, func(r retention.Rule) time.Duration {
				if r.AnonymizeAfter == 0 {
					return retention.Forever
				}
				return r.AnonymizeAfter
			}) {
				want.Anonymized++
			}
		}
		plan := f.prepareRun()
		for _, reason := range plan.Reasons {
			if reason.Action == retention.Delete {
				explained.Deleted += reason.Count
			} else {
				explained.Anonymized += reason.Count
			}
		}
		if plan.Deleted != want.Deleted || plan.Anonymized != want.Anonymized || explained != want {
			rt.Fatalf("planned %+v for the reasons %+v; want %+v", plan.Tally, plan.Reasons, want)
		}
	})
}

func TestBadRulesAreRefused(t *testing.T) {
	f := newFixture(t)
	f.add("web", aged(day, `"category":"audit"`))
	check := func(rule retention.Rule, words string) {
		t.Helper()
		_, err := retention.Set(t.Context(), f.Store, rule.Key, func(r *retention.Rule) { *r = rule })
		wantRefusal(t, err, words)
	}
	check(retention.Rule{}, "no limit")
	check(retention.Rule{Keep: day, AnonymizeAfter: day}, "before they are anonymized")
	check(retention.Rule{Key: where("category:audit"), MaxSize: 1 << 20}, "not for a query")
	check(retention.Rule{Key: where("catgory:audit"), Keep: day}, `did you mean "category"`)
	check(retention.Rule{Key: where("call("), Keep: day}, "parentheses")
	if rules, err := retention.Rules(f.Store); len(rules) > 0 || err != nil {
		t.Errorf("the store has %v, %v", rules, err)
	}
}

func TestARuleThatMayBeMisspeltIsHeldBack(t *testing.T) {
	f := newFixture(t)
	f.set(retention.Rule{Key: where("NOT adit:true"), Keep: day})
	f.add("web", aged(9*day, `"audit":true`))
	if plan := f.prepareRun(); !plan.Empty() || len(plan.Notes) != 1 {
		t.Errorf("planned %+v with the notes %q", plan.Tally, plan.Notes)
	}
	f.add("web", aged(9*day, `"adit":true`))
	if plan := f.prepareRun(); plan.Deleted != 1 || len(plan.Notes) != 0 {
		t.Errorf("once the field exists, planned %+v with the notes %q", plan.Tally, plan.Notes)
	}
}

func TestMaxSizeTakesTheOldest(t *testing.T) {
	const count = 3000
	for name, gap := range map[string]time.Duration{"over months": time.Hour, "in one instant": 0} {
		t.Run(name, func(t *testing.T) {
			f, random := newFixture(t), rand.New(rand.NewPCG(1, 2))
			lines := make([][]byte, count)
			for i := range lines {
				lines[i] = aged(time.Duration(count-i)*gap, `"id":"%x%x%x"`, random.Uint64(), random.Uint64(), random.Uint64())
			}
			f.add("web", lines...)
			f.sealAll()
			before, err := f.State(t.Context())
			f.must(err)
			limit := before.Bytes * 6 / 10
			f.set(retention.Rule{MaxSize: limit})
			if plan := f.prepareRun(); plan.Empty() || len(plan.Notes) > 0 {
				t.Errorf("with no keep to override, planned %+v with the notes %q", plan.Tally, plan.Notes)
			}

			f.set(retention.Rule{MaxSize: limit, Keep: 120 * day})
			plan := f.prepareRun()
			if last := plan.Reasons[len(plan.Reasons)-1]; !last.OverridesKeep || !strings.Contains(fmt.Sprint(plan.Notes), "overrides keep") {
				t.Errorf("%+v, with the notes %q", last, plan.Notes)
			}
			f.apply(plan)
			after, err := f.State(t.Context())
			f.must(err)
			if after.Bytes > limit || after.Bytes < limit*85/100 {
				t.Errorf("%d bytes are left, for a limit of %d", after.Bytes, limit)
			}
			for i, e := range f.entries() {
				if want := lines[int(plan.Deleted)+i]; string(e.Line) != string(want) {
					t.Fatalf("survivor %d is %s, want %s", i, e.Line, want)
				}
			}
			if again := f.prepareRun(); !again.Empty() {
				t.Errorf("a second run would take %d more", again.Deleted)
			}
		})
	}
}

func TestRunHourly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.add("web", aged(9*day, `"n":1`), aged(5*day, `"n":2`), aged(5*day, `"n":3`))
		f.set(retention.Rule{Keep: 7 * day})
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		start, reports := time.Now(), make(chan string, 9)
		go retention.RunHourly(ctx, f.Store, func(_ retention.Plan, outcome retention.Outcome, err error) {
			reports <- fmt.Sprint(time.Since(start), outcome.Deleted, err)
		})
		time.Sleep(90 * time.Minute)
		f.set(retention.Rule{Keep: day})
		time.Sleep(3 * time.Hour)

		if got := []string{<-reports, <-reports}; !slices.Equal(got, []string{"0s 1 <nil>", "2h0m0s 2 <nil>"}) || len(reports) > 0 {
			t.Errorf("heard %q and %d more", got, len(reports))
		}
		if receipts, err := f.Receipts(""); len(receipts) != 2 {
			t.Errorf("%d receipts, %v; want none for the runs that found nothing", len(receipts), err)
		}
	})
}

func TestAnEditedEntryKeepsItsRule(t *testing.T) {
	f := newFixture(t)
	f.add("web", aged(100*day, `"userId":"u_2"`), aged(400*day, `"userId":"u_2"`), aged(100*day, `"userId":"u_3"`), aged(40*day, `"userId":"u_4"`))
	f.set(retention.Rule{Keep: 90 * day})
	f.set(retention.Rule{Key: where("user:(u_2 OR u_9)"), Keep: 365 * day, AnonymizeAfter: 30 * day})
	wantRun := func(deleted, anonymized int64) {
		t.Helper()
		if o := f.apply(f.prepareRun()); o.Deleted != deleted || o.Anonymized != anonymized {
			t.Errorf("the run did %+v, want %d deleted and %d anonymised", o.Tally, deleted, anonymized)
		}
	}
	wantRun(2, 1)
	wantRun(0, 0)
	f.apply(f.prepare(retention.Delete, user("u_9"))) // which rewrites the rule's query
	f.sealAll()
	wantRun(0, 0)
	_, err := retention.Set(t.Context(), f.Store, where("user:(u_2 OR erased-user)"), func(r *retention.Rule) { r.Keep = 95 * day })
	f.must(err)
	wantRun(1, 0)
}
