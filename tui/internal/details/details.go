// Package details shows every field of one entry, and filters from them.
package details

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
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

type field struct {
	label string
	name  string // as a query says it; "" for text that has no key
	value string
	style draw.Style
}

// row is one line of a field. The cursor goes by rows, so that a long value can be scrolled through.
type row struct {
	field int
	line  draw.Line
}

// New returns the pane, with no entry yet.
func New(env pane.Env, toggleColumn func(field string)) *Model {
	return &Model{env: env, toggleColumn: toggleColumn, width: 60}
}

// Show sets the entry. The cursor stays on a field of the same name.
func (m *Model) Show(e entry.Entry, search *query.Node) {
	if e.ID == m.entry.ID && search == m.search && bytes.Equal(e.Line, m.entry.Line) {
		return
	}
	m.entry, m.search = e, search
	m.layOut(fieldsOf(e), m.width)
}

func fieldsOf(e entry.Entry) []field {
	var fields []field
	for _, f := range e.Fields() {
		item := field{label: f.Path, name: query.Field{Path: f.Path}.String(), value: f.Value}
		switch {
		case f.Kind == record.Text:
			item.label, item.name = "(text)", ""
		case f.Kind == record.Literal:
			item.style = draw.Caution
		case f.Value == e.User:
			item.style = draw.Person
		case f.Value == e.Message:
			item.style = draw.Strong
		case strings.EqualFold(f.Value, e.Level.String()):
			item.style = draw.OfLevel(e.Level)
		}
		fields = append(fields, item)
	}
	fields = append(fields, field{"(instance)", "instance", e.Instance, draw.Muted})
	if e.Source != "" {
		fields = append(fields, field{"(source)", "source", e.Source, draw.Muted})
	}
	return fields
}

func (m *Model) layOut(fields []field, width int) {
	was, _ := m.selected()
	m.fields, m.rows, m.width, m.cursor.Index = fields, nil, width, 0
	labels := 0
	for _, f := range fields {
		labels = max(labels, min(len(f.label), width*2/5))
	}
	found := false
	for i, f := range fields {
		if len(m.rows) >= maxRows {
			m.rows = append(m.rows, row{i, draw.Text(draw.Caution, "… and more; y copies the whole entry")})
			return
		}
		if f.label == was.label && !found {
			m.cursor.Index, found = len(m.rows), true
		}
		label := draw.Text(draw.Name, draw.Start(f.label, valueBytes))
		if label.Width() > labels { // it gets lines of its own, so that no name is cut
			for _, line := range label.Wrap(width, math.MaxInt) {
				m.rows = append(m.rows, row{i, line})
			}
			label = nil
		}
		for _, line := range m.wrap(f, width-labels-2) {
			m.rows, label = append(m.rows, row{i, label.Fit(labels + 2).Join(line)}), nil
		}
	}
}

// wrap keeps a value's own line breaks, which a stack trace needs.
func (m *Model) wrap(f field, width int) []draw.Line {
	var lines []draw.Line
	shown := draw.Start(f.value, valueBytes)
	for text := range strings.SplitSeq(strings.TrimRight(shown, "\r\n"), "\n") {
		text = strings.ReplaceAll(strings.TrimSuffix(text, "\r"), "\t", "    ")
		lines = append(lines, draw.Line{}.AddMarked(f.style, draw.Match, text, m.search.Highlights(text)).Wrap(width, math.MaxInt)...)
	}
	if hidden := len(f.value) - len(shown); hidden > 0 {
		lines = append(lines, draw.Text(draw.Caution, "… and "+draw.Bytes(int64(hidden))+" more"))
	}
	return lines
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
	filter := func(apply func(term string)) func() {
		return func() {
			if len(f.value) > query.MaxBytes/2 {
				m.env.Notify("This value is too long to filter by; / searches for a part of it")
				return
			}
			apply(query.Term(f.name, f.value))
		}
	}
	return append([]pane.Action{
		pane.Act("Filter for this value", filter(func(term string) { m.env.Adjust(m.env.Scope().And(term)) }), "+").Hinted("filter"),
		pane.Act("Filter against this value", filter(func(term string) { m.env.Adjust(m.env.Scope().And("-" + term)) }), "-").Hinted("exclude"),
		pane.Act("Filter by this value alone", filter(func(term string) { m.env.Browse(pane.Scope{}.And(term)) }), "*").Hinted("only this"),
		pane.Act("Make this field a column", func() { m.toggleColumn(f.name) }, "C").Hinted("column").When(f.name != ""),
		pane.Act("Copy this value", func() { m.env.Copy("the value", f.value) }, "v"),
	}, pane.Motions(m.cursor.Page(), m.move, m.move)...)
}

// move takes a single step to the next field, but through a long value a few rows at a time.
func (m *Model) move(rows int) {
	m.cursor.Move(rows, len(m.rows))
	if rows != 1 && rows != -1 {
		return
	}
	for range max(m.cursor.Page()/2, 1) {
		if i := m.cursor.Index; i == 0 || m.rows[i-1].field != m.rows[i].field {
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
