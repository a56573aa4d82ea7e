package block

import (
	"bytes"
	"iter"
	"math"
	"slices"

	"github.com/shardlog/shardlog/engine/column"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
)

// Times returns the time of every row. The rows are not in time order.
func (b *Block) Times() (times []int64, err error) {
	defer column.Catch(&err)
	return b.loadTimes(), nil
}

// Stretch is adjacent rows that have one level.
type Stretch struct {
	From, To int
	Level    entry.Level
}

// Stretches yields every row's level, at no cost in reading.
func (b *Block) Stretches() iter.Seq[Stretch] {
	return func(yield func(Stretch) bool) {
		for i := range b.groups {
			if g := &b.groups[i]; !yield(Stretch{g.from, g.to, g.Level}) {
				return
			}
		}
	}
}

// Values visits, in no particular order, each distinct decoded value that each of the
// rows has for a field. A value is valid only during the call.
func (b *Block) Values(field query.Field, rows Rows, visit func(row int, value []byte)) (err error) {
	defer column.Catch(&err)
	var raw, decoded []byte
	var seen [][]byte
	for g, slots := range b.slotsOf(field, rows) {
		trait, _ := b.trait(field, g)
		for at := range g.in(rows).All() {
			if trait != "" {
				raw = append(raw[:0], trait...)
				visit(g.from+at, raw)
			}
			seen = seen[:0]
			for _, slot := range slots {
				c := &b.columns[b.shapes[g.shape].columns[slot]]
				raw = b.column(c).Append(raw[:0], int(g.starts[slot])+at)
				value := c.kind.Decode(&decoded, raw)
				if field.Role == query.IP {
					value = record.Address(value)
				}
				if len(slots) == 1 {
					visit(g.from+at, value)
				} else {
					seen = append(seen, bytes.Clone(value))
				}
			}
			slices.SortFunc(seen, bytes.Compare)
			for _, value := range slices.CompactFunc(seen, bytes.Equal) {
				visit(g.from+at, value)
			}
		}
	}
	return nil
}

// Numbers visits every value of a field in the rows that is a number.
func (b *Block) Numbers(field query.Field, rows Rows, visit func(row int, number float64)) (err error) {
	defer column.Catch(&err)
	for c := range b.columnsOf(field, false) {
		numbers := b.column(c).Numbers()
		for r := range b.runsOf(c, field) {
			for at := range r.group.in(rows).All() {
				if number := numbers[int(r.group.starts[r.slot])+at]; !math.IsNaN(number) {
					visit(r.group.from+at, number)
				}
			}
		}
	}
	return nil
}

// Tally counts what Values would visit, from the packed form where it can.
func (b *Block) Tally(field query.Field, rows Rows, counter *column.Counter) (err error) {
	defer column.Catch(&err)
	packed, oneByOne := b.NoRows(), b.NoRows()
	for g, slots := range b.slotsOf(field, rows) {
		trait, _ := b.trait(field, g)
		switch {
		case trait != "":
			counter.Add([]byte(trait), int64(g.in(rows).Count()))
		case len(slots) == 1 && !needsTrimming(&b.columns[b.shapes[g.shape].columns[slots[0]]], field):
			copy(g.in(packed), g.in(rows))
		case len(slots) > 0:
			copy(g.in(oneByOne), g.in(rows))
		}
	}
	for c := range b.columnsOf(field, false) {
		if values := b.valuesIn(c, field, packed); values.Any() {
			counter.Count(b.column(c), values)
		}
	}
	if !oneByOne.Any() {
		return nil
	}
	return b.Values(field, oneByOne, func(_ int, value []byte) { counter.Add(value, 1) })
}

// slotsOf yields each group that has some of the rows, with the slots that hold a field there.
func (b *Block) slotsOf(field query.Field, rows Rows) iter.Seq2[*group, []int32] {
	return func(yield func(*group, []int32) bool) {
		var slots []int32
		for i := range b.groups {
			g := &b.groups[i]
			if !g.in(rows).Any() {
				continue
			}
			slots = slots[:0]
			if slot, _ := roleSlot(field, g); slot != record.NoSlot {
				slots = append(slots, slot)
			}
			if field.Role == query.Key {
				for slot, number := range b.shapes[g.shape].columns {
					if c := &b.columns[number]; c.kind != record.Text && string(c.path) == field.Path {
						slots = append(slots, int32(slot))
					}
				}
			}
			if !yield(g, slots) {
				return
			}
		}
	}
}

// Fields visits each field path with how many of the rows have it. It reads no column.
// A path is valid only during the call.
func (b *Block) Fields(rows Rows, visit func(path []byte, count int64)) {
	type usage struct {
		count int64
		last  *group // a group counts once, however many of its slots have the path
	}
	byPath, of := make(map[string]*usage, len(b.columns)), make([]*usage, len(b.columns))
	for i := range b.columns {
		if c := &b.columns[i]; c.kind != record.Text {
			if byPath[string(c.path)] == nil {
				byPath[string(c.path)] = new(usage)
			}
			of[i] = byPath[string(c.path)]
		}
	}
	for i := range b.groups {
		g := &b.groups[i]
		count := int64(g.in(rows).Count())
		for _, number := range b.shapes[g.shape].columns {
			if u := of[number]; u != nil && u.last != g {
				u.count, u.last = u.count+count, g
			}
		}
	}
	for i, u := range of {
		if u != nil && u.count > 0 {
			visit(b.columns[i].path, u.count)
			u.count = 0
		}
	}
}
