package erase

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"

	"github.com/shardlog/shardlog/engine/internal/anonymize"
	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/internal/mention"
	"github.com/shardlog/shardlog/engine/internal/read"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/query"
)

// Apply carries a plan out in one commit, with its receipts. When it returns nil, no file in
// the store holds what it deleted or replaced, and the cache no longer has its traces.
// With a [*store.PartialError] the named shards were left as they were, and may hold matches.
func (s Eraser) Apply(ctx context.Context, plan Plan, progress store.Progress) (outcome Outcome, err error) {
	var e *erasure
	err = s.Rewriting(ctx, kv.LockWait, func(state *registry.State) error {
		if err := s.Sweep(ctx); err != nil {
			return err
		}
		if e, err = s.prepare(ctx, state, plan); err != nil {
			return err
		}
		if outcome, err = e.commitOrMakeRoom(ctx, progress); err != nil {
			return err
		}
		for i := range min(len(plan.Users), len(outcome.Findings.Users)) {
			outcome.Findings.Users[i].Nearest = plan.Users[i].Nearest
		}
		// The change is committed, so an interrupt must not leave it half gone.
		ctx := context.WithoutCancel(ctx)
		return errors.Join(e.catchUp(ctx, plan.MaxID, &outcome), s.Sweep(ctx), s.purgeCache(ctx, &plan.Change))
	})
	if err != nil {
		return outcome, err
	}
	return outcome, e.damage.Or(nil)
}

// prepare surveys the store, and gathers all that the commit needs.
func (s Eraser) prepare(ctx context.Context, state *registry.State, plan Plan) (*erasure, error) {
	e, err := s.newErasure(state, plan)
	if err != nil {
		return nil, err
	}
	survey, err := s.surveyFor(ctx, plan)
	if err != nil {
		return nil, err
	}
	if err := e.findVictims(ctx, survey); err != nil {
		return nil, err
	}
	if err := e.makeAnonymizer(ctx); err != nil {
		return nil, err
	}
	return e, e.noteStrays()
}

// makeAnonymizer has the ids of all known users replaced, unless the filters ask for some users alone.
func (e *erasure) makeAnonymizer(ctx context.Context) (err error) {
	users := e.userIDs
	forAnyone := slices.ContainsFunc(e.anonymize, func(sel *read.Selector) bool {
		_, only := sel.Tree.NamedUsers()
		return !only
	})
	if forAnyone && slices.ContainsFunc(e.victims, func(v *victim) bool { return v.Anonymized > 0 }) {
		users, err = e.store.users(ctx)
	}
	e.anonymizer = anonymize.New(mention.SetOfUsers(users))
	return err
}

// noteStrays counts a shard that no registry names as damage, if its month is within reach.
func (e *erasure) noteStrays() error {
	strays, err := registry.Strays(e.store.Disk)
	for _, dir := range strays {
		month := registry.Reach(dir)
		if slices.ContainsFunc(e.selectors(), func(sel *read.Selector) bool { return sel.Bounds.Overlaps(&month) }) {
			e.damage.Add(dir, store.Damage{
				Shard: dir, From: store.TimeOf(month.MinNanos), To: store.TimeOf(month.MaxNanos),
				Problem: "no registry names this folder, so it was not searched; remove it",
			})
		}
	}
	return err
}

// catchUp erases the people's past from what was stored between the plan and its commit.
// From the commit on, their tombstones keep it out.
func (e *erasure) catchUp(ctx context.Context, planned uint64, outcome *Outcome) error {
	state, err := e.store.Load()
	if err != nil || state.LastID == planned || len(e.tombstones) == 0 {
		return err
	}
	change := Change{Action: e.Action, Reference: e.Reference, Replay: e.tombstones, Within: query.Filter{AfterID: planned}, Holds: e.Holds}
	late, err := e.store.prepare(ctx, state, Plan{Change: change, MaxID: state.LastID})
	if err != nil {
		return err
	}
	found := late.found(late.victims)
	outcome.Findings.RemainingEntries += found.remainingEntries
	outcome.Findings.RemainingMentions += found.remainingMentions
	for _, damage := range late.damage.List() {
		e.damage.Add(damage.Shard, damage)
	}
	if len(late.victims) == 0 {
		return nil
	}
	late.userIDs = e.userIDs
	more, err := late.commit(ctx, late.victims, false, nil)
	outcome.addEntries(more.Tally)
	outcome.Receipts = append(outcome.Receipts, more.Receipts...)
	return err
}

// commitOrMakeRoom falls back, on a full disk, on dropping the whole shards first.
func (e *erasure) commitOrMakeRoom(ctx context.Context, progress store.Progress) (Outcome, error) {
	outcome, err := e.commit(ctx, e.victims, false, progress)
	drops := slices.DeleteFunc(slices.Clone(e.victims), func(v *victim) bool { return !v.dropped() })
	switch {
	case !errors.Is(err, syscall.ENOSPC) || len(drops) == len(e.victims):
		return outcome, err
	case len(drops) == 0:
		return outcome, fmt.Errorf("nothing was changed, as a shard needs room to be rewritten; free some, or first delete a whole month: %w", err)
	}
	first, err := e.commit(ctx, drops, true, nil)
	if err != nil {
		return first, err
	}
	outcome, err = e.commit(ctx, slices.DeleteFunc(e.victims, (*victim).dropped), false, progress)
	if err != nil {
		return first, fmt.Errorf("%d entries in whole shards were deleted, but the rest need room: %w", first.Deleted, err)
	}
	outcome.Deleted += first.Deleted
	outcome.ShardsDropped += first.ShardsDropped
	outcome.Receipts = append(first.Receipts, outcome.Receipts...)
	return outcome, nil
}

func (e *erasure) commit(ctx context.Context, victims []*victim, partial bool, progress store.Progress) (Outcome, error) {
	txn := registry.Begin(e.store.Disk)
	defer txn.Abandon()
	done := store.Meter{Report: progress}
	for _, v := range victims {
		done.Total += v.part.Count
	}
	// Two at a time, so that one's writing overlaps the other's packing.
	built := make([][]registry.Part, len(victims))
	err := store.Parallel(ctx, len(victims), 2, func(_, i int) error {
		v := victims[i]
		defer done.Add(v.part.Count)
		if v.dropped() {
			return nil
		}
		blocks, err := e.survivors(ctx, v)
		if err != nil {
			return e.damage.Absorb(e.state, v.part, err)
		}
		built[i], err = e.store.NewOutput(txn, v.part.Instance, v.part.Month).Finish(blocks...)
		return err
	})
	if err != nil {
		return Outcome{}, err
	}
	victims = slices.DeleteFunc(slices.Clone(victims), func(v *victim) bool { return e.damage.Has(v.part) })
	outcome, pages, err := e.outcome(victims, partial || e.damage.Or(nil) != nil)
	if err != nil {
		return Outcome{}, err
	}
	_, err = txn.Commit(ctx, func(draft *registry.Draft) error {
		old := make([]registry.Part, len(victims))
		for i, v := range victims {
			old[i] = *v.part
		}
		draft.Replace(old, slices.Concat(built...))
		return outcome.record(draft, e.key, pages)
	})
	if err != nil {
		return Outcome{}, err
	}
	return outcome, nil
}
