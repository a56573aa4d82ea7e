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
	traits  []Traits
	groups  []arrangedGroup
	rows    []*pendingRow // group after group

	columnNumbers map[record.Slot]int32
	stepNumbers   map[stepKey]int32
	shapeNumbers  map[*record.Shape]int32
	shapesBySteps map[string]int32
	traitNumbers  map[Traits]int32
	shapeMemory   []int32
	spelling      wire.Writer
}

type arrangedColumn struct {
	record.Slot
	start, count int32 // among the block's values
	rows         int32 // that have a value
	lastGroup    int
	playing      [len(storedRoles)]int32 // how many values play each role
	isTime       bool
}

type stepKey struct {
	gap  string
	slot record.Slot
	end  ending
}

// ending says whether a step is the last of its shape.
type ending uint8

const (
	notTheEnd ending = iota
	endOfText
	endOfJSON
)

type arrangedStep struct {
	stepKey
	column int32
	next   int32 // the step that last followed it, which is a good guess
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
		a.groups = append(a.groups, arrangedGroup{shape: a.shapeNumber(g.shape), traits: a.traitNumber(&g.Traits), pending: int32(number)})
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
	if a.columnNumbers == nil {
		a.columnNumbers, a.stepNumbers, a.traitNumbers = map[record.Slot]int32{}, map[stepKey]int32{}, map[Traits]int32{}
		a.shapeNumbers, a.shapesBySteps = map[*record.Shape]int32{}, map[string]int32{}
	}
	clear(a.columnNumbers)
	clear(a.stepNumbers)
	clear(a.shapeNumbers)
	clear(a.shapesBySteps)
	clear(a.traitNumbers)
	a.columns, a.steps, a.shapes, a.traits = a.columns[:0], a.steps[:0], a.shapes[:0], a.traits[:0]
	a.groups, a.shapeMemory = a.groups[:0], a.shapeMemory[:0]
}

func (a *arrangement) traitNumber(traits *Traits) int32 {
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
	start, previous := len(a.shapeMemory), int32(-1)
	a.spelling = a.spelling[:0]
	for i, gap := range shape.Gaps {
		key := stepKey{gap: gap, end: endOfText}
		if i < len(shape.Slots) {
			key.slot, key.end = shape.Slots[i], notTheEnd
		} else if shape.JSON {
			key.end = endOfJSON
		}
		previous = a.stepNumber(&key, previous)
		a.shapeMemory = append(a.shapeMemory, previous)
		a.spelling.Len(int(previous))
	}
	if number, known = a.shapesBySteps[string(a.spelling)]; !known {
		number = int32(len(a.shapes))
		a.shapesBySteps[string(a.spelling)], a.shapes = number, append(a.shapes, a.shapeMemory[start:])
	}
	a.shapeNumbers[shape] = number
	return number
}

func (a *arrangement) stepNumber(key *stepKey, previous int32) int32 {
	guess := int32(0)
	if previous >= 0 {
		guess = a.steps[previous].next
	}
	if len(a.steps) > 0 && a.steps[guess].stepKey == *key {
		return guess
	}
	number, known := a.stepNumbers[*key]
	if !known {
		number = int32(len(a.steps))
		a.stepNumbers[*key], a.steps = number, append(a.steps, arrangedStep{stepKey: *key})
		if key.end == notTheEnd {
			a.steps[number].column = a.columnNumber(key.slot)
		}
	}
	if previous >= 0 {
		a.steps[previous].next = number
	}
	return number
}

func (a *arrangement) columnNumber(slot record.Slot) int32 {
	number, known := a.columnNumbers[slot]
	if !known {
		number = int32(len(a.columns))
		a.columnNumbers[slot], a.columns = number, append(a.columns, arrangedColumn{Slot: slot, lastGroup: -1})
	}
	return number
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
	a.groups, a.rows = joined, slices.Grow(a.rows[:0], len(b.rows))[:len(b.rows)]
	for i := range b.rows {
		row := &b.rows[i]
		a.rows[free[row.group]] = row
		free[row.group]++
	}
}

// slots returns the steps of a group's shape that have a value.
func (a *arrangement) slots(g *arrangedGroup) []int32 {
	return a.shapes[g.shape][:len(a.shapes[g.shape])-1]
}

func (a *arrangement) countValues() {
	for number := range a.groups {
		g := &a.groups[number]
		rows, slots, roles := g.to-g.from, a.slots(g), &a.traits[g.traits].Roles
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
		if w.Bool(sameSource); !sameSource {
			w.Text(traits.Source)
		}
		WriteRoles(w, traits.Roles)
		w.Bool(traits.Anonymized)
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
