package block

import (
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/wire"
)

// shapeCache holds the shapes of a block that have been asked for. They outlive it.
type shapeCache struct {
	byNumber []record.Shape // Gaps is nil until one is made
	gaps     []string       // by step
	slots    []record.Slot  // by step
	known    []bool         // by step

	// The memory for further shapes.
	freeGaps  []string
	freeSlots []record.Slot
}

// derived returns how many of a shape's slots are derived, given its last step.
func (s *step) derived() int { return int(s.column >> syntaxBits) }

// shapeOf makes a shape on demand: a page needs a few of what may be thousands.
func (b *Block) shapeOf(g *group) *record.Shape {
	c := &b.shapes
	if c.byNumber == nil {
		c.byNumber = make([]record.Shape, len(b.shapeEnds)-1)
		c.gaps, c.slots, c.known = make([]string, len(b.steps)), make([]record.Slot, len(b.steps)), make([]bool, len(b.steps))
	}
	shape := &c.byNumber[g.shape]
	if shape.Gaps != nil {
		return shape
	}
	steps, last := b.stepsOf(g)
	count, inline := len(steps), len(steps)-last.derived()
	if len(c.freeGaps) <= count {
		const sharedSlots = 256
		size := max(count+1, min(len(b.shapeSteps), sharedSlots))
		c.freeGaps, c.freeSlots = make([]string, size), make([]record.Slot, size)
	}
	gaps, slots := c.freeGaps[:count+1], c.freeSlots[:count:count]
	c.freeGaps, c.freeSlots = c.freeGaps[count+1:], c.freeSlots[count+1:]
	for i, number := range steps {
		if s := &b.steps[number]; !c.known[number] {
			stored := &b.columns[s.column]
			c.gaps[number], c.slots[number], c.known[number] = string(s.gap), record.Slot{Path: string(stored.path), Kind: stored.kind}, true
		}
		gaps[i], slots[i] = c.gaps[number], c.slots[number]
	}
	gaps[inline] = string(last.gap)
	*shape = record.Shape{Gaps: gaps[: inline+1 : inline+1], Slots: slots, Syntax: last.syntax(), JSON: last.end == endOfJSON}
	return shape
}

// syntax returns the syntax of a shape, given its last step.
func (s *step) syntax() record.Syntax {
	switch stored := int(s.column) & (1<<syntaxBits - 1); {
	case stored > record.Syntaxes:
		panic(wire.ErrMalformed)
	case stored > 0:
		return record.Syntax(stored - 1)
	case len(s.gap) > 0: // in format 1, only an object had anything after its last value
		return record.Object
	}
	return record.Plain
}
