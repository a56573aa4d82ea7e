package block

import (
	"slices"

	"github.com/shardlog/shardlog/engine/internal/column"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
)

// Without packs the block again without some of its rows; at least one must remain.
// It works column by column and rebuilds no surviving line. The layout is arranged
// anew from the survivors, so a key, a shape or a source that only the others had is gone.
func (b *Block) Without(doomed Rows) (Packed, error) { return b.Edited(doomed, new(Edits)) }

// Edited is Without, and also packs afresh the columns that have edits.
func (b *Block) Edited(doomed Rows, edits *Edits) (_ Packed, err error) {
	defer column.Catch(&err)
	kept := b.AllRows()
	kept.Remove(doomed)
	var gone Info
	if err := b.Records(doomed, func(_ int, r *record.Record, meta *Meta) { gone.add(r.Line, meta) }); err != nil {
		return Packed{}, err
	}

	p := packers.Get().(*packer) // not put back after a failure, which may leave it half way
	info := p.keepRows(b, kept)
	info.RawBytes = b.RawBytes - gone.RawBytes + edits.grown
	for level := range info.Levels {
		info.Levels[level] = b.Levels[level] - gone.Levels[level]
	}
	p.keepGroups(b, kept)
	p.placeValues()
	b.eachValue(query.Field{Role: query.User}, kept, func(_ int, user []byte) { p.users.add(UserHash(user)) })

	stored := make(map[record.Slot]*storedColumn, len(b.columns))
	for i := range b.columns {
		c := &b.columns[i]
		stored[record.Slot{Path: string(c.path), Kind: c.kind}] = c
	}
	packed := p.assemble(info, func(arranged *arrangedColumn) column.Summary {
		c := stored[arranged.Slot]
		if replaced := edits.values[c]; replaced != nil {
			return p.encodeEdited(b.column(c), b.valuesIn(c, query.Field{}, kept), replaced)
		}
		summary := c.summary
		if summary.Filter = nil; c.filter.size > 0 {
			summary.Filter = b.load(&c.filter)
		}
		if int(arranged.count) == c.count {
			p.piece = append(p.piece, b.load(&c.piece)...)
			return summary
		}
		return p.encoder.Keep(&p.piece, b.column(c), b.valuesIn(c, query.Field{}, kept), summary)
	})
	packers.Put(p)
	return packed, nil
}

// keepRows takes the times and ids of some rows, and returns their count and bounds.
func (p *packer) keepRows(b *Block, kept Rows) (info Info) {
	times, ids := b.loadTimes(), b.loadIDs()
	for row := range kept.All() {
		info.Include(Extent{1, 0, times[row], times[row], ids[row], ids[row]})
	}
	p.times, p.ids = slices.Grow(p.times[:0], len(kept)), slices.Grow(p.ids[:0], len(kept))
	for row := range kept.All() {
		p.times, p.ids = append(p.times, uint64(times[row]-info.MinNanos)), append(p.ids, ids[row]-info.MinID)
	}
	return info
}

// keepGroups arranges the groups that have some of the rows, in their present order,
// which is the order of every column's values.
func (p *packer) keepGroups(b *Block, kept Rows) {
	p.reset()
	rows := int32(0)
	for i := range b.groups {
		g := &b.groups[i]
		if count := int32(g.in(kept).Count()); count > 0 {
			p.groups = append(p.groups, arrangedGroup{
				shape: p.shapeNumber(b.shapeOf(g)), traits: p.traitNumber(&b.traits[g.traits]), from: rows, to: rows + count,
			})
			rows += count
		}
	}
	p.countValues()
}
