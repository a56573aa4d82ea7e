package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/column"
	"github.com/shardlog/shardlog/engine/internal/read"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/internal/tally"
	"github.com/shardlog/shardlog/engine/query"
)

// tallyBytes is what a summary may hold of values and their counts.
const tallyBytes = 64 << 20

// ValueCount is a value, and how many entries have it.
type ValueCount struct {
	Value string `json:"value"`
	Count int64  `json:"count"`
}

// Top returns the commonest values of a field, named as in a query: user, http.status, .level.
// Limit 0 is all. The counts are exact; values that outgrow a fixed memory take further passes.
func (s *Store) Top(ctx context.Context, f Filter, field string, limit int) ([]ValueCount, error) {
	parsed, err := parseField(field)
	if err != nil {
		return nil, err
	}
	return s.rank(ctx, f, limit, valuesOf(parsed))
}

func parseField(name string) (query.Field, error) {
	field := query.ParseField(name)
	if field == (query.Field{}) {
		return field, store.Invalid(errors.New("the field's name is empty; shardlog fields lists the names"))
	}
	return field, nil
}

// A feed tells a counter what some rows of a block hold.
type feed func(*block.Block, block.Rows, *column.Counter) error

func valuesOf(field query.Field) feed {
	return func(b *block.Block, rows block.Rows, counter *column.Counter) error {
		return b.Tally(field, rows, counter)
	}
}

func (s *Store) rank(ctx context.Context, f Filter, limit int, values feed) (top []ValueCount, err error) {
	err = s.view(ctx, f, func(v *read.View) (err error) {
		top, err = rank(ctx, v, limit, values)
		return err
	})
	return top, err
}

// rank returns the commonest of what a feed finds in the matches.
func rank(ctx context.Context, v *read.View, limit int, values feed) ([]ValueCount, error) {
	counts, counters := tally.New(tallyBytes, store.Workers()), make([]column.Counter, store.Workers())
	for worker := range counters {
		counters[worker].Add = counts.Locals[worker].Add
	}
	top := ranking{limit: limit, rows: []ValueCount{}}
	for more := true; more; more = counts.Next() {
		err := v.Scan(ctx, func(worker int, c read.Candidate) error {
			return c.Read(func(b *block.Block, rows block.Rows) error { return values(b, rows, &counters[worker]) })
		})
		if err != nil {
			return nil, err
		}
		for worker := range counters[1:] {
			counters[0].Take(&counters[worker+1])
			counters[worker+1].Flush()
		}
		if counts.Untouched() && counters[0].Distinct() {
			counters[0].Add = top.offer // they are final, so spare them the tally
		} else {
			counts.Locals[0].Expect(counters[0].Held())
		}
		counters[0].Flush()
		counts.Finish()
		for value, count := range counts.All() {
			top.offer(value, count)
		}
	}
	top.trim()
	return top.rows, nil
}

// ranking keeps the commonest values that it is offered; of equals, those that sort first.
type ranking struct {
	limit int
	rows  []ValueCount
	last  ValueCount // the least that made the last cut
}

func (r *ranking) offer(value []byte, count int64) {
	if count > r.last.Count || count == r.last.Count && string(value) < r.last.Value {
		if r.rows = append(r.rows, ValueCount{string(value), count}); r.limit > 0 && len(r.rows)/2 >= r.limit {
			r.trim()
		}
	}
}

func (r *ranking) trim() {
	slices.SortFunc(r.rows, func(a, b ValueCount) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.Value, b.Value))
	})
	if r.limit > 0 && len(r.rows) >= r.limit {
		r.rows, r.last = r.rows[:r.limit], r.rows[r.limit-1]
	}
}
