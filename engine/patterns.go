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

// commonForms is how many forms the patterns are learned from, which bounds the memory and the time that free text takes.
const commonForms = 4000

// Patterns returns the commonest patterns, with exact counts. Limit 0 is all.
func Patterns(ctx context.Context, source Source, f Filter, limit int) ([]Pattern, error) {
	spec := aggregate.Spec{Keys: []aggregate.Key{{Kind: aggregate.Pattern}}}
	return summarize(ctx, source, f, spec, func(partial *aggregate.Partial) ([]Pattern, error) {
		learned := max(commonForms, limit)
		if limit == 0 {
			learned = 0
		}
		for {
			patterns, complete, err := groupForms(partial, learned)
			if err != nil || limit == 0 {
				return patterns, err
			}
			if complete || len(patterns) >= limit {
				return patterns[:min(limit, len(patterns))], nil
			}
			learned *= 8 // the common forms made few patterns, so the rare ones have a place in the list
		}
	})
}

// groupForms returns the patterns of so many of the commonest forms, commonest first. complete says that there are no others.
func groupForms(partial *aggregate.Partial, learned int) (patterns []Pattern, complete bool, _ error) {
	common, err := commonest(partial, learned)
	if err != nil {
		return nil, false, err
	}
	forms := make([]string, len(common))
	for i, form := range common {
		forms[i] = form.Value
	}
	grouping := pattern.NewGrouping(forms)
	if complete = learned == 0 || len(common) < learned; !complete {
		last := common[len(common)-1]
		for g, err := range partial.Groups() {
			if err != nil {
				return nil, false, err
			}
			if form := g.Keys[0]; g.Count < last.Count || g.Count == last.Count && string(form) > last.Value {
				grouping.AddRare(form, g.Count)
			}
		}
	}
	for _, p := range grouping.Patterns() {
		count := p.Rare
		for _, form := range p.Forms {
			count += common[form].Count
		}
		patterns = append(patterns, Pattern{p.Text, count, query.Like(p.Example, p.Except...)})
	}
	slices.SortStableFunc(patterns, func(a, b Pattern) int { return cmp.Compare(b.Count, a.Count) })
	return patterns, complete, nil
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
