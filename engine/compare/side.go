package compare

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/aggregate"
	"github.com/shardlog/shardlog/engine/internal/pattern"
	"github.com/shardlog/shardlog/engine/query"
)

// How many values of a field, and how many forms of messages, are counted before they are taken for wide.
const maxValues, maxForms = 2000, 50_000

// The ways to group a field's values.
const (
	byValue     = aggregate.Value
	byForm      = aggregate.Pattern
	byMagnitude = aggregate.Magnitude
)

// A measure is a field, named as in a query, and a way to group its values.
type measure struct {
	field string
	by    aggregate.KeyKind
}

var messageForms = measure{"message", byForm}

// An axis is a measure along which the sides are compared.
type axis struct {
	measure
	role  query.Role // that the field plays
	topic topic

	wide       bool   // it has too many values, so only the heavy ones are counted
	sampled    counts // of the values in the sample
	sampleSize int64
	heavy      []string // the values that are common in the sample
}

// sampledAxis returns an axis with what a sample of some size has of its values.
func sampledAxis(m measure, about topic, sampled counts, size int64) *axis {
	return &axis{measure: m, topic: about, sampled: sampled, sampleSize: size, heavy: sampled.heavy(size)}
}

// term returns the query for one of the axis's values.
func (a *axis) term(value string) string {
	if a.by == byForm {
		return a.field + ":~~" + strconv.Quote(pattern.Example(value))
	}
	return query.Term(a.field, value)
}

// isNamedIn reports whether a query tests the axis's field.
func (a *axis) isNamedIn(n *query.Node) bool {
	if n.Op == query.Match {
		return n.Field.String() == a.field || a.role != query.Key && n.Field.Role == a.role
	}
	return slices.ContainsFunc(n.Children, a.isNamedIn)
}

// counts are numbers of entries, by value.
type counts map[string]int64

// A side is some entries, and what has been counted of them so far.
type side struct {
	filter engine.Filter
	total  int64
	all    map[measure]counts // nil for a measure with too many values
	heavy  map[*axis]counts
}

func newSide(f engine.Filter) *side {
	return &side{filter: f, all: map[measure]counts{}, heavy: map[*axis]counts{}}
}

func (s *side) countsOf(a *axis) counts {
	if a.wide {
		return s.heavy[a]
	}
	return s.all[a.measure]
}

// count counts the axes on each side: all the narrow ones in one scan, and then the heavy values of each wide one.
func (c *comparison) count(ctx context.Context, axes []*axis, sides ...*side) error {
	for _, s := range sides {
		if err := c.countNarrow(ctx, axes, s); err != nil {
			return err
		}
	}
	for _, a := range axes {
		for _, s := range sides {
			if a.wide && len(a.heavy) > 0 {
				if err := c.countHeavy(ctx, a, s); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (c *comparison) countNarrow(ctx context.Context, axes []*axis, s *side) error {
	specs, missing := []aggregate.Spec{{}}, []*axis(nil)
	for _, a := range axes {
		if _, counted := s.all[a.measure]; !counted && !a.wide {
			specs, missing = append(specs, a.spec()), append(missing, a)
		}
	}
	results, err := c.aggregate(ctx, s.filter, specs...)
	if err != nil {
		return err
	}
	s.total = results[0][""]
	for i, a := range missing {
		s.all[a.measure] = results[1+i]
	}
	for _, a := range axes {
		a.wide = a.wide || s.all[a.measure] == nil
	}
	return nil
}

func (c *comparison) countHeavy(ctx context.Context, a *axis, s *side) error {
	all := s.all[a.measure]
	if all == nil {
		terms := make([]string, len(a.heavy))
		for i, value := range a.heavy {
			terms[i] = a.term(value)
		}
		anyHeavy, err := query.Parse(strings.Join(terms, " OR "))
		if err != nil {
			return err
		}
		spec := a.spec()
		spec.MaxGroups = 0
		results, err := c.aggregate(ctx, s.filter.And(anyHeavy), spec)
		if err != nil {
			return err
		}
		all = results[0]
	}
	s.heavy[a] = counts{}
	for _, value := range a.heavy {
		s.heavy[a][value] = all[value]
	}
	return nil
}

func (a *axis) spec() aggregate.Spec {
	spec := aggregate.Spec{Keys: []aggregate.Key{{Kind: a.by, Field: a.field}}, MaxGroups: maxValues}
	if a.by == byMagnitude || a.measure == messageForms {
		spec.MaxGroups = maxForms
	}
	return spec
}

// aggregate returns the counts of each spec, which has one key or none. They are nil where it gave up.
func (c *comparison) aggregate(ctx context.Context, f engine.Filter, specs ...aggregate.Spec) ([]counts, error) {
	partials, err := c.source.Aggregate(ctx, f, specs...)
	if c.failed(err) {
		return nil, err
	}
	defer aggregate.CloseAll(partials)
	results := make([]counts, len(specs))
	for i, partial := range partials {
		if partial.GaveUp() {
			continue
		}
		results[i] = counts{}
		for group, err := range partial.Groups() {
			if err != nil {
				return nil, err
			}
			results[i][string(slices.Concat(group.Keys...))] = group.Count
		}
	}
	return results, nil
}
