package engine

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/shardlog/shardlog/engine/internal/block"
)

// span is a range of times, both ends included.
type span struct{ first, last int64 }

func (s span) isEmpty() bool { return s.first > s.last }

// span finds the times of the first and the last match, working inwards from each end,
// and drops the candidates beyond them. So a scan after it repeats little of its work.
func (v *view) span(ctx context.Context) (span, error) {
	var mutex sync.Mutex
	found := span{math.MaxInt64, math.MinInt64}
	widen := func(first, last int64) span {
		mutex.Lock()
		defer mutex.Unlock()
		found = span{min(found.first, first), max(found.last, last)}
		return found
	}
	search := func(order func(a, b candidate) int, couldWiden func(candidate, span) bool) error {
		slices.SortFunc(v.candidates, order)
		return v.scan(ctx, func(_ int, c candidate) error {
			switch {
			case !couldWiden(c, widen(math.MaxInt64, math.MinInt64)):
				return errEnough
			case c.whole():
				widen(c.MinNanos, c.MaxNanos)
				return nil
			}
			return c.read(func(b *block.Block, rows block.Rows) error {
				times, err := b.Times()
				if err != nil {
					return err
				}
				own := span{math.MaxInt64, math.MinInt64}
				for row := range rows.All() {
					own = span{min(own.first, times[row]), max(own.last, times[row])}
				}
				widen(own.first, own.last)
				return nil
			})
		})
	}

	err := search(func(a, b candidate) int { return cmp.Compare(a.MinNanos, b.MinNanos) },
		func(c candidate, s span) bool { return c.MinNanos <= s.first })
	if err == nil && !found.isEmpty() {
		err = search(func(a, b candidate) int { return cmp.Compare(b.MaxNanos, a.MaxNanos) },
			func(c candidate, s span) bool { return c.MaxNanos > s.last })
	}
	v.candidates = slices.DeleteFunc(v.candidates, func(c candidate) bool {
		return c.MaxNanos < found.first || c.MinNanos > found.last
	})
	return found, err
}
