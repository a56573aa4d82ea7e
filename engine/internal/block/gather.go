package block

import (
	"bytes"
	"slices"

	"github.com/shardlog/shardlog/engine/record"
)

// gathering is a block's values, copied out of their lines and sorted into columns. The lines of a
// block do not fit a core's cache and one column does, so the lines are read once, in order.
type gathering struct {
	text   []byte // column after column
	cells  []cell // where each value is in text
	routes []route
	starts []int32  // of each group's routes
	ends   []uint32 // of each column's text so far

	values [][]byte // of the column in hand
}

// slack follows each column's text. It lets a short value be copied with what comes after it,
// in one move of a fixed size.
const slack = 48

type cell struct{ start, end uint32 }

// A route takes one slot of a group to its column. A row's value is the cell at base plus the row's place.
type route struct{ column, base int32 }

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
	p.starts = append(p.starts[:0], 0)
	for i := range p.groups {
		p.starts = append(p.starts, p.starts[i]+int32(len(p.slots(&p.groups[i]))))
	}
	p.routes = slices.Grow(p.routes[:0], int(p.starts[len(p.groups)]))
	p.eachRun(func(g *arrangedGroup, column, place int32) {
		p.routes = append(p.routes, route{column, place - g.from})
	})
	p.makeRoom(b)
	text, cells, ends := p.text, p.cells, p.ends
	var scratch []byte
	for i := range b.rows {
		row := &b.rows[i]
		routes, spans := p.routesOf(row), b.spans[row.spans:]
		for slot, route := range routes {
			from, start := row.text[spans[slot].Start:], ends[route.column]
			end := start + spans[slot].End - spans[slot].Start
			if end-start <= slack && len(from) >= slack {
				moved := [slack]byte(from) // without this step it is a call to memmove
				*(*[slack]byte)(text[start:]) = moved
			} else {
				copy(text[start:end], from)
			}
			ends[route.column], cells[route.base+row.place] = end, cell{start, end}
		}
		if slot := b.groups[row.group].roles.User; slot != record.NoSlot {
			p.users.add(UserHash(p.columns[routes[slot].column].Kind.Decode(&scratch, row.text[spans[slot].Start:spans[slot].End])))
		}
	}
}

func (p *packer) routesOf(row *pendingRow) []route {
	group := p.joinedTo[row.group]
	return p.routes[p.starts[group]:p.starts[group+1]]
}

// makeRoom sizes text and cells, and sets ends to where each column starts.
func (p *packer) makeRoom(b *Builder) {
	ends := slices.Grow(p.ends[:0], len(p.columns))[:len(p.columns)]
	clear(ends)
	for i := range b.rows {
		row := &b.rows[i]
		spans := b.spans[row.spans:]
		for slot, route := range p.routesOf(row) {
			ends[route.column] += spans[slot].End - spans[slot].Start
		}
	}
	total := uint32(0)
	for i, size := range ends {
		p.columns[i].text = cell{total, total + size}
		ends[i], total = total, total+size+slack
	}
	p.ends, p.text, p.cells = ends, slices.Grow(p.text[:0], int(total))[:total], slices.Grow(p.cells[:0], len(b.spans))[:len(b.spans)]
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

// holdsNewline looks through all of a column's values at once.
func (p *packer) holdsNewline(c *arrangedColumn) bool {
	return bytes.IndexByte(p.text[c.text.start:c.text.end], '\n') >= 0
}
