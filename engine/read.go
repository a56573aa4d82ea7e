package engine

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/shardlog/shardlog/engine/aggregate"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/block"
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

// ReadPage returns up to MaxPageSize matches, newest first unless the request says otherwise.
// By time or by user it costs about the same in a store of any size.
func ReadPage(ctx context.Context, source Source, r Request) (page Page, err error) {
	if r.Limit < 0 || r.Limit > MaxPageSize {
		return Page{}, store.Invalid(fmt.Errorf("a page holds 1 to %d entries, not %d; follow its cursor for more", MaxPageSize, r.Limit))
	}
	size := cmp.Or(r.Limit, DefaultPageSize)
	r.Limit = size + 1 // the extra one says whether there is more
	page.Entries = make([]entry.Entry, 0, size)
	var bytes int64
	for e, readErr := range source.Entries(ctx, r) {
		if err = readErr; err != nil {
			break
		}
		if len(page.Entries) < size && bytes < MaxPageBytes {
			page.Entries, bytes = append(page.Entries, e), bytes+read.SizeOf(&e)
			continue
		}
		page.NextCursor, page.HasMore = page.Entries[len(page.Entries)-1].Cursor(), true
		if len(page.Entries) < size {
			return shortPage(ctx, source, r, page)
		}
	}
	return page, err
}

// shortPage reads a page that ended early again, with its length as the limit.
// Only a read that comes to its end says whether anything was missing.
func shortPage(ctx context.Context, source Source, r Request, page Page) (Page, error) {
	r.Limit, r.LinesOnly = len(page.Entries), true
	for _, err := range source.Entries(ctx, r) {
		if err != nil {
			return page, err
		}
	}
	return page, nil
}

// Page is [ReadPage] on the store.
func (s *Store) Page(ctx context.Context, r Request) (Page, error) { return ReadPage(ctx, s, r) }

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
					e := run[i]
					if e.Origin = s.core.Origin; !yield(e, nil) {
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

func (s *Store) read(ctx context.Context, r Request, emit read.Emitter) error {
	sel, err := s.compile(r.Filter)
	if err != nil {
		return err
	}
	r.Cursor = r.Cursor.Within(s.core.Origin)
	return s.reader.InOrder(ctx, sel, r, emit)
}

// Aggregate groups the matches by each of the specs, in one scan.
func (s *Store) Aggregate(ctx context.Context, f Filter, specs ...aggregate.Spec) ([]*aggregate.Partial, error) {
	sel, err := s.compile(f)
	if err != nil {
		return nil, err
	}
	return s.reader.Aggregate(ctx, sel, specs)
}

// compile also refuses the watermark of another store, which would hide entries that are yet to come.
func (s *Store) compile(f Filter) (*read.Selector, error) {
	sel, err := read.Compile(f)
	if err != nil || f.After == "" {
		return sel, err
	}
	state, err := s.core.Load()
	if err != nil {
		return nil, err
	}
	id, _ := f.After.LastID() // Compile has read it
	if numbering := f.After.Numbering(); id > state.LastID || numbering != "" && numbering != state.Numbering {
		return nil, store.Invalid(fmt.Errorf("the store in %s was made anew or restored, or the watermark %q is that of another store", s.Dir(), f.After))
	}
	return sel, nil
}

// Keep returns those of some entries that a filter matches, in their order and in their memory. They must have been
// read with their fields. It goes by what an entry says of itself, and so not by the filter's shard, ids or watermarks.
func Keep(f Filter, entries []entry.Entry) ([]entry.Entry, error) {
	tree, err := f.Tree()
	if err != nil {
		return nil, store.Invalid(err)
	}
	if f.Instance != "" {
		tree = query.All(query.Equals(query.Field{Role: query.Instance}, f.Instance), tree)
	}
	bounds := read.BoundsOf(Filter{Since: f.Since, Until: f.Until})
	bounds.MinID = 0
	matches, err := block.MatchEntries(entries, tree, bounds)
	kept := entries[:0]
	for i := range matches.All() {
		kept = append(kept, entries[i])
	}
	return kept, err
}
