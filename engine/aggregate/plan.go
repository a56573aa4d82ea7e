package aggregate

import (
	"slices"

	"github.com/shardlog/shardlog/engine/internal/pattern"
	"github.com/shardlog/shardlog/engine/query"
)

// plan is a Spec, with the states that each of its groups needs.
type plan struct {
	Spec
	stages    []query.Stage
	keyFields []query.Field
	templates []*pattern.Template // by key
	sketched  []sketched          // a sketch for each, which the measures of one field share
	ranked    []ranked            // a list of extremes for each
	uniqs     []query.Field       // a count for each
	stateOf   []int               // by measure, its place in one of those three lists
}

type sketched struct {
	field       query.Field
	percentiles bool
}

type ranked struct {
	field query.Field
	sign  float64 // numbers are multiplied by it, so that the wanted ones are the greatest
	rank  int
}

func planOf(spec Spec) *plan {
	p := &plan{Spec: spec, stateOf: make([]int, len(spec.Measures))}
	p.stages, _ = spec.stages() // the Spec has been checked
	for _, key := range spec.Keys {
		field := query.ParseField(key.Field)
		if key.Kind == Variable || key.Kind == Pattern && key.Field == "" {
			field = query.Field{Role: query.Message}
		}
		p.templates = append(p.templates, pattern.Compile(key.Template))
		p.keyFields = append(p.keyFields, field)
	}
	for i, m := range spec.Measures {
		switch field := query.ParseField(m.Field); {
		case m.Field == "":
		case m.Func == Uniq:
			p.stateOf[i], p.uniqs = len(p.uniqs), append(p.uniqs, field)
		case m.Func == Greatest:
			p.stateOf[i], p.ranked = len(p.ranked), append(p.ranked, ranked{field, 1, m.Rank})
		case m.Func == Least:
			p.stateOf[i], p.ranked = len(p.ranked), append(p.ranked, ranked{field, -1, m.Rank})
		default:
			at := slices.IndexFunc(p.sketched, func(s sketched) bool { return s.field == field })
			if at < 0 {
				at, p.sketched = len(p.sketched), append(p.sketched, sketched{field: field})
			}
			p.stateOf[i] = at
			p.sketched[at].percentiles = p.sketched[at].percentiles || m.Func == Percentile
		}
	}
	return p
}

// distinctPlan returns the plan whose groups are the distinct values of a field within each of p's.
func (p *plan) distinctPlan(field query.Field) *plan {
	return planOf(Spec{Keys: append(slices.Clone(p.Keys), Key{Kind: Value, Field: field.String()})})
}

// countsOnly reports whether a group's count is all that blocks add to it.
func (p *plan) countsOnly() bool { return len(p.sketched) == 0 && len(p.ranked) == 0 }
