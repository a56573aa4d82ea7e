// Package compare finds what sets some entries apart from others: the patterns of messages that
// are new, gone or more frequent, the values of fields that go with them, and the numbers that moved.
//
// A sample of the matches shows which fields are worth counting (survey.go). Those are counted exactly
// on both sides (side.go), each difference is tested (evidence.go), the symptoms among them are traced to
// where they grew (symptoms.go), and what passes is ranked (rank.go).
package compare

import (
	"context"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/stage"
)

// Baseline names the entries that the matches are compared with.
type Baseline string

// The baselines.
const (
	Default  Baseline = ""         // Previous if the filter has a start, and otherwise Rest
	Previous Baseline = "previous" // the matches of the equal period before
	Rest     Baseline = "rest"     // the other entries of the period or, if the filter is only a period, those outside it
)

// Options are the choices of a comparison.
type Options struct {
	Against Baseline
	Limit   int       // of findings; 0 is all
	Now     time.Time // ends a period that has no end; the present when zero
}

// Result is what a comparison found.
type Result struct {
	Against                      Baseline // never Default
	Count, BaselineCount         int64
	BaselineSince, BaselineUntil time.Time // of Previous
	Findings                     []Finding // the most telling first
}

// PatternField is the Field of a finding about messages.
const PatternField = "pattern"

// Finding is one way in which the matches differ from the baseline.
type Finding struct {
	Field         string `json:"field"`
	Value         string `json:"value"` // a value, a pattern, a bound such as >=250, or * for any value
	Count         int64  `json:"count"`
	BaselineCount int64  `json:"baselineCount"`
	Query         string `json:"query"` // selects what was counted, on either side
	Change        Change `json:"change"`

	// Among is empty, or the query of another finding that this one explains, as a route explains slow
	// requests. The counts are then of the entries that have both.
	Among string `json:"among,omitempty"`
}

// Change says which way a finding points.
type Change string

// The changes. More and Less are about a share of the entries, and Higher and Lower about a field's numbers.
const (
	New    Change = "new"
	Gone   Change = "gone"
	More   Change = "more"
	Less   Change = "less"
	Higher Change = "higher"
	Lower  Change = "lower"
)

// A comparison is one call of Run.
type comparison struct {
	source     engine.Source
	against    Baseline
	conditions *query.Node // that the matches were selected by
	matches    *side
	// others is the baseline. Against the rest it includes the matches, which are subtracted
	// afterwards, since counting all entries is quicker than counting those that fail a query.
	others  *side
	partial error // names what could not be read
}

// Run compares the matches of a filter, whose query may have the stages extract and where, with a baseline.
// Where a part of the source cannot be read, it returns the findings of the rest with an [engine.PartialError].
func Run(ctx context.Context, source engine.Source, f engine.Filter, o Options) (Result, error) {
	c, err := newComparison(ctx, source, f, o)
	if err != nil {
		return Result{}, err
	}
	clues, err := c.findClues(ctx)
	if err != nil {
		return Result{}, err
	}
	result := Result{Against: c.against, Count: c.matches.total, BaselineCount: c.baselineTotal(), Findings: rank(clues, o.Limit)}
	if c.against == Previous {
		result.BaselineSince, result.BaselineUntil = c.others.filter.Since, c.others.filter.Until
	}
	return result, c.partial
}

func newComparison(ctx context.Context, source engine.Source, f engine.Filter, o Options) (*comparison, error) {
	conditions, extracts, err := conditionsOf(f)
	if err != nil {
		return nil, err
	}
	c := &comparison{source: stage.Over(source), against: o.Against, conditions: conditions}
	if f, err = engine.Pin(ctx, source, f); c.failed(err) {
		return nil, err
	}
	if o.Now.IsZero() {
		o.Now = time.Now()
	}
	var others engine.Filter
	switch {
	case o.Against == Previous, o.Against == Default && !f.Since.IsZero():
		c.against = Previous
		others, err = periodBefore(f, o.Now)
	case o.Against == Rest, o.Against == Default:
		c.against = Rest
		others, err = widened(f, conditions, extracts)
	default:
		err = refusal("there is no baseline %q; use previous or rest", o.Against)
	}
	c.matches, c.others = newSide(f), newSide(others)
	return c, err
}

// failed reports whether err leaves no result. It keeps an error that leaves one.
func (c *comparison) failed(err error) bool {
	if engine.IsPartial(err) {
		c.partial = engine.JoinErrors(c.partial, err)
		return false
	}
	return err != nil
}
