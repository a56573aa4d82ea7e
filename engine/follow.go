package engine

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/read"
	"github.com/shardlog/shardlog/engine/query"
)

// Follow yields the matches that are stored after the watermark f.After, at most a page at a time, until
// ctx ends. It goes by when an entry was stored and not by its time, so it also sees those that arrive late.
//
// It ends after yielding a failure. After a [*PartialError] it goes on, and does not repeat the same one.
func Follow(ctx context.Context, source Source, f Filter) iter.Seq2[[]entry.Entry, error] {
	const pollInterval = 100 * time.Millisecond
	return func(yield func([]entry.Entry, error) bool) {
		ticker := time.NewTicker(pollInterval)
		defer ticker.Stop()
		for missing := ""; ; {
			state, err := source.State(ctx)
			f.Through = Advance(f.After, state.Watermark, err)
			if f.Through != f.After {
				more, readErr := yieldPages(source.Entries(ctx, Request{Filter: f, OldestFirst: true}), yield)
				if !more {
					return
				}
				f.After, err = Advance(f.After, f.Through, readErr), JoinErrors(err, readErr)
			}
			switch {
			case ctx.Err() != nil:
				return
			case err == nil:
				missing = ""
			case Failed(err) || err.Error() != missing:
				if missing = err.Error(); !yield(nil, err) || Failed(err) {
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
