package tui

import (
	"slices"
	"strconv"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/erase"
	"github.com/shardlog/shardlog/tui/internal/export"
	"github.com/shardlog/shardlog/tui/internal/filters"
	"github.com/shardlog/shardlog/tui/internal/help"
	"github.com/shardlog/shardlog/tui/internal/pane"
	"github.com/shardlog/shardlog/tui/internal/person"
	"github.com/shardlog/shardlog/tui/internal/picker"
	"github.com/shardlog/shardlog/tui/internal/recall"
	"github.com/shardlog/shardlog/tui/internal/search"
)

// terminalActions work everywhere, even in a text field.
func (a *app) terminalActions() []pane.Action {
	ask := func(command tea.Cmd) func() { return func() { a.command = command } }
	return []pane.Action{
		pane.Act("Quit", ask(tea.Quit), "ctrl+c"),
		pane.Act("Suspend", ask(tea.Suspend), "ctrl+z"),
		pane.Act("Redraw", ask(tea.ClearScreen), "ctrl+l"),
	}
}

func (a *app) scopeActions() []pane.Action {
	with := func(do func(pane.Env)) func() { return func() { do(a.env) } }
	return []pane.Action{
		pane.Act("Search", a.search, "/").Hinted("search"),
		pane.Act("Compare: what changed?", a.logs.Compare, "=").Hinted("compare"),
		pane.Act("Filter by time", with(filters.PickTime), "t").Hinted("time"),
		pane.Act("Filter by user", with(filters.PickUser), "u").Hinted("user"),
		pane.Act("Filter by level", with(filters.PickLevel), "L"),
		pane.Act("Filter by instance", with(filters.PickInstance), "I"),
		pane.Act("Drop the last filter", with(filters.DropLast), "x"),
		pane.Act("Drop every filter", func() { a.Adjust(pane.Scope{}) }, "X"),
		pane.Act("Back to the filter before", a.back, "esc"),
	}
}

func (a *app) appActions() []pane.Action {
	actions := []pane.Action{
		pane.Act("Export the matches", func() { export.Open(a.env, a.request(), a.columns()) }, "S").Hinted("export"),
		pane.Act("Copy this view as a command", a.copyCommand, "Y"),
		pane.Act("Delete or anonymize", a.askErase, "D").Hinted("delete").When(a.env.Erasable()),
		pane.Act("", a.explainNoErase, "D"),
		pane.Act("Look up a user", func() { filters.AskUser(a.env, "Look up a user", func(user string) { person.Open(a.env, user) }) }),
		pane.Act("Save this view", a.askViewName),
		pane.Act("Clear the query history", a.memory.ClearHistory),
		pane.Act("Commands and saved views", a.palette, ":", "ctrl+k"),
	}
	for i, t := range a.tabs {
		actions = append(actions, pane.Act("Show "+t.name, func() { a.tab = i }, strconv.Itoa(i+1)))
	}
	turn := func(by int) func() { return func() { a.tab = (a.tab + by + len(a.tabs)) % len(a.tabs) } }
	return append(actions,
		pane.Act("Next view", turn(1), "tab"),
		pane.Act("Previous view", turn(-1), "shift+tab"),
		pane.Act("Help", a.help, "?"),
		pane.Act("Quit", func() { a.command = tea.Quit }, "q"),
	)
}

func (a *app) search() { search.Open(a.env, a.memory) }

func (a *app) help() {
	current := a.current()
	help.Open(a.env,
		help.Section{Title: current.name, Actions: current.Actions()},
		help.Section{Title: "Filter", Actions: a.scopeActions()},
		help.Section{Title: "Everywhere", Actions: a.appActions()})
}

// request returns the read that gives what the first view shows: entries, or rows.
func (a *app) request() engine.Request {
	if a.scope.MakesRows() {
		return engine.Request{Filter: a.scope.Filter}
	}
	return a.logs.Request()
}

func (a *app) columns() []string {
	if a.scope.MakesRows() {
		return nil
	}
	return a.logs.Columns()
}

func (a *app) copyCommand() {
	command, err := export.Command(a.flags, a.request(), a.columns(), a.env.Zone)
	switch {
	case err != nil:
		a.Fail(err)
	case slices.Contains(a.flags, Flag{Name: "file", Value: "-"}):
		a.Copy("a command to pipe the same log into: "+command, command)
	default:
		a.Copy(command, command)
	}
}

// eraseChoices proposes the user that the screen is about.
func (a *app) eraseChoices() []picker.Item {
	if len(a.scope.Users) == 1 {
		return erase.Choices(a.env, a.scope.Users[0])
	}
	return erase.Choices(a.env, a.logs.User())
}

func (a *app) askErase() {
	picker.Open(a.env, picker.Options{Title: "Delete or anonymize", Placeholder: "user, time or filter", Items: a.eraseChoices()})
}

func (a *app) explainNoErase() {
	switch {
	case a.env.Temporary:
		a.Notify("This store is a temporary copy, which is removed when you quit")
	case a.env.ReadOnly():
		a.Notify("This store is open read-only")
	default:
		a.Notify("The screen cannot erase in this store; use shardlog delete")
	}
}

func (a *app) askViewName() {
	picker.Open(a.env, picker.Options{Title: "Save this view", Placeholder: "a name", Typed: func(name string) (picker.Item, error) {
		return picker.Item{Label: "Save as " + name, Note: filters.Describe(a.scope, a.env.Zone), Pick: func() {
			if a.memory.Lasts() {
				a.Notify("Saved " + name + "; : opens it")
			} else {
				a.Notify("Saved " + name + " until you quit; : opens it")
			}
			if err := a.memory.Save(recall.View{Name: name, Scope: a.scope, Columns: a.logs.Columns()}); err != nil {
				a.Fail(err)
			}
		}}, nil
	}})
}

// palette offers the saved views, then every action that is more than a motion.
func (a *app) palette() {
	var items, last []picker.Item
	for _, view := range a.memory.Views() {
		items = append(items, picker.Item{Label: "View: " + view.Name, Style: draw.Accent, Note: filters.Describe(view.Scope, a.env.Zone), Pick: func() {
			a.logs.SetColumns(view.Columns)
			a.Browse(view.Scope)
		}})
		last = append(last, picker.Item{Label: "Discard the view " + view.Name, Pick: func() { a.memory.Discard(view.Name) }})
	}
	for _, action := range a.actions() {
		if action.Help().Desc != "" && !action.Motion && action.Help().Key != ":" {
			items = append(items, picker.Item{Label: action.Help().Desc, Note: action.Help().Key, Pick: action.Do})
		}
	}
	if a.env.Erasable() {
		items = append(items, a.eraseChoices()...)
	}
	picker.Open(a.env, picker.Options{Title: "Commands", Placeholder: "type to narrow", Items: slices.Concat(items, last)})
}
