package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sort"
	"sync/atomic"
	"time"

	"github.com/shardlog/shardlog/engine/aggregate"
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

// HistogramOf counts the matches over time. Unsplit or by level, it opens only the
// blocks that cross a step's edge or that the filter must look into.
func HistogramOf(ctx context.Context, source Source, f Filter, o HistogramOptions) (Histogram, error) {
	if pipeline, err := query.ParsePipeline(f.Query); err == nil && !pipeline.Streams() {
		return Histogram{}, store.Invalid(errors.New("a histogram takes no sort, head or stats; for counts after those, end with | stats count by 5m"))
	}
	covered, spanErr := coveredSpan(ctx, source, f)
	if Failed(spanErr) || covered.first.After(covered.last) {
		return Histogram{Step: o.Step, Buckets: []Bucket{}}, spanErr
	}
	h, err := o.layOut(covered)
	if err != nil {
		return Histogram{}, err
	}
	f.Since, f.Until = covered.first, covered.last.Add(1)
	if err = h.fill(ctx, source, f, o); Failed(err) {
		return Histogram{}, err
	}
	return h, JoinErrors(spanErr, err)
}

// span is a range of times, both ends included. It is empty if it ends before it starts.
type span struct{ first, last time.Time }

// coveredSpan returns the filter's bounds, and where it has none the time of the first or the last match.
func coveredSpan(ctx context.Context, source Source, f Filter) (span, error) {
	bounds := read.BoundsOf(f)
	ends := [2]time.Time{store.TimeOf(bounds.MinNanos), store.TimeOf(bounds.MaxNanos)}
	var unmatched atomic.Bool
	find := func(end int, bound time.Time) func() error {
		return func() (err error) {
			if !bound.IsZero() {
				return nil
			}
			e, found, err := firstEntry(ctx, source, Request{Filter: f, OldestFirst: end == 0, LinesOnly: true, PlacesOnly: true})
			if ends[end] = e.Time(); !found {
				unmatched.Store(true)
			}
			return err
		}
	}
	err := together(find(0, f.Since), find(1, f.Until))
	if unmatched.Load() {
		return span{first: time.Unix(0, 0)}, err
	}
	return span{ends[0], ends[1]}, err
}

// maxSplitCounts is how many counts the buckets may hold for the values of a field.
const maxSplitCounts = 2 << 20

// fill counts the matches into buckets that cover them all.
func (h Histogram) fill(ctx context.Context, source Source, f Filter, o HistogramOptions) error {
	step := aggregate.Key{Kind: aggregate.Time, Step: h.Step, Zone: aggregate.Zone{Location: o.Zone}}
	by := aggregate.Key{Kind: aggregate.Value, Field: o.By}
	specs := []aggregate.Spec{{Keys: []aggregate.Key{step}}}
	switch field := query.ParseField(o.By); {
	case field.Role == query.Level: // an entry has one level at most, so the totals need no count of their own
		by.Optional = true
		specs[0].Keys = append(specs[0].Keys, by)
	case field != query.Field{}:
		specs = append(specs, aggregate.Spec{Keys: []aggregate.Key{step, by}, MaxGroups: maxSplitCounts})
	}
	partials, readErr := source.Aggregate(ctx, f, specs...)
	if Failed(readErr) {
		return readErr
	}
	defer aggregate.CloseAll(partials)
	for i, partial := range partials {
		if partial.GaveUp() {
			return store.Invalid(fmt.Errorf("%s has too many values to split each step by; narrow the filter, take a longer step, or use top", o.By))
		}
		for g, err := range partial.Groups() {
			if err != nil {
				return err
			}
			start := aggregate.TimeOf(g.Keys[0])
			b := &h.Buckets[sort.Search(len(h.Buckets)-1, func(i int) bool { return start.Before(h.Buckets[i].End) })]
			if i == 0 {
				b.Count += g.Count
			}
			if len(g.Keys) > 1 && g.Keys[1] != nil {
				if b.By == nil {
					b.By = map[string]int64{}
				}
				b.By[string(g.Keys[1])] += g.Count
			}
		}
	}
	return readErr
}

// layOut returns empty buckets that cover a span.
func (o HistogramOptions) layOut(covered span) (Histogram, error) {
	zone := cmp.Or(o.Zone, time.UTC)
	first, last := covered.first.In(zone), covered.last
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
