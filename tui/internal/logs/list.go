package logs

import (
	"context"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

// list is a cursor in a window, which it moves along the matches and keeps fresh.
type list struct {
	env pane.Env
	reader
	window

	at, top int   // the selected row, and the first on the screen
	rows    int   // that the screen had room for when it was last drawn
	owed    int   // rows that the cursor is to move as soon as they are read
	err     error // why there are no items
	trouble pane.Trouble

	job        pane.Job // one read at a time, so that each finds the window as it left it
	opening    *target  // where the read under way will put the cursor; the rows shown are stale till then
	seeking    bool
	refreshing bool
	opened     bool
	stuck      bool // reading ahead failed, and waits for a key
	following  following
	state      engine.State // that the window was read in
	restUntil  time.Time
	version    int // rises when a row may have changed
	above      pane.Read[int64]
}

func (l *list) selected() (item, bool) {
	if len(l.items) == 0 {
		return item{}, false
	}
	return l.items[l.at], true
}

// here is the target that keeps the cursor where it is, or where it is going.
func (l *list) here() target {
	if l.opening != nil {
		return *l.opening
	}
	if e, ok := l.selected(); ok {
		return target{e.Cursor(), down}
	}
	return target{side: up}
}

func (l *list) newest() target { return target{side: l.later()} }

// settled reports that the cursor is not on its way elsewhere.
func (l *list) settled() bool { return l.opening == nil && !l.seeking }

// goTo moves the cursor, and reads only if it must.
func (l *list) goTo(t target) {
	if row, held := l.find(l.reader, t); held && l.opening == nil {
		l.at, l.owed = row, 0
		return
	}
	l.reopen(t)
}

// landOn chooses the row of the screen that the cursor is on, or will be once the window is reopened.
func (l *list) landOn(row int) { l.top = l.at - row }

// reopen replaces the window, as it must after any change to the reader.
func (l *list) reopen(t target) {
	l.opening, l.seeking, l.refreshing, l.owed = &t, false, false, 0
	l.above.Stop()
	reader, state := l.reader, l.env.State()
	l.job.Start(l.env.Runner, func(ctx context.Context) pane.Reply {
		w, err := reader.open(ctx, t)
		return func() { l.replace(w, t, state, err) }
	})
}

// refresh rereads the window after a commit. The cursor stays on its entry, or when following on the newest.
func (l *list) refresh() {
	where := l.here
	if l.following != notFollowing {
		where = l.newest
	}
	l.refreshing = true
	reader, state, t, rest := l.reader, l.env.State(), where(), time.Until(l.restUntil)
	l.job.Start(l.env.Runner, func(ctx context.Context) pane.Reply {
		pane.Sleep(ctx, rest)
		start := time.Now()
		w, err := reader.open(ctx, t)
		restUntil := time.Now().Add(time.Since(start))
		return func() {
			l.refreshing, l.restUntil = false, restUntil
			if l.keepsThrough(err, state) {
				return
			}
			// If the cursor has left what was read, the next sync reads again.
			if _, held := w.find(reader, where()); held {
				l.replace(w, where(), state, err)
			}
		}
	})
}

// keepsThrough reports that a read has failed for a reason that may pass. The rows then stay as they are until the next try.
func (l *list) keepsThrough(err error, state engine.State) bool {
	if pane.Usable(err) || !pane.MayPass(err) || len(l.items) == 0 {
		return false
	}
	l.trouble.Set(l.env, err)
	l.state.Generation = state.Generation
	return true
}

func (l *list) replace(w window, t target, state engine.State, err error) {
	screenRow := l.at - l.top
	l.window, l.state, l.err = w, state, nil
	l.opening, l.opened, l.stuck = nil, true, false
	l.version++
	l.at, _ = l.find(l.reader, t)
	l.top = max(l.at-screenRow, 0)
	l.trouble.Set(l.env, err)
	if len(l.items) == 0 { // even damage, since "no match" would then be a guess
		l.err = err
	}
	l.move(0)
}

// move goes by rows, and owes those that lie beyond the window.
func (l *list) move(rows int) {
	l.stuck = false
	if l.opening != nil {
		l.owed += rows
		return
	}
	want := l.at + l.owed + rows
	l.at, l.owed = max(min(want, len(l.items)-1), 0), 0
	if want > l.at && l.moreBelow || want < l.at && l.moreAbove {
		l.owed = want - l.at
	}
}

// sync starts the most urgent read: a page that the cursor nears, then a refresh, then the count of the rows above.
func (l *list) sync(following following) {
	l.following = following
	due := l.trouble.Report(l.env) && !l.refreshing
	if l.job.Busy() && !l.refreshing {
		return
	}
	margin, state := l.pageSize/2, l.env.State()
	changed := !l.refreshing && l.state.Generation != state.Generation
	switch {
	case l.order == byArrival && following != followingArrivals:
		l.reopen(l.here())
	case due && l.order == byArrival:
		l.takeArrivals()
	case due:
		l.refresh()
	case changed && following == followingArrivals && state.Count >= l.state.Count && (l.order == byArrival || state.Watermark != l.state.Watermark):
		l.takeArrivals()
	case l.order == byArrival:
		if changed { // entries were erased
			l.refresh()
		}
	case l.moreBelow && !l.stuck && len(l.items)-l.at < margin:
		l.fetch(l.items[len(l.items)-1].Cursor(), down)
	case l.moreAbove && !l.stuck && l.at < margin:
		l.fetch(l.items[0].Cursor(), up)
	case changed:
		l.refresh()
	}
	if base := l.base; base != nil {
		source := l.source
		l.above.Want(l.env, pane.Scope{Filter: *base}.Key(), func(ctx context.Context) (int64, error) {
			return engine.Count(ctx, source, *base)
		})
	}
}

func (l *list) fetch(from entry.Cursor, towards direction) {
	l.refreshing = false
	reader := l.reader
	l.job.Start(l.env.Runner, func(ctx context.Context) pane.Reply {
		page, err := reader.page(ctx, from, towards)
		return func() {
			if err != nil { // success does not make up for what an earlier page lacks
				l.trouble.Set(l.env, err)
			}
			if !pane.Usable(err) {
				l.stuck, l.owed = true, 0
				return
			}
			here := l.here()
			moved := l.extend(page, towards, windowPages*l.pageSize)
			l.at, l.top = l.at+moved, max(l.top+moved, 0)
			if l.at < 0 || l.at >= len(l.items) { // the cursor ran to the end that was dropped
				l.at = max(min(l.at, len(l.items)-1), 0)
				l.reopen(here)
			}
			l.move(0)
		}
	})
}

// number returns the selected row's place among all matches, from 1, if that is known.
func (l *list) number() (int64, bool) {
	number := l.shift + int64(l.at) + 1
	switch {
	case l.opening != nil || len(l.items) == 0 || l.order == byArrival:
		return 0, false
	case !l.moreAbove:
		return int64(l.at) + 1, true
	case l.base != nil:
		return number + l.above.Value, l.above.Ready && l.above.Err == nil
	default:
		return number, l.placed
	}
}

// seekError moves to the next entry that is an error or worse.
func (l *list) seekError(towards direction) {
	from, ok := l.selected()
	if !ok || l.opening != nil {
		return
	}
	for row := l.at + int(towards); row >= 0 && row < len(l.items); row += int(towards) {
		if l.items[row].Level >= entry.Error {
			l.at, l.owed = row, 0
			return
		}
	}
	if l.ranked {
		l.noError(towards)
		return
	}
	l.seekErrorFrom(func(context.Context) (entry.Cursor, error) { return from.Cursor(), nil }, towards)
}

// seekErrorFrom asks the store for the next error after a place, which is found off the update loop,
// and puts it in the middle of the screen.
func (l *list) seekErrorFrom(findPlace func(context.Context) (entry.Cursor, error), towards direction) {
	l.refreshing, l.seeking = false, true
	errors := l.reader
	errors.filter.Level, errors.pageSize = max(l.filter.Level, entry.Error), 1
	l.job.Start(l.env.Runner, func(ctx context.Context) pane.Reply {
		var page page
		from, err := findPlace(ctx)
		if err == nil {
			page, err = errors.page(ctx, from, towards)
		}
		return func() {
			switch l.seeking = false; {
			case len(page.items) > 0:
				l.landOn(l.rows / 2)
				l.reopen(target{page.items[0].Cursor(), towards})
			case err != nil:
				l.env.Fail(err)
			default:
				l.noError(towards)
			}
		}
	})
}

func (l *list) noError(towards direction) {
	if towards == down {
		l.env.Notify("No error below this entry")
	} else {
		l.env.Notify("No error above this entry")
	}
}

// seekMark moves to the next of some places, and from the last to the first.
func (l *list) seekMark(marks []entry.Cursor) {
	slices.SortFunc(marks, l.compare)
	next, onMark := slices.BinarySearchFunc(marks, l.here().place, l.compare)
	if onMark {
		next++
	}
	l.goTo(target{marks[next%len(marks)], down})
}

func (l *list) stop() {
	l.job.Stop()
	l.above.Stop()
}
