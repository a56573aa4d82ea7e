package engine_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine"
)

var (
	modelOperations = flag.Int("operations", 250, "how many operations the model test makes")
	firstSeed       = flag.Uint64("seed", 1, "the first seed of the model, fault and damage tests")
)

func TestTheStoreAgreesWithASlice(t *testing.T) {
	const perRun = 250
	for run := range (*modelOperations + perRun - 1) / perRun {
		seed := *firstSeed + uint64(run)
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := newWorld(t, seed, 1)
			for step := range perRun {
				name := w.step(t)
				if diff := contentsOf(t, w.dir).differs(w.contents); diff != "" {
					t.Fatalf("after step %d, %s: %s", step, name, diff)
				}
				filter := w.filter()
				if count, err := w.store.Count(t.Context(), filter); err != nil || count != int64(len(w.matching(filter))) {
					t.Fatalf("after step %d, %s: %+v counts %d, want %d; %v", step, name, filter, count, len(w.matching(filter)), err)
				}
			}
			wantNoLeftovers(t, w.dir)
		})
	}
}

func (w *world) step(t *testing.T) (name string) {
	switch w.IntN(20) {
	case 0:
		w.store = w.open(t, w.dir, 1+w.IntN(4))
		w.now = w.now.Add(time.Duration(w.IntN(90)) * time.Minute)
		return "reopen"
	case 1, 2:
		w.pageThroughChanges(t)
		return "page"
	case 3, 4:
		w.planThenApply(t)
		return "plan and apply"
	case 5:
		backup := memoryDir(t)
		noError(t, w.store.Backup(t.Context(), backup, nil))
		noError(t, os.RemoveAll(w.dir))
		w.dir, w.store = backup, w.open(t, backup, 2)
		return "restore a backup"
	case 6:
		if diff := (contents{entries: rebuilt(t, w.dir)}).differs(contents{entries: w.entries}); diff != "" {
			t.Fatal("a rebuilt registry: ", diff)
		}
		return "rebuild"
	}
	op := w.change()
	w.do(t, op)
	return op.name
}

func (w *world) change() operation {
	some := func(most int) []logged { return w.lines(w.pick("app", "app", "web"), 1+w.IntN(most)) }
	checkpoint := fmt.Sprint(w.Uint64(), strings.Repeat(".", w.IntN(4)/3*20<<10))
	switch n := w.IntN(100); {
	case n < 45:
		return appending(some(6))
	case n < 55:
		return overtaken(appending(some(30)), appending(some(6)))
	case n < 68:
		return importing(w.checkpoint, checkpoint, w.lines("app", 1+w.IntN(40)), w.lines("app", w.IntN(10)))
	case n < 70:
		return importing(w.checkpoint, checkpoint, w.block(1), w.block(1), w.block(w.IntN(3)))
	case n < 75:
		return sealing()
	case n < 80:
		return compacting()
	case n < 82:
		return settingPolicy(checkpoint)
	case n < 88:
		return erasing("anonymize", erasure(nil, w.filters(1)))
	}
	return erasing("delete", erasure(w.filters(1), nil))
}

func (w *world) filter() (f engine.Filter) {
	for range 1 + w.IntN(2) {
		switch w.IntN(6) {
		case 0, 1:
			f.Users = append(f.Users, w.user())
		case 2:
			f.Since = w.moment()
		case 3:
			f.Until = w.moment()
		case 4:
			f.Instance = w.pick("app", "web")
		case 5:
			f.Query = w.pick("signup", "purchase")
		}
	}
	return f
}

func (w *world) filters(n int) (filters []engine.Filter) {
	for range n {
		filters = append(filters, w.filter())
	}
	return filters
}

// planThenApply is retention, with another change between the plan and its execution.
func (w *world) planThenApply(t *testing.T) {
	change := erasure(w.filters(w.IntN(3)), w.filters(w.IntN(3)))
	plan, err := w.store.Plan(t.Context(), change)
	if _, want := w.erased(change, w.lastID); err != nil || plan.Deleted != want.Deleted || plan.Anonymized != want.Anonymized {
		t.Fatalf("planned %+v, want %+v; %v", plan.Tally, want, err)
	}
	pinned := w.lastID
	w.do(t, w.change())
	receipt, err := w.store.Apply(t.Context(), plan, nil)
	var want engine.Tally
	if w.contents, want = w.erased(change, pinned); err != nil || receipt.Deleted != want.Deleted || receipt.Anonymized != want.Anonymized {
		t.Fatalf("the receipt says %+v, want %+v; %v", receipt.Tally, want, err)
	}
	wantNoLeftovers(t, w.dir)
}

// pageThroughChanges demands that each page be what follows its cursor in the store as it then is.
func (w *world) pageThroughChanges(t *testing.T) {
	r := engine.Request{Filter: w.filter(), OldestFirst: w.IntN(2) == 0, Limit: 1 + w.IntN(20)}
	for range 5 {
		want := slices.DeleteFunc(w.matching(r.Filter), func(l logged) bool {
			order := l.Compare(r.Cursor)
			return !r.Cursor.IsZero() && (order == 0 || order < 0 == r.OldestFirst)
		})
		if !r.OldestFirst {
			slices.Reverse(want)
		}
		page, err := w.store.Page(t.Context(), r)
		same := slices.EqualFunc(page.Entries, want[:min(len(want), r.Limit)], sameEntry)
		if err != nil || !same || page.HasMore != (len(want) > r.Limit) {
			t.Fatalf("%+v gave %d entries of %d, more: %v; %v", r, len(page.Entries), len(want), page.HasMore, err)
		}
		if r.Cursor = page.NextCursor; !page.HasMore {
			return
		}
		w.do(t, w.change())
	}
}

func TestAStreamOutlivesTheShardsThatItStartedOn(t *testing.T) {
	w := newVariedWorld(t, *firstSeed)
	var got []logged
	for e, err := range w.store.Entries(t.Context(), engine.Request{Filter: engine.Filter{MaxID: w.lastID}, OldestFirst: true}) {
		noError(t, err)
		if got = append(got, loggedOf(e)); len(got)%10 == 1 {
			noError(t, appending(w.lines("app", 9)).run(t, w.store))
			noError(t, compacting().run(t, w.store))
		}
	}
	if diff := (contents{entries: got}).differs(contents{entries: w.entries}); diff != "" {
		t.Fatal(diff)
	}
}

func TestACheckEndsBesideAWriterThatNeverRests(t *testing.T) {
	w := newWorld(t, *firstSeed, 1)
	for month := range 12 {
		w.do(t, appending(w.lines("app", 10, month)))
	}
	w.do(t, appending(w.lines("web", 10, 0)))
	reader, rewrites := createStore(t, w.dir, &newYear), 0
	report, err := reader.Check(t.Context(), "", func(_, _ int64) {
		if shards, _ := reader.Opened(); shards > 0 && rewrites < 100 { // it is still reading
			rewrites++
			w.do(t, appending(w.lines("web", 10, 0)), compacting())
		}
	})
	if err != nil || len(report.Damaged) > 0 || rewrites == 100 {
		t.Fatalf("after %d rewrites: %+v, %v", rewrites, report, err)
	}
}
