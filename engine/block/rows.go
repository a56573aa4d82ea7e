package block

import (
	"slices"
	"sort"

	"github.com/shardlog/shardlog/engine/column"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/record"
)

// Ref is a row, and its place in the store's order.
type Ref struct {
	entry.Cursor
	Row int32
}

// Refs returns rows in order, oldest first.
func (b *Block) Refs(rows Rows) (refs []Ref, err error) {
	defer column.Catch(&err)
	count := rows.Count()
	if count == 0 {
		return nil, nil
	}
	times, ids := b.loadTimes(), b.loadIDs()
	refs = make([]Ref, 0, count)
	add := func(row int) { refs = append(refs, Ref{entry.Cursor{Nanos: times[row], ID: ids[row]}, int32(row)}) }

	// A log is nearly in time order as it was written, so placing rows by id leaves little to sort.
	if span := b.MaxID - b.MinID + 1; span <= 4*uint64(count) {
		byID := b.decoder.Times(int(span))
		clear(byID)
		for row := range rows.All() {
			byID[ids[row]-b.MinID] = int64(row) + 1
		}
		for _, row := range byID {
			if row > 0 {
				add(int(row - 1))
			}
		}
		if len(refs) == count && sortNearlySorted(refs) {
			return refs, nil
		}
		refs = refs[:0]
	}
	for row := range rows.All() {
		add(row)
	}
	slices.SortFunc(refs, func(x, y Ref) int { return x.Compare(y.Cursor) })
	return refs, nil
}

// sortNearlySorted is an insertion sort by time that gives up once it has moved too much.
func sortNearlySorted(refs []Ref) bool {
	budget := 16 * len(refs)
	for i := 1; i < len(refs) && budget > 0; i++ {
		for j := i; j > 0 && refs[j].Nanos < refs[j-1].Nanos; j-- {
			refs[j], refs[j-1] = refs[j-1], refs[j]
			budget--
		}
	}
	return budget > 0
}

// Entries rebuilds rows as entries, which outlive the block. With linesOnly it leaves
// out the user, the address and the message.
func (b *Block) Entries(refs []Ref, linesOnly bool) (_ []entry.Entry, err error) {
	defer column.Catch(&err)
	entries := make([]entry.Entry, len(refs))
	lines := lineBuffer{expected: int(b.RawBytes * int64(len(refs)) / b.Count)}
	var r record.Record
	var scratch []byte
	for i, ref := range refs {
		g, e := b.groupOf(int(ref.Row)), &entries[i]
		b.rebuild(&r, &lines, g, int(ref.Row))
		e.ID, e.Nanos, e.Instance, e.Source, e.Line = ref.ID, ref.Nanos, b.instance, g.Source, r.Line
		e.Level, e.JSON, e.Anonymized = g.Level, b.shapes[g.shape].json, g.Anonymized
		if linesOnly {
			continue
		}
		text := func(slot int32) []byte {
			if slot == record.NoSlot {
				return nil
			}
			return b.columns[b.shapes[g.shape].columns[slot]].kind.Decode(&scratch, r.Raw(int(slot)))
		}
		e.User, e.IP, e.Message = string(text(g.User)), string(record.Address(text(g.IP))), string(text(g.Message))
	}
	return entries, nil
}

// Records rebuilds rows so that they can be packed again. Lines and shapes outlive
// the block; the record and the meta are valid only during the call.
func (b *Block) Records(rows Rows, visit func(row int, r *record.Record, meta *Meta)) (err error) {
	defer column.Catch(&err)
	lines := lineBuffer{expected: int(b.RawBytes * int64(rows.Count()) / b.Count)}
	times, ids := b.loadTimes(), b.loadIDs()
	var r record.Record
	var meta Meta
	for i := range b.groups {
		g := &b.groups[i]
		if i == 0 || g.shape != b.groups[i-1].shape {
			r.Shape = b.shape(g.shape)
		}
		for at := range g.in(rows).All() {
			row := g.from + at
			b.rebuild(&r, &lines, g, row)
			meta = Meta{times[row], ids[row], g.Traits}
			visit(row, &r, &meta)
		}
	}
	return nil
}

func (b *Block) shape(number int) *record.Shape {
	b.loadGaps()
	stored := &b.shapes[number]
	shape := &record.Shape{JSON: stored.json}
	for _, gap := range stored.gaps {
		shape.Gaps = append(shape.Gaps, string(gap))
	}
	for _, n := range stored.columns {
		shape.Slots = append(shape.Slots, record.Slot{Path: string(b.columns[n].path), Kind: b.columns[n].kind})
	}
	return shape
}

func (b *Block) groupOf(row int) *group {
	return &b.groups[sort.Search(len(b.groups), func(i int) bool { return b.groups[i].to > row })]
}

// rebuild sets r's line and spans to those of a row.
func (b *Block) rebuild(r *record.Record, lines *lineBuffer, g *group, row int) {
	b.readWhole()
	b.loadGaps()
	shape, line := &b.shapes[g.shape], lines.next()
	r.Spans = r.Spans[:0]
	for slot, number := range shape.columns {
		line = append(line, shape.gaps[slot]...)
		start := len(line)
		line = b.column(&b.columns[number]).Append(line, int(g.starts[slot])+row-g.from)
		r.Spans = append(r.Spans, record.Span{Start: uint32(start), End: uint32(len(line))})
	}
	r.Line = lines.keep(append(line, shape.gaps[len(shape.columns)]...))
}

// lineBuffer lays lines end to end, so that many share an allocation.
type lineBuffer struct {
	free     []byte
	expected int // bytes still to come
}

func (l *lineBuffer) next() []byte {
	const slack = 512
	if len(l.free) < slack/2 {
		l.free = make([]byte, max(l.expected, 0)+slack)
	}
	return l.free[:0]
}

// keep takes a line that was appended to next's result. One that outgrew the room has its own memory.
func (l *lineBuffer) keep(line []byte) []byte {
	l.free = l.free[min(len(line), len(l.free)):]
	l.expected -= len(line)
	return line[:len(line):len(line)]
}
