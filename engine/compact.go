package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/internal/registry"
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
func (s *Store) Seal(ctx context.Context, id string) error {
	return s.rewriting(ctx, kv.LockWait, func(state *registry.State) error {
		parts, err := partsOfShard(state, id)
		if err != nil || !parts[0].Active {
			return err
		}
		return s.merge(ctx, parts)
	})
}

// Compact seals the active shards, merges the small ones, and sorts each month whose
// blocks overlap in time. It commits month by month, and lets deletes in between.
func (s *Store) Compact(ctx context.Context, progress Progress) (Compaction, error) {
	if s.options.ReadOnly {
		return Compaction{}, ErrReadOnly
	}
	before, err := s.load()
	if err != nil {
		return Compaction{}, err
	}
	var damage damageLog
	done := meter{report: progress, total: sizeOf(before.Parts)}
	for month := range before.Months() {
		err := s.rewriting(ctx, kv.LockWait, func(state *registry.State) error {
			for {
				err := s.compactMonth(ctx, slices.DeleteFunc(slices.Clone(state.Parts), func(p registry.Part) bool {
					return p.Registry() != month[0].Registry() || damage.has(&p)
				}))
				failed, ok := errors.AsType[partError](err)
				if !ok || damage.absorb(state, failed.part, err) != nil {
					return err
				}
			}
		})
		if err != nil {
			return Compaction{}, err
		}
		done.add(sizeOf(month))
	}
	if err := s.sweep(ctx); err != nil { // an interrupted run may have left nothing else to do
		return Compaction{}, err
	}
	after, err := s.load()
	if err != nil {
		return Compaction{}, err
	}
	return Compaction{countShards(before, before.Parts), countShards(after, after.Parts), sizeOf(before.Parts), sizeOf(after.Parts)}, damage.or(nil)
}

func (s *Store) compactMonth(ctx context.Context, parts []registry.Part) error {
	var spans float64
	err := s.eachBlock(ctx, parts, func(_ *openPart, _ int, b *block.Block) error {
		spans += float64(b.MaxNanos - b.MinNanos)
		return nil
	})
	if err != nil {
		return err
	}
	// When a moment lies in this many blocks on average, a page reads that many for one's worth of entries.
	const deepOverlap = 2
	if all := extentOf(parts); spans > deepOverlap*float64(all.MaxNanos-all.MinNanos) {
		return s.sort(ctx, parts)
	}
	parts = slices.DeleteFunc(parts, func(p registry.Part) bool { return !p.Active && !s.isSmall(p) })
	if len(parts) == 0 || len(parts) == 1 && !parts[0].Active {
		return nil
	}
	return s.merge(ctx, parts)
}

// sort rewrites parts in time order, a window of time at once so that memory is bounded.
func (s *Store) sort(ctx context.Context, parts []registry.Part) error {
	var times []int64
	err := s.eachBlock(ctx, parts, func(_ *openPart, _ int, b *block.Block) error {
		ofBlock, err := b.Times()
		times = append(times, ofBlock...)
		return err
	})
	if err != nil {
		return err
	}
	slices.Sort(times)
	const rowOverhead = 250
	all := extentOf(parts)
	windowRows := max(int(4*s.limits.readerBytes/(all.RawBytes/all.Count+rowOverhead)), 1)
	return s.replace(ctx, parts, func(out *output) error {
		var load monthLoad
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
				load.pack()
			}
			if err := out.add(load.blocks...); err != nil {
				return err
			}
			load.blocks = nil
		}
		return nil
	})
}

func (s *Store) loadInOrder(ctx context.Context, parts []registry.Part, window block.Bounds, into *monthLoad) error {
	type row struct {
		record.Record
		block.Meta
	}
	var rows []*row
	err := s.eachBlock(ctx, parts, func(_ *openPart, _ int, b *block.Block) error {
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
		into.add(&r.Record, &r.Meta)
	}
	return err
}
