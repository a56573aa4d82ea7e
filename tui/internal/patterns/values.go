package patterns

import (
	"context"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

const (
	topValues = 200
	valueRows = 14
)

// parts is the dialog that lists what stands in each variable part of one pattern.
type parts struct {
	env     pane.Env
	pattern engine.Pattern
	scope   pane.Scope // of the pattern's entries

	values pane.Read[[]engine.PatternValue]
	place  int // which variable part is listed, from 1
	cursor pane.Cursor
}

func (v *parts) Sync(draw.Size) {
	source, filter, text := v.env.Staged(), v.scope.Matches().Filter, v.pattern.Pattern
	v.values.Want(v.env, "values", func(ctx context.Context) ([]engine.PatternValue, error) {
		return engine.PatternValues(ctx, source, filter, text, topValues)
	})
	v.cursor.Move(0, len(v.listed()))
}

// listed returns the values of the selected part.
func (v *parts) listed() []engine.PatternValue {
	return slices.DeleteFunc(slices.Clone(v.values.Value), func(value engine.PatternValue) bool { return value.Place != v.place })
}

func (v *parts) Stop()         { v.values.Stop() }
func (*parts) Type(tea.KeyMsg) {}

func (v *parts) Actions() []pane.Action {
	count := strings.Count(v.pattern.Pattern, draw.Variable)
	turn := func(by int) func() { return func() { v.place, v.cursor = (v.place-1+by+count)%count+1, pane.Cursor{} } }
	return append([]pane.Action{
		pane.Act("Filter for this value", v.filter(pane.Scope.And), "enter", "+").Hinted("filter"),
		pane.Act("Filter against this value", v.filter(pane.Scope.Without), "-").Hinted("exclude"),
		pane.Act("The next variable part", turn(1), "tab", "l", "right").Hinted("next part").When(count > 1),
		pane.Act("The previous variable part", turn(-1), "shift+tab", "h", "left").When(count > 1),
		pane.Act("Close", v.env.Close, "esc", "q").Hinted("close"),
	}, v.cursor.Actions(len(v.listed()))...)
}

func (v *parts) filter(narrow func(pane.Scope, *query.Node) pane.Scope) func() {
	return func() {
		if values := v.listed(); len(values) > 0 {
			v.env.Close()
			v.env.Browse(narrow(v.scope, pane.Term(values[v.cursor.Index].Query)))
		}
	}
}

func (v *parts) Draw(screen []draw.Line, size draw.Size) {
	width, values := draw.DialogWidth(size, 90), v.listed()
	var pattern draw.Line
	for place, fixed := range strings.Split(draw.Start(v.pattern.Pattern, 4*width), draw.Variable) {
		switch place {
		case 0:
		case v.place:
			pattern = pattern.Add(draw.Match, draw.Variable)
		default:
			pattern = pattern.Add(draw.Caution, draw.Variable)
		}
		pattern = pattern.Add(draw.Plain, fixed)
	}
	head := draw.Indent(append(pattern.Wrap(width, 3), draw.Repeat(draw.Muted, "─", width)), 1)
	list := draw.Size{Width: width + 2, Height: max(min(valueRows, size.Height-len(head)-4), 1)}
	box := draw.Panel("Values", true)
	rows := v.values.Placeholder(list)
	if rows == nil {
		rows = v.cursor.View(list, pane.Rows{Count: len(values), Focused: true, Open: v.filter(pane.Scope.And), Row: func(i int) draw.Line {
			value := values[i]
			return draw.Ranked(draw.Text(draw.Plain, draw.Start(value.Value, 4*width)), value.Count, values[0].Count, width)
		}})
		if len(values) == topValues {
			box.Note = draw.Text(draw.Muted, "the "+draw.Count(topValues)+" commonest")
		}
		box.Status = v.cursor.Position(len(values))
	}
	content := slices.Concat(head, draw.Fill(rows, list.Height))
	draw.Float(screen, size, box.Around(content, draw.Size{Width: width + 4, Height: len(content) + 2}))
}
