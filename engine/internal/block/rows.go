package block

import (
	"slices"
	"sort"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/column"
	"github.com/shardlog/shardlog/engine/record"
)

// Ref is a row, and its place in the store's order.
type Ref struct {
	Nanos int64
	ID    uint64
	Row   int32
}

// Cursor returns the row's place.
func (r Ref) Cursor() entry.Cursor { return entry.Cursor{Nanos: r.Nanos, ID: r.ID} }

// Refs returns rows in order, oldest first.
func (b *Block) Refs(rows Rows) (refs []Ref, err error) {
	defer column.Catch(&err)
	count := rows.Count()
	if count == 0 {
		return nil, nil
	}
	times, ids := b.loadTimes(), b.loadIDs()
	refs = make([]Ref, 0, count)
	add := func(row int) { refs = append(refs, Ref{times[row], ids[row], int32(row)}) }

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
	slices.SortFunc(refs, func(x, y Ref) int { return x.Cursor().Compare(y.Cursor()) })
	return refs, nil
}

// End returns the place of the oldest or the newest of the rows, of which there must be some.
func (b *Block) End(rows Rows, oldest bool) (end Ref, err error) {
	defer column.Catch(&err)
	times, ids, found := b.loadTimes(), b.loadIDs(), false
	for row := range rows.All() {
		if !found || (times[row] < end.Nanos || times[row] == end.Nanos && ids[row] < end.ID) == oldest {
			end, found = Ref{times[row], ids[row], int32(row)}, true
		}
	}
	return end, nil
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
// out the user, the address and the message, and the split of a JSON line.
func (b *Block) Entries(refs []Ref, linesOnly bool) (_ []entry.Entry, err error) {
	defer column.Catch(&err)
	if len(refs) == 0 {
		return nil, nil
	}
	b.readWhole()
	b.loadLayout()
	b.decoder.Sparse = len(refs) < int(b.Count)/3
	entries := make([]entry.Entry, len(refs))
	lines := lineBuffer{expected: int(b.RawBytes * int64(len(refs)) / b.Count)}
	var r record.Record
	var kept []record.Record
	var spans []record.Span
	groupOf := b.groupFinder(len(refs))
	for i, ref := range refs {
		g, e := groupOf(ref.Row), &entries[i]
		traits := &b.traits[g.traits]
		e.JSON = b.rebuild(&r, &lines, g, ref.Row)
		e.ID, e.Nanos, e.Instance, e.Line = ref.ID, ref.Nanos, b.instance, r.Line
		e.Source, e.Level, e.Anonymized = traits.Source, traits.Level, traits.Anonymized
		if linesOnly && e.JSON {
			continue
		}
		// Many entries share an allocation.
		const mostSpans = 1 << 14
		if len(kept) == 0 {
			kept = make([]record.Record, len(refs)-i)
		}
		if n := len(r.Spans); len(spans) < n {
			spans = make([]record.Span, max(n, min(n*(len(refs)-i), mostSpans)))
		}
		own, n := &kept[0], copy(spans, r.Spans)
		own.Line, own.Split = r.Line, record.Split{Shape: b.shapeOf(g), Spans: spans[:n:n], Extra: r.Extra, Roles: traits.roles}
		kept, spans = kept[1:], spans[n:]
		if e.Split = &own.Split; !linesOnly {
			e.SetRecord(own)
		}
	}
	return entries, nil
}

// Records rebuilds rows so that they can be packed again. Lines and shapes outlive
// the block; the record and the meta are valid only during the call.
func (b *Block) Records(rows Rows, visit func(row int, r *record.Record, meta *Meta)) (err error) {
	defer column.Catch(&err)
	b.readWhole()
	b.loadLayout()
	lines := lineBuffer{expected: int(b.RawBytes * int64(rows.Count()) / b.Count)}
	times, ids := b.loadTimes(), b.loadIDs()
	var r record.Record
	var meta Meta
	for i := range b.groups {
		g := &b.groups[i]
		r.Shape, r.Roles = b.shapeOf(g), b.traits[g.traits].roles
		for at := range g.in(rows).All() {
			row := g.from + int32(at)
			b.rebuild(&r, &lines, g, row)
			meta = Meta{times[row], ids[row], b.traits[g.traits].Traits}
			visit(int(row), &r, &meta)
		}
	}
	return nil
}

// groupFinder returns the quickest way to find the groups of so many rows.
func (b *Block) groupFinder(rows int) func(row int32) *group {
	if rows < int(b.Count)/16 {
		return b.groupOf
	}
	numbers := b.decoder.Indexes(int(b.Count))
	for number, g := range b.groups {
		for row := g.from; row < g.to; row++ {
			numbers[row] = uint32(number)
		}
	}
	return func(row int32) *group { return &b.groups[numbers[row]] }
}

func (b *Block) groupOf(row int32) *group {
	return &b.groups[sort.Search(len(b.groups), func(i int) bool { return b.groups[i].to > row })]
}

// rebuild sets r's line, spans and extra to those of a row, and reports whether the line is JSON.
func (b *Block) rebuild(r *record.Record, lines *lineBuffer, g *group, row int32) (isJSON bool) {
	slots, last := b.stepsOf(g)
	text, starts, spans := lines.next(), b.starts[g.starts:], slices.Grow(r.Spans[:0], len(slots))[:len(slots)]
	inline, length := len(slots)-last.derived(), 0
	for slot, number := range slots {
		if slot == inline {
			text = append(text, last.gap...)
			length = len(text)
		}
		s := &b.steps[number]
		text = append(text, s.gap...)
		start, values := len(text), b.columns[s.column].open
		if values == nil {
			values = b.column(&b.columns[s.column])
		}
		text = values.Append(text, int(starts[slot]+row-g.from))
		spans[slot] = record.Span{Start: uint32(start), End: uint32(len(text))}
	}
	if inline == len(slots) {
		text = append(text, last.gap...)
		length = len(text)
	}
	text = lines.keep(text)
	r.Line, r.Extra, r.Spans = text[:length:length], text[length:], spans
	if inline < len(slots) && b.columns[b.steps[slots[len(slots)-1]].column].holdsOrder() {
		r.RestoreOrder(inline)
	}
	return last.end == endOfJSON
}

func (c *storedColumn) holdsOrder() bool {
	return c.kind == record.OrderSlot().Kind && string(c.path) == record.OrderSlot().Path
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
