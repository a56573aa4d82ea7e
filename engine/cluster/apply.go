package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/query"
)

// changesAtOnce is how many entries one step of an erasure changes.
const changesAtOnce = 50_000

// Apply implements [engine.Eraser]. A cluster has no commits: the erasure is recorded, carried out in steps, and counted
// again. What could not be confirmed is named in the receipt and in a [*engine.PartialError]; applying it again finishes the job.
func (c *Cluster) Apply(ctx context.Context, plan engine.Plan, progress engine.Progress) (outcome engine.Outcome, _ error) {
	if c.ReadOnly() {
		return outcome, engine.ErrReadOnly
	}
	defer c.polled.expire()
	c.flush(ctx)
	change, arrived, err := c.admit(ctx, plan.Change)
	if err != nil {
		return outcome, err
	}
	if _, err := c.deleteTasks(ctx); err != nil {
		return outcome, err
	}
	var doubt string
	err = c.withScratch(func(s *scratch) error {
		worked, err := c.workOut(ctx, s, change)
		if err != nil {
			return err
		}
		if err := c.recordErasure(ctx, s, worked.Receipts[0].ID, arrived); err != nil {
			return err
		}
		a := application{Cluster: c, progress: progress, total: plan.Entries()}
		if onlyDeletes(&change) {
			err = a.deleteMatches(ctx, change.Delete[0])
			worked.Deleted, worked.Receipts[0].Deleted = a.done, a.done
		} else {
			err = s.carryOut(ctx, func(changed changes) error { return a.step(ctx, changed) })
		}
		if err == nil {
			err = a.countAgain(ctx, change)
		}
		// The cluster has changed, so an interrupt must not keep the receipt from saying so.
		doubt = a.doubt(err)
		outcome, err = c.issue(context.WithoutCancel(ctx), s, worked, doubt)
		if err != nil {
			doubt = cmp.Or(doubt, "the erasure was carried out") + ", and its receipt could not be stored: " + err.Error()
		} else if a.failure != nil {
			doubt += ": " + a.failure.Error()
		}
		return nil
	})
	if err == nil && doubt != "" {
		err = &engine.PartialError{Hosts: []engine.MissingHost{{Origin: cmp.Or(c.options.Origin, c.address.Host), Problem: doubt}}}
	}
	return outcome, err
}

// workOut applies a change to copies of its entries.
func (c *Cluster) workOut(ctx context.Context, s *scratch, change engine.Change) (engine.Outcome, error) {
	if !onlyDeletes(&change) {
		if err := c.gatherChange(ctx, s, &change); err != nil {
			return engine.Outcome{}, err
		}
	}
	if len(change.Anonymize) > 0 {
		users, err := engine.Top(ctx, c, engine.Filter{}, query.Field{Role: query.User}.String(), 0)
		if err := cmp.Or(err, s.addUsers(ctx, users)); err != nil {
			return engine.Outcome{}, err
		}
	}
	return s.eraser.Apply(ctx, engine.Plan{Change: unpinned(change), MaxID: uint64(len(s.copies))}, nil)
}

func (c *Cluster) recordErasure(ctx context.Context, s *scratch, receipt string, arrived map[string]uint64) error {
	stones, err := s.store.Tombstones(ctx)
	if err != nil {
		return err
	}
	data, err := json.Marshal(erasure{receipt, c.now(), arrived, stones})
	if err != nil {
		return err
	}
	return c.record(ctx, erasureKind, data)
}

// application is an erasure that is being carried out.
type application struct {
	*Cluster
	progress    engine.Progress
	done, total int64
	left        int64 // rows that ought to be gone, and are not
	failure     error
}

func (a *application) step(ctx context.Context, changed changes) error {
	left, err := a.rewrite(ctx, changed)
	if err != nil {
		return err
	}
	if a.left, a.done = a.left+left, a.done+int64(len(changed)); a.progress != nil {
		a.progress(a.done, max(a.done, a.total))
	}
	return ctx.Err()
}

// deleteMatches deletes a window after another. Each holds whole instants, so no step touches rows that are yet to be read.
func (a *application) deleteMatches(ctx context.Context, f engine.Filter) error {
	changed, entries := changes{}, int64(0)
	finish := func() error {
		alike := entries - int64(len(changed)) // foreign rows that are equal have one name
		err := a.step(ctx, changed)
		if changed, entries = (changes{}), 0; err == nil {
			a.done += alike
		}
		return err
	}
	err := a.inOrder(ctx, engine.Request{Filter: f}, func(items []item) error {
		for i := range items {
			changed[items[i].rowName] = nil
		}
		if entries += int64(len(items)); len(changed) < changesAtOnce {
			return nil
		}
		return finish()
	})
	if err != nil {
		return err
	}
	return finish()
}

// countAgain looks for what the change would still take, such as entries that arrived while it was carried out.
func (a *application) countAgain(ctx context.Context, change engine.Change) error {
	var found int64
	for _, f := range change.Delete {
		pinned, pinnedErr := engine.Count(ctx, a, f)
		ahead, aheadErr := engine.Count(ctx, a, a.aheadOf(f))
		if err := cmp.Or(pinnedErr, aheadErr); err != nil {
			return err
		}
		found += max(pinned, ahead)
	}
	change.Delete, change.Anonymize = nil, nil
	if soon := a.aheadOf(engine.Filter{}).Since; change.Within.Until.IsZero() || change.Within.Until.After(soon) {
		change.Within.Until = a.now().Add(-foreignLag) // people may go on writing
	}
	err := a.withScratch(func(s *scratch) error {
		if err := a.gatherChange(ctx, s, &change); err != nil {
			return err
		}
		plan, err := s.eraser.Plan(ctx, change)
		found += plan.Entries()
		return err
	})
	a.left = max(a.left, found)
	return err
}

// doubt says, in words that name nobody, what could not be confirmed.
func (a *application) doubt(err error) string {
	switch a.failure = err; {
	case err != nil:
		return fmt.Sprintf("the erasure stopped after %d entries, and the rest is not confirmed", a.done)
	case a.left > 0:
		return fmt.Sprintf("%d of the rows could not be deleted; VictoriaLogs deletes none that is dated in the future", a.left)
	}
	return ""
}

// issue stores the receipts of what was worked out, as the cluster's own.
func (c *Cluster) issue(ctx context.Context, s *scratch, outcome engine.Outcome, doubt string) (engine.Outcome, error) {
	amend := func(r *engine.Receipt) {
		r.Tally, r.Shards, r.Previous, r.Hash = withoutShards(r.Tally), nil, "", ""
		r.Incomplete, r.Unconfirmed = doubt != "", doubt
	}
	amend(&outcome.Receipt)
	for i := range outcome.Receipts {
		amend(&outcome.Receipts[i])
	}
	err := c.storeReceipts(ctx, s, outcome.Receipts)
	for _, r := range outcome.Receipts {
		if r.ID == outcome.ID {
			outcome.Receipt = r
		}
	}
	return outcome, err
}
