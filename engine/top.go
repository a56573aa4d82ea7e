package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/aggregate"
)

// ValueCount is a value, and how many entries have it.
type ValueCount struct {
	Value string `json:"value"`
	Count int64  `json:"count"`
}

// Top returns the commonest values of a field, named as in a query: user, http.status, .level.
// Limit 0 is all. The counts are exact.
func Top(ctx context.Context, source Source, f Filter, field string, limit int) ([]ValueCount, error) {
	return rank(ctx, source, f, aggregate.Key{Kind: aggregate.Value, Field: field}, limit)
}

// FieldCount is a key's path, and how many entries have it.
type FieldCount struct {
	Name  string `json:"name"`
	Count int64  `json:"count"`
}

// Fields lists the fields of the matches, commonest first.
func Fields(ctx context.Context, source Source, f Filter) ([]FieldCount, error) {
	top, err := rank(ctx, source, f, aggregate.Key{Kind: aggregate.FieldName}, 0)
	fields := make([]FieldCount, len(top))
	for i, row := range top {
		fields[i] = FieldCount{Name: row.Value, Count: row.Count}
	}
	return fields, err
}

// rank returns the commonest values of a key among the matches.
func rank(ctx context.Context, source Source, f Filter, key aggregate.Key, limit int) ([]ValueCount, error) {
	return summarize(ctx, source, f, aggregate.Spec{Keys: []aggregate.Key{key}}, func(partial *aggregate.Partial) ([]ValueCount, error) {
		return commonest(partial, limit)
	})
}

// commonest ranks the groups of an aggregation that has one key.
func commonest(partial *aggregate.Partial, limit int) ([]ValueCount, error) {
	top := ranking{limit: limit, rows: []ValueCount{}}
	for g, err := range partial.GroupsFrom(&top.last.Count) {
		if err != nil {
			return nil, err
		}
		top.offer(g.Keys[0], g.Count)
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
