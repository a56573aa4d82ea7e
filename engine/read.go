package engine

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"time"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/registry"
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
	err := s.read(ctx, r, func(run []entry.Entry) bool {
		page.Entries = append(page.Entries, run...)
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
		more := true
		err := s.read(ctx, r, func(run []entry.Entry) bool {
			for i := 0; more && i < len(run); i++ {
				more = yield(run[i], nil)
			}
			return more
		})
		if more && err != nil {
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
				err = s.read(ctx, Request{Filter: f, OldestFirst: true}, func(run []entry.Entry) bool {
					for ; more && len(run) > 0; run = run[min(len(run), MaxPageSize):] {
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

// read hands the matches to emit in order, a run at a time, until emit returns false.
func (s *Store) read(ctx context.Context, r Request, emit func([]entry.Entry) bool) error {
	sel, err := r.compile()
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
