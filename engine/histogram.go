package engine

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/shardlog/shardlog/engine/internal/read"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/when"
)

const (
	defaultBuckets = 60
	maxBuckets     = 100_000 // a day by the second, or two months by the minute
)

// HistogramOptions shape a histogram.
type HistogramOptions struct {
	Step    when.Step      // zero: the smallest round step that gives at most Buckets
	Buckets int            // for a zero Step; 0 is 60
	By      string         // a field, or ""
	Zone    *time.Location // nil is UTC
}

// Histogram covers the filter's bounds, or where it has none the first to the last match, empty steps too.
type Histogram struct {
	Step    when.Step
	Buckets []Bucket
}

// Bucket is one step.
type Bucket struct {
	Start time.Time        `json:"start"`
	End   time.Time        `json:"-"`
	Count int64            `json:"count"`
	By    map[string]int64 `json:"by,omitempty"` // an entry counts once for each distinct value that it has
}

// Histogram counts the matches over time. Unsplit or by level, it opens only the
// blocks that cross a step's edge or that the filter must look into.
func (s *Store) Histogram(ctx context.Context, f Filter, o HistogramOptions) (Histogram, error) {
	var result Histogram
	err := s.view(ctx, f, func(v *read.View) (err error) {
		result, err = histogram(ctx, v, f, o)
		return err
	})
	return result, err
}

func histogram(ctx context.Context, v *read.View, f Filter, o HistogramOptions) (_ Histogram, err error) {
	covered, err := histogramSpan(ctx, v, f)
	if err != nil || covered.IsEmpty() {
		return Histogram{Step: o.Step, Buckets: []Bucket{}}, err
	}
	h, err := o.layOut(covered)
	if err == nil {
		err = fillBuckets(ctx, v, h.Buckets, query.ParseField(o.By))
	}
	if err != nil {
		return Histogram{}, err
	}
	return h, nil
}

func histogramSpan(ctx context.Context, v *read.View, f Filter) (covered read.Span, err error) {
	if f.Since.IsZero() || f.Until.IsZero() {
		if covered, err = v.Span(ctx); err != nil || covered.IsEmpty() {
			return covered, err
		}
	}
	bounds := read.BoundsOf(f)
	if !f.Since.IsZero() {
		covered.First = bounds.MinNanos
	}
	if !f.Until.IsZero() {
		covered.Last = bounds.MaxNanos
	}
	return covered, nil
}

// layOut returns empty buckets that cover a span.
func (o HistogramOptions) layOut(covered read.Span) (Histogram, error) {
	zone := cmp.Or(o.Zone, time.UTC)
	first, last := store.TimeOf(covered.First).In(zone), store.TimeOf(covered.Last)
	if !o.Step.IsZero() {
		buckets := bucketsOf(o.Step, first, last, maxBuckets)
		if buckets == nil {
			return Histogram{}, store.Invalid(fmt.Errorf("steps of %s from %s to %s are more than %d; take a longer step or a shorter time",
				o.Step, first.Format(time.RFC3339), last.In(zone).Format(time.RFC3339), maxBuckets))
		}
		return Histogram{o.Step, buckets}, nil
	}
	// Buckets start at round times, so the first and the last may hold little, and any span may need two.
	most := min(max(cmp.Or(o.Buckets, defaultBuckets), 2), maxBuckets)
	length := max(last.Sub(first), 1)
	for fewer := most; ; fewer -= 1 + fewer/64 {
		step, limit := when.RoundStep(length, fewer), most
		if fewer <= 1 {
			limit = maxBuckets
		}
		if buckets := bucketsOf(step, first, last, limit); buckets != nil {
			return Histogram{step, buckets}, nil
		}
	}
}

// bucketsOf returns nil when more than limit buckets are needed.
func bucketsOf(step when.Step, first, last time.Time, limit int) (buckets []Bucket) {
	for start := step.Floor(first); !start.After(last); start = buckets[len(buckets)-1].End {
		if len(buckets) == limit {
			return nil
		}
		buckets = append(buckets, Bucket{Start: start, End: step.Next(start)})
	}
	return buckets
}
