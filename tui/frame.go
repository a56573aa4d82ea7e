package tui

import (
	"slices"
	"strconv"

	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/filters"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

var smallest = draw.Size{Width: 40, Height: 10}

// From this width on, the first and the last line say more.
const roomy = 100

// bodySize is the screen without the tabs, the filter bar and the status line.
func (a *app) bodySize() draw.Size {
	return draw.Size{Width: a.size.Width, Height: a.size.Height - 3}
}

// dialogSize is the screen without the status line.
func (a *app) dialogSize() draw.Size {
	return draw.Size{Width: a.size.Width, Height: a.size.Height - 1}
}

// View implements tea.Model.
func (a *app) View() string {
	a.screen = a.frame()
	return a.painter.Paint(a.screen)
}

func (a *app) frame() []draw.Line {
	if a.size.Width < smallest.Width || a.size.Height < smallest.Height {
		return []draw.Line{draw.Text(draw.Muted, "The window is too small").Clip(a.size.Width)}
	}
	above := a.dialogSize()
	screen := draw.Fill(append([]draw.Line{a.header(), a.filterBar()}, a.current().View(a.bodySize())...), above.Height)
	if len(a.dialogs) > 0 {
		for y, line := range screen {
			screen[y] = line.Inert()
		}
		a.dialog().Draw(screen, above)
	}
	status := a.status()
	return append(screen[:a.size.Height-len(status)], status...)
}

func (a *app) header() draw.Line {
	var line draw.Line
	if a.size.Width >= roomy {
		line = draw.Text(draw.Accent, " ▞ ").Add(draw.Strong, "shardlog  ")
	}
	for i, t := range a.tabs {
		label := draw.Text(draw.Muted, " "+strconv.Itoa(i+1)+" ").Add(draw.Plain, t.name+" ")
		if i == a.tab {
			label = draw.Space(1).Add(draw.Style{Color: draw.Cyan, Bold: true, Underline: true}, strconv.Itoa(i+1)+" "+t.name).Join(draw.Space(1))
		}
		line = line.Join(label.OnClick(func() { a.tab = i }))
	}
	facts := draw.Text(draw.Muted, "  "+a.env.Now().In(a.env.Zone).Format("MST")+" ")
	switch {
	case a.env.Temporary && a.size.Width < roomy:
		facts = draw.Text(draw.Caution, "  temp").Join(facts) // the file's name needs the room
	case a.env.Temporary:
		facts = draw.Text(draw.Caution, "  temporary").Join(facts)
	case a.env.ReadOnly():
		facts = draw.Text(draw.Caution, "  read-only").Join(facts)
	}
	room := a.size.Width - line.Width() - facts.Width() - 1
	title := draw.Text(draw.Plain, a.title)
	if excess := title.Width() - room; excess > 0 { // the end of a path says the most
		title = draw.Text(draw.Muted, "…").Join(title.Skip(excess + 1)).Clip(room)
	}
	return line.Join(title.Join(facts).Right(a.size.Width - line.Width())).Clip(a.size.Width)
}

// count says how many entries match. The cursor's place is here too, and not on the
// list's border, whose line is three times the bytes to send again at every move.
func (a *app) count() draw.Line {
	total, known := a.logs.Total()
	switch {
	case a.logs.Failed():
		return nil
	case !known:
		return draw.Text(draw.Muted, "counting… ")
	}
	var line draw.Line
	if number, known := a.logs.Number(); known && number <= total && a.current().Pane == a.logs && a.dialog() == nil {
		line = draw.Text(draw.Muted, draw.Count(number)+" of ")
	}
	if a.scope.IsZero() {
		return line.Add(draw.Strong, draw.Entries(total)+" ")
	}
	return line.Add(draw.Strong, draw.Counted(total, "match", "matches")+" ")
}

func (a *app) filterBar() draw.Line {
	count := a.lack.badge(a.size.Width / 3).Join(a.count())
	bar := filters.Bar(a.env, a.size.Width-count.Width(), a.search).Join(count)
	if !a.current().scoped {
		return bar.Restyle(func(draw.Style) draw.Style { return draw.Muted })
	}
	return bar
}

// status is the last line: a notice until the next key, else hints. A long notice covers the lines above.
func (a *app) status() []draw.Line {
	if a.notice != nil {
		return draw.Indent(a.notice.Wrap(a.size.Width-2, 3), 1)
	}
	if dialog := a.dialog(); dialog != nil {
		return []draw.Line{pane.Hints(dialog.Actions(), a.size.Width)}
	}
	current := a.current()
	actions := current.Actions()
	if current.scoped && !slices.ContainsFunc(actions, func(action pane.Action) bool { return action.Help().Key == "esc" }) {
		actions = slices.Concat(a.scopeActions(), actions, a.appActions())
	}
	right := pane.Hints([]pane.Action{
		pane.Act("", a.palette, ":").Hinted("commands").When(a.size.Width >= roomy),
		pane.Act("", a.help, "?").Hinted("help"),
	}, a.size.Width)
	if a.loading != "" {
		right = draw.Text(draw.Caution, a.loading+" ").Clip(a.size.Width / 2).Join(right)
	}
	return []draw.Line{draw.Spread(pane.Hints(actions, a.size.Width-right.Width()-1), right, a.size.Width)}
}
