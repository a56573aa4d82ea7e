package block

import (
	"cmp"
	"slices"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/wire"
)

// arrangement is the plan of a block that is being packed. It numbers columns, steps,
// shapes and traits in the order in which they are met, and orders the groups and rows.
//
// Optional fields and arrays give a block thousands of shapes, but they are made of few
// steps: a gap, and the column of the value that follows it. So a shape is stored as the
// numbers of its steps, of which the last has no column.
type arrangement struct {
	columns []arrangedColumn
	steps   []arrangedStep
	shapes  [][]int32
	traits  []groupTraits
	groups  []arrangedGroup

	columnNumbers [record.Kinds]map[string]int32 // by kind and path
	newestEnd     int32                          // the newest step that ends a shape, plus one
	shapeNumbers  map[*record.Shape]int32
	shapesBySteps map[string]int32
	traitNumbers  map[groupTraits]int32
	shapeMemory   []int32
	spelling      wire.Writer
	hasText       bool // some shape is searched as a whole
}

type arrangedColumn struct {
	record.Slot
	start, count int32 // among the block's values
	rows         int32 // that have a value
	lastGroup    int
	playing      [len(storedRoles)]int32 // how many values play each role
	newestStep   int32                   // that leads to it, plus one
	isTime       bool
	hasNewline   bool
	amongText    bool
}

// ending says whether a step is the last of its shape.
type ending uint8

const (
	notTheEnd ending = iota
	endOfText
	endOfJSON
)

// endingDetail is what the last step of a shape holds in place of a column: the syntax plus one,
// and how many slots are derived. Format 1 knew of neither, and has 0 there.
func endingDetail(shape *record.Shape) int32 {
	return int32((len(shape.Slots)-shape.Inline())<<syntaxBits | (int(shape.Syntax) + 1))
}

const syntaxBits = 5

type arrangedStep struct {
	gap    string
	end    ending
	column int32
	next   int32 // the step that last followed it, which is a good guess
	older  int32 // the step before it with the same column, plus one
}

type arrangedGroup struct {
	shape, traits int32
	from, to      int32
	pending       int32
}

func (a *arrangement) arrange(b *Builder) {
	a.reset()
	for number := range b.groups {
		g := &b.groups[number]
		a.groups = append(a.groups, arrangedGroup{shape: a.shapeNumber(g.shape), traits: a.traitNumber(&g.groupTraits), pending: int32(number)})
	}
	// Levels come first, so that a block's level counts alone say which rows have which.
	slices.SortFunc(a.groups, func(x, y arrangedGroup) int {
		return cmp.Or(int(a.traits[x.traits].Level)-int(a.traits[y.traits].Level),
			int(x.shape-y.shape), int(x.traits-y.traits), int(x.pending-y.pending))
	})
	a.placeRows(b)
	a.countValues()
}

func (a *arrangement) reset() {
	if a.shapeNumbers == nil {
		a.shapeNumbers, a.shapesBySteps, a.traitNumbers = map[*record.Shape]int32{}, map[string]int32{}, map[groupTraits]int32{}
		for kind := range a.columnNumbers {
			a.columnNumbers[kind] = map[string]int32{}
		}
	}
	for _, numbers := range a.columnNumbers {
		clear(numbers)
	}
	clear(a.shapeNumbers)
	clear(a.shapesBySteps)
	clear(a.traitNumbers)
	a.columns, a.steps, a.shapes, a.traits = a.columns[:0], a.steps[:0], a.shapes[:0], a.traits[:0]
	a.groups, a.shapeMemory, a.newestEnd, a.hasText = a.groups[:0], a.shapeMemory[:0], 0, false
}

func (a *arrangement) traitNumber(traits *groupTraits) int32 {
	number, known := a.traitNumbers[*traits]
	if !known {
		number = int32(len(a.traits))
		a.traitNumbers[*traits], a.traits = number, append(a.traits, *traits)
	}
	return number
}

// shapeNumber goes by content: entries from different blocks or splitters bring equal shapes at different addresses.
func (a *arrangement) shapeNumber(shape *record.Shape) int32 {
	number, known := a.shapeNumbers[shape]
	if known {
		return number
	}
	a.hasText = a.hasText || searchedWhole(shape)
	start, previous, inline := len(a.shapeMemory), int32(-1), shape.Inline()
	a.shapeMemory = slices.Grow(a.shapeMemory, len(shape.Slots)+1)
	for i := range shape.Slots {
		gap := ""
		if i < inline {
			gap = shape.Gaps[i]
		}
		previous = a.stepAfter(previous, gap, &shape.Slots[i])
		a.shapeMemory = append(a.shapeMemory, previous)
	}
	last := arrangedStep{gap: shape.Gaps[inline], end: endOfText, column: endingDetail(shape)}
	if shape.JSON {
		last.end = endOfJSON
	}
	a.shapeMemory = append(a.shapeMemory, a.stepNumber(last, &a.newestEnd))
	a.spelling = a.spelling[:0]
	for _, step := range a.shapeMemory[start:] {
		a.spelling.Len(int(step))
	}
	if number, known = a.shapesBySteps[string(a.spelling)]; !known {
		number = int32(len(a.shapes))
		a.shapesBySteps[string(a.spelling)], a.shapes = number, append(a.shapes, a.shapeMemory[start:])
	}
	a.shapeNumbers[shape] = number
	return number
}

func (a *arrangement) stepAfter(previous int32, gap string, slot *record.Slot) int32 {
	if previous >= 0 {
		guess := a.steps[previous].next
		if s := &a.steps[guess]; s.gap == gap && s.end == notTheEnd && a.columns[s.column].Slot == *slot {
			return guess
		}
	}
	column, known := a.columnNumbers[slot.Kind][slot.Path]
	if !known {
		column = int32(len(a.columns))
		a.columnNumbers[slot.Kind][slot.Path], a.columns = column, append(a.columns, arrangedColumn{Slot: *slot, lastGroup: -1})
	}
	number := a.stepNumber(arrangedStep{gap: gap, column: column}, &a.columns[column].newestStep)
	if previous >= 0 {
		a.steps[previous].next = number
	}
	return number
}

// stepNumber finds a step in a chain, or adds it. It looks only so far: a twin costs just its bytes.
func (a *arrangement) stepNumber(step arrangedStep, newest *int32) int32 {
	for at, looked := *newest, 0; at != 0 && looked < longestChain; at, looked = a.steps[at-1].older, looked+1 {
		if s := &a.steps[at-1]; s.gap == step.gap && s.end == step.end && s.column == step.column {
			return at - 1
		}
	}
	step.older, *newest = *newest, int32(len(a.steps)+1)
	a.steps = append(a.steps, step)
	return *newest - 1
}

// placeRows gives each group its rows, and joins groups that are twins.
func (a *arrangement) placeRows(b *Builder) {
	free := make([]int32, len(b.groups)) // the next place for a row of each pending group
	joined, rows := a.groups[:0], int32(0)
	for _, g := range a.groups {
		free[g.pending], g.from = rows, rows
		rows += b.groups[g.pending].rows
		if n := len(joined) - 1; n < 0 || joined[n].shape != g.shape || joined[n].traits != g.traits {
			joined = append(joined, g)
		}
		joined[len(joined)-1].to = rows
	}
	a.groups = joined
	for i := range b.rows {
		row := &b.rows[i]
		row.place = free[row.group]
		free[row.group]++
	}
}

// slots returns the steps of a group's shape that have a value.
func (a *arrangement) slots(g *arrangedGroup) []int32 {
	return a.shapes[g.shape][:len(a.shapes[g.shape])-1]
}

func (a *arrangement) countValues() {
	for i := range a.columns {
		a.columns[i].amongText = a.hasText
	}
	for number := range a.groups {
		g := &a.groups[number]
		rows, slots, roles := g.to-g.from, a.slots(g), &a.traits[g.traits].roles
		for _, step := range slots {
			c := &a.columns[a.steps[step].column]
			if c.count += rows; c.lastGroup != number {
				c.rows, c.lastGroup = c.rows+rows, number
			}
		}
		for i, role := range storedRoles {
			if slot := slotOf(role, roles); slot != record.NoSlot {
				a.columns[a.steps[slots[slot]].column].playing[i] += rows
			}
		}
		if roles.Time != record.NoSlot {
			a.columns[a.steps[slots[roles.Time]].column].isTime = true
		}
	}
}

func (c *arrangedColumn) flags() columnFlags {
	var flags columnFlags
	if c.rows == c.count {
		flags = oneToARow
	}
	if c.amongText {
		flags |= amongText
	}
	for i, role := range storedRoles {
		if c.playing[i] > 0 {
			flags |= somePlay(role)
		}
		if c.playing[i] == c.count {
			flags |= allPlay(role)
		}
	}
	return flags
}

// write appends the layout: steps, shapes, traits and groups.
func (a *arrangement) write(w *wire.Writer) {
	w.Len(len(a.steps))
	for _, step := range a.steps {
		w.Text(step.gap)
		w.Len(int(step.column)<<2 | int(step.end))
	}
	w.Len(len(a.shapes))
	for _, steps := range a.shapes {
		for _, step := range steps {
			w.Len(int(step))
		}
	}
	w.Len(len(a.traits))
	for i, traits := range a.traits {
		sameSource := i > 0 && traits.Source == a.traits[i-1].Source
		w.Bool(sameSource)
		if !sameSource {
			w.Text(traits.Source)
		}
		WriteTraits(w, &traits.Traits, traits.roles)
	}
	w.Len(len(a.groups))
	previous := int32(0)
	for _, g := range a.groups {
		w.Len(int(g.to - g.from))
		w.Int(int64(g.shape - previous))
		w.Len(int(g.traits))
		previous = g.shape
	}
}
