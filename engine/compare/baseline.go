package compare

import (
	"fmt"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/query"
)

// conditionsOf returns all that a filter asks of an entry but its time and place, and a query of just its extracts.
func conditionsOf(f engine.Filter) (conditions *query.Node, extracts string, _ error) {
	pipeline, err := query.ParsePipeline(f.Query)
	if err != nil {
		return nil, "", store.Invalid(err)
	}
	f.Query = pipeline.Filter.String()
	if conditions, err = f.Tree(); err != nil {
		return nil, "", store.Invalid(err)
	}
	extracting := query.Pipeline{Filter: query.All()}
	for _, stage := range pipeline.Stages {
		switch stage := stage.(type) {
		case *query.Extract:
			extracting.Stages = append(extracting.Stages, stage)
		case *query.Where:
			conditions = query.All(conditions, stage.Filter)
		default:
			return nil, "", refusal("compare takes the stages extract and where; leave out | %s", stage)
		}
	}
	return conditions, extracting.String(), nil
}

// periodBefore returns the filter for the equal period before its own.
func periodBefore(f engine.Filter, now time.Time) (engine.Filter, error) {
	if f.Since.IsZero() {
		return f, refusal("a period without a start has none before it; give it one, or compare against the rest")
	}
	end := f.Until
	if end.IsZero() {
		end = now
	}
	f.Since, f.Until = f.Since.Add(-max(end.Sub(f.Since), 0)), f.Since
	return f, nil
}

// HasRest reports whether a filter leaves out any entries that its matches could be compared with.
func HasRest(f engine.Filter) bool {
	conditions, extracts, err := conditionsOf(f)
	if err == nil {
		_, err = widened(f, conditions, extracts)
	}
	return err == nil
}

// widened returns a filter that selects the matches and the rest.
func widened(f engine.Filter, conditions *query.Node, extracts string) (engine.Filter, error) {
	switch {
	case !selectsAll(conditions):
		f.Query, f.Users, f.Mentions, f.Level = extracts, nil, false, 0
	case !f.Since.IsZero() || !f.Until.IsZero():
		f.Since, f.Until = time.Time{}, time.Time{}
	case f.Instance != "":
		f.Instance = ""
	default:
		return f, refusal("every entry matches, so none is left to compare with; give a query or a period")
	}
	return f, nil
}

func selectsAll(n *query.Node) bool {
	return n.Op == query.And && !slices.ContainsFunc(n.Children, func(child *query.Node) bool { return !selectsAll(child) })
}

func refusal(format string, args ...any) error { return store.Invalid(fmt.Errorf(format, args...)) }
