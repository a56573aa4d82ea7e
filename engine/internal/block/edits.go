package block

import (
	"bytes"
	"slices"

	"github.com/shardlog/shardlog/engine/internal/column"
	"github.com/shardlog/shardlog/engine/record"
)

// Edits are new values for some of a block's rows, which [Block.Edited] packs. The zero value has none.
type Edits struct {
	values map[*storedColumn]map[int][]byte // by their places in their columns
	grown  int64                            // bytes of lines
}

// Note adds the values in which a row's new record differs from its old one. It fails if more
// than values differ, or the user does. Call it from [Block.Records].
func (b *Block) Note(e *Edits, row int, old, edited *record.Record) bool {
	if edited.Shape != old.Shape || edited.Roles != old.Roles {
		return false
	}
	g := b.groupOf(int32(row))
	for slot := range old.Spans {
		if bytes.Equal(old.Raw(slot), edited.Raw(slot)) {
			continue
		}
		if int32(slot) == old.Roles.User {
			return false
		}
		c, start := b.columnAt(g, int32(slot))
		if e.values == nil {
			e.values = map[*storedColumn]map[int][]byte{}
		}
		if e.values[c] == nil {
			e.values[c] = map[int][]byte{}
		}
		e.values[c][start+row-int(g.from)] = edited.Raw(slot)
	}
	e.grown += int64(len(edited.Line) - len(old.Line))
	return true
}

// encodeEdited packs the kept values of a column afresh, with some replaced.
func (p *packer) encodeEdited(old column.Column, kept column.Marks, replaced map[int][]byte) column.Summary {
	const spareCapacity = 16 // that an encoder may read
	var text []byte
	ends := make([]int, 0, kept.Count())
	for i := range kept.All() {
		if value, ok := replaced[i]; ok {
			text = append(text, value...)
		} else {
			text = old.Append(text, i)
		}
		ends = append(ends, len(text))
	}
	text = slices.Grow(text, spareCapacity)
	values, start := make([][]byte, len(ends)), 0
	for i, end := range ends {
		values[i], start = text[start:end], end
	}
	if bytes.IndexByte(text, '\n') >= 0 {
		return p.encoder.Multiline(&p.piece, values)
	}
	return p.encoder.Column(&p.piece, values, nil)
}
