package engine

import (
	"context"
	"slices"
	"sort"
	"sync"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/registry"
)

// merger is an ordered read. Shards and blocks may overlap in time, so it keeps a frontier:
// the best place that anything unread could have. Entries before the frontier are safe
// to emit, and a shard or a block is opened only when it is the frontier and more is wanted.
//
// When blocks overlap so much that it would hold too many entries, it keeps the best,
// emits those, and starts another round after them.
type merger struct {
	store    *Store
	selector *selector
	request  Request // its Cursor follows what has been emitted
	wanted   int
	emit     emitter
	damage   damageLog

	state  *registry.State
	unread []*registry.Part // in order
	opened []*openPart
	blocks []candidate // in order, and not yet read

	mutex  sync.Mutex
	runs   [][]entry.Entry // each in order, and not empty
	held   int
	room   int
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

// round returns errEnough when nothing is left to read.
func (m *merger) round(ctx context.Context, state *registry.State) error {
	m.reset(state)
	defer func() {
		for _, p := range m.opened {
			p.close()
		}
	}()
	// Each batch ends in a wait for the slowest core, so they grow fast.
	const growth, mostBlocks = 8, 1024
	for batch := 1; ; batch = min(growth*batch, mostBlocks) {
		frontier, more := m.frontier()
		if !m.emitBefore(frontier, more) {
			return errEnough
		}
		if len(m.runs) == 0 && !m.cutoff.IsZero() {
			return nil
		}
		if !more {
			return errEnough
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
	m.runs, m.held, m.cutoff = nil, 0, entry.Cursor{}
	var all block.Extent
	for i := range state.Parts {
		if p := &state.Parts[i]; m.selector.reaches(state, p) && !m.passedAll(&p.Extent) {
			m.unread = append(m.unread, p)
			all.Include(p.Extent)
		}
	}
	slices.SortFunc(m.unread, func(a, b *registry.Part) int { return m.compare(m.start(&a.Extent), m.start(&b.Extent)) })
	const entryOverhead = 150
	budget := m.store.limits.readerBytes * int64(2+workers()) / 2
	m.room = max(int(budget/(all.RawBytes/max(all.Count, 1)+entryOverhead)), 2)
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
		p, err := m.store.open(next)
		var found []candidate
		if err == nil {
			m.opened = append(m.opened, p)
			found, err = p.candidates(m.selector)
		}
		if err = m.damage.absorb(m.state, next, err); err != nil {
			return err
		}
		m.blocks = append(m.blocks, slices.DeleteFunc(found, func(c candidate) bool { return m.passedAll(&c.Extent) })...)
		slices.SortFunc(m.blocks, func(a, b candidate) int { return m.compare(m.start(&a.Extent), m.start(&b.Extent)) })
	}
	return nil
}

// readBlocks reads up to n blocks on every core, and stops early once they have given plenty.
func (m *merger) readBlocks(ctx context.Context, n int) error {
	read, gained := 0, 0
	err := parallel(ctx, n, workers(), func(_, i int) error {
		c := m.blocks[i]
		run, err := m.readRun(c)
		m.mutex.Lock()
		defer m.mutex.Unlock()
		read, gained = read+1, gained+len(run)
		m.hold(run)
		if err = m.damage.absorb(m.state, c.part.Part, err); err == nil && gained >= min(m.wanted, m.room/2) {
			return errEnough
		}
		return err
	})
	m.blocks = m.blocks[read:]
	return err
}

// readRun rebuilds those of a block's matches that could still be emitted in this round.
func (m *merger) readRun(c candidate) (run []entry.Entry, err error) {
	m.mutex.Lock()
	cutoff := m.cutoff
	m.mutex.Unlock()
	beyond := func(place entry.Cursor) bool { return !cutoff.IsZero() && m.compare(place, cutoff) > 0 }
	if beyond(m.start(&c.Extent)) {
		return nil, nil
	}
	err = c.read(func(b *block.Block, rows block.Rows) error {
		refs, err := b.Refs(rows)
		if err != nil {
			return err
		}
		if !m.request.OldestFirst {
			slices.Reverse(refs)
		}
		refs = refs[sort.Search(len(refs), func(i int) bool { return !m.passed(refs[i].Cursor) }):]
		refs = refs[:min(m.wanted, sort.Search(len(refs), func(i int) bool { return beyond(refs[i].Cursor) }))]
		run, err = b.Entries(refs, m.request.LinesOnly)
		return err
	})
	return run, err
}

// hold keeps a run, and drops the worst of all that is held when there is no room for it.
func (m *merger) hold(run []entry.Entry) {
	if len(run) == 0 {
		return
	}
	m.runs, m.held = append(m.runs, run), m.held+len(run)
	keep := min(m.wanted, m.room)
	if m.held > keep+keep/2 {
		places := make([]entry.Cursor, 0, m.held)
		for _, run := range m.runs {
			for i := range run {
				places = append(places, run[i].Cursor())
			}
		}
		slices.SortFunc(places, m.compare)
		if m.cutoff.IsZero() || m.compare(places[keep-1], m.cutoff) < 0 {
			m.cutoff = places[keep-1]
		}
	}
	if m.cutoff.IsZero() {
		return
	}
	m.held = 0
	for i, run := range m.runs {
		m.runs[i] = run[:m.through(run, m.cutoff)]
		m.held += len(m.runs[i])
	}
	m.runs = slices.DeleteFunc(m.runs, func(run []entry.Entry) bool { return len(run) == 0 })
}

// through returns how many entries of a run come no later than a place. It gallops from
// the start, since among interleaved runs the answer is mostly one or two.
func (m *merger) through(run []entry.Entry, place entry.Cursor) int {
	after := func(i int) bool { return m.compare(run[i].Cursor(), place) > 0 }
	from, to := 0, 0
	for to < len(run) && !after(to) {
		from, to = to+1, 2*to+1
	}
	return from + sort.Search(min(to, len(run))-from, func(i int) bool { return after(from + i) })
}

// emitBefore emits what is held up to the frontier, if there is one, and reports whether more is wanted.
func (m *merger) emitBefore(frontier entry.Cursor, bounded bool) bool {
	byHead := func(a, b []entry.Entry) int { return m.compare(a[0].Cursor(), b[0].Cursor()) }
	slices.SortFunc(m.runs, byHead)
	var ready [][]entry.Entry
	for len(m.runs) > 0 && m.wanted > 0 {
		best, rest := m.runs[0], m.runs[1:]
		n := min(len(best), m.wanted)
		if len(rest) > 0 {
			n = m.through(best[:n], rest[0][0].Cursor())
		}
		if bounded {
			n = m.through(best[:n], frontier)
		}
		if n == 0 {
			break
		}
		ready = append(ready, best[:n:n])
		m.request.Cursor, m.wanted, m.held = best[n-1].Cursor(), m.wanted-n, m.held-n
		if best = best[n:]; len(best) == 0 {
			m.runs[0], m.runs = nil, rest
			continue
		}
		place, _ := slices.BinarySearchFunc(rest, best, byHead)
		copy(m.runs, rest[:place])
		m.runs[place] = best
	}
	return (len(ready) == 0 || m.emit(ready)) && m.wanted > 0
}
