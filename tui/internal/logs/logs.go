// Package logs is the main view: the matches in a list of bounded size, with
// their histogram above and the selected entry's details beside them.
package logs

import (
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/tui/internal/details"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
	"github.com/shardlog/shardlog/tui/internal/recall"
	"github.com/shardlog/shardlog/tui/internal/timeline"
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
	seek    *Place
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

// Place is where the cursor is, among the matches and on the screen. The zero Place is the top of both.
type Place struct {
	entry entry.Cursor
	row   int
}

// Place returns the cursor's place.
func (m *Model) Place() Place {
	l := m.matches
	if l.opening == nil && l.at == 0 && !l.moreAbove {
		return Place{}
	}
	return Place{l.here().place, l.at - l.top}
}

// Seek sends the cursor to a place at the next Sync, in whatever the scope is by then.
func (m *Model) Seek(place Place) { m.seek, m.waiting = &place, nil }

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
	scope, state := m.env.Scope(), m.env.State()
	m.table.years = state.Newest.Sub(state.Oldest) >= 365*24*time.Hour
	if key := scope.Key(); key != m.scope || m.seek != nil {
		m.rescope(scope, key)
	}
	m.list().sync(m.follow)
	if m.matches.opening == nil && size.Width > 0 {
		m.timeline.Sync(size.Width)
		m.readUnknownFields(scope)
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
		t, m.details = target{side: up}, nil
		if !m.seek.entry.IsZero() {
			t = target{m.seek.entry, down}
			m.matches.landOn(m.seek.row)
		}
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

func (m *Model) enterContext(e entry.Entry) {
	m.leaveContext()
	source := m.matches.source
	source.filter = engine.Filter{}
	m.context = &list{env: m.env, source: source, window: window{entries: []entry.Entry{e}}, opened: true}
	m.context.landOn(m.matches.rows / 2)
	m.context.reopen(target{e.Cursor(), down})
	m.anchor, m.details, m.follow = e.Cursor(), nil, false
}

func (m *Model) leaveContext() {
	if m.context != nil {
		m.context.stop()
		m.context = nil
	}
}
