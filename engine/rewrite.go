package engine

import (
	"context"
	"time"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/shard"
	"github.com/shardlog/shardlog/engine/record"
)

// rewriting runs work on the current state under the rewrite lock. All that copies or
// drops stored entries holds it from start to end. So no part vanishes under a rewrite,
// and no merge is holding a copy of entries when their delete returns. Appends only add
// parts, and never wait for it.
func (s *Store) rewriting(ctx context.Context, wait time.Duration, work func(*registry.State) error) error {
	if s.options.ReadOnly {
		return ErrReadOnly
	}
	unlock, err := s.Disk().Lock(ctx, "rewrite", wait)
	if err != nil {
		return err
	}
	defer unlock()
	state, err := s.load()
	if err != nil {
		return err
	}
	return work(state)
}

// replace commits what build writes in place of some parts of one registry.
func (s *Store) replace(ctx context.Context, old []registry.Part, build func(*output) error) error {
	txn := registry.Begin(s.disk)
	defer txn.Abandon()
	out := s.newOutput(txn, old[0].Instance, old[0].Month)
	if err := build(out); err != nil {
		return err
	}
	parts, err := out.finish()
	if err != nil {
		return err
	}
	_, err = txn.Commit(ctx, func(draft *registry.Draft) error {
		draft.Replace(old, parts)
		for _, p := range parts {
			draft.LastID = max(draft.LastID, p.MaxID) // a salvage may find ids that a rebuilt registry missed
		}
		return nil
	})
	return err
}

// partError is a failure to read a part, where a failure to write would look the same.
type partError struct {
	part *registry.Part
	error
}

func (e partError) Unwrap() error { return e.error }

// eachBlock opens the blocks of some parts in turn.
func (s *Store) eachBlock(ctx context.Context, parts []registry.Part, use func(p *openPart, number int, b *block.Block) error) error {
	for i := range parts {
		p, err := s.open(&parts[i])
		if err != nil {
			return partError{&parts[i], err}
		}
		for number := 0; err == nil && number < len(p.reader.Blocks); number++ {
			if err = ctx.Err(); err == nil {
				err = p.withBlock(number, func(b *block.Block) error { return use(p, number, b) })
			}
		}
		if p.close(); err != nil {
			return partError{&parts[i], err}
		}
	}
	return nil
}

// merge replaces parts by sealed shards. Well-filled blocks are copied, and the rest are packed together.
func (s *Store) merge(ctx context.Context, parts []registry.Part) error {
	return s.replace(ctx, parts, func(out *output) error {
		var load monthLoad
		for i := range parts {
			err := s.eachBlock(ctx, parts[i:i+1], func(p *openPart, number int, b *block.Block) error {
				if p.Active || !wellFilled(&b.Extent) {
					return b.Records(b.AllRows(), func(_ int, r *record.Record, meta *block.Meta) { load.add(r, meta) })
				}
				copied, err := p.copyOf(number, b)
				load.blocks = append(load.blocks, copied)
				return err
			})
			if err != nil {
				return err
			}
			if i == len(parts)-1 {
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

func wellFilled(e *block.Extent) bool {
	return e.Count >= block.FullRows/2 || e.RawBytes >= block.FullBytes/2
}

// fold replaces parts of an active shard by one.
func (s *Store) fold(ctx context.Context, parts []registry.Part) error {
	return s.replace(ctx, parts, func(out *output) error {
		var entries block.Builder
		err := s.eachBlock(ctx, parts, func(_ *openPart, _ int, b *block.Block) error {
			return b.Records(b.AllRows(), func(_ int, r *record.Record, meta *block.Meta) { entries.Add(r, meta) })
		})
		if err != nil {
			return err
		}
		out.label.Created = parts[len(parts)-1].Created
		return out.build(func(label *shard.Label) []kv.Pair { return shard.Keyed(label, &entries, 0) })
	})
}

// copyOf returns a block of a sealed shard as it stands, with its share of the user index.
func (p *openPart) copyOf(number int, b *block.Block) (block.Packed, error) {
	users, err := p.usersByBlock()
	if err != nil {
		return block.Packed{}, err
	}
	data, err := b.Bytes()
	return block.Packed{Info: b.Info, Data: data, Users: users[number]}, err
}
