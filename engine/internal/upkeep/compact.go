package upkeep

import (
	"context"
	"errors"
	"slices"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
)

// Compaction says what Compact did.
type Compaction struct {
	ShardsBefore int   `json:"shardsBefore"`
	ShardsAfter  int   `json:"shardsAfter"`
	BytesBefore  int64 `json:"bytesBefore"`
	BytesAfter   int64 `json:"bytesAfter"`
}

// Seal packs the active shard with that id.
func (s *Keeper) Seal(ctx context.Context, id string) error {
	return s.Rewriting(ctx, kv.LockWait, func(state *registry.State) error {
		parts, err := state.PartsOfShard(id)
		if err != nil || !parts[0].Active {
			return err
		}
		return s.merge(ctx, parts)
	})
}

// Compact seals the active shards, merges the small ones, and sorts each month whose
// blocks overlap in time. It commits month by month, and lets deletes in between.
func (s *Keeper) Compact(ctx context.Context, progress store.Progress) (Compaction, error) {
	if s.ReadOnly {
		return Compaction{}, store.ErrReadOnly
	}
	before, err := s.Load()
	if err != nil {
		return Compaction{}, err
	}
	var damage store.DamageLog
	done := store.Meter{Report: progress, Total: registry.SizeOf(before.Parts)}
	for month := range before.Months() {
		err := s.Rewriting(ctx, kv.LockWait, func(state *registry.State) error {
			for {
				err := s.compactMonth(ctx, slices.DeleteFunc(slices.Clone(state.Parts), func(p registry.Part) bool {
					return p.Registry() != month[0].Registry() || damage.Has(&p)
				}))
				failed, ok := errors.AsType[store.PartError](err)
				if !ok || damage.Absorb(state, failed.Part, err) != nil {
					return err
				}
			}
		})
		if err != nil {
			return Compaction{}, err
		}
		done.Add(registry.SizeOf(month))
	}
	if err := s.Sweep(ctx); err != nil { // an interrupted run may have left nothing else to do
		return Compaction{}, err
	}
	after, err := s.Load()
	if err != nil {
		return Compaction{}, err
	}
	return Compaction{before.CountShards(before.Parts), after.CountShards(after.Parts), registry.SizeOf(before.Parts), registry.SizeOf(after.Parts)}, damage.Or(nil)
}

func (s *Keeper) compactMonth(ctx context.Context, parts []registry.Part) error {
	var spans float64
	err := s.EachBlock(ctx, parts, func(_ *store.OpenPart, _ int, b *block.Block) error {
		spans += float64(b.MaxNanos - b.MinNanos)
		return nil
	})
	if err != nil {
		return err
	}
	// When a moment lies in this many blocks on average, a page reads that many for one's worth of entries.
	const deepOverlap = 2
	if all := registry.ExtentOf(parts); spans > deepOverlap*float64(all.MaxNanos-all.MinNanos) {
		return s.sort(ctx, parts)
	}
	parts = slices.DeleteFunc(parts, func(p registry.Part) bool { return !p.Active && !s.isSmall(p) })
	if len(parts) == 0 || len(parts) == 1 && !parts[0].Active {
		return nil
	}
	return s.merge(ctx, parts)
}

// sort rewrites parts in time order, a window of time at once so that memory is bounded.
func (s *Keeper) sort(ctx context.Context, parts []registry.Part) error {
	var times []int64
	err := s.EachBlock(ctx, parts, func(_ *store.OpenPart, _ int, b *block.Block) error {
		ofBlock, err := b.Times()
		times = append(times, ofBlock...)
		return err
	})
	if err != nil {
		return err
	}
	slices.Sort(times)
	const rowOverhead = 250
	all := registry.ExtentOf(parts)
	windowRows := max(int(4*s.Limits.ReaderBytes/(all.RawBytes/all.Count+rowOverhead)), 1)
	return s.Replace(ctx, parts, func(out *store.Output) error {
		var load store.Blocks
		for len(times) > 0 {
			window := block.Unbounded()
			window.MinNanos, window.MaxNanos = times[0], times[min(windowRows, len(times))-1]
			for len(times) > 0 && times[0] <= window.MaxNanos {
				times = times[1:]
			}
			if err := s.loadInOrder(ctx, parts, window, &load); err != nil {
				return err
			}
			if len(times) == 0 {
				load.Pack()
			}
			if err := out.Add(load.Packed...); err != nil {
				return err
			}
			load.Packed = nil
		}
		return nil
	})
}

func (s *Keeper) loadInOrder(ctx context.Context, parts []registry.Part, window block.Bounds, into *store.Blocks) error {
	type row struct {
		record.Record
		block.Meta
	}
	var rows []*row
	err := s.EachBlock(ctx, parts, func(_ *store.OpenPart, _ int, b *block.Block) error {
		if !window.Overlaps(&b.Extent) {
			return nil
		}
		within, err := b.Select(&query.Node{Op: query.And}, window)
		if err != nil {
			return err
		}
		return b.Records(within, func(_ int, r *record.Record, meta *block.Meta) {
			own := &row{*r, *meta}
			own.Spans = slices.Clone(r.Spans)
			rows = append(rows, own)
		})
	})
	slices.SortFunc(rows, func(a, b *row) int { return a.Cursor().Compare(b.Cursor()) })
	for _, r := range rows {
		into.Add(&r.Record, &r.Meta)
	}
	return err
}
