package erase

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"syscall"

	"github.com/shardlog/shardlog/engine/cache"
	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/internal/read"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
)

// Delete erases what a filter matches, and refuses a filter that matches everything.
func (s Eraser) Delete(ctx context.Context, f query.Filter) (Receipt, error) {
	sel, err := read.Compile(f)
	if err != nil {
		return Receipt{}, err
	}
	if len(sel.Tree.Children) == 0 && sel.Bounds == read.BoundsOf(query.Filter{}) && f.Instance == "" && f.Shard == "" {
		return Receipt{}, store.Invalid(errors.New("the filter is empty, and would delete every entry; use Plan and Apply for that"))
	}
	state, err := s.Load()
	if err != nil {
		return Receipt{}, err
	}
	return s.Apply(ctx, Plan{Change: Change{Action: "delete", Delete: []query.Filter{f}}, MaxID: state.LastID}, nil)
}

// Apply carries a plan out in one commit, with its receipt. When it returns nil, no file in
// the store holds what it deleted or replaced, and the cache no longer mentions its users.
// With a [*DamageError] the named shards were left as they were, and may hold matches.
func (s Eraser) Apply(ctx context.Context, plan Plan, progress store.Progress) (receipt Receipt, err error) {
	var e *erasure
	err = s.Rewriting(ctx, kv.LockWait, func(state *registry.State) error {
		if err := s.Sweep(ctx); err != nil {
			return err
		}
		if e, err = s.survey(ctx, state, plan, new(sync.Map)); err != nil {
			return err
		}
		if err := e.noteStrays(); err != nil {
			return err
		}
		if receipt, err = e.commitOrMakeRoom(ctx, progress); err != nil {
			return err
		}
		// The change is committed, so an interrupt must not leave it half gone.
		ctx := context.WithoutCancel(ctx)
		return errors.Join(s.Sweep(ctx), e.purgeCache(ctx))
	})
	if err != nil {
		return receipt, err
	}
	return receipt, e.damage.Or(nil)
}

// noteStrays counts a shard that no registry names as damage, if its month is within reach.
func (e *erasure) noteStrays() error {
	strays, err := registry.Strays(e.store.Disk)
	for _, dir := range strays {
		month := registry.Reach(dir)
		if slices.ContainsFunc(e.selectors(), func(sel *read.Selector) bool { return sel.Bounds.Overlaps(&month) }) {
			e.damage.Add(dir, store.Damage{Shard: dir, From: store.TimeOf(month.MinNanos), To: store.TimeOf(month.MaxNanos), Problem: "no registry names this folder, so it was not searched; remove it"})
		}
	}
	return err
}

func (e *erasure) selectors() []*read.Selector { return slices.Concat(e.deletes, e.anonymize) }

// commitOrMakeRoom falls back, on a full disk, on dropping the whole shards first.
func (e *erasure) commitOrMakeRoom(ctx context.Context, progress store.Progress) (Receipt, error) {
	receipt, err := e.commit(ctx, e.victims, false, progress)
	drops := slices.DeleteFunc(slices.Clone(e.victims), func(v *victim) bool { return !v.dropped() })
	switch {
	case !errors.Is(err, syscall.ENOSPC) || len(drops) == len(e.victims):
		return receipt, err
	case len(drops) == 0:
		return receipt, fmt.Errorf("nothing was changed, as a shard needs room to be rewritten; free some, or first delete a whole month: %w", err)
	}
	first, err := e.commit(ctx, drops, true, nil)
	if err != nil {
		return first, err
	}
	receipt, err = e.commit(ctx, slices.DeleteFunc(e.victims, (*victim).dropped), false, progress)
	if err != nil {
		return first, fmt.Errorf("%d entries in whole shards were deleted, but the rest need room: %w", first.Deleted, err)
	}
	receipt.Deleted += first.Deleted
	receipt.ShardsDropped += first.ShardsDropped
	return receipt, nil
}

func (e *erasure) commit(ctx context.Context, victims []*victim, partial bool, progress store.Progress) (Receipt, error) {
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
		return Receipt{}, err
	}
	victims = slices.DeleteFunc(slices.Clone(victims), func(v *victim) bool { return e.damage.Has(v.part) })
	receipt := e.receipt(victims)
	receipt.Incomplete = partial || e.damage.Or(nil) != nil
	_, err = txn.Commit(ctx, func(draft *registry.Draft) error {
		old := make([]registry.Part, len(victims))
		for i, v := range victims {
			old[i] = *v.part
		}
		draft.Replace(old, slices.Concat(built...))
		return draft.AddReceipt(func(secret []byte) ([]byte, error) { return receipt.seal(secret, e.users()) })
	})
	if err != nil {
		return Receipt{}, err
	}
	return receipt, nil
}

// survivors returns what is left of a part: untouched blocks as they stand, and the
// others packed afresh, so that no dictionary, shape or filter remembers what is gone.
func (e *erasure) survivors(ctx context.Context, v *victim) ([]block.Packed, error) {
	p, err := e.store.OpenPart(v.part)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	blocks := make([]block.Packed, len(v.touched))
	editors := make([]editor, store.Workers())
	err = store.Parallel(ctx, len(blocks), store.Workers(), func(worker, number int) error {
		if e.coversWhole(v.part, &p.Reader.Blocks[number].Extent) {
			return nil
		}
		return p.WithBlock(number, func(b *block.Block) (err error) {
			if v.touched[number] {
				blocks[number], err = editors[worker].repack(e, v.part, b)
			} else {
				blocks[number], err = p.CopyOf(number, b)
			}
			return err
		})
	})
	return slices.DeleteFunc(blocks, func(b block.Packed) bool { return b.Count == 0 }), err
}

// editor is one goroutine's working memory for repack.
type editor struct {
	entries block.Builder
}

func (ed *editor) repack(e *erasure, p *registry.Part, b *block.Block) (block.Packed, error) {
	doomed, edited, err := e.judge(p, b)
	if err != nil {
		return block.Packed{}, err
	}
	kept := b.AllRows()
	if kept.Remove(doomed); !kept.Any() {
		return block.Packed{}, nil
	}
	if !edited.Any() {
		return b.Without(doomed)
	}
	err = b.Records(kept, func(row int, r *record.Record, meta *block.Meta) {
		if edited[row] == 1 {
			r = new(e.Anonymizer(r))
			r.Roles.User, meta.Anonymized = record.NoSlot, true
		}
		ed.entries.Add(r, meta)
	})
	if err != nil {
		ed.entries.Reset()
		return block.Packed{}, err
	}
	return ed.entries.Pack(), nil
}

// users returns the people whom the erasure is aimed at.
func (e *erasure) users() []string {
	var users []string
	for _, sel := range e.selectors() {
		named, _ := sel.Tree.NamedUsers()
		users = append(users, named...)
	}
	slices.Sort(users)
	return slices.Compact(users)
}

func (e *erasure) purgeCache(ctx context.Context) error {
	users := e.users()
	if len(users) == 0 {
		return nil
	}
	return cache.Open(e.store.WritingDisk(), e.store.Now).Purge(ctx, func(key string, value []byte) bool {
		return slices.ContainsFunc(users, func(user string) bool { return query.HasWord(key, user) || query.HasWord(string(value), user) })
	})
}
