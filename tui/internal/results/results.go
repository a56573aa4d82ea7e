// Package results shows the rows that a query's stages make: a table that
// sorts, with a chart above it where one of the keys is a step of time.
package results

import (
	"context"
	"slices"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/stage"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

// heldRows bounds the table in memory.
const heldRows = 50_000

// Model is the view.
type Model struct {
	env     pane.Env
	entries Entries
	read    pane.Read[*stage.Table]

	scope   string
	table   *stage.Table // the answer that the widths and the order below were applied to
	cut     bool
	widths  []int
	numbers []func(float64) string // for each column, how its numbers are spelled
	cursor  pane.Cursor
	column  int // the selected one, which s sorts by and the chart draws
	order   order
	chart   chart
}

// order is how the user has sorted the rows. The zero order is the query's own.
type order struct {
	sorted     bool
	column     int
	descending bool
}

// Entries is the view of the entries that the rows are made of, which knows why there may be none.
type Entries interface {
	WhyEmpty(draw.Size) []draw.Line
	Misspellings() []string
}

// New returns the view.
func New(env pane.Env, entries Entries) *Model { return &Model{env: env, entries: entries} }

// Stop cancels the read, while the query makes no rows.
func (m *Model) Stop() { m.read.Stop() }

// Sync runs the stages. Coming back to the same query finds the cursor and the order as they were left.
func (m *Model) Sync(draw.Size) {
	env, scope := m.env, m.env.Scope()
	if key := scope.Key(); key != m.scope {
		m.scope, m.table, m.cursor, m.order, m.column = key, nil, pane.Cursor{}, order{}, -1
	}
	m.read.Want(env, m.scope, func(ctx context.Context) (*stage.Table, error) {
		return stage.Rows(ctx, env.Source, engine.Request{Filter: scope.Filter, Limit: heldRows + 1}, env.Zone)
	})
	if m.read.Ready && m.read.Value != m.table {
		m.take(m.read.Value)
	}
}

func (m *Model) take(table *stage.Table) {
	if m.table, m.chart = table, (chart{}); table == nil {
		return
	}
	if m.cut = len(table.Rows) > heldRows; m.cut {
		table.Rows = table.Rows[:heldRows]
	}
	m.measure()
	if m.column < 0 || m.column >= len(table.Columns) {
		m.column = max(m.find(stage.Number), 0)
	}
	if m.order.sorted {
		table.Sort(m.order.column, m.order.descending)
	}
	m.cursor.Move(0, len(table.Rows))
}

// find returns the first column of a kind, or -1.
func (m *Model) find(kind stage.Kind) int {
	return slices.IndexFunc(m.table.Columns, func(c stage.Column) bool { return c.Kind == kind })
}

// Actions lists what keys do to the selected row and column.
func (m *Model) Actions() []pane.Action {
	if m.table == nil || len(m.table.Rows) == 0 {
		return nil
	}
	step := func(by int) func() { return func() { m.column = max(min(m.column+by, len(m.table.Columns)-1), 0) } }
	return append([]pane.Action{
		pane.Act("This row's entries", m.browse, "enter").Hinted("entries"),
		pane.Act("Sort by this column, or reverse", func() { m.sortBy(m.column) }, "s").Hinted("sort"),
		pane.Act("The column to the left", step(-1), "h", "left"),
		pane.Act("The column to the right", step(1), "l", "right").Hinted("column"),
	}, m.cursor.Actions(len(m.table.Rows))...)
}

func (m *Model) browse() {
	filter, found := m.table.Filter(m.table.Rows[m.cursor.Index])
	if !found {
		m.env.Notify("No filter selects just the entries of this row")
		return
	}
	m.env.Browse(pane.Scope{Filter: filter})
}

// sortBy starts numbers with the largest, and keys with the first.
func (m *Model) sortBy(column int) {
	descending := m.table.Columns[column].Kind == stage.Number
	if m.order.sorted && m.order.column == column {
		descending = !m.order.descending
	}
	m.column, m.order, m.cursor.Index = column, order{true, column, descending}, 0
	m.table.Sort(column, descending)
}
