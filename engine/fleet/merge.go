package fleet

import (
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/read"
)

// stream is one member's entries. They are read a batch ahead, so that all members work at once.
type stream struct {
	batches chan []entry.Entry
	batch   []entry.Entry
	err     error // set before batches is closed
}

func (s *stream) fill(ctx context.Context, m Member, r engine.Request) {
	const batchEntries, batchBytes = 256, 256 << 10
	defer close(s.batches)
	if r.Filter, s.err = filterFor(m, r.Filter); s.err != nil || r.After != "" && r.After == r.Through {
		return
	}
	var batch []entry.Entry
	var bytes int64
	send := func() bool {
		select {
		case s.batches <- batch:
			batch, bytes = nil, 0
			return true
		case <-ctx.Done():
			s.err = ctx.Err()
			return false
		}
	}
	for e, err := range m.Source.Entries(ctx, r) {
		if s.err = err; err != nil {
			break
		}
		batch, bytes = append(batch, e), bytes+read.SizeOf(&e)
		if (len(batch) == batchEntries || bytes >= batchBytes) && !send() {
			return
		}
	}
	send()
}

// ready reports whether the stream has another entry, which is then first in its batch.
func (s *stream) ready() bool {
	for open := true; open && len(s.batch) == 0; {
		s.batch, open = <-s.batches
	}
	return len(s.batch) > 0
}

// Entries implements [engine.Source].
func (f *Fleet) Entries(ctx context.Context, r engine.Request) iter.Seq2[entry.Entry, error] {
	return func(yield func(entry.Entry, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		var filling sync.WaitGroup
		defer filling.Wait()
		defer cancel()
		streams := make([]*stream, len(f.members))
		for i, m := range f.members {
			streams[i] = &stream{batches: make(chan []entry.Entry)}
			filling.Go(func() { streams[i].fill(ctx, m, r) })
		}
		if !merge(streams, r, yield) {
			return
		}
		errs := make([]error, len(streams))
		for i, s := range streams {
			for s.batch = nil; s.ready(); { // only its end says whether anything was missing
				s.batch = nil
			}
			errs[i] = s.err
		}
		if err := f.verdict(errs); err != nil {
			yield(entry.Entry{}, err)
		}
	}
}

// merge yields the streams' entries in order, up to the request's limit. It reports whether yield wants more.
func merge(streams []*stream, r engine.Request, yield func(entry.Entry, error) bool) bool {
	byHead := func(a, b *stream) int {
		if !r.OldestFirst {
			a, b = b, a
		}
		return a.batch[0].Cursor().Compare(b.batch[0].Cursor())
	}
	live := slices.DeleteFunc(slices.Clone(streams), func(s *stream) bool { return !s.ready() })
	slices.SortFunc(live, byHead)
	for count := 0; len(live) > 0 && (r.Limit == 0 || count < r.Limit); count++ {
		best := live[0]
		if !yield(best.batch[0], nil) {
			return false
		}
		if best.batch = best.batch[1:]; !best.ready() {
			live = live[1:]
			continue
		}
		place, _ := slices.BinarySearchFunc(live[1:], best, byHead)
		copy(live, live[1:place+1])
		live[place] = best
	}
	return true
}
