// Package picker is the dialog that chooses one thing: from a list that typing
// narrows fuzzily, from what is typed, or from either.
package picker

import (
	"cmp"
	"context"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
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
	Text               string // is proposed: typing replaces it, and any other key keeps it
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

type dialog struct {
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
	d := &dialog{env: env, Options: o, input: pane.Propose(o.Text, o.Placeholder)}
	env.Open(d)
	if o.Load != nil {
		d.loading.Start(env.Runner, func(ctx context.Context) pane.Reply {
			items, err := o.Load(ctx)
			return func() {
				if err != nil {
					env.Fail(err)
				}
				d.Items = slices.Concat(d.Items, items)
				d.rank()
			}
		})
	}
	d.rank()
}

// A short list is ranked at once, so that keys typed ahead of it find it ready.
const shortList = 1000

func (d *dialog) rank() {
	items, text := d.Items, strings.TrimSpace(d.input.Text())
	if len(items) <= shortList {
		d.show(rank(context.Background(), items, text), text)
		return
	}
	d.ranking.Start(d.env.Runner, func(ctx context.Context) pane.Reply {
		matches := rank(ctx, items, text)
		return func() { d.show(matches, text) }
	})
}

func (d *dialog) show(matches []match, text string) {
	d.shown, d.problem, d.cursor.Index, d.most = matches, nil, 0, 0
	if exact := len(matches) > 0 && matches[0].Label == text; d.Typed != nil && text != "" && !exact {
		item, err := d.Typed(text)
		switch {
		case err != nil:
			d.problem = err
		case d.TypedFirst:
			d.shown = slices.Insert(d.shown, 0, match{Item: &item})
		default:
			d.shown = append(d.shown, match{Item: &item})
		}
	}
	for _, match := range d.shown {
		d.most = max(d.most, match.Count)
	}
}

// Sync carries out an Enter that had to wait.
func (d *dialog) Sync(draw.Size) {
	if d.entered && !d.loading.Busy() && !d.ranking.Busy() {
		d.entered = false
		d.pick()
	}
}

func (d *dialog) pick() {
	if d.cursor.Index < len(d.shown) {
		d.env.Close()
		d.shown[d.cursor.Index].Pick()
	}
}

// Stop cancels the reads.
func (d *dialog) Stop() {
	d.loading.Stop()
	d.ranking.Stop()
}

// Actions lists the keys that are not text.
func (d *dialog) Actions() []pane.Action {
	move := func(rows int) func() { return func() { d.cursor.Move(rows, len(d.shown)) } }
	enter := func() {
		if d.input.Text() == "" && len(d.shown) > 0 {
			d.pick()
		} else {
			d.entered = true
		}
	}
	return []pane.Action{
		pane.Act("Choose", enter, "enter").Hinted("choose"),
		pane.Act("Down", move(1), "down", "ctrl+n", "tab", pane.WheelDown).Hinted("next").When(len(d.shown) > 1),
		pane.Act("Up", move(-1), "up", "ctrl+p", "shift+tab", pane.WheelUp),
		pane.Act("A page down", move(listRows), "pgdown"),
		pane.Act("A page up", move(-listRows), "pgup"),
		pane.Act("Cancel", d.env.Close, "esc").Hinted("cancel"),
	}
}

// Type edits the text.
func (d *dialog) Type(key tea.KeyMsg) {
	if !d.entered && d.input.Type(key) {
		d.rank()
	}
}

const listRows = 14

// Draw paints the dialog. Its height does not follow the matches, so it stays still while one types.
func (d *dialog) Draw(screen []draw.Line, size draw.Size) {
	width := draw.DialogWidth(size, 64)
	list := draw.Size{Width: width + 2, Height: min(max(len(d.Items)+1, 2), listRows, size.Height-6)}
	if d.Load != nil {
		list.Height = min(cmp.Or(d.Rows, listRows), size.Height-6)
	}
	rows := d.cursor.View(list, pane.Rows{Count: len(d.shown), Focused: true, Open: d.pick, Row: func(i int) draw.Line {
		return d.shown[i].view(width, d.most)
	}})
	box := draw.Panel(d.Title, true)
	switch {
	case d.loading.Busy():
		box.Status = draw.Text(draw.Muted, "reading…")
	case len(d.shown) > list.Height:
		box.Status = d.cursor.Position(len(d.shown))
	case len(d.shown) == 0 && d.problem != nil:
		rows = draw.Indent(draw.Paragraph(draw.Caution, d.problem.Error(), width), 1)
	case len(d.shown) == 0 && len(d.Items) > 0:
		rows = []draw.Line{draw.Text(draw.Muted, " Nothing matches")}
	}
	content := append([]draw.Line{
		draw.Text(draw.Title, " › ").Join(d.input.View(width-2, true)),
		draw.Repeat(draw.Muted, "─", list.Width),
	}, draw.Fill(rows, max(list.Height, len(rows)))...)
	draw.Float(screen, size, box.Around(content, draw.Size{Width: width + 4, Height: len(content) + 2}))
}
