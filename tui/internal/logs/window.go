package logs

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

// windowPages bounds the entries in memory, however far one scrolls.
const windowPages = 3

// source reads the matches of a filter in the order of the list.
// It is a value, so that a read can take it off the update loop.
type source struct {
	store       *engine.Store
	filter      engine.Filter
	oldestFirst bool
	pageSize    int
}

// direction is along the list, as it is shown.
type direction int

const (
	up   direction = -1
	down direction = 1
)

// later returns the way that time runs.
func (s source) later() direction {
	if s.oldestFirst {
		return down
	}
	return up
}

// compare is negative when a is shown above b.
func (s source) compare(a, b entry.Cursor) int {
	if s.oldestFirst {
		return a.Compare(b)
	}
	return b.Compare(a)
}

// page reads on from a cursor, or from the far end if that is zero, and returns the entries as they are shown.
func (s source) page(ctx context.Context, from entry.Cursor, towards direction) (engine.Page, error) {
	page, err := s.store.Page(ctx, engine.Request{
		Filter: s.filter, Cursor: from, OldestFirst: towards == s.later(), Limit: s.pageSize,
	})
	if towards == up {
		slices.Reverse(page.Entries)
	}
	return page, err
}

// justAbove returns the cursor from which a read downwards starts with c itself.
func (s source) justAbove(c entry.Cursor) entry.Cursor {
	switch {
	case !s.oldestFirst:
		return entry.Cursor{Nanos: c.Nanos, ID: c.ID + 1}
	case c.ID > 1:
		return entry.Cursor{Nanos: c.Nanos, ID: c.ID - 1}
	default:
		return entry.Cursor{Nanos: c.Nanos - 1, ID: math.MaxUint64}
	}
}

// target is where a cursor is to go: to an entry's place, or else to an end of the list.
type target struct {
	place entry.Cursor
	side  direction // the end; or, if no entry is at the place, the neighbour to take
}

// justBefore returns a place between the entries before t and those from t on.
func justBefore(t time.Time) entry.Cursor {
	return entry.Cursor{Nanos: t.UnixNano() - 1, ID: math.MaxUint64 - 1}
}

// window is a run of neighbouring matches.
type window struct {
	entries              []entry.Entry
	moreAbove, moreBelow bool

	// The first entry is number shift after the matches of origin, so that one
	// count says where in the whole list every row is, however the window moves.
	origin *engine.Filter
	shift  int64
	placed bool // with no origin, shift counts from the top
}

// open reads a window around a target.
func (s source) open(ctx context.Context, t target) (window, error) {
	var above, below engine.Page
	var errAbove, err error
	switch {
	case !t.place.IsZero():
		below, err = s.page(ctx, s.justAbove(t.place), down)
		above, errAbove = s.page(ctx, t.place, up)
	case t.side == down:
		above, err = s.page(ctx, entry.Cursor{}, up)
	default:
		below, err = s.page(ctx, entry.Cursor{}, down)
	}
	if errAbove != nil && pane.Usable(err) {
		err = errAbove
	}
	if !pane.Usable(err) {
		return window{}, err
	}
	w := window{entries: slices.Concat(above.Entries, below.Entries), moreAbove: above.HasMore, moreBelow: below.HasMore}
	w.chooseOrigin(s)
	return w, err
}

// chooseOrigin looks for a step in time between two rows, since a count can end only at one.
func (w *window) chooseOrigin(s source) {
	if w.placed = !w.moreAbove; w.placed {
		return
	}
	filter := s.filter
	if !w.moreBelow {
		w.origin, w.shift, w.placed = &filter, -int64(len(w.entries)), true
		return
	}
	for i := 1; i < len(w.entries); i++ {
		if above, below := w.entries[i-1], w.entries[i]; above.Nanos != below.Nanos {
			if s.oldestFirst {
				filter.Until = below.Time()
			} else {
				filter.Since = above.Time()
			}
			w.origin, w.shift, w.placed = &filter, -int64(i), true
			return
		}
	}
}

// find returns the row of a target, and whether the window is sure to hold it.
func (w *window) find(s source, t target) (row int, held bool) {
	last := max(len(w.entries)-1, 0)
	if t.place.IsZero() {
		if t.side == down {
			return last, !w.moreBelow
		}
		return 0, !w.moreAbove
	}
	row, exact := slices.BinarySearchFunc(w.entries, t.place, func(e entry.Entry, c entry.Cursor) int {
		return s.compare(e.Cursor(), c)
	})
	held = exact || (row > 0 || !w.moreAbove) && (row < len(w.entries) || !w.moreBelow)
	if !exact && t.side == up {
		row--
	}
	return max(min(row, last), 0), held
}

// extend adds a page at one end, and drops what exceeds limit at the other.
// It returns how far the rows that stay have moved.
func (w *window) extend(page engine.Page, towards direction, limit int) (moved int) {
	excess := max(len(w.entries)+len(page.Entries)-limit, 0)
	if towards == down {
		w.entries, moved = slices.Concat(w.entries[excess:], page.Entries), -excess
		w.moreAbove, w.moreBelow = w.moreAbove || excess > 0, page.HasMore
	} else {
		w.entries, moved = slices.Concat(page.Entries, w.entries[:len(w.entries)-excess]), len(page.Entries)
		w.moreAbove, w.moreBelow = page.HasMore, w.moreBelow || excess > 0
	}
	w.shift -= int64(moved)
	return moved
}
