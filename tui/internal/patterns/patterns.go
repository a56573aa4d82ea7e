// Package patterns is the view of the matches' messages, grouped by template.
package patterns

import (
	"context"
	"strings"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

// Model is the view.
type Model struct {
	env      pane.Env
	total    func() (int64, bool)
	whyEmpty func(draw.Size) []draw.Line
	patterns pane.Read[[]engine.Pattern]
	cursor   pane.Cursor
	scope    string
}

const topPatterns = 1000

// New returns the view. Total returns the number of matches, once that is known, and whyEmpty nil if there are any.
func New(env pane.Env, total func() (int64, bool), whyEmpty func(draw.Size) []draw.Line) *Model {
	return &Model{env: env, total: total, whyEmpty: whyEmpty}
}

// Sync reads the patterns.
func (m *Model) Sync(draw.Size) {
	source, scope := m.env.Staged(), m.env.Scope().Matches()
	if key := scope.Key(); key != m.scope {
		m.scope, m.cursor = key, pane.Cursor{}
	}
	m.patterns.Want(m.env, m.scope, func(ctx context.Context) ([]engine.Pattern, error) {
		return engine.Patterns(ctx, source, scope.Filter, topPatterns)
	})
}

// Actions lists what keys do to the selected pattern.
func (m *Model) Actions() []pane.Action {
	if !m.patterns.Ready || m.cursor.Index >= len(m.patterns.Value) {
		return nil
	}
	term := m.patterns.Value[m.cursor.Index].Query
	return append([]pane.Action{
		pane.Act("Filter for this pattern", m.browse, "enter", "+").Hinted("filter"),
		pane.Act("Hide this pattern", func() { m.env.Adjust(m.env.Scope().Without(pane.Term(term))) }, "-").Hinted("hide"),
		pane.Act("List the values of its <*>", m.listValues, "v", "l", "right").Hinted("values"),
	}, m.cursor.Actions(len(m.patterns.Value))...)
}

func (m *Model) browse() {
	m.env.Browse(m.env.Scope().And(pane.Term(m.patterns.Value[m.cursor.Index].Query)))
}

func (m *Model) listValues() {
	pattern := m.patterns.Value[m.cursor.Index]
	if !strings.Contains(pattern.Pattern, draw.Variable) {
		m.env.Notify("This pattern has no part that varies")
		return
	}
	m.env.Open(&parts{env: m.env, pattern: pattern, scope: m.env.Scope().And(pane.Term(pattern.Query)), place: 1})
}

// View draws the patterns, the commonest first.
func (m *Model) View(size draw.Size) []draw.Line {
	box, inner, patterns := draw.Panel("Patterns", true), size.Inner(), m.patterns.Value
	placeholder := m.patterns.Placeholder(inner)
	if placeholder == nil {
		placeholder = m.whyEmpty(inner)
	}
	if placeholder == nil && len(patterns) == 0 {
		placeholder = draw.Notice(inner, draw.Strong, "No match has a message", "2 shows their fields.")
	}
	if placeholder != nil {
		return box.Around(placeholder, size)
	}
	total, known := m.total()
	digits, bar := max(len(draw.Count(patterns[0].Count)), len("COUNT")), inner.Width/8
	columns := func(count, share, bars, pattern draw.Line) draw.Line {
		return count.Right(digits).Join(share.Right(6), draw.Space(1), bars.Fit(bar+1), pattern)
	}
	header := columns(draw.Text(draw.Strong, "COUNT"), draw.Text(draw.Strong, "SHARE"), nil, draw.Text(draw.Strong, "PATTERN"))
	inner.Height--
	rows := m.cursor.View(inner, pane.Rows{Count: len(patterns), Focused: true, Open: m.browse, Row: func(i int) draw.Line {
		p := patterns[i]
		var share draw.Line
		if known {
			share = draw.Text(draw.Muted, draw.Percent(p.Count, total))
		}
		return columns(draw.Text(draw.Plain, draw.Count(p.Count)), share,
			draw.Bar(draw.Name, p.Count, patterns[0].Count, bar), draw.Pattern(draw.Start(p.Pattern, 4*inner.Width)))
	}})
	box.Status = m.cursor.Position(len(patterns))
	if len(patterns) == topPatterns {
		box.Note = draw.Text(draw.Muted, "the "+draw.Count(topPatterns)+" commonest")
	}
	return box.Around(append([]draw.Line{draw.Space(1).Join(header)}, rows...), size)
}
