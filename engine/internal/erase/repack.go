package erase

import (
	"context"
	"slices"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/forget"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/record"
)

// survivors returns what is left of a part: untouched blocks as they stand, and the
// others packed afresh, so that no dictionary, shape or filter remembers what is gone.
func (e *erasure) survivors(ctx context.Context, v *victim) ([]block.Packed, error) {
	p, err := e.store.OpenPart(v.part)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	blocks := make([]block.Packed, len(v.fates))
	builders := make([]block.Builder, store.Workers())
	err = store.Parallel(ctx, len(blocks), store.Workers(), func(worker, number int) error {
		fate := &v.fates[number]
		if fate.whole {
			return nil
		}
		return p.WithBlock(number, func(b *block.Block) (err error) {
			switch {
			case !fate.changes():
				blocks[number], err = p.CopyOf(number, b)
			case len(fate.edited)+len(fate.anonymized) == 0:
				blocks[number], err = b.Without(rowsOf(b, fate.doomed))
			default:
				blocks[number], err = e.repack(&builders[worker], v.part, b, fate)
			}
			return err
		})
	})
	return slices.DeleteFunc(blocks, func(b block.Packed) bool { return b.Count == 0 }), err
}

// repack builds a block anew, with its edits made.
func (e *erasure) repack(entries *block.Builder, p *registry.Part, b *block.Block, fate *blockFate) (block.Packed, error) {
	defer entries.Reset()
	t := trial{erasure: e, part: p, block: b}
	held := make([]block.Rows, len(e.holds))
	for i, sel := range e.holds {
		held[i] = t.matching(sel)
	}
	if t.err != nil {
		return block.Packed{}, t.err
	}
	kept, edited, anonymized, judge := b.AllRows(), rowsOf(b, fate.edited), rowsOf(b, fate.anonymized), e.targets.Judge()
	kept.Remove(rowsOf(b, fate.doomed))
	err := b.Records(kept, func(row int, r *record.Record, meta *block.Meta) {
		if edited[row] == 1 {
			verdict := judge.VerdictFrom(meta.Source, r, p.Instance, meta.Nanos)
			meta.Source = verdict.Source
			r, meta.Anonymized = new(judge.Edit(r, verdict)), meta.Anonymized || verdict.Fate == forget.Anonymized
		}
		if anonymized[row] == 1 {
			r = new(e.anonymizer.Record(r))
			r.Roles.User, meta.Anonymized = record.NoSlot, true
		}
		if edited[row]|anonymized[row] == 1 && meta.Rule == 0 {
			if i := slices.IndexFunc(held, func(rows block.Rows) bool { return rows[row] == 1 }); i >= 0 {
				meta.Rule = e.Holds[i].Tag
			}
		}
		entries.Add(r, meta)
	})
	if err != nil {
		return block.Packed{}, err
	}
	return entries.Pack(), nil
}
