package block

import (
	"iter"
	"slices"
	"sync"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/record"
)

// Traits are what a store knows of an entry that is the same for many.
type Traits struct {
	Level      entry.Level
	Source     string
	Anonymized bool
	Rule       uint32 // the tag of the retention rule that it had when it was edited, or 0
}

// groupTraits are what the entries of a group have in common besides their shape.
type groupTraits struct {
	Traits
	roles record.Roles
}

// Meta is what a store knows of an entry besides its line.
type Meta struct {
	Nanos int64
	ID    uint64
	Traits
}

// Cursor returns the entry's place in the order of a store.
func (m *Meta) Cursor() entry.Cursor { return entry.Cursor{Nanos: m.Nanos, ID: m.ID} }

// Builder gathers entries for one block. The zero value is ready.
type Builder struct {
	pending
	info  Info
	slots int // of the groups' shapes
}

// pending is a builder's entries.
type pending struct {
	rows   []pendingRow
	spans  []record.Span // row after row
	groups []pendingGroup
	newest map[*record.Shape]int32 // each shape's newest group, plus one
}

// sparePending lets builders take turns with the same memory. An import has many, and fills one to a core.
var sparePending = sync.Pool{New: func() any { return &pending{newest: map[*record.Shape]int32{}} }}

type pendingRow struct {
	text   []byte // the line, and then its split's Extra
	length int32  // of the line
	nanos  int64
	id     uint64
	spans  int32 // where its spans start
	group  int32
	place  int32 // among the block's rows, once they are arranged
}

type pendingGroup struct {
	groupTraits
	shape *record.Shape
	rows  int32
	older int32 // the shape's group before this one, plus one
}

// longestChain bounds the searches of lists that are nearly always short.
const longestChain = 32

// Add takes an entry. It keeps r.Line, but not r, until the builder is reset.
func (b *Builder) Add(r *record.Record, meta *Meta) {
	if b.newest == nil {
		b.pending = *sparePending.Get().(*pending)
	}
	number := b.group(r.Shape, &meta.Traits, &r.Roles)
	text := r.Line
	if len(r.Extra) > 0 {
		text = slices.Concat(text, r.Extra)
	}
	b.groups[number].rows++
	b.rows, b.spans = append(roomy(b.rows, 1), pendingRow{}), roomy(b.spans, len(r.Spans))
	row := &b.rows[len(b.rows)-1] // building it first and then copying it would stall the processor
	row.text, row.length, row.nanos, row.id = text, int32(len(r.Line)), meta.Nanos, meta.ID
	row.spans, row.group = int32(len(b.spans)), number
	b.spans = append(b.spans, r.Spans...)
	b.info.add(r.Line, meta)
}

// roomy is [slices.Grow], but doubles: growing by a quarter leaves four times a slice's size in garbage.
func roomy[T any](s []T, n int) []T {
	if cap(s)-len(s) < n {
		return slices.Grow(s, len(s)+n)
	}
	return s
}

// group looks only so far back. If it starts a twin of an older group, Pack joins them.
func (b *Builder) group(shape *record.Shape, traits *Traits, roles *record.Roles) int32 {
	newest := b.newest[shape]
	for at, steps := newest, 0; at != 0 && steps < longestChain; at, steps = b.groups[at-1].older, steps+1 {
		if g := &b.groups[at-1]; g.Level == traits.Level && g.roles == *roles && g.Traits == *traits {
			return at - 1
		}
	}
	b.groups = append(b.groups, pendingGroup{groupTraits: groupTraits{*traits, *roles}, shape: shape, older: newest})
	b.slots += len(shape.Slots)
	b.newest[shape] = int32(len(b.groups))
	return int32(len(b.groups) - 1)
}

// Info describes the entries that the builder holds.
func (b *Builder) Info() Info { return b.info }

// Full reports that it is time to pack.
func (b *Builder) Full() bool {
	return b.info.Count >= FullRows || b.info.RawBytes >= FullBytes || b.slots >= fullSlots
}

// All yields the entries in the order in which they were added. Each is valid until the next.
func (b *Builder) All() iter.Seq2[*record.Record, *Meta] {
	return func(yield func(*record.Record, *Meta) bool) {
		var r record.Record
		var meta Meta
		for _, row := range b.rows {
			g := &b.groups[row.group]
			r.Line, r.Extra = row.text[:row.length], row.text[row.length:]
			r.Shape, r.Spans, r.Roles = g.shape, b.spans[row.spans:][:len(g.shape.Slots)], g.roles
			meta = Meta{row.nanos, row.id, g.Traits}
			if !yield(&r, &meta) {
				return
			}
		}
	}
}

// CopyLines frees the builder from the memory that its lines came in.
func (b *Builder) CopyLines() {
	memory := make([]byte, 0, b.info.RawBytes)
	for i := range b.rows {
		row := &b.rows[i]
		memory = append(memory, row.text...)
		row.text = memory[len(memory)-len(row.text):]
	}
}

// Reset empties the builder, and lets go of the lines.
func (b *Builder) Reset() {
	if b.newest != nil {
		clear(b.rows)
		clear(b.groups)
		clear(b.newest)
		sparePending.Put(&pending{b.rows[:0], b.spans[:0], b.groups[:0], b.newest})
	}
	*b = Builder{}
}
