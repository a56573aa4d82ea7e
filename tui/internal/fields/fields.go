// Package fields is the view of the matches' fields, and of one field's commonest values.
package fields

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
	"github.com/shardlog/shardlog/tui/internal/picker"
)

const (
	topValues = 200
	// settle spares a count of every field that the cursor merely passes.
	settle = 40 * time.Millisecond
)

// Model is the view.
type Model struct {
	env          pane.Env
	toggleColumn func(field string)
	whyEmpty     func(draw.Size) []draw.Line

	fields pane.Read[[]engine.FieldCount]
	values pane.Read[[]engine.ValueCount]
	stats  pane.Read[[]engine.Stats]
	spread pane.Read[distribution]

	field, value pane.Cursor
	path         string // of the selected field, which stays selected as the list changes
	onValues     bool
}

// New returns the view. WhyEmpty returns nil if anything matches.
func New(env pane.Env, toggleColumn func(field string), whyEmpty func(draw.Size) []draw.Line) *Model {
	return &Model{env: env, toggleColumn: toggleColumn, whyEmpty: whyEmpty}
}

// name returns the selected field as a query says it.
func (m *Model) name() string { return query.Field{Path: m.path}.String() }

// Sync reads the fields, then the selected one's values, then its statistics and distribution if they are numbers.
func (m *Model) Sync(size draw.Size) {
	source, scope := m.env.Staged(), m.env.Scope().Matches()
	m.fields.Want(m.env, scope.Key(), func(ctx context.Context) ([]engine.FieldCount, error) {
		return engine.Fields(ctx, source, scope.Filter)
	})
	if !m.fields.Ready || len(m.fields.Value) == 0 {
		m.values.Stop()
		m.stats.Stop()
		m.spread.Stop()
		return
	}
	if i := slices.IndexFunc(m.fields.Value, func(f engine.FieldCount) bool { return f.Name == m.path }); i >= 0 {
		m.field.Index = i
	} else {
		m.selectField(0)
	}
	name := m.name()
	m.values.Want(m.env, name+scope.Key(), func(ctx context.Context) ([]engine.ValueCount, error) {
		pane.Sleep(ctx, settle)
		return engine.Top(ctx, source, scope.Filter, name, topValues)
	})
	if !m.values.Ready || !slices.ContainsFunc(m.values.Value, isNumber) {
		m.stats.Stop()
		m.spread.Stop()
		return
	}
	m.stats.Want(m.env, name+scope.Key(), func(ctx context.Context) ([]engine.Stats, error) {
		return engine.StatsOf(ctx, source, scope.Filter, name, "")
	})
	if !m.stats.Ready || len(m.stats.Value) == 0 || !(m.stats.Value[0].Min < m.stats.Value[0].Max) {
		m.spread.Stop()
		return
	}
	stats, width := m.stats.Value[0], valuesWidth(size)-4-draw.ScaleWidth
	m.spread.Want(m.env, fmt.Sprint(name, scope.Key(), width), func(ctx context.Context) (distribution, error) {
		return readDistribution(ctx, source, scope.Filter, name, stats, width)
	})
}

func isNumber(v engine.ValueCount) bool {
	_, ok := query.Number([]byte(v.Value))
	return ok
}

func (m *Model) selectField(i int) {
	if path := m.fields.Value[i].Name; path != m.path {
		m.path, m.value = path, pane.Cursor{}
	}
	m.field.Index = i
}

// Actions lists what keys do in the list that has the focus.
func (m *Model) Actions() []pane.Action {
	if !m.fields.Ready || len(m.fields.Value) == 0 {
		return nil
	}
	both := []pane.Action{
		pane.Act("Make this field a column", func() { m.toggleColumn(m.name()) }, "C").Hinted("column"),
		pane.Act("Find a field", m.find, "f").Hinted("find"),
	}
	if m.onValues {
		return slices.Concat([]pane.Action{
			pane.Act("Filter for this value", func() { m.filter(pane.Scope.And) }, "enter", "+").Hinted("filter"),
			pane.Act("Filter against this value", func() { m.filter(pane.Scope.Without) }, "-").Hinted("exclude"),
			pane.Act("Back to the fields", func() { m.onValues = false }, "esc", "h", "left").Hinted("fields"),
		}, both, m.value.Actions(len(m.values.Value)))
	}
	move := func(rows int) {
		m.field.Move(rows, len(m.fields.Value))
		m.selectField(m.field.Index)
	}
	return slices.Concat([]pane.Action{
		pane.Act("Go to the values", func() { m.onValues = true }, "enter", "l", "right").Hinted("values"),
		pane.Act("Filter for having this field", func() { m.env.Browse(m.env.Scope().And(query.Has(query.Field{Path: m.path}))) }, "+"),
	}, both, pane.Motions(m.field.Page(), move, move))
}

func (m *Model) filter(narrow func(pane.Scope, *query.Node) pane.Scope) {
	if m.values.Ready && m.value.Index < len(m.values.Value) {
		m.env.Browse(narrow(m.env.Scope(), pane.Term(query.Term(m.name(), m.values.Value[m.value.Index].Value))))
	}
}

func (m *Model) find() {
	items := make([]picker.Item, len(m.fields.Value))
	for i, f := range m.fields.Value {
		items[i] = picker.Item{Label: f.Name, Count: f.Count, Pick: func() { m.path, m.value, m.onValues = f.Name, pane.Cursor{}, true }}
	}
	picker.Open(m.env, picker.Options{Title: "Field", Placeholder: "part of its name", Items: items})
}

// View draws the fields on the left, and the values on the right.
func (m *Model) View(size draw.Size) []draw.Line {
	placeholder := m.fields.Placeholder(size.Inner())
	if placeholder == nil {
		placeholder = m.whyEmpty(size.Inner())
	}
	if placeholder == nil && len(m.fields.Value) == 0 {
		placeholder = draw.Notice(size.Inner(), draw.Strong, "No match has a field", "Plain sentences have none; 3 shows their patterns.")
	}
	if placeholder != nil {
		return draw.Panel("Fields", true).Around(placeholder, size)
	}
	left := draw.Size{Width: size.Width - valuesWidth(size), Height: size.Height}
	return draw.Beside(m.fieldsView(left), m.valuesView(draw.Size{Width: size.Width - left.Width, Height: size.Height}))
}

func valuesWidth(size draw.Size) int { return size.Width - min(size.Width*2/5, 56) }

func (m *Model) fieldsView(size draw.Size) []draw.Line {
	fields, inner := m.fields.Value, size.Inner()
	box := draw.Panel("Fields", !m.onValues)
	rows := m.field.View(inner, pane.Rows{
		Count: len(fields), Focused: !m.onValues,
		Row: func(i int) draw.Line {
			return draw.Ranked(draw.Text(draw.Plain, fields[i].Name), fields[i].Count, fields[0].Count, inner.Width-2)
		},
		Focus: func() {
			m.onValues = false
			m.selectField(m.field.Index)
		},
	})
	box.Status = m.field.Position(len(fields))
	return box.Around(rows, size)
}

func (m *Model) valuesView(size draw.Size) []draw.Line {
	values, inner := m.values.Value, size.Inner()
	box := draw.Panel(m.path, m.onValues)
	if placeholder := m.values.Placeholder(inner); placeholder != nil {
		return box.Around(placeholder, size)
	}
	box.Note = draw.Text(draw.Muted, draw.Counted(int64(len(values)), "value", "values"))
	if len(values) == topValues {
		box.Note = draw.Text(draw.Muted, "the "+strconv.Itoa(topValues)+" commonest")
	}
	lines := m.statsView(draw.Size{Width: inner.Width - 2, Height: inner.Height})
	inner.Height -= len(lines)
	longest := 0
	for _, v := range values {
		longest = max(longest, len(v.Value))
	}
	width := min(inner.Width-7, max(longest+36, 56)) // short values keep their counts close
	whole := m.fields.Value[m.field.Index].Count
	lines = append(lines, m.value.View(inner, pane.Rows{
		Count: len(values), Focused: m.onValues,
		Row: func(i int) draw.Line {
			label := draw.Text(draw.Plain, draw.Start(values[i].Value, 4*inner.Width))
			if values[i].Value == "" {
				label = draw.Text(draw.Muted, "(empty)")
			}
			return draw.Ranked(label, values[i].Count, values[0].Count, width).
				Join(draw.Text(draw.Muted, draw.Percent(values[i].Count, whole)).Right(5))
		},
		Focus: func() { m.onValues = true },
		Open:  func() { m.filter(pane.Scope.And) },
	})...)
	if m.onValues {
		box.Status = m.value.Position(len(values))
	}
	return box.Around(lines, size)
}

func (m *Model) statsView(size draw.Size) []draw.Line {
	if !m.stats.Ready || len(m.stats.Value) == 0 || m.stats.Value[0].Count == 0 {
		return nil
	}
	s, width := m.stats.Value[0], size.Width
	about := ""
	if s.RelativeError > 0 {
		about = "≈"
	}
	var names, numbers draw.Line
	add := func(name, sign string, number float64) {
		names = names.Join(draw.Text(draw.Muted, name).Fit(width / 6))
		numbers = numbers.Join(draw.Text(draw.Strong, sign+draw.Number(number)).Clip(width/6 - 1).Fit(width / 6))
	}
	add("min", "", s.Min)
	add("mean", "", s.Mean)
	add("p50", about, s.P50)
	add("p95", about, s.P95)
	add("p99", about, s.P99)
	add("max", "", s.Max)
	lines := []draw.Line{names, numbers}
	if chart := (draw.Size{Width: width, Height: min(size.Height/5, 6)}); s.Min < s.Max && chart.Height >= 2 {
		var bars []draw.Line // their room is kept while they are read, so that the values do not jump
		if m.spread.Ready && m.spread.Err == nil {
			bars = m.spread.Value.draw(chart)
		}
		lines = append(lines, draw.Fill(bars, chart.Height+1)...)
	}
	return draw.Indent(append(lines, draw.Repeat(draw.Muted, "─", width)), 1)
}
