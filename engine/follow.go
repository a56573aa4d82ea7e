package engine

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/read"
	"github.com/shardlog/shardlog/engine/query"
)

// Follow yields the matches that are stored after the watermark f.After, at most a page at a time, until
// ctx ends. It goes by when an entry was stored and not by its time, so it also sees those that arrive late.
// Where f.After lacks one of several stores, since that was down, that store's entries count from the present time.
//
// After a [*PartialError] or [ErrUnreachable] it goes on where each store left off, and does not
// repeat the same complaint. It ends after yielding any other error.
func Follow(ctx context.Context, source Source, f Filter) iter.Seq2[[]entry.Entry, error] {
	const pollInterval = 100 * time.Millisecond
	return func(yield func([]entry.Entry, error) bool) {
		ticker := time.NewTicker(pollInterval)
		defer ticker.Stop()
		w := follower{source: source, filter: f, yield: yield, unfinished: map[string]unfinishedRead{}}
		if f.After != "" {
			w.began = entry.Cursor{Nanos: time.Now().UnixNano()}
		}
		for said := ""; ; {
			err := w.poll(ctx)
			if w.stopped || ctx.Err() != nil {
				return
			}
			if now := trouble(err); now != said {
				if said = now; err != nil && !yield(nil, err) || Failed(err) && !errors.Is(err, ErrUnreachable) {
					return
				}
			}
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
		}
	}
}

// trouble says what an error is about, without the wording, which changes from one attempt to the next.
func trouble(err error) string {
	partial, usable := errors.AsType[*PartialError](err)
	switch {
	case err == nil:
		return ""
	case errors.Is(err, ErrUnreachable):
		return ErrUnreachable.Error()
	case !usable:
		return err.Error()
	}
	text := fmt.Sprint(partial.Shards)
	for _, host := range partial.Hosts {
		text += host.Origin + "\n"
	}
	return text
}

type follower struct {
	source  Source
	filter  Filter // its After is how far the follower has come
	yield   func([]entry.Entry, error) bool
	stopped bool
	began   entry.Cursor

	unfinished map[string]unfinishedRead // by origin, which is "" for a single store
}

// unfinishedRead is what a store owes whose answer broke off: its entries through a watermark, from a cursor on.
type unfinishedRead struct {
	through Watermark
	cursor  entry.Cursor
}

func (w *follower) poll(ctx context.Context) error {
	state, err := w.source.State(ctx)
	if Failed(err) {
		return err
	}
	answered := sharesOf(state.Watermark)
	for origin, own := range answered {
		rest, owed := w.unfinished[origin]
		if !owed && sharesOf(w.filter.After)[origin] == "" && !w.began.IsZero() {
			rest, owed = unfinishedRead{own, w.began}, true
			w.unfinished[origin] = rest
		}
		if owed {
			err = JoinErrors(err, w.read(ctx, withShare(w.filter.After, origin, rest.through), rest.cursor))
		}
	}
	through := Advance(w.filter.After, state.Watermark, err)
	for origin := range w.unfinished {
		through = withShare(through, origin, sharesOf(w.filter.After)[origin])
	}
	return JoinErrors(err, w.read(ctx, through, entry.Cursor{}))
}

// read yields the entries through a watermark, and notes how far each store's answer came.
func (w *follower) read(ctx context.Context, through Watermark, from entry.Cursor) error {
	r := Request{Filter: w.filter, OldestFirst: true, Cursor: from}
	if r.Through = through; through == r.After || w.stopped {
		return nil
	}
	wanted := sharesOf(through)
	_, single := wanted[""]
	more, err := yieldPages(w.source.Entries(ctx, r), func(page []entry.Entry, _ error) bool {
		for i := range page {
			origin := page[i].Origin
			if single {
				origin = ""
			}
			w.unfinished[origin] = unfinishedRead{wanted[origin], page[i].Cursor()}
		}
		return w.yield(page, nil)
	})
	w.stopped, w.filter.After = !more, Advance(r.After, through, err)
	for origin, reached := range sharesOf(w.filter.After) {
		if w.unfinished[origin].through == reached {
			delete(w.unfinished, origin)
		}
	}
	return err
}

// sharesOf returns a watermark's parts by origin. That of a single store has the origin "".
func sharesOf(w Watermark) map[string]Watermark {
	if shares, err := w.ByOrigin(); err == nil {
		return shares
	}
	return map[string]Watermark{"": w}
}

func withShare(w Watermark, origin string, own Watermark) Watermark {
	if origin == "" {
		return own
	}
	shares := sharesOf(w)
	if shares[origin] = own; own == "" {
		delete(shares, origin)
	}
	return query.JoinWatermarks(shares)
}

// yieldPages reports whether more are wanted, and returns the read's error.
func yieldPages(entries iter.Seq2[entry.Entry, error], yield func([]entry.Entry, error) bool) (more bool, err error) {
	var page []entry.Entry
	var bytes int64
	for e, readErr := range entries {
		if err = readErr; err != nil {
			break
		}
		page, bytes = append(page, e), bytes+read.SizeOf(&e)
		if len(page) == MaxPageSize || bytes >= MaxPageBytes {
			if !yield(page, nil) {
				return false, nil
			}
			page, bytes = nil, 0
		}
	}
	return len(page) == 0 || yield(page, nil), err
}

// Advance returns how far a reader has come that went from one watermark to another, and met err.
// A host that err names stays where it was, so that its entries are read when it is back.
func Advance(from, to Watermark, err error) Watermark {
	partial, usable := errors.AsType[*PartialError](err)
	if err != nil && !usable {
		return from
	}
	if err == nil || len(partial.Hosts) == 0 {
		return to
	}
	before, beforeErr := from.ByOrigin()
	reached, reachedErr := to.ByOrigin()
	if beforeErr != nil || reachedErr != nil {
		return from
	}
	for _, host := range partial.Hosts {
		delete(reached, host.Origin)
		if held := before[host.Origin]; held != "" {
			reached[host.Origin] = held
		}
	}
	return query.JoinWatermarks(reached)
}
