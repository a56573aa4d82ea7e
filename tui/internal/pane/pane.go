// Package pane is what every part of the screen is built from: the contract with
// the root, keys as data, background reads, a cursor over rows and a text field.
package pane

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/stage"
	"github.com/shardlog/shardlog/tui/internal/draw"
)

// Pane is one of the numbered views.
type Pane interface {
	// Sync runs after every event while the pane is shown. It starts whatever
	// reads the scope, the store's state or the pane's own cursor now call for.
	Sync(size draw.Size)
	// Actions lists what keys do at present.
	Actions() []Action
	View(size draw.Size) []draw.Line
}

// Dialog lies over the views and takes every key.
type Dialog interface {
	// Sync is as a pane's, but the size is that of the screen.
	Sync(size draw.Size)
	Actions() []Action
	// Type receives the keys that no action claims.
	Type(key tea.KeyMsg)
	// Draw paints over the screen, which is of that size.
	Draw(screen []draw.Line, size draw.Size)
	// Stop cancels the dialog's reads, when it closes.
	Stop()
}

// Host is the root, as a pane sees it. Its methods take effect at once, and not as
// messages would, so that keys typed ahead reach the dialog that an earlier key opened.
type Host interface {
	Scope() Scope
	State() engine.State
	// Browse shows the logs in another scope, from their start.
	Browse(Scope)
	// Adjust changes the scope, and leaves the view and its cursor where they are.
	Adjust(Scope)
	// Preview tries a scope out, until Adjust keeps it or Revert drops it.
	Preview(Scope)
	Revert()

	Open(Dialog)
	// Close closes the topmost dialog.
	Close()
	Notify(text string)
	Fail(err error)
	// Lacks reports the error that came with something on the screen. It holds until the next event.
	Lacks(err error)
	// Attempt rises when it is time to try failed reads again.
	Attempt() int
	// Copy puts text on the terminal's clipboard, and says what it was.
	Copy(what, text string)

	// Changed reports a write to the store.
	Changed()
	// Erased reports that a filter's entries were deleted or anonymised. The screen forgets what the filter named.
	Erased(engine.Filter)
}

// Env is what every pane is given. It never changes.
type Env struct {
	Host
	Source    engine.Source
	Zone      *time.Location
	Runner    *Runner
	Temporary bool
}

// Staged returns the source for reads of the scope, whose query may have stages.
func (e Env) Staged() engine.Source { return stage.Over(e.Source) }

// Now returns the present, by the source's clock if it has one.
func (e Env) Now() time.Time {
	if clock, ok := e.Source.(interface{ Now() time.Time }); ok {
		return clock.Now()
	}
	return time.Now()
}

// ReadOnly reports that the source was opened to refuse changes.
func (e Env) ReadOnly() bool {
	source, ok := e.Source.(interface{ ReadOnly() bool })
	return ok && source.ReadOnly()
}

// Writable reports whether the screen may offer to change the source.
func (e Env) Writable() bool { return !e.Temporary && !e.ReadOnly() }

// Erasable reports whether the screen may offer to erase.
func (e Env) Erasable() bool {
	_, erases := e.Source.(engine.Eraser)
	return erases && e.Writable()
}
