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
			default:
				blocks[number], err = e.repack(&builders[worker], v.part, b, fate)
			}
			return err
		})
	})
	return slices.DeleteFunc(blocks, func(b block.Packed) bool { return b.Count == 0 }), err
}

// repack packs again only the columns that change. Where an edit changes a key, a role or a trait, it builds the block anew.
func (e *erasure) repack(entries *block.Builder, p *registry.Part, b *block.Block, fate *blockFate) (block.Packed, error) {
	doomed := rowsOf(b, fate.doomed)
	if len(fate.edited)+len(fate.anonymized) == 0 {
		return b.Without(doomed)
	}
	edit, err := e.editor(p, b, fate)
	if err != nil {
		return block.Packed{}, err
	}
	if len(fate.anonymized) == 0 && e.Action != ActionAnonymize {
		var edits block.Edits
		onlyValues := true
		err := b.Records(rowsOf(b, fate.edited), func(row int, r *record.Record, meta *block.Meta) {
			traits := meta.Traits
			onlyValues = onlyValues && b.Note(&edits, row, r, edit(row, r, meta)) && meta.Traits == traits
		})
		if err != nil {
			return block.Packed{}, err
		} else if onlyValues {
			return b.Edited(doomed, &edits)
		}
	}
	defer entries.Reset()
	kept := b.AllRows()
	kept.Remove(doomed)
	if err := b.Records(kept, func(row int, r *record.Record, meta *block.Meta) { entries.Add(edit(row, r, meta), meta) }); err != nil {
		return block.Packed{}, err
	}
	return entries.Pack(), nil
}

// editor returns a function that gives a block's rows their new records, and changes their traits to match.
func (e *erasure) editor(p *registry.Part, b *block.Block, fate *blockFate) (func(int, *record.Record, *block.Meta) *record.Record, error) {
	t := trial{erasure: e, part: p, block: b}
	t.findHeld()
	edited, anonymized, judge := rowsOf(b, fate.edited), rowsOf(b, fate.anonymized), e.targets.Judge()
	return func(row int, r *record.Record, meta *block.Meta) *record.Record {
		if edited[row] == 1 {
			verdict := judge.VerdictFrom(meta.Source, r, p.Instance, meta.Nanos)
			meta.Source, meta.Anonymized = verdict.Source, meta.Anonymized || verdict.Fate == forget.Anonymized
			r = new(judge.Edit(r, verdict))
		}
		if anonymized[row] == 1 {
			r = new(e.anonymizer.Record(r))
			r.Roles.User, meta.Anonymized = record.NoSlot, true
		}
		if edited[row]|anonymized[row] == 1 {
			meta.Rule = t.ruleOf(row, meta)
		}
		return r
	}, t.err
}
