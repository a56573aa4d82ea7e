package store

import (
	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/record"
)

// Blocks gathers entries into full blocks. The zero value is ready.
type Blocks struct {
	Packed []block.Packed
	Loose  block.Builder // too few for a block, so far
}

// Add takes an entry. It keeps r.Line until that is packed.
func (b *Blocks) Add(r *record.Record, meta *block.Meta) {
	b.Loose.Add(r, meta)
	if b.Loose.Full() {
		b.Pack()
	}
}

// Pack makes a block of the loose entries, if there are any.
func (b *Blocks) Pack() {
	if b.Loose.Info().Count > 0 {
		b.Packed = append(b.Packed, b.Loose.Pack())
	}
}
