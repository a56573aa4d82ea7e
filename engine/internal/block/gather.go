package block

import (
	"bytes"
	"slices"

	"github.com/shardlog/shardlog/engine/record"
)

// gathering is a block's values, copied out of their lines. The lines of a block do not fit a core's
// cache and one column does, so each line is fetched once, and then each column.
type gathering struct {
	lines   []placedLine // by row
	places  []int32      // where the values of each slot of each group start among the cells
	text    []byte
	cells   []cell   // where each value is in text, column after column
	values  [][]byte // of the column in hand
	decoded []byte
}

type placedLine struct {
	text  []byte
	spans int32 // where the builder has its spans
}

type cell struct{ start, end uint32 }

// tileRows is how many lines are taken apart at a time, slot by slot. They stay in the cache meanwhile.
const tileRows = 64

// eachRun visits each slot of each group, with its column's number and the place of its values.
func (a *arrangement) eachRun(visit func(g *arrangedGroup, column, place int32)) {
	filled := make([]int32, len(a.columns))
	for i := range a.groups {
		g := &a.groups[i]
		for _, step := range a.slots(g) {
			number := a.steps[step].column
			visit(g, number, a.columns[number].start+filled[number])
			filled[number] += g.to - g.from
		}
	}
}

// gather sorts every value into its column, and notes the users.
func (p *packer) gather(b *Builder) {
	p.lines = slices.Grow(p.lines[:0], len(b.rows))[:len(b.rows)]
	defer clear(p.lines)
	for i := range b.rows {
		row := &b.rows[i]
		p.lines[row.place] = placedLine{row.text, row.spans}
	}
	p.text, p.cells = slices.Grow(p.text[:0], int(b.info.RawBytes)), slices.Grow(p.cells[:0], len(b.spans))[:len(b.spans)]
	places := p.places
	for i := range p.groups {
		g := &p.groups[i]
		for from := g.from; from < g.to; from += tileRows {
			p.gatherTile(b, g, places, from)
		}
		places = places[len(p.slots(g)):]
	}
}

// gatherTile takes apart a group's rows from one on. places says where the values of each of its slots start.
func (p *packer) gatherTile(b *Builder, g *arrangedGroup, places []int32, from int32) {
	tile, slots, start := p.lines[from:min(from+tileRows, g.to)], p.slots(g), len(p.text)
	cellsOf := func(slot int) []cell { return p.cells[places[slot]+from-g.from:][:len(tile)] }
	for slot := range slots {
		p.text = appendValues(p.text, cellsOf(slot), tile, b.spans[slot:])
	}
	if bytes.IndexByte(p.text[start:], '\n') >= 0 {
		for slot, step := range slots {
			if cells := cellsOf(slot); bytes.IndexByte(p.text[cells[0].start:cells[len(cells)-1].end], '\n') >= 0 {
				p.columns[p.steps[step].column].hasNewline = true
			}
		}
	}
	if slot := p.traits[g.traits].roles.User; slot != record.NoSlot {
		kind := p.columns[p.steps[slots[slot]].column].Kind
		for _, cell := range cellsOf(int(slot)) {
			p.users.add(UserHash(kind.Decode(&p.decoded, p.text[cell.start:cell.end])))
		}
	}
}

// appendValues appends one value of each line to text, and notes in cells where it is.
func appendValues(text []byte, cells []cell, lines []placedLine, spans []record.Span) []byte {
	const move = 48 // a short value is copied with what comes after it, which spares a call
	for i := range cells {
		span := spans[lines[i].spans]
		from, start, length := lines[i].text[span.Start:], len(text), int(span.End-span.Start)
		if length <= move && len(from) >= move && cap(text)-start >= move {
			moved := [move]byte(from) // without this step it is a call to memmove
			*(*[move]byte)(text[start : start+move]) = moved
			text = text[:start+length]
		} else {
			text = append(text, from[:length]...)
		}
		cells[i] = cell{uint32(start), uint32(len(text))}
	}
	return text
}

// valuesOf returns a column's values, which are valid until the next call.
func (g *gathering) valuesOf(c *arrangedColumn) [][]byte {
	values := slices.Grow(g.values[:0], int(c.count))[:c.count]
	for i, cell := range g.cells[c.start:][:c.count] {
		values[i] = g.text[cell.start:cell.end]
	}
	g.values = values
	return values
}
