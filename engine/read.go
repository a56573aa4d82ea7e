package engine

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/read"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/query"
)

// The sizes of a page. One of giant entries ends early, at about MaxPageBytes.
const (
	DefaultPageSize = 500
	MaxPageSize     = 1000
	MaxPageBytes    = 32 << 20
)

type (
	// Filter selects entries. The zero Filter selects all.
	Filter = query.Filter
	// Request is an ordered read.
	Request = query.Request
)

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
		return Page{}, store.Invalid(fmt.Errorf("a page holds 1 to %d entries, not %d; follow its cursor for more", MaxPageSize, r.Limit))
	}
	size := r.Limit
	if size == 0 {
		size = DefaultPageSize
	}
	r.Limit = size + 1 // the extra one says whether there is more
	page := Page{Entries: make([]entry.Entry, 0, r.Limit)}
	var bytes int64
	err := s.read(ctx, r, func(runs [][]entry.Entry) bool {
		for _, run := range runs {
			for i := range run {
				page.Entries = append(page.Entries, run[i])
				if bytes >= MaxPageBytes {
					size = len(page.Entries) - 1
					return false
				}
				bytes += read.SizeOf(&run[i])
			}
		}
		return true
	})
	if len(page.Entries) > size {
		clear(page.Entries[size:])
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
			state, err := s.core.Load()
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

// Count returns how many entries match.
func (s *Store) Count(ctx context.Context, f Filter) (int64, error) {
	sel, err := s.compileRead(ctx, f)
	if err != nil {
		return 0, err
	}
	return s.reader.Count(ctx, sel)
}

func (s *Store) read(ctx context.Context, r Request, emit read.Emitter) error {
	sel, err := s.compileRead(ctx, r.Filter)
	if err != nil {
		return err
	}
	return s.reader.InOrder(ctx, sel, r, emit)
}

// view calls use with the blocks that a filter reaches; see [read.Reader.View].
func (s *Store) view(ctx context.Context, f Filter, use func(*read.View) error) error {
	sel, err := s.compileRead(ctx, f)
	if err != nil {
		return err
	}
	return s.reader.View(ctx, sel, use)
}
