package logs

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

const (
	// windowPages bounds the items in memory, however far one scrolls.
	windowPages = 3
	// pageBytes ends a page of very large entries early, so that the first of them show soon.
	pageBytes = 32 << 20
)

// reader reads the matches of a filter in the order of the list.
// It is a value, so that a read can take it off the update loop.
type reader struct {
	source      engine.Source
	filter      engine.Filter
	oldestFirst bool
	pageSize    int
	columns     []string
	ranked      bool // a sort or a head decides what is shown, so there is no paging by time
}

// page is a run of matches, as they are shown.
type page struct {
	items   []item
	hasMore bool
}

// direction is along the list, as it is shown.
type direction int

const (
	up   direction = -1
	down direction = 1
)

// later returns the way that time runs.
func (r reader) later() direction {
	if r.oldestFirst {
		return down
	}
	return up
}

// compare is negative when a is shown above b.
func (r reader) compare(a, b entry.Cursor) int {
	if r.oldestFirst {
		return a.Compare(b)
	}
	return b.Compare(a)
}

// page reads on from a cursor, or from the far end if that is zero.
func (r reader) page(ctx context.Context, from entry.Cursor, towards direction) (p page, err error) {
	request := engine.Request{Filter: r.filter, Cursor: from, OldestFirst: towards == r.later(), Limit: r.pageSize + 1}
	read := 0
	for e, readErr := range r.source.Entries(ctx, request) {
		if err = readErr; err != nil {
			break
		}
		if p.hasMore = len(p.items) == r.pageSize; p.hasMore {
			continue // an error may follow the last entry
		}
		p.items, read = append(p.items, itemOf(e, r.columns)), read+len(e.Line)
		if p.hasMore = read > pageBytes; p.hasMore {
			break
		}
	}
	if towards == up {
		slices.Reverse(p.items)
	}
	return p, err
}

// justAbove returns the cursor from which a read downwards starts with the entry at c.
func (r reader) justAbove(c entry.Cursor) entry.Cursor {
	if r.oldestFirst {
		return c.JustBefore()
	}
	return c.JustAfter()
}

// target is where a cursor is to go: to an entry's place, or else to an end of the list.
type target struct {
	place entry.Cursor
	side  direction // the end; or, if no entry is at the place, the neighbour to take
}

// justBefore returns a place between the entries before t and those from t on. No entry has the id 0.
func justBefore(t time.Time) entry.Cursor {
	return entry.Cursor{Nanos: t.UnixNano()}.JustBefore()
}

// order is how a window's items follow each other. Only one by time can be moved along the matches.
type order int

const (
	byTime    order = iota
	byArrival       // as they were stored
	byStages        // as the query's sort and head left them
)

// window is a run of neighbouring matches.
type window struct {
	items                []item
	moreAbove, moreBelow bool
	order                order
	cut                  bool // the stages gave more than the window holds

	// The first entry is number shift after the matches of base, so that one
	// count says where in the whole list every row is, however the window moves.
	base   *engine.Filter
	shift  int64
	placed bool // with no base, shift counts from the top
}

// open reads a window around a target.
func (r reader) open(ctx context.Context, t target) (window, error) {
	if r.ranked {
		r.pageSize *= windowPages
		all, err := r.page(ctx, entry.Cursor{}, down)
		return window{items: all.items, order: byStages, cut: all.hasMore}, err
	}
	var above, below page
	var err error
	switch {
	case !t.place.IsZero(): // both ways at once, so that a distant source costs one round trip
		var errAbove error
		var reading sync.WaitGroup
		reading.Go(func() { above, errAbove = r.page(ctx, t.place, up) })
		below, err = r.page(ctx, r.justAbove(t.place), down)
		reading.Wait()
		err = engine.JoinErrors(err, errAbove)
	case t.side == down:
		above, err = r.page(ctx, entry.Cursor{}, up)
	default:
		below, err = r.page(ctx, entry.Cursor{}, down)
	}
	if !pane.Usable(err) {
		return window{}, err
	}
	w := window{items: slices.Concat(above.items, below.items), moreAbove: above.hasMore, moreBelow: below.hasMore}
	w.chooseBase(r)
	return w, err
}

// chooseBase looks for a step in time between two rows, since a count can end only at one.
func (w *window) chooseBase(r reader) {
	if w.placed = !w.moreAbove; w.placed {
		return
	}
	filter := r.filter
	if !w.moreBelow {
		w.base, w.shift, w.placed = &filter, -int64(len(w.items)), true
		return
	}
	for i := 1; i < len(w.items); i++ {
		if above, below := w.items[i-1], w.items[i]; above.Nanos != below.Nanos {
			if r.oldestFirst {
				filter.Until = below.Time()
			} else {
				filter.Since = above.Time()
			}
			w.base, w.shift, w.placed = &filter, -int64(i), true
			return
		}
	}
}

// find returns the row of a target, and whether the window is sure to hold it.
func (w *window) find(r reader, t target) (row int, held bool) {
	last := max(len(w.items)-1, 0)
	if t.place.IsZero() {
		if t.side == down {
			return last, !w.moreBelow
		}
		return 0, !w.moreAbove
	}
	if w.order != byTime {
		row = slices.IndexFunc(w.items, func(it item) bool { return it.Cursor() == t.place })
		return max(row, 0), row >= 0 || w.order == byStages
	}
	row, exact := slices.BinarySearchFunc(w.items, t.place, func(e item, c entry.Cursor) int {
		return r.compare(e.Cursor(), c)
	})
	held = exact || (row > 0 || !w.moreAbove) && (row < len(w.items) || !w.moreBelow)
	if !exact && t.side == up {
		row--
	}
	return max(min(row, last), 0), held
}

// extend adds a page at one end, and drops what exceeds limit at the other.
// It returns how far the rows that stay have moved.
func (w *window) extend(p page, towards direction, limit int) (moved int) {
	excess := max(len(w.items)+len(p.items)-limit, 0)
	if towards == down {
		w.items, moved = slices.Concat(w.items[excess:], p.items), -excess
		w.moreAbove, w.moreBelow = w.moreAbove || excess > 0, p.hasMore
	} else {
		w.items, moved = slices.Concat(p.items, w.items[:len(w.items)-excess]), len(p.items)
		w.moreAbove, w.moreBelow = p.hasMore, w.moreBelow || excess > 0
	}
	w.shift -= int64(moved)
	return moved
}
