package block

import (
	"slices"

	"github.com/shardlog/shardlog/engine/internal/column"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
)

// Select returns the rows that are within bounds and match a query.
func (b *Block) Select(q *query.Node, bounds Bounds) (rows Rows, err error) {
	defer column.Catch(&err)
	rows = b.AllRows()
	if !bounds.holdsTimes(&b.Extent) {
		keepBetween(rows, b.loadTimes(), bounds.MinNanos, bounds.MaxNanos)
	}
	if !bounds.holdsIDs(&b.Extent) {
		keepBetween(rows, b.loadIDs(), bounds.MinID, bounds.MaxID)
	}
	b.narrow(rows, q)
	return rows, nil
}

// AllRows returns the set of all the block's rows.
func (b *Block) AllRows() Rows { return b.decoder.AllMarks(int(b.Count)) }

// NoRows returns an empty set of the block's rows.
func (b *Block) NoRows() Rows { return b.decoder.NoMarks(int(b.Count)) }

// DropAnonymized unmarks the rows that are already anonymised.
func (b *Block) DropAnonymized(rows Rows) (err error) {
	defer column.Catch(&err)
	if rows.Any() {
		b.loadLayout()
	}
	for _, g := range b.groups {
		if b.traits[g.traits].Anonymized {
			clear(g.in(rows))
		}
	}
	return nil
}

func keepBetween[T int64 | uint64](rows Rows, values []T, least, most T) {
	for row, v := range values {
		if v < least || v > most {
			rows[row] = 0
		}
	}
}

// narrow unmarks the rows that do not match. Only marked rows are examined, so each
// term of a query makes the next cheaper.
func (b *Block) narrow(rows Rows, q *query.Node) {
	if !rows.Any() {
		return
	}
	switch q.Op {
	case query.And:
		for _, child := range q.Children {
			b.narrow(rows, child)
		}
	case query.Or, query.Not:
		unmatched, matched := b.decoder.CopyMarks(rows), b.NoRows()
		for _, child := range q.Children {
			copy(matched, unmatched)
			b.narrow(matched, child)
			unmatched.Remove(matched)
		}
		if q.Op == query.Not {
			copy(rows, unmatched)
		} else {
			rows.Remove(unmatched)
		}
	case query.Match:
		matched := b.match(rows, q.Field, q.Test)
		if q.OrText != nil && b.mayHoldText(q.AsText()) {
			matched.Add(b.matchAsText(rows, q))
		}
		copy(rows, matched)
	}
}

// mayHoldText goes by the header alone, and so spares most blocks the reading of their layout.
func (b *Block) mayHoldText(phrases *query.Node) bool {
	if phrases.Op != query.Match {
		return slices.ContainsFunc(phrases.Children, b.mayHoldText)
	}
	probe := probeOf(phrases.Test)
	for c := range b.columnsOf(phrases.Field, false) {
		if c.summary.MayPass(&probe) {
			return true
		}
	}
	return b.hasTextLines()
}

// matchAsText returns those of the rows that lack a test's key, and hold the test as it was typed.
func (b *Block) matchAsText(rows Rows, q *query.Node) Rows {
	lacking := b.lacking(q.Field, rows)
	b.narrow(lacking, q.AsText())
	return lacking
}

// match returns those of the rows in which some value of a field passes a test.
func (b *Block) match(rows Rows, field query.Field, test *query.Test) Rows {
	if people := test.People(); people != nil {
		return b.naming(people, rows)
	}
	matched := b.NoRows()
	for value, r := range b.traitsOf(field) {
		if test.Match([]byte(value)) {
			copy(r.ofRows(matched), r.ofRows(rows))
		}
	}
	if field.Role == query.AnyValue {
		b.matchLines(matched, rows, test)
	}
	probe := probeOf(test)
	for c := range b.columnsOf(field, test.Presence()) {
		if !b.mayPass(c, field, &probe) {
			continue
		}
		values := b.valuesIn(c, field, rows)
		switch {
		case !values.Any():
		case test.Presence():
			if c.kind == record.Literal && c.summary.Alphabet.Covers("null") {
				b.column(c).Narrow(values, &column.Probe{Match: func(v []byte) bool { return string(v) != "null" }})
			}
		case needsTrimming(c, field):
			b.column(c).Narrow(values, &column.Probe{Match: func(v []byte) bool { return test.Match(record.Address(v)) }})
		default:
			b.column(c).Narrow(values, &probe)
		}
		if !values.Any() {
			continue
		}
		for r := range b.runsOf(c, field) {
			r.ofRows(matched).Add(r.ofValues(values))
		}
	}
	return matched
}

func probeOf(test *query.Test) column.Probe {
	probe := column.Probe{Match: test.Match, Exact: test.Exact()}
	probe.Needle, probe.Sufficient = test.Needle()
	if probe.Numeric = test.Numeric(); probe.Numeric {
		probe.Least, probe.Most = test.Interval()
	}
	if _, needles := test.Words(); needles != nil {
		probe.SetNeedles(needles)
	}
	return probe
}

// mayPass rules a column out by its summary and its filter, without reading its values.
func (b *Block) mayPass(c *storedColumn, field query.Field, probe *column.Probe) bool {
	if !c.summary.MayPass(probe) {
		return false
	}
	if c.filter.size == 0 || needsTrimming(c, field) {
		return true
	}
	wholes := c.summary.Wholes(probe)
	return wholes == nil || slices.ContainsFunc(wholes, column.Filter(b.load(&c.filter)).MayHold)
}
