package upkeep

import (
	"context"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/shard"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/record"
)

// merge replaces parts by sealed shards.
func (s *Keeper) merge(ctx context.Context, parts []registry.Part) error {
	return s.Replace(ctx, parts, func(out *store.Output) error { return s.writeSealed(ctx, parts, out) })
}

// writeSealed copies the well-filled blocks of some parts, and packs the rest together.
func (s *Keeper) writeSealed(ctx context.Context, parts []registry.Part, out *store.Output) error {
	var load store.Blocks
	for i := range parts {
		err := s.EachBlock(ctx, parts[i:i+1], func(p *store.OpenPart, number int, b *block.Block) error {
			if p.Active || !wellFilled(&b.Extent) {
				return b.Records(b.AllRows(), func(_ int, r *record.Record, meta *block.Meta) { load.Add(r, meta) })
			}
			copied, err := p.CopyOf(number, b)
			load.Packed = append(load.Packed, copied)
			return err
		})
		if err != nil {
			return err
		}
		if i == len(parts)-1 {
			load.Pack()
		}
		if err := out.Add(load.Packed...); err != nil {
			return err
		}
		load.Packed = nil
	}
	return nil
}

func wellFilled(e *block.Extent) bool {
	return e.Count >= block.FullRows/2 || e.RawBytes >= block.FullBytes/2
}

// writeFolded writes parts of an active shard as one.
func (s *Keeper) writeFolded(ctx context.Context, parts []registry.Part, out *store.Output) error {
	var entries block.Builder
	err := s.EachBlock(ctx, parts, func(_ *store.OpenPart, _ int, b *block.Block) error {
		return b.Records(b.AllRows(), func(_ int, r *record.Record, meta *block.Meta) { entries.Add(r, meta) })
	})
	if err != nil {
		return err
	}
	out.Label.Created = parts[len(parts)-1].Created
	return out.Build(func(label *shard.Label) []kv.Pair { return shard.Keyed(label, &entries, 0) })
}
