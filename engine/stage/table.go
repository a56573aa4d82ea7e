package stage

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/aggregate"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/query"
)

// Table is the rows that a query with stats gives.
type Table struct {
	Columns []Column
	Rows    []Row
	// RelativeError bounds the percentiles; 0 means that they are exact.
	RelativeError float64

	grouped  *run                // what the rows are groups of; nil if no filter can say which entries a row has
	patterns map[string][]string // by its text, the queries of a pattern
	filtered bool                // by a where
}

// Found reports whether the query found anything. A stats without keys gives a row even
// when nothing matches; that row is a find only if a where has asked for it.
func (t *Table) Found() bool { return len(t.Rows) > 0 && (t.Rows[0].count > 0 || t.filtered) }

// Kind says what a column holds.
type Kind uint8

// The kinds of column.
const (
	Key    Kind = iota // a field's value or a pattern
	Time               // the start of a step; see [Row.Start]
	Number             // what a function gave
)

// Column is a column of a table. The keys come first.
type Column struct {
	Name string
	Kind Kind

	spec query.Column
}

// Counts reports whether the column counts entries or values.
func (c Column) Counts() bool {
	function := aggregate.Func(c.spec.Func)
	return function == aggregate.Count || function == aggregate.Uniq
}

// Row is one group.
type Row struct {
	Cells      []Cell
	Start, End time.Time // of the step, where there is a Time column

	count int64 // of what was grouped
}

// Cell is a row's value in a column.
type Cell struct {
	Text    string  // a number with all its digits, and a time as in RFC 3339
	Number  float64 // in a Number column
	Missing bool    // the entries lack the key, or have no number for the function
}

func numberCell(number float64) Cell {
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return Cell{Missing: true}
	}
	notation := byte('f')
	if size := math.Abs(number); size >= 1e21 || 0 < size && size < 1e-6 {
		notation = 'e'
	}
	return Cell{Text: strconv.FormatFloat(number, notation, -1, 64), Number: number}
}

// Sort orders the rows by a column, as the stage sort would. Rows that are equal in it keep their order.
func (t *Table) Sort(column int, descending bool) {
	slices.SortStableFunc(t.Rows, func(a, b Row) int { return t.compareCells(&a, &b, column, descending) })
}

func (t *Table) compareCells(a, b *Row, column int, descending bool) int {
	x, y := t.sortValue(a, column), t.sortValue(b, column)
	return x.compare(&y, descending)
}

func (t *Table) sortValue(row *Row, column int) sortValue {
	switch c, cell := &t.Columns[column], &row.Cells[column]; {
	case cell.Missing:
		return sortValue{class: missingClass}
	case c.Kind == Number:
		return sortValue{number: cell.Number}
	case c.Kind == Time:
		return sortValue{place: entry.Cursor{Nanos: row.Start.UnixNano()}}
	default:
		return sortValueOf(c.spec.Field, []byte(cell.Text))
	}
}

// Filter returns the filter that selects the entries of a row. Its query has the stages that came before stats,
// if there were any. There is none for rows that were made of other rows, or for a step of time after a head.
func (t *Table) Filter(row Row) (_ engine.Filter, found bool) {
	if t.grouped == nil {
		return engine.Filter{}, false
	}
	f := t.grouped.request.Filter
	var terms []*query.Node
	for i, c := range t.Columns {
		switch c.Kind {
		case Key:
			terms = append(terms, t.term(i, row.Cells[i]))
		case Time:
			if f.Since.IsZero() || f.Since.Before(row.Start) {
				f.Since = row.Start
			}
			if f.Until.IsZero() || f.Until.After(row.End) {
				f.Until = row.End
			}
		case Number:
		}
	}
	if len(t.grouped.stages) == 0 {
		return f.And(query.All(terms...)), true
	}
	filter, err := query.Parse(f.Query)
	if err != nil {
		return f, false
	}
	pipeline := query.Pipeline{Filter: filter, Stages: slices.Clip(t.grouped.stages)}
	if t.grouped.request.OldestFirst && slices.ContainsFunc(pipeline.Stages, is[*query.Head]) { // a filter has no direction
		pipeline.Stages = slices.Insert(pipeline.Stages, 0, query.Stage(&query.Sort{By: []query.SortKey{{}}}))
	}
	if len(terms) > 0 {
		pipeline.Stages = append(pipeline.Stages, &query.Where{Filter: query.All(terms...)})
	}
	f.Query = pipeline.String()
	return f, true
}

// term returns the query for the entries that have a cell's value in a key column.
func (t *Table) term(column int, cell Cell) *query.Node {
	c := t.Columns[column].spec
	if c.Kind == query.PatternColumn {
		if like, err := query.Parse(strings.Join(t.patterns[cell.Text], " OR ")); err == nil && !cell.Missing {
			return like
		}
		c.Of = query.Field{Role: query.Message}
	}
	if cell.Missing {
		return query.Lacks(c.Of)
	}
	return query.Equals(c.Of, cell.Text)
}
