package logs

import (
	"context"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

// following says what the list does when entries are stored.
type following int

const (
	notFollowing      following = iota // the cursor stays on its entry
	followingNewest                    // it goes to the latest time, as suits a backlog that is being read
	followingArrivals                  // it goes to what was stored last, whatever its time
)

// takeArrivals adds what has been stored since the window was read, at the window's newest end.
func (l *list) takeArrivals() {
	l.refreshing = true
	reader, state, rest := l.reader, l.env.State(), time.Until(l.restUntil)
	reader.filter.After = l.state.Watermark
	l.job.Start(l.env.Runner, func(ctx context.Context) pane.Reply {
		pane.Sleep(ctx, rest)
		start := time.Now()
		arrivals, err := reader.page(ctx, entry.Cursor{}, -reader.later())
		restUntil := time.Now().Add(time.Since(start))
		return func() {
			l.refreshing, l.restUntil = false, restUntil
			switch {
			case l.following != followingArrivals: // the next sync refreshes the window around the cursor
			case l.keepsThrough(err, state):
			case !pane.Usable(err): // the watermark is no longer one of this source's
				l.reopen(l.newest())
			default:
				state.Watermark = engine.Advance(l.state.Watermark, state.Watermark, err)
				l.replace(l.with(l.reader, arrivals, l.rows/2), l.newest(), state, err)
			}
		}
	})
}

// with returns a window that ends with the newest matches, and with arrivals added. They take their
// places by time, unless that would put one behind more than tolerance rows: then a file's clock is
// ahead, or another's is late, and from there on the rows are in the order in which they arrived.
func (w window) with(r reader, arrivals page, tolerance int) window {
	newestFirst := func(a, b item) int { return b.Cursor().Compare(a.Cursor()) }
	held, hasOlder := slices.Clone(w.items), w.moreBelow
	if r.oldestFirst {
		slices.Reverse(held)
		hasOlder = w.moreAbove
	}
	places := make(map[entry.Cursor]bool, len(held))
	for _, it := range held {
		places[it.Cursor()] = true
	}
	items := slices.DeleteFunc(arrivals.items, func(it item) bool { return places[it.Cursor()] }) // a commit can overtake a read
	if len(items) == 0 {
		return w
	}
	slices.SortFunc(items, newestFirst)
	oldest := items[len(items)-1]
	ahead, _ := slices.BinarySearchFunc(held, oldest, newestFirst)
	late := w.order == byArrival || ahead > tolerance || ahead == len(held) && hasOlder
	if items = append(items, held...); !late {
		slices.SortFunc(items, newestFirst)
	}
	limit := windowPages * r.pageSize
	if arrivals.hasMore { // the arrivals that were not read leave a gap behind those that were
		limit = slices.IndexFunc(items, func(it item) bool { return it.Cursor() == oldest.Cursor() }) + 1
	}
	hasOlder = hasOlder || arrivals.hasMore || len(items) > limit
	w = window{items: items[:min(len(items), limit)], moreBelow: hasOlder}
	if late {
		w.order = byArrival
	}
	if r.oldestFirst {
		slices.Reverse(w.items)
		w.moreAbove, w.moreBelow = hasOlder, false
	}
	w.chooseBase(r)
	return w
}
