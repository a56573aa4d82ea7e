package aggregate

import (
	"cmp"
	"iter"
	"math"

	"github.com/shardlog/shardlog/engine/internal/quantile"
)

// RelativeError bounds the percentiles of a group that is Approximate.
const RelativeError = quantile.RelativeError

// Group is one group of a finished aggregation. It is valid until the next is yielded.
type Group struct {
	Keys   [][]byte  // a value for each key, nil where the entries have none; for a Time key, see [TimeOf]
	Count  int64     // of the entries
	Values []float64 // one for each measure, NaN where there is no number to go by
	// Approximate says that too many numbers differed for the percentiles to be exact.
	Approximate bool
}

// Groups ends the aggregation, and yields its groups in no particular order. It can be called again,
// but nothing more can be added. An error is the last thing that it yields.
func (p *Partial) Groups() iter.Seq2[*Group, error] { return p.GroupsFrom(new(int64)) }

// GroupsFrom is Groups, but skips those with fewer entries than least, which the loop may raise as it goes.
func (p *Partial) GroupsFrom(least *int64) iter.Seq2[*Group, error] {
	return func(yield func(*Group, error) bool) {
		g := &Group{Keys: make([][]byte, len(p.Keys)), Values: make([]float64, len(p.Measures))}
		more := true
		switch p.countMembers(); {
		case p.GaveUp() || p.err != nil:
		case len(p.groups) == 0 && p.spilled == nil && len(p.Measures) == 0 && p.counter.Distinct():
			// The counts that were held back are all there is, so they need no table.
			p.counter.Each(least, func(value []byte, count int64) {
				g.Keys[0], g.Count = value, count
				more = more && yield(g, nil)
			})
		default:
			p.eachGroup(func(t *table, number int) bool {
				if t.groups[number].count >= *least {
					t.describe(g, number)
					more = yield(g, nil)
				}
				return more
			})
		}
		if more && p.err != nil {
			yield(nil, p.err)
		}
	}
}

// countMembers turns the distinct values of each group into their number.
func (p *Partial) countMembers() {
	for i, member := range p.members {
		if p.GaveUp() {
			break
		}
		member.eachGroup(func(t *table, number int) bool {
			key := t.key(number)
			value := key
			for range p.Keys {
				_, value, _ = cutValue(value)
			}
			p.distinctOf(p.add(key[:len(key)-len(value)], 0))[i]++
			return p.fit()
		})
		p.err = cmp.Or(p.err, member.err)
	}
	p.members = nil
}

func (t *table) describe(g *Group, number int) {
	g.Count, g.Approximate = t.groups[number].count, false
	for i, rest := 0, t.key(number); i < len(g.Keys); i++ {
		g.Keys[i], rest, _ = cutValue(rest)
	}
	for i, m := range t.Measures {
		switch state := t.stateOf[i]; {
		case m.Field == "":
			g.Values[i] = float64(g.Count)
		case m.Func == Uniq:
			g.Values[i] = float64(t.distinctOf(number)[state])
		case m.Func == Greatest || m.Func == Least:
			g.Values[i] = math.NaN()
			if list := t.extremesOf(number)[state]; len(list) == m.Rank {
				g.Values[i] = list[0] * t.ranked[state].sign
			}
		default:
			sketch := &t.sketchesOf(number)[state]
			g.Values[i], g.Approximate = measure(m, sketch), g.Approximate || !sketch.Exact()
		}
	}
}

func measure(m Measure, sketch *quantile.Sketch) float64 {
	switch {
	case m.Func == Count:
		return float64(sketch.Count)
	case sketch.Count == 0:
		return math.NaN()
	case m.Func == Sum:
		return sketch.Sum()
	case m.Func == Min:
		return sketch.Min
	case m.Func == Max:
		return sketch.Max
	case m.Func == Mean:
		return sketch.Mean()
	}
	return sketch.Percentile(m.Percent)
}
