package tui

import (
	"github.com/shardlog/shardlog/tui/internal/logs"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

const trailLength = 100

// trail is the scope, and the way back from it.
type trail struct {
	scope     pane.Scope
	stops     []stop
	previewed *stop // where a preview began
}

// stop is what Esc returns to.
type stop struct {
	scope pane.Scope
	place logs.Place
	tab   int
}

func (a *app) Scope() pane.Scope { return a.scope }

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
		a.logs.Seek(logs.Place{})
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
