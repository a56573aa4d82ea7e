package block

import (
	"iter"

	"github.com/shardlog/shardlog/engine/column"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
)

// A field's values are either a trait, which is one text for a whole group, or runs of columns.

// trait returns a group's value for a field that is a trait. It is "" for none.
func (b *Block) trait(field query.Field, g *group) (value string, isTrait bool) {
	switch field.Role {
	case query.Level:
		return g.Level.String(), true
	case query.Source:
		return g.Source, true
	case query.Instance:
		return b.instance, true
	}
	return "", false
}

// roleSlot returns the slot that plays a field's role in a group.
func roleSlot(field query.Field, g *group) (slot int32, isRole bool) {
	switch field.Role {
	case query.User:
		return g.User, true
	case query.IP:
		return g.IP, true
	case query.Message:
		return g.Message, true
	}
	return record.NoSlot, false
}

// columnsOf yields the columns that hold values of a field. With below, so do the
// columns of the fields nested in it.
func (b *Block) columnsOf(field query.Field, below bool) iter.Seq[*storedColumn] {
	return func(yield func(*storedColumn) bool) {
		wanted := b.decoder.NoMarks(len(b.columns))
		for i := range b.groups {
			g := &b.groups[i]
			if slot, _ := roleSlot(field, g); slot != record.NoSlot {
				wanted[b.shapes[g.shape].columns[slot]] = 1
			}
		}
		for i := range b.columns {
			c := &b.columns[i]
			holds := wanted[i] == 1 || field.Role == query.AnyValue || field.Role == query.AnyText
			if n := len(field.Path); field.Role == query.Key && c.kind != record.Text && len(c.path) >= n {
				holds = string(c.path[:n]) == field.Path && (len(c.path) == n || below && c.path[n] == '.')
			}
			if holds && !yield(c) {
				return
			}
		}
	}
}

// runsOf yields the runs of a column that belong to a field.
func (b *Block) runsOf(c *storedColumn, field query.Field) iter.Seq[run] {
	return func(yield func(run) bool) {
		b.indexRuns()
		for _, r := range c.runs {
			if slot, isRole := roleSlot(field, r.group); (!isRole || slot == r.slot) && !yield(r) {
				return
			}
		}
	}
}

// valuesIn returns the set of a column's values that a field has in some rows.
func (b *Block) valuesIn(c *storedColumn, field query.Field, rows Rows) column.Marks {
	values := b.decoder.NoMarks(c.count)
	for r := range b.runsOf(c, field) {
		copy(r.in(values), r.group.in(rows))
	}
	return values
}

// needsTrimming reports whether a column's values may hold more than the field's: an
// address may come with a port.
func needsTrimming(c *storedColumn, field query.Field) bool {
	return field.Role == query.IP && !c.summary.Alphabet.Within("0123456789.")
}
