package block

import (
	"cmp"
	"slices"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/wire"
)

// layout numbers a block's shapes, sources and columns, and orders its groups.
type layout struct {
	groups  []*pendingGroup
	columns []pendingColumn
	gaps    wire.Writer

	shapeOf  map[*record.Shape]int
	shapes   []laidShape
	sourceOf map[string]int
	sources  []string
}

type laidShape struct {
	json    bool
	columns []int // of each slot
}

func layOut(groups []*pendingGroup) *layout {
	l := &layout{shapeOf: map[*record.Shape]int{}, sourceOf: map[string]int{}}
	columnOf, byContent := map[record.Slot]int{}, map[string]int{}
	var content wire.Writer
	for _, g := range groups {
		if _, known := l.sourceOf[g.Source]; !known {
			l.sourceOf[g.Source], l.sources = len(l.sources), append(l.sources, g.Source)
		}
		if _, known := l.shapeOf[g.shape]; known {
			continue
		}
		// Entries from different blocks or splitters bring equal shapes at different addresses.
		content = content[:0]
		for _, gap := range g.shape.Gaps {
			content.Text(gap)
		}
		gapBytes := len(content)
		content.Bool(g.shape.JSON)
		for _, slot := range g.shape.Slots {
			content.Byte(byte(slot.Kind))
		}
		number, known := byContent[string(content)]
		if !known {
			number, byContent[string(content)] = len(l.shapes), len(l.shapes)
			l.gaps = append(l.gaps, content[:gapBytes]...)
			l.addShape(g.shape, columnOf)
		}
		l.shapeOf[g.shape] = number
	}

	// Like beside like makes long runs in every column.
	l.groups = slices.SortedStableFunc(slices.Values(groups), func(a, b *pendingGroup) int {
		return cmp.Or(cmp.Compare(l.shapeOf[a.shape], l.shapeOf[b.shape]), cmp.Compare(a.Level, b.Level))
	})
	for _, g := range l.groups {
		for slot, number := range l.shapes[l.shapeOf[g.shape]].columns {
			l.columns[number].runs = append(l.columns[number].runs, pendingRun{g, slot})
		}
	}
	return l
}

func (l *layout) addShape(shape *record.Shape, columnOf map[record.Slot]int) {
	laid := laidShape{json: shape.JSON, columns: make([]int, len(shape.Slots))}
	for i, slot := range shape.Slots {
		number, known := columnOf[slot]
		if !known {
			number, columnOf[slot] = len(l.columns), len(l.columns)
			l.columns = append(l.columns, pendingColumn{Slot: slot})
		}
		laid.columns[i] = number
	}
	l.shapes = append(l.shapes, laid)
}

// write returns the header's sources, shapes and groups.
func (l *layout) write() wire.Writer {
	var w wire.Writer
	w.Len(len(l.sources))
	for _, source := range l.sources {
		w.Text(source)
	}
	w.Len(len(l.shapes))
	for _, shape := range l.shapes {
		w.Bool(shape.json)
		w.Len(len(shape.columns))
		for _, number := range shape.columns {
			w.Len(number)
		}
	}
	w.Len(len(l.groups))
	for _, g := range l.groups {
		w.Len(len(g.lines))
		w.Len(l.shapeOf[g.shape])
		w.Len(l.sourceOf[g.Source])
		WriteRoles(&w, g.Roles)
		w.Bool(g.Anonymized)
	}
	return w
}
