package block

import (
	"iter"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/column"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/wire"
)

// A field's values are either traits, each one text for many adjacent rows, or runs of columns.

// Stretch is adjacent rows that have one level.
type Stretch struct {
	From, To int
	Level    entry.Level
}

// Stretches yields every row's level, at no cost in reading.
func (b *Block) Stretches() iter.Seq[Stretch] {
	return func(yield func(Stretch) bool) {
		from := 0
		for level, count := range b.Levels {
			if count > 0 && !yield(Stretch{from, from + int(count), entry.Level(level)}) {
				return
			}
			from += int(count)
		}
	}
}

// traitsOf yields the values of a field that is a trait, each with its rows.
func (b *Block) traitsOf(field query.Field) iter.Seq2[string, run] {
	return func(yield func(string, run) bool) {
		switch field.Role {
		case query.Instance:
			yield(b.instance, run{count: int32(b.Count)})
		case query.Origin:
			if b.Origin != "" {
				yield(b.Origin, run{count: int32(b.Count)})
			}
		case query.Level:
			for s := range b.Stretches() {
				if s.Level != entry.NoLevel && !yield(s.Level.String(), run{row: int32(s.From), count: int32(s.To - s.From)}) {
					return
				}
			}
		case query.Source:
			b.loadLayout()
			for _, g := range b.groups {
				if source := b.traits[g.traits].Source; source != "" && !yield(source, run{row: g.from, count: g.to - g.from}) {
					return
				}
			}
		}
	}
}

// columnsOf yields the columns that hold values of a field. With below, so do the
// columns of the fields nested in it.
func (b *Block) columnsOf(field query.Field, below bool) iter.Seq[*storedColumn] {
	return func(yield func(*storedColumn) bool) {
		field := field.At(b.Origin)
		role, everyColumn := somePlay(field.Role), field.Role == query.AnyValue || field.Role == query.AnyText
		for i := range b.columns {
			c := &b.columns[i]
			holds := everyColumn || c.flags&role != 0
			if n := len(field.Path); field.Role == query.Key && c.kind != record.Text && len(c.path) >= n {
				holds = string(c.path[:n]) == field.Path && (len(c.path) == n || below && c.path[n] == '.')
			}
			if holds && !yield(c) {
				return
			}
		}
	}
}

// allBelongTo reports whether every value of one of a field's columns is the field's.
func (c *storedColumn) allBelongTo(field query.Field) bool {
	return c.flags&allPlay(field.Role) == allPlay(field.Role)
}

// runsOf yields the runs of a column that belong to a field.
func (b *Block) runsOf(c *storedColumn, field query.Field) iter.Seq[run] {
	return func(yield func(run) bool) {
		if c.flags&oneToARow != 0 && int64(c.count) == b.Count && c.allBelongTo(field) {
			yield(run{count: int32(c.count)})
			return
		}
		if c.rows.size > 0 && c.allBelongTo(field) {
			rows := b.decoder.Ints(wire.NewReader(b.load(&c.rows)), c.count)
			for start, end := 0, 0; start < len(rows); start = end {
				for end < len(rows) && rows[end]-rows[start] == uint64(end-start) {
					end++
				}
				if !yield(run{row: int32(rows[start]), value: int32(start), count: int32(end - start)}) {
					return
				}
			}
			return
		}
		b.indexRuns()
		role := somePlay(field.Role)
		for _, r := range c.runs {
			if r.roles&role == role && !yield(r) {
				return
			}
		}
	}
}

func (r run) ofRows(rows Rows) Rows { return rows[r.row:][:r.count] }

func (r run) ofValues(values column.Marks) column.Marks { return values[r.value:][:r.count] }

// valuesIn returns the set of a column's values that a field has in some rows.
func (b *Block) valuesIn(c *storedColumn, field query.Field, rows Rows) column.Marks {
	if c.allBelongTo(field) && rows.Full() {
		return b.decoder.AllMarks(c.count)
	}
	values := b.decoder.NoMarks(c.count)
	for r := range b.runsOf(c, field) {
		copy(r.ofValues(values), r.ofRows(rows))
	}
	return values
}

// needsTrimming reports whether a column's values may hold more than the field's: an
// address may come with a port.
func needsTrimming(c *storedColumn, field query.Field) bool {
	return field.Role == query.IP && !c.summary.Alphabet.Within("0123456789.")
}
