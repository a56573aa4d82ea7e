package tui

import (
	"cmp"
	"io"
	"slices"
	"sync/atomic"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/retention"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/fields"
	"github.com/shardlog/shardlog/tui/internal/logs"
	"github.com/shardlog/shardlog/tui/internal/pane"
	"github.com/shardlog/shardlog/tui/internal/patterns"
	"github.com/shardlog/shardlog/tui/internal/recall"
	"github.com/shardlog/shardlog/tui/internal/results"
	"github.com/shardlog/shardlog/tui/internal/rules"
	"github.com/shardlog/shardlog/tui/internal/shards"
)

// app is the root model.
type app struct {
	env      pane.Env
	title    string
	flags    []Flag
	terminal io.Writer // for the clipboard
	keyboard keyboard
	painter  *draw.Painter
	size     draw.Size
	screen   []draw.Line // the last frame, which takes the clicks
	command  tea.Cmd     // what an action asks of Bubble Tea

	memory  *recall.Memory
	logs    *logs.Model
	results *results.Model
	tabs    []tab
	tab     int
	dialogs []pane.Dialog

	state engine.State
	trail

	notice  draw.Line
	failed  bool // the notice is of an error
	loading string
	loadErr error

	lack     lack
	polling  pane.Trouble
	attempt  int
	retrying atomic.Bool // tells the watcher that the lack may pass
}

type tab struct {
	name string
	pane.Pane
	scoped bool // it shows the scope's entries, and not the store's parts
}

const logsTab = 0

func newApp(o Options, runner *pane.Runner, terminal io.Writer, painter *draw.Painter) (*app, error) {
	state, err := o.Source.State(runner.Context())
	if !pane.Usable(err) {
		return nil, err
	}
	a := &app{title: o.Title, flags: o.Flags, terminal: terminal, painter: painter, state: state}
	a.scope = pane.Scope{Filter: o.Filter}
	a.env = pane.Env{Host: a, Source: o.Source, Zone: cmp.Or(o.Zone, time.Local), Runner: runner, Temporary: o.Temporary}
	a.polling.Set(a, err)
	a.memory = recall.New(a.env, o.History)
	a.logs = logs.New(a.env, a.memory, cmp.Or(o.PageSize, engine.DefaultPageSize))
	a.results = results.New(a.env, a.logs)
	a.tabs = []tab{
		{"Logs", a.logs, true},
		{"Fields", fields.New(a.env, a.logs.ToggleColumn, a.logs.WhyEmpty), true},
		{"Patterns", patterns.New(a.env, a.logs.Total, a.logs.WhyEmpty), true},
	}
	if inspector, ok := o.Source.(engine.Inspector); ok && !o.Temporary {
		a.tabs = append(a.tabs, tab{"Shards", shards.New(a.env, inspector), false})
	}
	if keeper, ok := o.Source.(retention.Keeper); ok && !o.Temporary {
		a.tabs = append(a.tabs, tab{"Retention", rules.New(a.env, keeper), false})
	}
	if o.Load != nil {
		a.load(o.Load)
	}
	a.sync() // the first page is read while the terminal is set up
	return a, nil
}

// Init implements tea.Model.
func (a *app) Init() tea.Cmd { return a.env.Runner.Next }

// Update implements tea.Model.
func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	a.command = nil
	switch msg := msg.(type) {
	case pane.Reply:
		msg()
		a.command = tea.Batch(a.command, a.env.Runner.Next)
	case tea.WindowSizeMsg:
		a.size = draw.Size{Width: msg.Width, Height: msg.Height}
	case tea.ResumeMsg:
		a.command = tea.EnableMouseCellMotion
	case tea.MouseMsg:
		a.mouse(msg)
	case tea.KeyMsg:
		for _, key := range a.keyboard.separate(msg) {
			a.press(key.String(), &key)
			a.sync()
		}
		return a, a.command
	}
	a.sync()
	return a, a.command
}

// press routes a key. The wheel has a name, but no message for a dialog to take as text.
func (a *app) press(name string, key *tea.KeyMsg) {
	a.notice = nil
	if pane.Dispatch(a.terminalActions(), name) || pane.Dispatch(a.actions(), name) || key == nil {
		return
	}
	if key.Paste && a.dialog() == nil {
		a.search() // pasted text is never run as keys
	}
	if dialog := a.dialog(); dialog != nil {
		dialog.Type(*key)
	}
}

func (a *app) mouse(msg tea.MouseMsg) {
	switch {
	case msg.Button == tea.MouseButtonWheelUp:
		a.press(pane.WheelUp, nil)
	case msg.Button == tea.MouseButtonWheelDown:
		a.press(pane.WheelDown, nil)
	case msg.Button == tea.MouseButtonLeft && msg.Action == tea.MouseActionPress && msg.Y >= 0 && msg.Y < len(a.screen):
		a.notice = nil
		a.screen[msg.Y].Click(msg.X)
	}
}

// current returns the view on the screen. A query's rows take the place of the logs.
func (a *app) current() tab {
	if a.tab == logsTab && a.scope.MakesRows() {
		return tab{"Rows", a.results, true}
	}
	return a.tabs[a.tab]
}

// dialog returns the topmost dialog, or nil.
func (a *app) dialog() pane.Dialog {
	if len(a.dialogs) == 0 {
		return nil
	}
	return a.dialogs[len(a.dialogs)-1]
}

// actions returns what keys do now, in the order in which they are tried.
func (a *app) actions() []pane.Action {
	if dialog := a.dialog(); dialog != nil {
		return dialog.Actions()
	}
	return slices.Concat(a.current().Actions(), a.scopeActions(), a.appActions())
}

func (a *app) sync() {
	a.lack = lack{}
	a.polling.Report(a)
	for dialog := pane.Dialog(nil); dialog != a.dialog(); { // one may close, or open another
		if dialog = a.dialog(); dialog != nil {
			dialog.Sync(a.dialogSize())
		}
	}
	a.logs.Sync(a.bodySize()) // always, since the filter bar shows its count
	if current := a.current(); current.Pane != a.logs {
		current.Sync(a.bodySize())
	}
	if !a.scope.MakesRows() {
		a.results.Stop()
	}
	a.memory.Sync()
	if wasRetrying := a.retrying.Swap(a.lack.mayPass()); wasRetrying && !a.lack.mayPass() && a.failed {
		a.notice = nil // the error has passed
	}
}
