package block

import (
	"math"
	"slices"

	"github.com/shardlog/shardlog/engine/internal/column"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
)

// Times returns the time of every row. The rows are not in time order.
func (b *Block) Times() (times []int64, err error) {
	defer column.Catch(&err)
	return b.loadTimes(), nil
}

// Values visits, in no particular order, each distinct decoded value that each of the
// rows has for a field. A value is valid only during the call.
func (b *Block) Values(field query.Field, rows Rows, visit func(row int, value []byte)) (err error) {
	defer column.Catch(&err)
	if !b.mayRepeat(field) {
		b.eachValueOrTrait(field, rows, visit)
		return nil
	}
	type rowText struct {
		row   int
		value string
	}
	seen := map[rowText]bool{}
	b.eachValue(field, rows, func(row int, value []byte) {
		if key := (rowText{row, string(value)}); !seen[key] {
			seen[key] = true
			visit(row, value)
		}
	})
	return nil
}

// CountLacking returns how many of the rows have no value for a field. It reads no column.
func (b *Block) CountLacking(field query.Field, rows Rows) (count int64, err error) {
	defer column.Catch(&err)
	return int64(b.lacking(field, rows).Count()), nil
}

func (b *Block) lacking(field query.Field, rows Rows) Rows {
	lacking := b.decoder.CopyMarks(rows)
	for _, r := range b.traitsOf(field) {
		clear(r.ofRows(lacking))
	}
	for c := range b.columnsOf(field, false) {
		for r := range b.runsOf(c, field) {
			clear(r.ofRows(lacking))
		}
	}
	return lacking
}

// mayRepeat reports whether a row could have several values for a field.
func (b *Block) mayRepeat(field query.Field) bool {
	if field.At(b.Origin).Role != query.Key {
		return false
	}
	columns := slices.Collect(b.columnsOf(field, false))
	if len(columns) <= 1 {
		return len(columns) == 1 && columns[0].flags&oneToARow == 0
	}
	// A field that is sometimes a string and sometimes not, such as null, has several columns.
	has, values := b.NoRows(), 0
	for _, c := range columns {
		values += c.count
		for r := range b.runsOf(c, field) {
			r.ofRows(has).Fill()
		}
	}
	return has.Count() < values
}

func (b *Block) eachValueOrTrait(field query.Field, rows Rows, visit func(row int, value []byte)) {
	for trait, r := range b.traitsOf(field) {
		value := []byte(trait)
		for at := range r.ofRows(rows).All() {
			visit(int(r.row)+at, value)
		}
	}
	b.eachValue(field, rows, visit)
}

func (b *Block) eachValue(field query.Field, rows Rows, visit func(row int, value []byte)) {
	var raw, decoded []byte
	for c := range b.columnsOf(field, false) {
		for r := range b.runsOf(c, field) {
			for at := range r.ofRows(rows).All() {
				raw = b.column(c).Append(raw[:0], int(r.value)+at)
				value := c.kind.Decode(&decoded, raw)
				if field.Role == query.IP {
					value = record.Address(value)
				}
				visit(int(r.row)+at, value)
			}
		}
	}
}

// Numbers visits a field's values in the rows as numbers, which are NaN where a value is none.
// Each visit is of some adjacent rows from row on, and marks says which of them are in the set.
func (b *Block) Numbers(field query.Field, rows Rows, visit func(row int, numbers []float64, marks Rows)) (err error) {
	defer column.Catch(&err)
	for c := range b.columnsOf(field, false) {
		var numbers []float64
		for r := range b.runsOf(c, field) {
			marks := r.ofRows(rows)
			if numbers == nil && marks.Any() {
				numbers = b.column(c).Numbers()
			}
			if numbers != nil {
				visit(int(r.row), numbers[r.value:][:r.count], marks)
			}
		}
	}
	return nil
}

// NumberRange returns bounds of a field's numbers, which may be wide, at a fraction of the cost of the numbers.
func (b *Block) NumberRange(field query.Field) (least, most float64, err error) {
	defer column.Catch(&err)
	least, most = math.Inf(1), math.Inf(-1)
	for c := range b.columnsOf(field, false) {
		from, to := column.Range(b.column(c))
		least, most = min(least, from), max(most, to)
	}
	return least, most, nil
}

// OneNumberEach is Numbers, but where a row has several it visits only the one that pick chooses of each two.
func (b *Block) OneNumberEach(field query.Field, rows Rows, pick func(x, y float64) float64, visit func(row int, numbers []float64, marks Rows)) (err error) {
	defer column.Catch(&err)
	if !b.mayRepeat(field) {
		return b.Numbers(field, rows, visit)
	}
	chosen := slices.Repeat([]float64{math.NaN()}, len(rows))
	err = b.Numbers(field, rows, func(row int, numbers []float64, _ Rows) {
		for at, number := range numbers {
			if held := &chosen[row+at]; math.IsNaN(*held) {
				*held = number
			} else if !math.IsNaN(number) {
				*held = pick(*held, number)
			}
		}
	})
	visit(0, chosen, rows)
	return err
}

// CountValues counts what Values would visit, from the packed form where it can.
func (b *Block) CountValues(field query.Field, rows Rows, counter *column.Counter) (err error) {
	defer column.Catch(&err)
	columns := slices.Collect(b.columnsOf(field, false))
	if b.mayRepeat(field) || slices.ContainsFunc(columns, func(c *storedColumn) bool { return needsTrimming(c, field) }) {
		return b.Values(field, rows, func(_ int, value []byte) { counter.Add(value, 1) })
	}
	for trait, r := range b.traitsOf(field) {
		if count := r.ofRows(rows).Count(); count > 0 {
			counter.Add([]byte(trait), int64(count))
		}
	}
	for _, c := range columns {
		if values := b.valuesIn(c, field, rows); values.Any() {
			counter.Count(b.column(c), values)
		}
	}
	return nil
}

// Fields visits each field path with how many of the rows have it. It reads no column.
// A path is valid only during the call.
func (b *Block) Fields(rows Rows, visit func(path []byte, count int64)) (err error) {
	defer column.Catch(&err)
	b.loadLayout()
	type usage struct {
		count int64
		last  *group // a group counts once, however many of its slots have the path
	}
	// Columns of one path share the usage of the first.
	usages, first, firstByPath := make([]usage, len(b.columns)), make([]int, len(b.columns)), make(map[string]int, len(b.columns))
	for i := range b.columns {
		if first[i] = i; b.columns[i].kind != record.Text {
			if earlier, known := firstByPath[string(b.columns[i].path)]; known {
				first[i] = earlier
			} else {
				firstByPath[string(b.columns[i].path)] = i
			}
		}
	}
	for i := range b.groups {
		g := &b.groups[i]
		count := int64(g.in(rows).Count())
		slots, _ := b.stepsOf(g)
		for _, number := range slots {
			if u := &usages[first[b.steps[number].column]]; u.last != g {
				u.count, u.last = u.count+count, g
			}
		}
	}
	for i, u := range usages {
		if u.count > 0 && b.columns[i].kind != record.Text {
			visit(b.columns[i].path, u.count)
		}
	}
	return nil
}
