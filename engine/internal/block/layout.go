package block

import (
	"math"
	"slices"

	"github.com/shardlog/shardlog/engine/wire"
)

// layout is how a block's columns make up its rows: what an arrangement wrote. With
// thousands of shapes it costs more than a column, so it is read only when it is needed.
type layout struct {
	steps      []step
	shapeSteps []int32 // shape after shape
	shapeEnds  []int32 // where each shape's steps end
	traits     []groupTraits
	groups     []group
	starts     []int32 // for each group and slot, where its values start in their column
	runs       []run   // the memory behind the columns'
}

type step struct {
	gap    []byte
	column int32 // or in the last step of a shape, its endingDetail
	end    ending
}

type group struct {
	from, to      int32 // its rows
	shape, traits int32
	starts        int32 // where its slots are in layout.starts
}

func (g *group) in(rows Rows) Rows { return rows[g.from:g.to] }

// run is some adjacent rows, each with one of some adjacent values of a column.
type run struct {
	row, value, count int32
	roles             columnFlags // the somePlay of each role that the values play
}

func (l *layout) emptied() layout {
	clear(l.steps)
	return layout{l.steps[:0], l.shapeSteps[:0], l.shapeEnds[:0], l.traits[:0], l.groups[:0], l.starts[:0], l.runs[:0]}
}

// stepsOf returns the steps of a group's shape that have a value, and its last.
func (l *layout) stepsOf(g *group) (slots []int32, last *step) {
	end := l.shapeEnds[g.shape+1] - 1
	return l.shapeSteps[l.shapeEnds[g.shape]:end], &l.steps[l.shapeSteps[end]]
}

// columnAt returns the column of a group's slot, and where the group's values start in it.
func (b *Block) columnAt(g *group, slot int32) (*storedColumn, int) {
	slots, _ := b.stepsOf(g)
	return &b.columns[b.steps[slots[slot]].column], int(b.starts[g.starts+slot])
}

func (b *Block) loadLayout() {
	if len(b.groups) > 0 {
		return
	}
	b.layout = b.emptied() // an earlier try may have failed half way
	r := wire.NewReader(b.decoder.Text(wire.NewReader(b.load(&b.layoutPiece))))
	for range r.Count() {
		gap, column := r.Bytes(), r.Below(math.MaxInt32)
		b.steps = append(b.steps, step{gap, int32(column >> 2), ending(column & 3)})
	}
	b.shapeEnds = append(b.shapeEnds, 0)
	for range r.Count() {
		for more := true; more; {
			number := r.Below(len(b.steps))
			b.shapeSteps, more = append(b.shapeSteps, int32(number)), b.steps[number].end == notTheEnd && r.Err() == nil
		}
		b.shapeEnds = append(b.shapeEnds, int32(len(b.shapeSteps)))
	}
	var traits groupTraits
	for range r.Count() {
		if sameSource := r.Bool(); !sameSource {
			traits.Source = r.Text()
		}
		traits.roles = ReadTraits(r, &traits.Traits, maxValues)
		b.traits = append(b.traits, traits)
	}
	b.groups = b.readGroups(r)
}

func (b *Block) readGroups(r *wire.Reader) []group {
	groups, filled := b.groups, make([]int32, len(b.columns))
	var g group
	for range r.Count() {
		count := int32(r.Below(int(b.Count) - int(g.to) + 1))
		g = group{g.to, g.to + count, g.shape + int32(r.Int()), int32(r.Below(len(b.traits))), int32(len(b.starts))}
		slots, _ := b.stepsOf(&g)
		if count == 0 || len(b.starts)+len(slots) > maxValues {
			panic(wire.ErrMalformed)
		}
		b.starts = slices.Grow(b.starts, len(slots))[:len(b.starts)+len(slots)]
		starts := b.starts[g.starts:]
		for slot, number := range slots {
			column := b.steps[number].column
			starts[slot] = filled[column]
			filled[column] += count
		}
		groups = append(groups, g)
	}
	agree := slices.EqualFunc(filled, b.columns, func(n int32, c storedColumn) bool { return int(n) == c.count })
	if r.Err() != nil || int64(g.to) != b.Count || !agree {
		panic(wire.ErrMalformed)
	}
	return groups
}

// indexRuns gives each column its runs.
func (b *Block) indexRuns() {
	if b.loadLayout(); len(b.runs) > 0 {
		return
	}
	free := make([]int32, len(b.columns)+1) // the next place for a run of each column
	for i := range b.groups {
		slots, _ := b.stepsOf(&b.groups[i])
		for _, number := range slots {
			free[b.steps[number].column+1]++
		}
	}
	runs := slices.Grow(b.runs, len(b.starts))[:len(b.starts)]
	for i := range b.columns {
		free[i+1] += free[i]
		b.columns[i].runs = runs[free[i]:free[i+1]]
	}
	for i := range b.groups {
		g := &b.groups[i]
		slots, _ := b.stepsOf(g)
		for slot, number := range slots {
			column := b.steps[number].column
			runs[free[column]] = run{g.from, b.starts[int(g.starts)+slot], g.to - g.from, 0}
			if b.columns[column].flags > oneToARow {
				runs[free[column]].roles = rolesOf(int32(slot), &b.traits[g.traits])
			}
			free[column]++
		}
	}
	b.runs = runs
}

func rolesOf(slot int32, traits *groupTraits) (roles columnFlags) {
	for _, role := range storedRoles {
		if slotOf(role, &traits.roles) == slot {
			roles |= somePlay(role)
		}
	}
	return roles
}
