// Package logs is the main view: the matches in a list of bounded size, with
// their histogram above and the selected entry's details beside them.
package logs

import (
	"context"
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
	columns  []string // that the user added
	pipeline *query.Pipeline
	unknown  pane.Read[[]engine.UnknownField]

	matches *list
	context *list        // the neighbours of one match, while they are shown instead
	anchor  entry.Cursor // that match
	details *details.Model
	whole   pane.Read[entry.Entry] // for the details of an abridged item
	files   pane.Read[[]string]

	scope   string // the key of the scope that matches was opened on
	seek    *Place
	waiting []func() // keys that were typed ahead of the histogram
	follow  bool
	filling bool // an import is filling a temporary store
	backlog bool // it has yet to reach the end of what its files held

	drawn        *list
	drawnVersion int
}

// New returns the view, which reads nothing until Sync.
func New(env pane.Env, memory *recall.Memory, pageSize int) *Model {
	return &Model{
		env: env, memory: memory, timeline: timeline.New(env),
		table: table{zone: env.Zone}, pipeline: env.Scope().Pipeline(),
		matches: &list{env: env, reader: reader{source: env.Staged(), pageSize: pageSize}},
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
	m.filling, m.backlog, m.follow = filling, filling, filling
}

// CaughtUp says that what fills the store from now on is new.
func (m *Model) CaughtUp() { m.backlog = false }

func (m *Model) following() following {
	switch {
	case !m.follow:
		return notFollowing
	case m.backlog || m.matches.ranked:
		return followingNewest
	default:
		return followingArrivals
	}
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
func (m *Model) Columns() []string { return slices.Clone(m.columns) }

// SetColumns replaces the columns.
func (m *Model) SetColumns(fields []string) {
	m.columns = slices.Clone(fields)
	m.layOutColumns()
	l := m.list()
	if l.columns = m.matches.columns; slices.ContainsFunc(l.items, func(it item) bool { return it.abridged }) {
		l.reopen(l.here())
	}
}

// layOutColumns gives a column to the user's fields, and to those that the stages extract or sort by.
func (m *Model) layOutColumns() {
	columns := slices.Clone(m.columns)
	add := func(field query.Field) {
		if name := field.String(); field.Path != "" && !slices.Contains(columns, name) {
			columns = append(columns, name)
		}
	}
	for _, stage := range m.pipeline.Stages {
		switch stage := stage.(type) {
		case *query.Extract:
			for _, name := range stage.Names {
				add(query.ParseField(name))
			}
		case *query.Sort:
			for _, key := range stage.By {
				add(key.Field)
			}
		}
	}
	m.table.columns, m.matches.columns = columns, columns
	m.table.reset()
}

// ToggleColumn gives a field a column, or takes it away.
func (m *Model) ToggleColumn(field string) {
	if columns := m.Columns(); !slices.Contains(columns, field) {
		m.SetColumns(append(columns, field))
		m.env.Notify(field + " is now a column; C again removes it")
	} else {
		m.SetColumns(slices.DeleteFunc(columns, func(name string) bool { return name == field }))
		m.env.Notify(field + " is no longer a column")
	}
}

// Request returns the read that the list of matches shows.
func (m *Model) Request() engine.Request {
	return engine.Request{Filter: m.listed().Filter, OldestFirst: m.matches.oldestFirst}
}

// listed returns the scope of the list: where the query makes rows, that of the entries which they are made of.
func (m *Model) listed() pane.Scope {
	scope := m.env.Scope()
	if scope.MakesRows() {
		return scope.Matches()
	}
	return scope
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
	scope, state := m.listed(), m.env.State()
	m.table.years = state.Newest.Sub(state.Oldest) >= 365*24*time.Hour
	if key := scope.Key(); key != m.scope || m.seek != nil {
		m.rescope(scope, key)
	}
	m.list().sync(m.following())
	if m.matches.opening == nil && size.Width > 0 {
		m.timeline.Sync(size.Width)
		m.readUnknownFields()
		m.readFiles()
		if _, charted := m.Total(); charted && m.list().settled() && len(m.waiting) > 0 {
			do := m.waiting[0]
			m.waiting = m.waiting[1:]
			do()
			m.Sync(size)
		}
	}
	m.syncDetails()
}

// readFiles finds out which files the store has, since the rows in sight may all be from one. It asks
// again only while a temporary store is being filled; otherwise a new file is met with its first row.
func (m *Model) readFiles() {
	m.table.meet(m.files.Value, nil)
	if m.files.Ready && (!m.env.Temporary || m.table.files.several()) {
		return
	}
	source := m.env.Source
	m.files.Want(m.env, "files", func(ctx context.Context) (paths []string, _ error) {
		files, err := engine.Top(ctx, source, engine.Filter{}, "source", mostNames/2)
		for _, file := range files {
			paths = append(paths, file.Value)
		}
		return paths, err
	})
}

// syncDetails shows the selected entry. One that is abridged shows as it is, until the whole has been read.
func (m *Model) syncDetails() {
	it, ok := m.list().selected()
	if !ok && m.list().opening == nil {
		m.details = nil
	}
	if m.details == nil || !it.abridged {
		m.whole.Stop()
		m.whole.Value = entry.Entry{}
	}
	if m.details == nil || !ok {
		return
	}
	e := it.Entry
	if it.abridged {
		source, place := m.env.Source, it.Cursor()
		m.whole.Want(m.env, place.String(), func(ctx context.Context) (entry.Entry, error) {
			e, _, err := pane.EntryAt(ctx, source, place)
			return e, err
		})
		if m.whole.Value.Cursor() == place {
			e = m.whole.Value
		}
	}
	m.details.Show(e, m.table.search)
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
	m.pipeline = scope.Pipeline()
	m.matches.ranked = !m.pipeline.Streams()
	m.table.search, m.table.pan = m.pipeline.Filter, 0
	m.layOutColumns()
	m.matches.reopen(t)
}

func (m *Model) enterContext(e item) {
	m.leaveContext()
	reader := m.matches.reader
	reader.filter, reader.ranked = engine.Filter{}, false
	m.context = &list{env: m.env, reader: reader, window: window{items: []item{e}}, opened: true}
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
