// Package search is the query bar while it is being typed in: results as you
// type, completion of fields and values, and history.
package search

import (
	"errors"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
	"github.com/shardlog/shardlog/tui/internal/picker"
	"github.com/shardlog/shardlog/tui/internal/recall"
)

// bar is the field, and the list that hangs from it.
type bar struct {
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
	env.Open(&bar{
		env: env, memory: memory, before: scope, chosen: -1,
		input: pane.NewInput(text, `timeout  level:>=warn  path:/api/*  -"health check"  | stats count by service`),
	})
}

func (b *bar) scope() pane.Scope {
	scope := b.before
	scope.Query = strings.TrimSpace(b.input.Text())
	return scope
}

// Type edits the query.
func (b *bar) Type(key tea.KeyMsg) {
	if b.input.Type(key) {
		b.past = 0
		b.edited()
	}
}

// edited previews the query. While it is half typed, the last results stay.
func (b *bar) edited() {
	b.chosen, b.problem, b.refused = -1, nil, false
	pipeline, err := query.ParsePipeline(b.input.Text())
	if errors.As(err, &b.problem) {
		return
	}
	scope := b.scope()
	if len(pipeline.Stages) == 0 && pipeline.Filter.HasEmptyValue() { // "field:" waits for its value, so the terms before it decide
		scope.Query = strings.TrimSpace(scope.Query[:strings.LastIndexByte(scope.Query, ' ')+1])
		if _, err := query.Parse(scope.Query); err != nil {
			return
		}
	}
	b.env.Preview(scope)
}

// Sync reads what the word at the caret can be completed with.
func (b *bar) Sync(draw.Size) {
	before, _ := b.input.Split()
	b.complete(b.env, b.before, before)
	if b.past > 0 {
		b.options = nil
	}
	b.chosen = min(b.chosen, len(b.options)-1)
}

// Actions lists the keys that are not text.
func (b *bar) Actions() []pane.Action {
	return []pane.Action{
		pane.Act("Keep the query", b.enter, "enter").Hinted("keep"),
		pane.Act("Complete", b.accept, "tab").Hinted("complete"),
		pane.Act("Earlier query", func() { b.step(-1) }, "up", "ctrl+p").Hinted("history"),
		pane.Act("Next completion", func() { b.step(1) }, "down", "ctrl+n"),
		pane.Act("Search the history", b.searchHistory, "ctrl+r").Hinted("find in history"),
		pane.Act("Cancel", func() {
			b.env.Close()
			b.env.Revert()
		}, "esc").Hinted("cancel"),
	}
}

func (b *bar) enter() {
	switch {
	case b.chosen >= 0:
		b.accept()
	case b.problem != nil:
		b.refused = true
	default:
		scope := b.scope()
		b.env.Close()
		b.env.Preview(scope)
		b.env.Adjust(scope)
		if scope.Query != b.before.Query {
			b.memory.Remember(scope.Query)
		}
	}
}

func (b *bar) accept() {
	if len(b.options) == 0 {
		return
	}
	before, after := b.input.Split()
	b.input.Set(before[:b.start]+b.options[max(b.chosen, 0)].text, after)
	b.edited()
}

// step walks down into the completions, or up into the history.
func (b *bar) step(by int) {
	if b.chosen >= 0 || by > 0 && b.past == 0 {
		b.chosen = min(b.chosen+by, len(b.options)-1)
		return
	}
	if b.past == 0 {
		b.draft = b.input.Text()
	}
	texts := append([]string{b.draft}, b.memory.History()...)
	b.past = min(b.past-by, len(texts)-1)
	b.input.Set(texts[b.past], "")
	b.edited()
}

func (b *bar) searchHistory() {
	var items []picker.Item
	for _, text := range b.memory.History() {
		items = append(items, picker.Item{Label: text, Pick: func() {
			b.input.Set(text, "")
			b.edited()
		}})
	}
	picker.Open(b.env, picker.Options{Title: "History", Placeholder: "an earlier query", Items: items})
}

// Draw takes over the filter bar, but for the count at its end.
func (b *bar) Draw(screen []draw.Line, size draw.Size) {
	const row, countWidth = 1, 20
	width := size.Width - countWidth - 3
	draw.Place(screen, []draw.Line{draw.Text(draw.Title, " / ").Join(b.input.View(width, true))}, 0, row)

	before, _ := b.input.Split()
	under := func(text string, boxWidth int) int {
		return max(min(draw.Text(draw.Plain, text).Width()+1, size.Width-boxWidth), 0)
	}
	switch {
	case len(b.options) > 0 && !b.refused:
		list := b.optionsView(min(44, size.Width))
		draw.Place(screen, list, under(before[:b.start], list[0].Width()), row+1)
	case b.problem != nil:
		style := draw.Caution
		if b.refused {
			style = draw.Danger
		}
		text := []rune(b.input.Text())
		scrolled := max(draw.Text(draw.Plain, before).Width()+1-width, 0)
		x := len(" / ") + draw.Text(draw.Plain, string(text[:min(b.problem.Column-1, len(text))])).Width() - scrolled
		draw.Place(screen, pointAt(max(min(x, size.Width-1), 0), style, b.problem.Problem, size.Width), 0, row+1)
	}
}

// pointAt puts an arrow under a column, and a problem beside it, or below it if there is no room.
func pointAt(x int, style draw.Style, problem string, width int) []draw.Line {
	lines := []draw.Line{draw.Space(x).Add(style, "▲ "+problem)}
	if lines[0].Width() > width {
		lines = append([]draw.Line{draw.Space(x).Add(style, "▲")}, draw.Indent(draw.Text(style, problem).Wrap(width-4, 3), 3)...)
	}
	for y, line := range lines {
		lines[y] = line.Fit(width)
	}
	return lines
}

func (b *bar) optionsView(width int) []draw.Line {
	rows := make([]draw.Line, len(b.options))
	for i, option := range b.options {
		row := draw.Spread(draw.Text(draw.Plain, option.label), draw.Text(draw.Muted, option.note), width-4)
		rows[i] = pane.Row(row, width-2, i == b.chosen, true).OnClick(func() {
			b.chosen = i
			b.accept()
		})
	}
	box := draw.Box{Border: draw.Muted, Status: draw.Text(draw.Muted, "tab")}
	return box.Around(rows, draw.Size{Width: width, Height: len(rows) + 2})
}
