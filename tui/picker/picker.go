// Package picker is the dialog that chooses one thing: from a list that typing
// narrows fuzzily, from what is typed, or from either.
package picker

import (
	"cmp"
	"context"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/shardlog/shardlog/tui/draw"
	"github.com/shardlog/shardlog/tui/pane"
)

// Item is a choice.
type Item struct {
	Label string
	Style draw.Style
	Note  string // shown on the right, if there is no count
	Count int64
	Pick  func() // runs once the picker has closed
}

// Options describe a picker.
type Options struct {
	Title, Placeholder string
	Items              []Item
	// Load adds items from the store. It runs off the update loop, and may be nil.
	Load func(context.Context) ([]Item, error)
	// Typed makes an item of the text itself, or says why it cannot. It may be nil.
	Typed func(text string) (Item, error)
	// TypedFirst puts that item before the matches, and not after them.
	TypedFirst bool
	// Rows is the most that Load brings, if that is few.
	Rows int
}

// Model is the dialog.
type Model struct {
	env pane.Env
	Options
	input  pane.Input
	cursor pane.Cursor

	loading, ranking pane.Job
	shown            []match
	most             int64
	problem          error
	entered          bool // Enter was typed ahead of the list
}

// Open shows a picker.
func Open(env pane.Env, o Options) {
	m := &Model{env: env, Options: o, input: pane.NewInput("", o.Placeholder)}
	env.Open(m)
	if o.Load != nil {
		m.loading.Start(env.Runner, func(ctx context.Context) pane.Reply {
			items, err := o.Load(ctx)
			return func() {
				if err != nil {
					env.Fail(err)
				}
				m.Items = slices.Concat(m.Items, items)
				m.rank()
			}
		})
	}
	m.rank()
}

// A short list is ranked at once, so that keys typed ahead of it find it ready.
const shortList = 1000

func (m *Model) rank() {
	items, text := m.Items, strings.TrimSpace(m.input.Text())
	if len(items) <= shortList {
		m.show(rank(context.Background(), items, text), text)
		return
	}
	m.ranking.Start(m.env.Runner, func(ctx context.Context) pane.Reply {
		matches := rank(ctx, items, text)
		return func() { m.show(matches, text) }
	})
}

func (m *Model) show(matches []match, text string) {
	m.shown, m.problem, m.cursor.Index, m.most = matches, nil, 0, 0
	if exact := len(matches) > 0 && matches[0].Label == text; m.Typed != nil && text != "" && !exact {
		item, err := m.Typed(text)
		switch {
		case err != nil:
			m.problem = err
		case m.TypedFirst:
			m.shown = slices.Insert(m.shown, 0, match{Item: &item})
		default:
			m.shown = append(m.shown, match{Item: &item})
		}
	}
	for _, match := range m.shown {
		m.most = max(m.most, match.Count)
	}
}

// Sync carries out an Enter that had to wait.
func (m *Model) Sync() {
	if m.entered && !m.loading.Busy() && !m.ranking.Busy() {
		m.entered = false
		m.pick()
	}
}

func (m *Model) pick() {
	if m.cursor.Index < len(m.shown) {
		m.env.Close()
		m.shown[m.cursor.Index].Pick()
	}
}

// Stop cancels the reads.
func (m *Model) Stop() {
	m.loading.Stop()
	m.ranking.Stop()
}

// Actions lists the keys that are not text.
func (m *Model) Actions() []pane.Action {
	move := func(rows int) func() { return func() { m.cursor.Move(rows, len(m.shown)) } }
	enter := func() {
		if m.input.Text() == "" && len(m.shown) > 0 {
			m.pick()
		} else {
			m.entered = true
		}
	}
	return []pane.Action{
		pane.Act("Choose", enter, "enter").Hinted("choose"),
		pane.Act("Down", move(1), "down", "ctrl+n", "tab", pane.WheelDown).Hinted("next").When(len(m.shown) > 1),
		pane.Act("Up", move(-1), "up", "ctrl+p", "shift+tab", pane.WheelUp),
		pane.Act("A page down", move(listRows), "pgdown"),
		pane.Act("A page up", move(-listRows), "pgup"),
		pane.Act("Cancel", m.env.Close, "esc").Hinted("cancel"),
	}
}

// Type edits the text.
func (m *Model) Type(key tea.KeyMsg) {
	if !m.entered && m.input.Type(key) {
		m.rank()
	}
}

const listRows = 14

// Draw paints the dialog. Its height does not follow the matches, so it stays still while one types.
func (m *Model) Draw(screen []draw.Line, size draw.Size) {
	width := draw.DialogWidth(size, 64)
	list := draw.Size{Width: width + 2, Height: min(max(len(m.Items)+1, 2), listRows, size.Height-6)}
	if m.Load != nil {
		list.Height = min(cmp.Or(m.Rows, listRows), size.Height-6)
	}
	rows := m.cursor.View(list, pane.Rows{Count: len(m.shown), Focused: true, Open: m.pick, Row: func(i int) draw.Line {
		return m.shown[i].view(width, m.most)
	}})
	box := draw.Panel(m.Title, true)
	switch {
	case m.loading.Busy():
		box.Status = draw.Text(draw.Muted, "reading…")
	case len(m.shown) > list.Height:
		box.Status = m.cursor.Position(len(m.shown))
	case len(m.shown) == 0 && m.problem != nil:
		rows = draw.Indent(draw.Paragraph(draw.Caution, m.problem.Error(), width), 1)
	case len(m.shown) == 0 && len(m.Items) > 0:
		rows = []draw.Line{draw.Text(draw.Muted, " Nothing matches")}
	}
	content := append([]draw.Line{
		draw.Text(draw.Title, " › ").Join(m.input.View(width-2, true)),
		draw.Repeat(draw.Muted, "─", list.Width),
	}, draw.Fill(rows, max(list.Height, len(rows)))...)
	draw.Float(screen, size, box.Around(content, draw.Size{Width: width + 4, Height: len(content) + 2}))
}
