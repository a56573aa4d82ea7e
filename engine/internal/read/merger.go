package read

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"sync"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/query"
)

// An Emitter takes the next entries, as runs that follow one another, and reports whether it wants more.
type Emitter func(runs [][]entry.Entry) bool

// InOrder hands a request's matches to emit. sel is the request's filter.
func (s Reader) InOrder(ctx context.Context, sel *Selector, r query.Request, emit Emitter) (err error) {
	if r.Limit < 0 {
		return store.Invalid(fmt.Errorf("the limit %d is negative", r.Limit))
	}
	m := &merger{store: s.Store, selector: sel, request: r, wanted: cmp.Or(r.Limit, math.MaxInt), emit: emit}
	m.room = s.Limits.ReaderBytes * int64(2+store.Workers()) / 2
	// Each round goes on from the last entry that was emitted.
	for m.wanted > 0 && err == nil {
		err = s.Snapshot(ctx, func(state *registry.State) error { return m.round(ctx, state) })
	}
	if errors.Is(err, store.ErrEnough) {
		err = nil
	}
	return m.damage.Or(err)
}

// merger is an ordered read. Shards and blocks may overlap in time, so it keeps a frontier:
// the best place that anything unread could have. Entries before the frontier are safe
// to emit, and a shard or a block is opened only when it is the frontier and more is wanted.
//
// When blocks overlap so much that it would hold too many entries, it keeps the best,
// emits those, and starts another round after them.
type merger struct {
	store    *store.Store
	selector *Selector
	request  query.Request // its Cursor follows what has been emitted
	wanted   int
	emit     Emitter
	damage   store.DamageLog

	state  *registry.State
	unread []*registry.Part // in order
	keep   int              // so many of the opened parts keep their files open
	opened []*store.OpenPart
	blocks []Candidate // in order, and not yet read

	mutex  sync.Mutex
	runs   [][]entry.Entry // each in order, and not empty
	held   load
	room   int64        // in bytes
	cutoff entry.Cursor // entries after it were dropped for room; zero when none were
}

// compare is negative when a comes before b in the read's direction.
func (m *merger) compare(a, b entry.Cursor) int {
	if m.request.OldestFirst {
		return a.Compare(b)
	}
	return b.Compare(a)
}

// ends returns places at or before, and at or after, every entry of an extent.
func (m *merger) ends(e *block.Extent) (first, last entry.Cursor) {
	if m.request.OldestFirst {
		return e.First(), e.Last()
	}
	return e.Last(), e.First()
}

func (m *merger) start(e *block.Extent) entry.Cursor {
	first, _ := m.ends(e)
	return first
}

func (m *merger) passed(place entry.Cursor) bool {
	return !m.request.Cursor.IsZero() && m.compare(place, m.request.Cursor) <= 0
}

func (m *merger) passedAll(e *block.Extent) bool {
	_, last := m.ends(e)
	return m.passed(last)
}

// round returns store.ErrEnough when nothing is left to read.
func (m *merger) round(ctx context.Context, state *registry.State) error {
	m.reset(state)
	var release func()
	m.keep, release = store.ReserveFiles(len(m.unread))
	defer release()
	defer func() {
		for _, p := range m.opened {
			p.Close()
		}
	}()
	// Each batch ends in a wait for the slowest core, so they grow fast.
	const growth, mostBlocks = 8, 1024
	for batch := 1; ; batch = min(growth*batch, mostBlocks) {
		frontier, more := m.frontier()
		if !m.emitBefore(frontier, more) {
			return store.ErrEnough
		}
		if len(m.runs) == 0 && !m.cutoff.IsZero() {
			return nil
		}
		if !more {
			return store.ErrEnough
		}
		if err := m.openParts(batch); err != nil {
			return err
		}
		if err := m.readBlocks(ctx, min(batch, len(m.blocks))); err != nil {
			return err
		}
	}
}

func (m *merger) reset(state *registry.State) {
	m.state, m.unread, m.opened, m.blocks = state, nil, nil, nil
	m.runs, m.held, m.cutoff = nil, load{}, entry.Cursor{}
	for i := range state.Parts {
		if p := &state.Parts[i]; m.selector.Reaches(state, p) && !m.passedAll(&p.Extent) {
			m.unread = append(m.unread, p)
		}
	}
	slices.SortFunc(m.unread, func(a, b *registry.Part) int { return m.compare(m.start(&a.Extent), m.start(&b.Extent)) })
}

func (m *merger) frontier() (place entry.Cursor, found bool) {
	if len(m.blocks) > 0 {
		place, found = m.start(&m.blocks[0].Extent), true
	}
	if len(m.unread) > 0 {
		if next := m.start(&m.unread[0].Extent); !found || m.compare(next, place) < 0 {
			return next, true
		}
	}
	return place, found
}

// openParts opens parts until the first n blocks are known.
func (m *merger) openParts(n int) error {
	for len(m.unread) > 0 {
		next := m.unread[0]
		if len(m.blocks) >= n && m.compare(m.start(&m.blocks[n-1].Extent), m.start(&next.Extent)) <= 0 {
			break
		}
		m.unread = m.unread[1:]
		p, err := m.store.OpenPart(next)
		var found []Candidate
		if err == nil {
			m.opened = append(m.opened, p)
			found, err = m.selector.Candidates(p)
			if len(m.opened) > m.keep {
				p.Park()
			}
		}
		if err = m.damage.Absorb(m.state, next, err); err != nil {
			return err
		}
		m.blocks = append(m.blocks, slices.DeleteFunc(found, func(c Candidate) bool { return m.passedAll(&c.Extent) })...)
		slices.SortFunc(m.blocks, func(a, b Candidate) int { return m.compare(m.start(&a.Extent), m.start(&b.Extent)) })
	}
	return nil
}

// readBlocks reads up to n blocks on every core, and stops early once they have given plenty.
func (m *merger) readBlocks(ctx context.Context, n int) error {
	read, gained := 0, load{}
	err := store.Parallel(ctx, n, store.Workers(), func(_, i int) error {
		c := m.blocks[i]
		run, err := m.readRun(c)
		m.mutex.Lock()
		defer m.mutex.Unlock()
		read++
		gained.add(run, +1)
		m.hold(run)
		if err = m.damage.Absorb(m.state, c.part.Part, err); err == nil && (gained.entries >= m.wanted || gained.bytes >= m.room/2) {
			return store.ErrEnough
		}
		return err
	})
	m.blocks = m.blocks[read:]
	return err
}

// readRun rebuilds those of a block's matches that could still be emitted in this round.
func (m *merger) readRun(c Candidate) (run []entry.Entry, err error) {
	m.mutex.Lock()
	cutoff := m.cutoff
	m.mutex.Unlock()
	beyond := func(place entry.Cursor) bool { return !cutoff.IsZero() && m.compare(place, cutoff) > 0 }
	if beyond(m.start(&c.Extent)) {
		return nil, nil
	}
	err = c.Read(func(b *block.Block, rows block.Rows) error {
		refs, err := m.refsOf(b, rows)
		if err != nil {
			return err
		}
		if !m.request.OldestFirst {
			slices.Reverse(refs)
		}
		refs = refs[sort.Search(len(refs), func(i int) bool { return !m.passed(refs[i].Cursor()) }):]
		refs = refs[:min(m.wanted, sort.Search(len(refs), func(i int) bool { return beyond(refs[i].Cursor()) }))]
		if !m.request.PlacesOnly {
			run, err = b.Entries(refs, m.request.LinesOnly)
			return err
		}
		for _, ref := range refs {
			run = append(run, entry.Entry{Nanos: ref.Nanos, ID: ref.ID, Line: []byte("{}"), JSON: true})
		}
		return nil
	})
	return run, err
}

// refsOf returns, oldest first, the rows that could be emitted. To find the first match needs no sorting.
func (m *merger) refsOf(b *block.Block, rows block.Rows) ([]block.Ref, error) {
	if m.wanted > 1 || !m.request.Cursor.IsZero() {
		return b.Refs(rows)
	}
	end, err := b.End(rows, m.request.OldestFirst)
	return []block.Ref{end}, err
}
