// Package help lists the keys, from the same actions that they run, and the forms of a query.
package help

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

// Section is a titled list of actions.
type Section struct {
	Title   string
	Actions []pane.Action
}

const (
	narrowest = 37 // of a column: two fit in 80
	widest    = 46
	columnGap = 2
)

type dialog struct {
	env      pane.Env
	sections []Section
	text     pane.Scroller
}

// Open shows the help. The sections' motions are gathered in one of their own.
func Open(env pane.Env, sections ...Section) {
	motions := Section{Title: "Move"}
	for i, section := range sections {
		sections[i].Actions = nil
		for _, action := range section.Actions {
			switch {
			case action.Help().Key == "" || action.Help().Desc == "":
			case action.Motion:
				motions.Actions = append(motions.Actions, action)
			default:
				sections[i].Actions = append(sections[i].Actions, action)
			}
		}
	}
	sections = slices.DeleteFunc(append(sections, motions), func(s Section) bool { return len(s.Actions) == 0 })
	env.Open(&dialog{env: env, sections: sections})
}

func (d *dialog) Actions() []pane.Action {
	return append([]pane.Action{pane.Act("Close", d.env.Close, "esc", "?", "q", "enter").Hinted("close")}, d.text.Actions()...)
}

func (*dialog) Sync(draw.Size)  {}
func (*dialog) Stop()           {}
func (*dialog) Type(tea.KeyMsg) {}

// Draw puts each section under the column that is shortest so far.
func (d *dialog) Draw(screen []draw.Line, size draw.Size) {
	room := size.Width - 4 + columnGap
	columns := make([][]draw.Line, max(min(room/(narrowest+columnGap), 3), 1))
	width := min(room/len(columns)-columnGap, widest)
	add := func(block []draw.Line) {
		shortest := 0
		for i := range columns {
			if len(columns[i]) < len(columns[shortest]) {
				shortest = i
			}
		}
		columns[shortest] = append(append(columns[shortest], block...), nil)
	}
	for _, section := range d.sections {
		add(keys(section, width))
	}
	add(queryForms(width))

	var lines []draw.Line
	for i, column := range columns {
		lines = draw.Fill(lines, max(len(lines), len(column)-1))
		draw.Place(lines, column, i*(width+columnGap), 0)
	}
	outer := draw.Size{Width: len(columns)*(width+columnGap) - columnGap + 4, Height: min(len(lines)+2, size.Height)}
	draw.Float(screen, size, d.text.View(draw.Panel("Help", true), lines, outer))
}

func keys(section Section, width int) []draw.Line {
	lines, keysWidth := []draw.Line{draw.Heading(section.Title, width)}, max(width-31, 7)
	for _, action := range section.Actions {
		keysWidth = max(keysWidth, len([]rune(action.Help().Key))+1)
	}
	for _, action := range section.Actions {
		names := action.Help().Key
		for _, key := range action.Keys()[1:] {
			if more := names + " " + pane.KeyName(key); len([]rune(more)) < keysWidth {
				names = more
			}
		}
		lines = append(lines, draw.Text(draw.Title, names).Fit(keysWidth).Add(draw.Plain, action.Help().Desc).Clip(width))
	}
	return lines
}

func queryForms(width int) []draw.Line {
	lines := []draw.Line{draw.Heading("Queries", width)}
	for _, form := range [][2]string{
		{`timeout "two words"`, "in any value"},
		{"http.status:500", "a whole value"},
		{"path:/api/* stack:*", "glob, presence"},
		{"durationMs:>=250", "a number"},
		{"level:>=warn", "severity"},
		{"service:(cart OR pay)", "a set"},
		{"ip:10.2.0.0/16", "a network"},
		{`path:~"^/v[12]/"`, "a regexp"},
		{"a b  a OR b  -a  ( )", "and, or, not"},
		{"| stats count by 5m", "rows, a chart"},
		{"| sort -ms | head 10", "the slowest"},
		{`| extract "by <who> "`, "a new field"},
	} {
		lines = append(lines, draw.Text(draw.Name, form[0]).Fit(23).Add(draw.Plain, form[1]).Clip(width))
	}
	return lines
}
