package engine

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/registry"
)

// Request is an ordered read.
type Request struct {
	Filter
	Cursor      entry.Cursor // start after it, in the direction of the read
	OldestFirst bool
	Limit       int  // for Page, 0 is DefaultPageSize; for Entries, 0 is every match
	LinesOnly   bool // leave User, IP and Message empty, which is faster
}

// Page is one page of entries. NextCursor is zero unless HasMore.
type Page struct {
	Entries    []entry.Entry
	NextCursor entry.Cursor
	HasMore    bool
}

// Page returns up to MaxPageSize matches, newest first unless the request says otherwise.
// By time or by user it costs about the same in a store of any size.
func (s *Store) Page(ctx context.Context, r Request) (Page, error) {
	if r.Limit < 0 || r.Limit > MaxPageSize {
		return Page{}, invalidError{fmt.Errorf("a page holds 1 to %d entries, not %d; follow its cursor for more", MaxPageSize, r.Limit)}
	}
	size := r.Limit
	if size == 0 {
		size = DefaultPageSize
	}
	r.Limit = size + 1 // the extra one says whether there is more
	page := Page{Entries: make([]entry.Entry, 0, r.Limit)}
	err := s.read(ctx, r, func(runs [][]entry.Entry) bool {
		for _, run := range runs {
			page.Entries = append(page.Entries, run...)
		}
		return true
	})
	if len(page.Entries) > size {
		page = Page{Entries: page.Entries[:size], NextCursor: page.Entries[size-1].Cursor(), HasMore: true}
	}
	return page, err
}

// Entries streams the matches in bounded memory. An error is the last thing that it yields.
func (s *Store) Entries(ctx context.Context, r Request) iter.Seq2[entry.Entry, error] {
	return func(yield func(entry.Entry, error) bool) {
		// The next blocks are read while the caller is busy with the last.
		ctx, cancel := context.WithCancel(ctx)
		ahead := make(chan [][]entry.Entry)
		var err error
		go func() {
			defer close(ahead)
			err = s.read(ctx, r, func(runs [][]entry.Entry) bool {
				ahead <- runs
				return true
			})
		}()
		defer func() {
			cancel()
			for range ahead { //nolint:revive // waits for the reader to close its files
			}
		}()
		for runs := range ahead {
			for _, run := range runs {
				for i := range run {
					if !yield(run[i], nil) {
						return
					}
				}
			}
		}
		if err != nil {
			yield(entry.Entry{}, err)
		}
	}
}

// Follow yields the matches with ids above f.AfterID as they are committed, at most
// MaxPageSize at a time, until ctx ends. Going by id, it also sees entries that arrive late.
func (s *Store) Follow(ctx context.Context, f Filter) iter.Seq2[[]entry.Entry, error] {
	const pollInterval = 100 * time.Millisecond
	return func(yield func([]entry.Entry, error) bool) {
		ticker := time.NewTicker(pollInterval)
		defer ticker.Stop()
		for more := true; more; {
			state, err := s.load()
			if err == nil && state.LastID > f.AfterID {
				f.MaxID = state.LastID
				err = s.read(ctx, Request{Filter: f, OldestFirst: true}, func(runs [][]entry.Entry) bool {
					for run := slices.Concat(runs...); more && len(run) > 0; run = run[min(len(run), MaxPageSize):] {
						more = yield(run[:min(len(run), MaxPageSize)], nil)
					}
					return more
				})
				f.AfterID = f.MaxID
			}
			if more && err != nil && ctx.Err() == nil {
				yield(nil, err)
				return
			}
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
		}
	}
}

// An emitter takes the next entries, as runs that follow one another, and reports whether it wants more.
type emitter func(runs [][]entry.Entry) bool

// read hands the matches to emit in order.
func (s *Store) read(ctx context.Context, r Request, emit emitter) error {
	sel, err := s.compileRead(ctx, r.Filter)
	if err != nil {
		return err
	}
	if r.Limit < 0 {
		return invalidError{fmt.Errorf("the limit %d is negative", r.Limit)}
	}
	m := &merger{store: s, selector: sel, request: r, wanted: r.Limit, emit: emit}
	if r.Limit == 0 {
		m.wanted = math.MaxInt
	}
	// Each round goes on from the last entry that was emitted.
	for m.wanted > 0 && err == nil {
		err = s.snapshot(ctx, func(state *registry.State) error { return m.round(ctx, state) })
	}
	if errors.Is(err, errEnough) {
		err = nil
	}
	return m.damage.or(err)
}
