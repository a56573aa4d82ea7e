// Package details shows every field of one entry, and filters from them.
package details

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

// A line may be 16 MB, and drawing must not keep a key waiting.
const (
	valueBytes = 32 << 10
	maxRows    = 10_000
)

// Model is the pane.
type Model struct {
	env          pane.Env
	toggleColumn func(field string)

	entry  entry.Entry
	search *query.Node
	fields []field
	rows   []row
	width  int // that rows were wrapped to
	cursor pane.Cursor
}

// row is one line of a field. The cursor goes by rows, so that a long value can be scrolled through.
type row struct {
	field int
	line  draw.Line
	text  string // the line of the value that this is a part of
}

// New returns the pane, with no entry yet.
func New(env pane.Env, toggleColumn func(field string)) *Model {
	return &Model{env: env, toggleColumn: toggleColumn, width: 60}
}

// Show sets the entry. The cursor stays on a field of the same name.
func (m *Model) Show(e entry.Entry, search *query.Node) {
	if e.Cursor() == m.entry.Cursor() && search == m.search && bytes.Equal(e.Line, m.entry.Line) {
		return
	}
	m.entry, m.search = e, search
	m.layOut(fieldsOf(e), m.width)
}

func (m *Model) layOut(fields []field, width int) {
	was, _ := m.selected()
	m.fields, m.rows, m.width, m.cursor.Index = fields, nil, width, 0
	labels := 0
	for _, f := range fields {
		if !f.isBlock() {
			labels = max(labels, min(len(f.label), width*2/5))
		}
	}
	found := false
	for i, f := range fields {
		if len(m.rows) >= maxRows {
			m.rows = append(m.rows, row{field: i, line: draw.Text(draw.Caution, "… and more; S exports the whole entry")})
			return
		}
		if f.label == was.label && !found {
			m.cursor.Index, found = len(m.rows), true
		}
		label, indent := draw.Text(draw.Name, draw.Start(f.label, valueBytes)), labels+2
		if f.isBlock() {
			indent = 1
		}
		rows := m.wrap(f, width-indent)
		if label.Width() > labels || f.isBlock() { // it gets lines of its own, so that no name is cut
			for _, line := range label.Wrap(width, math.MaxInt) {
				m.rows = append(m.rows, row{i, line, rows[0].text})
			}
			label = nil
		}
		for _, r := range rows {
			m.rows, label = append(m.rows, row{i, label.Fit(indent).Join(r.line), r.text}), nil
		}
	}
}

// isBlock reports that a value has several lines, and so takes the whole width.
func (f field) isBlock() bool {
	return strings.Contains(strings.TrimRight(f.value, "\r\n"), "\n") || f.label == furtherLines
}

// wrap keeps a value's own line breaks, which a stack trace needs.
func (m *Model) wrap(f field, width int) []row {
	var rows []row
	shown := draw.Start(f.value, valueBytes)
	for text := range strings.SplitSeq(strings.TrimRight(shown, "\r\n"), "\n") {
		spaced := strings.ReplaceAll(strings.TrimSuffix(text, "\r"), "\t", "    ")
		for _, line := range draw.Line(nil).AddMarked(f.style, draw.Match, spaced, m.search.Highlights(spaced)).Wrap(width, math.MaxInt) {
			rows = append(rows, row{line: line, text: text})
		}
	}
	if hidden := len(f.value) - len(shown); hidden > 0 {
		rows = append(rows, row{line: draw.Text(draw.Caution, "… and "+draw.Bytes(int64(hidden))+" more")})
	}
	return rows
}

func (m *Model) selected() (field, bool) {
	if m.cursor.Index >= len(m.rows) {
		return field{}, false
	}
	return m.fields[m.rows[m.cursor.Index].field], true
}

// Actions lists what keys do to the selected field.
func (m *Model) Actions() []pane.Action {
	f, ok := m.selected()
	if !ok {
		return nil
	}
	scope, line := m.env.Scope(), m.rows[m.cursor.Index].text
	return append([]pane.Action{
		pane.Act("Filter for this value", func() { m.env.Adjust(scope.And(f.term(line))) }, "+").Hinted("filter"),
		pane.Act("Filter against this value", func() { m.env.Adjust(scope.Without(f.term(line))) }, "-").Hinted("exclude"),
		pane.Act("This value alone; an id anywhere", func() { m.env.Browse(only(scope, f, line)) }, "*").Hinted("only this"),
		pane.Act("Make this field a column", func() { m.toggleColumn(f.name) }, "C").Hinted("column").When(f.name != ""),
		pane.Act("Copy this value", func() { m.env.Copy("the value", f.value) }, "v"),
	}, pane.Motions(m.cursor.Page(), m.move, m.move)...)
}

// only returns the scope of a field's value alone. A field that a stage has made needs that stage.
func only(scope pane.Scope, f field, line string) pane.Scope {
	pipeline := scope.Pipeline()
	if !pipeline.Extracts(query.ParseField(f.name)) || f.isID() {
		return pane.Scope{}.And(f.termAnywhere(line))
	}
	pipeline.Filter = query.All()
	pipeline.Stages = slices.DeleteFunc(pipeline.Stages, func(stage query.Stage) bool {
		_, extracts := stage.(*query.Extract)
		return !extracts
	})
	return pane.Scope{Filter: engine.Filter{Query: pipeline.And(f.term(line)).String()}}
}

// move takes a single step to the next field or to a trace's next line, but through a long line a few rows at a time.
func (m *Model) move(rows int) {
	m.cursor.Move(rows, len(m.rows))
	if rows != 1 && rows != -1 {
		return
	}
	for range max(m.cursor.Page()/2, 1) {
		if i := m.cursor.Index; i == 0 || m.rows[i-1].field != m.rows[i].field || m.rows[i-1].text != m.rows[i].text {
			return
		}
		m.cursor.Move(rows, len(m.rows))
	}
}

// View draws the fields.
func (m *Model) View(size draw.Size) []draw.Line {
	inner := size.Inner()
	if inner.Width-2 != m.width {
		m.layOut(m.fields, inner.Width-2)
	}
	box := draw.Panel("Details", true)
	box.Note = draw.Text(draw.Plain, m.entry.Time().In(m.env.Zone).Format("Mon 2006-01-02 15:04:05.000 MST"))
	box.Footer = draw.Text(draw.Muted, "id "+strconv.FormatUint(m.entry.ID, 10)+" · "+draw.Bytes(int64(len(m.entry.Line))))
	if m.entry.Anonymized {
		box.Footer = box.Footer.Add(draw.Good, " · anonymized")
	}
	if len(m.rows) > inner.Height {
		box.Status = m.cursor.Position(len(m.rows))
	}
	return box.Around(m.cursor.View(inner, pane.Rows{
		Count: len(m.rows), Focused: true, Row: func(i int) draw.Line { return m.rows[i].line },
	}), size)
}
