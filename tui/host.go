package tui

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/tui/draw"
	"github.com/shardlog/shardlog/tui/pane"
)

// The methods in this file make the root a [pane.Host].

const (
	trailLength = 100
	// clipboardBytes is below what terminals and multiplexers drop without a word.
	clipboardBytes = 512 << 10
)

// trail is the scope, and the way back from it.
type trail struct {
	scope     pane.Scope
	stops     []stop
	previewed *stop // where a preview began
}

// stop is what Esc returns to.
type stop struct {
	scope pane.Scope
	place entry.Cursor
	tab   int
}

func (a *app) Scope() pane.Scope   { return a.scope }
func (a *app) State() engine.State { return a.state }

// here is the stop that the next change of scope leaves behind.
func (a *app) here() stop {
	if a.previewed != nil {
		return *a.previewed
	}
	return stop{a.scope, a.logs.Place(), a.tab}
}

func (a *app) Preview(scope pane.Scope) {
	here := a.here()
	if scope.Key() != a.scope.Key() {
		a.logs.Seek(entry.Cursor{})
	}
	a.scope, a.previewed = scope, &here
	if !a.tabs[a.tab].scoped {
		a.tab = logsTab
	}
}

func (a *app) Adjust(scope pane.Scope) {
	if here := a.here(); here.scope.Key() != scope.Key() {
		a.stops = append(a.stops[max(len(a.stops)-trailLength, 0):], here)
	}
	a.scope, a.previewed = scope, nil
}

func (a *app) Browse(scope pane.Scope) {
	a.Preview(scope)
	a.Adjust(scope)
	a.tab = logsTab
}

func (a *app) Revert() {
	if a.previewed != nil {
		a.returnTo(*a.previewed)
	}
}

func (a *app) back() {
	if last := len(a.stops) - 1; last >= 0 && a.tabs[a.tab].scoped {
		a.returnTo(a.stops[last])
		a.stops = a.stops[:last]
	} else {
		a.tab = logsTab
	}
}

func (a *app) returnTo(s stop) {
	a.scope, a.tab, a.previewed = s.scope, s.tab, nil
	a.logs.Seek(s.place)
}

func (a *app) Open(dialog pane.Dialog) { a.dialogs = append(a.dialogs, dialog) }

func (a *app) Close() {
	if dialog := a.dialog(); dialog != nil {
		dialog.Stop()
		a.dialogs = a.dialogs[:len(a.dialogs)-1]
	}
}

func (a *app) Notify(text string) { a.notice = draw.Text(draw.Accent, text) }

func (a *app) Fail(err error) {
	a.damaged = a.damaged || pane.Usable(err)
	a.notice = draw.Text(draw.Danger, "✗ ").Add(draw.Style{Color: draw.Red}, strings.ReplaceAll(err.Error(), "\n", "; "))
}

func (a *app) Copy(what, text string) {
	if len(text) > clipboardBytes {
		a.Fail(fmt.Errorf("%s is too large for a terminal's clipboard; S exports to a file", what))
		return
	}
	// One write, which a file keeps apart from the renderer's.
	if _, err := io.WriteString(a.terminal, ansi.SetSystemClipboard(text)); err != nil {
		a.Fail(err)
		return
	}
	a.Notify("Copied " + what)
}

func (a *app) Erased(filter engine.Filter) {
	a.memory.Forget(filter)
	mentions := func(s pane.Scope) bool { return a.memory.Barred(s.Query + " " + strings.Join(s.Users, " ")) }
	a.stops = slices.DeleteFunc(a.stops, func(s stop) bool { return mentions(s.scope) })
	if mentions(a.scope) {
		a.scope.Query, a.scope.Users, a.scope.Mentions = "", nil, false
	}
}

func (a *app) Changed() {
	store := a.env.Store
	a.env.Runner.Go(func(context.Context) pane.Reply {
		state, err := store.State()
		return func() {
			if err != nil || state.Generation > a.state.Generation { // the poll may have got further
				a.observe(state, err)
			}
		}
	})
}

// observe takes a state in. The panes compare its generation with that of what they show.
func (a *app) observe(state engine.State, err error) {
	if err != nil {
		a.Fail(err)
		return
	}
	a.state, a.damaged = state, a.damaged && state.Generation == a.state.Generation
}
