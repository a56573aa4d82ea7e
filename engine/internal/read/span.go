package read

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/store"
)

// Span is a range of times, both ends included.
type Span struct{ First, Last int64 }

// IsEmpty reports that there is no such time.
func (s Span) IsEmpty() bool { return s.First > s.Last }

// Span finds the times of the first and the last match, working inwards from each end,
// and drops the candidates beyond them. So a scan after it repeats little of its work.
func (v *View) Span(ctx context.Context) (Span, error) {
	var mutex sync.Mutex
	found := Span{math.MaxInt64, math.MinInt64}
	widen := func(first, last int64) Span {
		mutex.Lock()
		defer mutex.Unlock()
		found = Span{min(found.First, first), max(found.Last, last)}
		return found
	}
	search := func(order func(a, b Candidate) int, couldWiden func(Candidate, Span) bool) error {
		slices.SortFunc(v.candidates, order)
		return v.Scan(ctx, func(_ int, c Candidate) error {
			switch {
			case !couldWiden(c, widen(math.MaxInt64, math.MinInt64)):
				return store.ErrEnough
			case c.Whole():
				widen(c.MinNanos, c.MaxNanos)
				return nil
			}
			return c.Read(func(b *block.Block, rows block.Rows) error {
				times, err := b.Times()
				if err != nil {
					return err
				}
				own := Span{math.MaxInt64, math.MinInt64}
				for row := range rows.All() {
					own = Span{min(own.First, times[row]), max(own.Last, times[row])}
				}
				widen(own.First, own.Last)
				return nil
			})
		})
	}

	err := search(func(a, b Candidate) int { return cmp.Compare(a.MinNanos, b.MinNanos) },
		func(c Candidate, s Span) bool { return c.MinNanos <= s.First })
	if err == nil && !found.IsEmpty() {
		err = search(func(a, b Candidate) int { return cmp.Compare(b.MaxNanos, a.MaxNanos) },
			func(c Candidate, s Span) bool { return c.MaxNanos > s.Last })
	}
	v.candidates = slices.DeleteFunc(v.candidates, func(c Candidate) bool {
		return c.MaxNanos < found.First || c.MinNanos > found.Last
	})
	return found, err
}
