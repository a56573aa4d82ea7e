package read

import (
	"slices"
	"sort"

	"github.com/shardlog/shardlog/engine/entry"
)

// load is the measure of some entries.
type load struct {
	entries int
	bytes   int64
}

func (l *load) add(run []entry.Entry, sign int) {
	l.entries += sign * len(run)
	for i := range run {
		l.bytes += int64(sign) * SizeOf(&run[i])
	}
}

// SizeOf returns about how much memory an entry takes.
func SizeOf(e *entry.Entry) int64 {
	const entryBytes, splitBytes, spanBytes = 150, 100, 8
	size := entryBytes + len(e.Line) + len(e.Message)
	if e.Split != nil {
		size += splitBytes + len(e.Split.Extra) + spanBytes*len(e.Split.Spans)
	}
	return int64(size)
}

// lastThatFits returns the place of the last held entry that is wanted and that there is room for. The first always fits.
func (m *merger) lastThatFits() entry.Cursor {
	held := make([]*entry.Entry, 0, m.held.entries)
	for _, run := range m.runs {
		for i := range run {
			held = append(held, &run[i])
		}
	}
	slices.SortFunc(held, func(a, b *entry.Entry) int { return m.compare(a.Cursor(), b.Cursor()) })
	fit, bytes := 1, SizeOf(held[0])
	for ; fit < min(len(held), m.wanted); fit++ {
		if bytes += SizeOf(held[fit]); bytes > m.room {
			break
		}
	}
	return held[fit-1].Cursor()
}

// hold keeps a run, and drops the worst of all that is held when there is no room for it.
func (m *merger) hold(run []entry.Entry) {
	if len(run) == 0 {
		return
	}
	m.runs = append(m.runs, run)
	m.held.add(run, +1)
	if m.held.entries-m.wanted > m.wanted/2 || m.held.bytes > m.room+m.room/2 {
		if last := m.lastThatFits(); m.cutoff.IsZero() || m.compare(last, m.cutoff) < 0 {
			m.cutoff = last
		}
	}
	if m.cutoff.IsZero() {
		return
	}
	for i, run := range m.runs {
		kept := m.through(run, m.cutoff)
		m.held.add(run[kept:], -1)
		clear(run[kept:])
		m.runs[i] = run[:kept]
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
		m.request.Cursor, m.wanted = best[n-1].Cursor(), m.wanted-n
		m.held.add(best[:n], -1)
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
