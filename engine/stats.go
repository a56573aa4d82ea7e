package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/aggregate"
)

// Stats describes the numbers of a field, for one value of the grouping field.
type Stats struct {
	By    string  `json:"by,omitempty"`
	Count int64   `json:"count"`
	Min   float64 `json:"min"`
	Mean  float64 `json:"mean"`
	P50   float64 `json:"p50"`
	P95   float64 `json:"p95"`
	P99   float64 `json:"p99"`
	Max   float64 `json:"max"`
	// RelativeError bounds the percentiles; 0 means that they are exact.
	RelativeError float64 `json:"relativeError"`
}

// StatsOf describes the numbers of a field. With by, it gives a row to each value of that
// field, the largest first, and leaves out the entries that have none.
func StatsOf(ctx context.Context, source Source, f Filter, field, by string) ([]Stats, error) {
	var spec aggregate.Spec
	if by != "" {
		spec = aggregate.By(by)
	}
	for _, function := range []aggregate.Func{aggregate.Min, aggregate.Mean, aggregate.Max, aggregate.Count} {
		spec.Measures = append(spec.Measures, aggregate.Measure{Func: function, Field: field})
	}
	for _, percent := range []float64{50, 95, 99} {
		spec.Measures = append(spec.Measures, aggregate.Measure{Func: aggregate.Percentile, Field: field, Percent: percent})
	}
	return summarize(ctx, source, f, spec, func(partial *aggregate.Partial) ([]Stats, error) {
		rows := []Stats{}
		for g, err := range partial.Groups() {
			if err != nil {
				return nil, err
			}
			v := g.Values
			row := Stats{Min: v[0], Mean: v[1], Max: v[2], Count: int64(v[3]), P50: v[4], P95: v[5], P99: v[6]}
			if by != "" {
				row.By = string(g.Keys[0])
			}
			if g.Approximate {
				row.RelativeError = aggregate.RelativeError
			}
			if row.Count > 0 {
				rows = append(rows, row)
			}
		}
		slices.SortFunc(rows, func(a, b Stats) int { return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.By, b.By)) })
		return rows, nil
	})
}
