// Package ingest is the one way into a store, for the importer, Append and the logger.
// Commits that wait at the same time are made as one.
package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/internal/upkeep"
)

// DefaultInstance takes the entries that are given no other.
const DefaultInstance = "default"

// Ingester makes a process's commits to one store. It is safe for concurrent use.
type Ingester struct {
	*store.Store
	Question *Question // nil unless the store is made for just one
	// RestoreErased lets the past of erased people in again.
	RestoreErased bool

	keeper   *upkeep.Keeper
	erasures erasures

	turn    chan struct{} // its holder commits for all that wait
	mutex   sync.Mutex
	waiting []*commit
}

// New returns an ingester, which has keeper tidy after each commit.
func New(keeper *upkeep.Keeper) *Ingester {
	return &Ingester{Store: keeper.Store, keeper: keeper, turn: make(chan struct{}, 1)}
}

// commit is what one writer wants stored.
type commit struct {
	Writer
	checkpoints []CheckpointChange
	done        chan error
}

// await returns once c is stored, or is known not to be.
func (s *Ingester) await(ctx context.Context, c *commit) error {
	// A commit that may lose a conflict goes alone, so that it takes no other with it.
	if len(c.checkpoints) > 0 {
		return s.commit(ctx, []*commit{c})
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	s.mutex.Lock()
	s.waiting = append(s.waiting, c)
	s.mutex.Unlock()
	select {
	case err := <-c.done:
		return err
	case <-ctx.Done():
		if s.withdraw(c) {
			return ctx.Err()
		}
	case s.turn <- struct{}{}:
		s.commitWaiting(ctx, c)
		<-s.turn
	}
	return <-c.done
}

// withdraw reports whether c was still waiting.
func (s *Ingester) withdraw(c *commit) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	before := len(s.waiting)
	s.waiting = slices.DeleteFunc(s.waiting, func(other *commit) bool { return other == c })
	return len(s.waiting) < before
}

// commitWaiting commits all that wait, unless own has been committed meanwhile. ctx is own's.
func (s *Ingester) commitWaiting(ctx context.Context, own *commit) {
	if len(own.done) > 0 {
		return
	}
	s.mutex.Lock()
	group := s.waiting
	s.waiting = nil
	s.mutex.Unlock()
	if len(group) > 1 {
		ctx = context.WithoutCancel(ctx)
	}
	err := s.commit(ctx, group)
	for _, c := range group {
		c.done <- err
	}
}

// commit stores a group, all or nothing.
func (s *Ingester) commit(ctx context.Context, group []*commit) error {
	writers := byInstance(group)
	for {
		if err := s.tryCommit(ctx, writers, group[0]); !errors.Is(err, errErasedMeanwhile) {
			return err
		}
	}
}

// tryCommit stores what some writers hold, with the checkpoints of the first of their commits.
func (s *Ingester) tryCommit(ctx context.Context, writers []*Writer, first *commit) error {
	before, err := s.Load()
	if err != nil {
		return err
	}
	erased, err := s.erasedAsOf(ctx, before)
	for _, w := range writers {
		err = errors.Join(err, w.sift(erased))
	}
	if err != nil {
		return err
	}
	txn := registry.Begin(s.Disk)
	defer txn.Abandon()
	parts, count, err := build(ctx, txn, writers, before.LastID+1)
	if err != nil {
		return fmt.Errorf("write a shard: %w", err)
	}
	after, err := txn.Commit(ctx, func(draft *registry.Draft) error {
		if draft.Chain != before.Chain {
			return errErasedMeanwhile
		}
		for _, p := range parts {
			p.Shift = draft.LastID - before.LastID
			p.Extent.Shift(p.Shift)
			draft.Parts = append(draft.Parts, p)
		}
		draft.LastID += count
		return first.moveCheckpoints(draft, first.checkpoints)
	})
	if err == nil && s.Question == nil {
		s.keeper.Tidy(ctx, after, parts)
	}
	return err
}

// byInstance joins the writers of each instance, so that they make one part between them.
func byInstance(group []*commit) (writers []*Writer) {
	first := map[string]*Writer{}
	for _, c := range group {
		if w := first[c.instance]; w != nil {
			if w.take(c.months, c.count); w.sifted != c.sifted {
				w.sifted = nil
			}
		} else {
			first[c.instance], writers = &c.Writer, append(writers, &c.Writer)
		}
	}
	return writers
}

// build writes the parts of some writers, and returns how many ids they take.
func build(ctx context.Context, txn *registry.Txn, writers []*Writer, firstID uint64) (_ []registry.Part, count uint64, _ error) {
	var jobs []func() ([]registry.Part, error)
	for _, w := range writers {
		first := firstID + count
		for _, m := range w.months {
			if m.empty() {
				continue
			}
			jobs = append(jobs, func() ([]registry.Part, error) { return w.build(txn, m, first, w.count) })
		}
		count += w.count
	}
	built := make([][]registry.Part, len(jobs))
	err := store.Parallel(ctx, len(jobs), store.Workers(), func(_, i int) (err error) {
		built[i], err = jobs[i]()
		return err
	})
	return slices.Concat(built...), count, err
}
