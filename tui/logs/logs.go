// Package logs is the main view: the matches in a list of bounded size, with
// their histogram above and the selected entry's details beside them.
package logs

import (
	"context"
	"slices"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/tui/details"
	"github.com/shardlog/shardlog/tui/draw"
	"github.com/shardlog/shardlog/tui/pane"
	"github.com/shardlog/shardlog/tui/recall"
	"github.com/shardlog/shardlog/tui/timeline"
)

// Model is the view.
type Model struct {
	env      pane.Env
	memory   *recall.Memory
	timeline *timeline.Model
	table    table
	unknown  pane.Read[[]engine.UnknownField]

	matches *list
	context *list        // the neighbours of one match, while they are shown instead
	anchor  entry.Cursor // that match
	details *details.Model

	scope   string // the key of the scope that matches was opened on
	seek    *target
	waiting []func() // keys that were typed ahead of the histogram
	follow  bool
	filling bool // an import is filling a temporary store

	drawnVersion int
}

// New returns the view, which reads nothing until Sync.
func New(env pane.Env, memory *recall.Memory, pageSize int) *Model {
	return &Model{
		env: env, memory: memory, timeline: timeline.New(env),
		table:   table{zone: env.Zone},
		matches: &list{env: env, source: source{store: env.Store, pageSize: pageSize}},
	}
}

// Place returns where the cursor is among the matches. The zero place is their top.
func (m *Model) Place() entry.Cursor {
	if l := m.matches; l.opening == nil && l.at == 0 && !l.moreAbove {
		return entry.Cursor{}
	}
	return m.matches.here().place
}

// Seek sends the cursor to a place at the next Sync, in whatever the scope is by then.
func (m *Model) Seek(place entry.Cursor) {
	m.seek, m.waiting = &target{place, down}, nil
	if place.IsZero() {
		m.seek.side = up
	}
}

// User returns the user of the selected entry, or "".
func (m *Model) User() string {
	e, _ := m.list().selected()
	return e.User
}

// Filling says whether the store is being filled. Meanwhile the list follows, until the user moves.
func (m *Model) Filling(filling bool) {
	if !filling && m.follow {
		m.matches.reopen(m.matches.newest()) // the last commit is still to be shown
	}
	m.filling, m.follow = filling, filling
}

// Total returns the number of matches, once that is known.
func (m *Model) Total() (int64, bool) { return m.timeline.Total() }

// Number returns which match the cursor is on, from 1, if that is known.
func (m *Model) Number() (int64, bool) {
	number, known := m.matches.number()
	return number, known && m.context == nil
}

// Failed reports that the matches could not be counted.
func (m *Model) Failed() bool { return m.timeline.Failed() }

// Columns returns the fields that have a column of their own.
func (m *Model) Columns() []string { return slices.Clone(m.table.columns) }

// SetColumns replaces the columns.
func (m *Model) SetColumns(fields []string) {
	m.table.columns = slices.Clone(fields)
	m.table.reset()
}

// ToggleColumn gives a field a column, or takes it away.
func (m *Model) ToggleColumn(field string) {
	if m.table.toggleColumn(field) {
		m.env.Notify(field + " is now a column; C again removes it")
	} else {
		m.env.Notify(field + " is no longer a column")
	}
}

// Request returns the read that the list of matches shows.
func (m *Model) Request() engine.Request {
	return engine.Request{Filter: m.env.Scope().Filter, OldestFirst: m.matches.oldestFirst}
}

// list returns the list on the screen.
func (m *Model) list() *list {
	if m.context != nil {
		return m.context
	}
	return m.matches
}

// Sync reads the first page first, and what describes the matches after it.
func (m *Model) Sync(size draw.Size) {
	scope := m.env.Scope()
	if key := scope.Key(); key != m.scope || m.seek != nil {
		m.rescope(scope, key)
	}
	m.list().sync(m.follow)
	if m.matches.opening == nil && size.Width > 0 {
		m.timeline.Sync(size.Width)
		m.explainEmptiness(scope)
		if _, charted := m.Total(); charted && m.list().settled() && len(m.waiting) > 0 {
			do := m.waiting[0]
			m.waiting = m.waiting[1:]
			do()
			m.Sync(size)
		}
	}
	if m.details != nil {
		if e, ok := m.list().selected(); ok {
			m.details.Show(e, m.table.search)
		} else if m.list().opening == nil {
			m.details = nil
		}
	}
}

func (m *Model) rescope(scope pane.Scope, key string) {
	m.leaveContext()
	t := m.matches.here()
	if m.seek != nil {
		t, m.details = *m.seek, nil
	}
	if m.follow {
		t = m.matches.newest()
	}
	if key != m.scope {
		m.timeline.Stop()
	}
	m.scope, m.seek, m.matches.filter = key, nil, scope.Filter
	m.matches.reopen(t)
	m.unknown.Stop()

	search, err := query.Parse(scope.Query)
	if err != nil {
		search = &query.Node{} // the read reports the error
	}
	m.table.search, m.table.pan = search, 0
	m.table.reset()
}

func (m *Model) explainEmptiness(scope pane.Scope) {
	if len(m.matches.entries) > 0 || m.matches.err != nil || len(m.table.search.Paths()) == 0 {
		return
	}
	store := m.env.Store
	m.unknown.Want(m.env, scope.Query, func(ctx context.Context) ([]engine.UnknownField, error) {
		return store.UnknownFields(ctx, scope.Query)
	})
}

func (m *Model) enterContext(e entry.Entry) {
	m.leaveContext()
	source := m.matches.source
	source.filter = engine.Filter{}
	m.context = &list{env: m.env, source: source, window: window{entries: []entry.Entry{e}}, opened: true}
	m.context.top = -m.matches.rows / 2 // so that the entry lands in the middle
	m.context.reopen(target{e.Cursor(), down})
	m.anchor, m.details, m.follow = e.Cursor(), nil, false
}

func (m *Model) leaveContext() {
	if m.context != nil {
		m.context.stop()
		m.context = nil
	}
}
