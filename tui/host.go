package tui

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

// The methods in this file, and those of the trail, make the root a [pane.Host].

// clipboardBytes is below what terminals and multiplexers drop without a word.
const clipboardBytes = 512 << 10

func (a *app) State() engine.State { return a.state }

func (a *app) Open(dialog pane.Dialog) { a.dialogs = append(a.dialogs, dialog) }

func (a *app) Close() {
	if dialog := a.dialog(); dialog != nil {
		dialog.Stop()
		a.dialogs = a.dialogs[:len(a.dialogs)-1]
	}
}

func (a *app) Notify(text string) { a.notice, a.failed = draw.Text(draw.Accent, text), false }

func (a *app) Fail(err error) {
	a.failed = true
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
	change := engine.Change{Delete: []engine.Filter{filter}, People: filter.People}
	traces := change.Traces()
	a.memory.Forget(traces)
	mentions := func(s pane.Scope) bool { return traces.Names(s.Query + " " + strings.Join(s.Users, " ")) }
	a.stops = slices.DeleteFunc(a.stops, func(s stop) bool { return mentions(s.scope) })
	if mentions(a.scope) {
		a.scope.Query, a.scope.Users, a.scope.Mentions = "", nil, false
	}
}

func (a *app) Changed() {
	source := a.env.Source
	a.env.Runner.Go(func(ctx context.Context) pane.Reply {
		state, err := source.State(ctx)
		return func() {
			if !pane.Usable(err) || state.Generation >= a.state.Generation { // the poll may have got further
				a.observe(state, err)
			}
		}
	})
}

// observe takes a state in. The panes compare its generation with that of what they show.
func (a *app) observe(state engine.State, err error) {
	a.polling.Set(a, err)
	if pane.Usable(err) {
		state.Watermark = engine.Advance(a.state.Watermark, state.Watermark, err)
		a.state = state
	}
}
