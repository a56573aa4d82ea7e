package block

import (
	"iter"
	"slices"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/record"
)

// Traits are what the entries of a group have in common besides their shape.
type Traits struct {
	record.Roles
	Source     string
	Anonymized bool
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
	info   Info
	groups []*pendingGroup
	spare  []*pendingGroup // emptied, with their memory
	byKey  map[groupKey]*pendingGroup
	recent [16]*pendingGroup // a log mostly alternates between a few groups
}

type groupKey struct {
	shape *record.Shape
	Traits
}

type pendingGroup struct {
	groupKey
	lines [][]byte
	spans []record.Span // row after row
	nanos []int64
	ids   []uint64
}

// Add takes an entry. It keeps r.Line, but not r, until the builder is reset.
func (b *Builder) Add(r *record.Record, meta *Meta) {
	g := b.group(r.Shape, &meta.Traits)
	g.lines = append(g.lines, r.Line)
	g.spans = append(g.spans, r.Spans...)
	g.nanos = append(g.nanos, meta.Nanos)
	g.ids = append(g.ids, meta.ID)
	b.info.add(r.Line, meta)
}

func (b *Builder) group(shape *record.Shape, traits *Traits) *pendingGroup {
	for _, g := range b.recent {
		if g != nil && g.shape == shape && g.Level == traits.Level && g.Traits == *traits {
			return g
		}
	}
	key := groupKey{shape, *traits}
	g := b.byKey[key]
	if g == nil {
		if last := len(b.spare) - 1; last >= 0 {
			g, b.spare = b.spare[last], b.spare[:last]
		} else {
			g = new(pendingGroup)
		}
		if b.byKey == nil {
			b.byKey = map[groupKey]*pendingGroup{}
		}
		g.groupKey, b.byKey[key] = key, g
		b.groups = append(b.groups, g)
	}
	b.recent[uint(b.info.Count)%uint(len(b.recent))] = g
	return g
}

// Info describes the entries that the builder holds.
func (b *Builder) Info() Info { return b.info }

// Full reports that it is time to pack.
func (b *Builder) Full() bool { return b.info.Count >= FullRows || b.info.RawBytes >= FullBytes }

// All yields the entries that the builder holds, group by group. Each is valid until the next.
func (b *Builder) All() iter.Seq2[*record.Record, *Meta] {
	return func(yield func(*record.Record, *Meta) bool) {
		var r record.Record
		var meta Meta
		for _, g := range b.groups {
			slots := len(g.shape.Slots)
			for row, line := range g.lines {
				r = record.Record{Line: line, Shape: g.shape, Spans: g.spans[row*slots : (row+1)*slots]}
				meta = Meta{g.nanos[row], g.ids[row], g.Traits}
				if !yield(&r, &meta) {
					return
				}
			}
		}
	}
}

// CopyLines frees the builder from the memory that its lines came in.
func (b *Builder) CopyLines() {
	memory := make([]byte, 0, b.info.RawBytes)
	for _, g := range b.groups {
		for row, line := range g.lines {
			memory = append(memory, line...)
			g.lines[row] = memory[len(memory)-len(line):]
		}
	}
}

// Reset empties the builder, and lets go of the lines.
func (b *Builder) Reset() {
	// The groups come back in the same order, so that the large ones tend to get their
	// own memory again. Only so many are kept, as each keeps its largest size.
	for _, g := range slices.Backward(b.groups[:min(len(b.groups), len(b.recent))]) {
		clear(g.lines)
		*g = pendingGroup{lines: g.lines[:0], spans: g.spans[:0], nanos: g.nanos[:0], ids: g.ids[:0]}
		b.spare = append(b.spare, g)
	}
	clear(b.groups)
	clear(b.byKey)
	*b = Builder{groups: b.groups[:0], spare: b.spare, byKey: b.byKey}
}

// values appends what one slot holds in each row.
func (g *pendingGroup) values(dst [][]byte, slot int) [][]byte {
	slots := len(g.shape.Slots)
	for row, line := range g.lines {
		span := g.spans[row*slots+slot]
		dst = append(dst, line[span.Start:span.End])
	}
	return dst
}
