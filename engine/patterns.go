package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/shardlog/shardlog/engine/aggregate"
	"github.com/shardlog/shardlog/engine/internal/pattern"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/query"
)

// Pattern is a group of messages that differ only in their variable parts.
type Pattern struct {
	Pattern string `json:"pattern"`
	Count   int64  `json:"count"`
	Query   string `json:"query"` // selects the group, among the same matches
}

// Patterns returns the commonest patterns, with exact counts. Limit 0 is all.
func Patterns(ctx context.Context, source Source, f Filter, limit int) ([]Pattern, error) {
	spec := aggregate.Spec{Keys: []aggregate.Key{{Kind: aggregate.Pattern}}}
	return summarize(ctx, source, f, spec, func(partial *aggregate.Partial) (patterns []Pattern, _ error) {
		var forms []string
		var counts []int64
		for g, err := range partial.Groups() {
			if err != nil {
				return nil, err
			}
			forms, counts = append(forms, string(g.Keys[0])), append(counts, g.Count)
		}
		type counted struct {
			*pattern.Pattern
			count int64
			place int // in the order of their texts
		}
		groups := pattern.Group(forms)
		ranked := make([]counted, len(groups))
		for i := range groups {
			ranked[i] = counted{Pattern: &groups[i], place: i}
			for _, form := range groups[i].Forms {
				ranked[i].count += counts[form]
			}
		}
		slices.SortFunc(ranked, func(a, b counted) int { return cmp.Or(cmp.Compare(b.count, a.count), a.place-b.place) })
		if limit > 0 {
			ranked = ranked[:min(limit, len(ranked))]
		}
		for _, p := range ranked {
			patterns = append(patterns, Pattern{p.Text, p.count, query.Like(p.Example, p.Except...)})
		}
		return patterns, nil
	})
}

// PatternValue is something that messages have in the place of a pattern's <*>.
type PatternValue struct {
	Place int    `json:"place"` // which <*>, from 1
	Value string `json:"value"`
	Count int64  `json:"count"`
	Query string `json:"query"` // selects those messages, among the same matches
}

// PatternValues returns the commonest values of each <*> of a pattern, place by place, among the matches that
// fit it. Limit 0 is all. To leave out what a narrower pattern took, add the pattern's Query to the filter.
func PatternValues(ctx context.Context, source Source, f Filter, text string, limit int) (values []PatternValue, _ error) {
	specs := make([]aggregate.Spec, pattern.Compile(text).Variables())
	if len(specs) == 0 {
		return nil, store.Invalid(errors.New("the pattern has no <*>, so it has no values"))
	}
	for i := range specs {
		specs[i].Keys = []aggregate.Key{{Kind: aggregate.Variable, Template: text, Place: i + 1}}
	}
	fitting, err := query.Parse(query.Like(text))
	if err != nil {
		return nil, store.Invalid(err)
	}
	partials, readErr := source.Aggregate(ctx, f.And(fitting), specs...)
	if Failed(readErr) {
		return nil, readErr
	}
	defer aggregate.CloseAll(partials)
	for i, partial := range partials {
		top, err := commonest(partial, limit)
		if err != nil {
			return nil, err
		}
		for _, row := range top {
			values = append(values, PatternValue{i + 1, row.Value, row.Count, query.Like(pattern.Pin(text, i, row.Value))})
		}
	}
	return values, readErr
}
