package fields

import (
	"context"
	"math"
	"slices"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/aggregate"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

// longTail is how many times the median the largest number must be for the axis to go by factors.
const longTail = 20

// distribution counts a field's numbers in bins that span them all.
type distribution struct {
	least, most float64
	unit        float64 // of a logarithmic axis, which is linear below it so that zero has a place; 0 is a linear axis
	counts      []float64
}

// newDistribution lays out empty bins for an axis of width cells.
func newDistribution(s engine.Stats, width int) distribution {
	d := distribution{least: s.Min, most: s.Max}
	if s.Min >= 0 && s.P50 > 0 && s.Max > longTail*s.P50 {
		d.unit = s.P50 / 2
	}
	bins := max(width/2, 1)
	// Whole numbers would leave some of the bins empty that are narrower than the step between them.
	whole := !slices.ContainsFunc([]float64{s.Min, s.P50, s.P95, s.P99, s.Max}, func(n float64) bool { return n != math.Trunc(n) })
	if span := s.Max - s.Min; whole && span+1 < float64(bins) {
		d.unit, bins = 0, int(span)+1
	}
	d.counts = make([]float64, bins)
	return d
}

// share returns how far along the axis a number lies, from 0 to 1.
func (d distribution) share(number float64) float64 {
	if d.unit > 0 {
		return math.Log1p((number-d.least)/d.unit) / math.Log1p((d.most-d.least)/d.unit)
	}
	return (number/2 - d.least/2) / (d.most/2 - d.least/2)
}

// at undoes share.
func (d distribution) at(share float64) float64 {
	if d.unit > 0 {
		return d.least + d.unit*math.Expm1(share*math.Log1p((d.most-d.least)/d.unit))
	}
	return d.least*(1-share) + d.most*share
}

func readDistribution(ctx context.Context, source engine.Source, filter engine.Filter, field string, s engine.Stats, width int) (distribution, error) {
	d := newDistribution(s, width)
	partials, err := source.Aggregate(ctx, filter, aggregate.By(field))
	defer aggregate.CloseAll(partials)
	if !pane.Usable(err) {
		return d, err
	}
	for group, err := range partials[0].Groups() {
		if err != nil {
			return d, err
		}
		if number, ok := query.Number(group.Keys[0]); ok {
			bin := int(d.share(max(min(number, d.most), d.least)) * float64(len(d.counts)))
			d.counts[max(min(bin, len(d.counts)-1), 0)] += float64(group.Count)
		}
	}
	return d, err
}

// draw returns size.Height lines of bars, and an axis.
func (d distribution) draw(size draw.Size) []draw.Line {
	const labelWidth = 8
	width := size.Width - draw.ScaleWidth
	columns := make([]float64, max(width, 0))
	for x := range columns {
		columns[x] = d.counts[x*len(d.counts)/width]
	}
	var axis draw.Line
	last := draw.Text(draw.Muted, draw.Compact(d.most)+"╵")
	for x := 0; x+labelWidth+last.Width() <= width; x += labelWidth {
		axis = axis.Join(draw.Text(draw.Muted, "╵"+draw.Compact(d.at(float64(x)/float64(width)))).Fit(labelWidth))
	}
	return draw.Columns(columns, size.Height, draw.Spread(axis, last, width))
}
