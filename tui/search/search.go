// Package search is the query bar while it is being typed in: results as you
// type, completion of fields and values, and history.
package search

import (
	"errors"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/tui/draw"
	"github.com/shardlog/shardlog/tui/pane"
	"github.com/shardlog/shardlog/tui/picker"
	"github.com/shardlog/shardlog/tui/recall"
)

// Model is the bar, and the list that hangs from it.
type Model struct {
	env    pane.Env
	memory *recall.Memory
	before pane.Scope
	input  pane.Input

	completer
	chosen  int // among the completions; -1 is none
	problem *query.SyntaxError
	refused bool // Enter was pressed on the problem

	past  int // how far back in the history the text is; 0 is the draft
	draft string
}

// Open starts editing the scope's query.
func Open(env pane.Env, memory *recall.Memory) {
	scope := env.Scope()
	text := scope.Query
	if text != "" {
		text += " "
	}
	env.Open(&Model{
		env: env, memory: memory, before: scope, chosen: -1,
		input: pane.NewInput(text, `timeout  level:>=warn  path:/api/*  -"health check"`),
	})
}

func (m *Model) scope() pane.Scope {
	scope := m.before
	scope.Query = strings.TrimSpace(m.input.Text())
	return scope
}

// Type edits the query.
func (m *Model) Type(key tea.KeyMsg) {
	if m.input.Type(key) {
		m.past = 0
		m.edited()
	}
}

// edited previews the query. While it is half typed, the last results stay.
func (m *Model) edited() {
	m.chosen, m.problem, m.refused = -1, nil, false
	tree, err := query.Parse(m.input.Text())
	if errors.As(err, &m.problem) {
		return
	}
	scope := m.scope()
	if tree.HasEmptyValue() { // "field:" waits for its value, so the terms before it decide
		scope.Query = strings.TrimSpace(scope.Query[:strings.LastIndexByte(scope.Query, ' ')+1])
		if _, err := query.Parse(scope.Query); err != nil {
			return
		}
	}
	m.env.Preview(scope)
}

// Sync reads what the word at the caret can be completed with.
func (m *Model) Sync() {
	before, _ := m.input.Split()
	m.complete(m.env, m.before, before)
	if m.past > 0 {
		m.options = nil
	}
	m.chosen = min(m.chosen, len(m.options)-1)
}

// Actions lists the keys that are not text.
func (m *Model) Actions() []pane.Action {
	return []pane.Action{
		pane.Act("Keep the query", m.enter, "enter").Hinted("keep"),
		pane.Act("Complete", m.accept, "tab").Hinted("complete"),
		pane.Act("Earlier query", func() { m.step(-1) }, "up", "ctrl+p").Hinted("history"),
		pane.Act("Next completion", func() { m.step(1) }, "down", "ctrl+n"),
		pane.Act("Search the history", m.searchHistory, "ctrl+r").Hinted("find in history"),
		pane.Act("Cancel", func() {
			m.env.Close()
			m.env.Revert()
		}, "esc").Hinted("cancel"),
	}
}

func (m *Model) enter() {
	switch {
	case m.chosen >= 0:
		m.accept()
	case m.problem != nil:
		m.refused = true
	default:
		scope := m.scope()
		m.env.Close()
		m.env.Preview(scope)
		m.env.Adjust(scope)
		if scope.Query != m.before.Query {
			m.memory.Remember(scope.Query)
		}
	}
}

func (m *Model) accept() {
	if len(m.options) == 0 {
		return
	}
	before, after := m.input.Split()
	m.input.Set(before[:m.start]+m.options[max(m.chosen, 0)].text, after)
	m.edited()
}

// step walks down into the completions, or up into the history.
func (m *Model) step(by int) {
	if m.chosen >= 0 || by > 0 && m.past == 0 {
		m.chosen = min(m.chosen+by, len(m.options)-1)
		return
	}
	if m.past == 0 {
		m.draft = m.input.Text()
	}
	texts := append([]string{m.draft}, m.memory.History()...)
	m.past = min(m.past-by, len(texts)-1)
	m.input.Set(texts[m.past], "")
	m.edited()
}

func (m *Model) searchHistory() {
	var items []picker.Item
	for _, text := range m.memory.History() {
		items = append(items, picker.Item{Label: text, Pick: func() {
			m.input.Set(text, "")
			m.edited()
		}})
	}
	picker.Open(m.env, picker.Options{Title: "History", Placeholder: "an earlier query", Items: items})
}

// Draw takes over the filter bar, but for the count at its end.
func (m *Model) Draw(screen []draw.Line, size draw.Size) {
	const bar, countWidth = 1, 20
	width := size.Width - countWidth - 3
	draw.Place(screen, []draw.Line{draw.Text(draw.Title, " / ").Join(m.input.View(width, true))}, 0, bar)

	before, _ := m.input.Split()
	under := func(text string, boxWidth int) int {
		return max(min(draw.Text(draw.Plain, text).Width()+1, size.Width-boxWidth), 0)
	}
	switch {
	case len(m.options) > 0 && !m.refused:
		list := m.optionsView(min(44, size.Width))
		draw.Place(screen, list, under(before[:m.start], list[0].Width()), bar+1)
	case m.problem != nil:
		style := draw.Caution
		if m.refused {
			style = draw.Danger
		}
		note := draw.Text(style, " ▲ "+m.problem.Problem+" ").Clip(size.Width)
		text := []rune(m.input.Text())
		x := under(string(text[:min(m.problem.Column-1, len(text))]), note.Width()) + 1
		draw.Place(screen, []draw.Line{draw.Space(x).Join(note).Fit(size.Width)}, 0, bar+1)
	}
}

func (m *Model) optionsView(width int) []draw.Line {
	rows := make([]draw.Line, len(m.options))
	for i, option := range m.options {
		row := draw.Spread(draw.Text(draw.Plain, option.label), draw.Text(draw.Muted, option.note), width-4)
		rows[i] = pane.Row(row, width-2, i == m.chosen, true).OnClick(func() {
			m.chosen = i
			m.accept()
		})
	}
	box := draw.Box{Border: draw.Muted, Status: draw.Text(draw.Muted, "tab")}
	return box.Around(rows, draw.Size{Width: width, Height: len(rows) + 2})
}
