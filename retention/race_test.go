package retention_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/enginetest"
	"github.com/shardlog/shardlog/retention"
)

// Each party has a Store of its own, as processes do. Two erasers work through the same shards,
// while an importer adds to them, a merger replaces them, and a reader checks every state it meets.
func TestErasuresRaceWithImportsMergesAndReaders(t *testing.T) {
	const victims, rounds, perImport = 8, 4, 5
	f := newFixture(t)
	age := func(n int) time.Duration { return time.Duration(n%2)*30*day + time.Duration(n)*time.Second }
	kept := func(n int) []byte { return aged(age(n), `"userId":"keeper","n":%d`, n) }
	var keptCount atomic.Int64 // kept(n) is stored for every n below it
	keep := func(ctx context.Context, store *engine.Store, lines ...[]byte) error {
		for n := range perImport {
			lines = append(lines, kept(int(keptCount.Load())+n))
		}
		defer keptCount.Add(perImport)
		return store.Append(ctx, "web", lines...)
	}
	for round := range rounds {
		var lines [][]byte
		for v := range victims {
			lines = append(lines, aged(age(round), `"userId":"victim%d"`, v))
		}
		if f.must(keep(t.Context(), f.Store, lines...)); round < rounds-2 {
			f.sealAll()
		}
	}

	var erased [victims]atomic.Bool
	verify := func(ctx context.Context, store *engine.Store) error {
		wanted, gone := map[string]bool{}, map[string]bool{}
		for n := range int(keptCount.Load()) {
			wanted[string(kept(n))] = true
		}
		for v := range erased {
			gone[fmt.Sprint("victim", v)] = erased[v].Load()
		}
		seen := map[uint64]bool{}
		for e, err := range store.Entries(ctx, engine.Request{}) {
			if err != nil || gone[e.User] || seen[e.ID] {
				return fmt.Errorf("read %s, which is erased or was read before (%w)", e.Line, err)
			}
			seen[e.ID] = true
			delete(wanted, string(e.Line))
		}
		if len(wanted) > 0 {
			return fmt.Errorf("lost %v", wanted)
		}
		return nil
	}

	group, ctx := errgroup.WithContext(t.Context())
	var erasing atomic.Int32
	erasing.Store(2)
	for first, action := range []retention.Action{retention.Delete, retention.Anonymize} {
		store := openFixture(t, f.Dir(), engine.Options{}).Store
		group.Go(func() error {
			defer erasing.Add(-1)
			for v := first; v < victims; v += 2 {
				plan, err := retention.Prepare(ctx, store, retention.Request{Action: action, Filter: user(fmt.Sprint("victim", v))})
				if err != nil {
					return err
				}
				outcome, err := plan.Apply(ctx, store, nil)
				if r := outcome.Receipt; err != nil || r.Deleted+r.Anonymized != rounds {
					return fmt.Errorf("%s of victim%d: %+v (%w)", action, v, r.Tally, err)
				}
				erased[v].Store(true)
			}
			return nil
		})
	}
	meanwhile := func(step func(context.Context, *engine.Store) error) {
		store := openFixture(t, f.Dir(), engine.Options{}).Store
		group.Go(func() (err error) {
			for err == nil && erasing.Load() > 0 {
				err = step(ctx, store)
				time.Sleep(5 * time.Millisecond) // locks are polled, so a party that never pauses starves the others
			}
			return err
		})
	}
	meanwhile(func(ctx context.Context, store *engine.Store) error { return keep(ctx, store) })
	meanwhile(func(ctx context.Context, store *engine.Store) error {
		_, err := store.Compact(ctx, nil)
		return err
	})
	meanwhile(verify)
	f.must(group.Wait())

	f.must(verify(t.Context(), f.Store))
	if got, want := len(f.entries()), int(keptCount.Load())+victims/2*rounds; got != want {
		t.Errorf("%d entries are left, want %d", got, want)
	}
	if found := enginetest.Traces(f.t, f.Store, "victim"); len(found) > 0 {
		t.Errorf("traces are left: %v", found)
	}
}
