// Package compare finds what sets some entries apart from others: the patterns of messages that
// are new, gone or more frequent, the values of fields that go with them, and the numbers that moved.
//
// A sample of the matches shows which fields are worth counting (survey.go). Those are counted exactly
// on both sides (side.go), each difference is tested (evidence.go), and what passes is ranked (rank.go).
package compare

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/query"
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
	source  engine.Source
	against Baseline
	matches *side
	// others is the baseline. Against the rest it includes the matches, which are subtracted
	// afterwards, since counting all entries is quicker than counting those that fail a query.
	others  *side
	partial error // names what could not be read
}

// Run compares the matches of a filter with a baseline. Where a part of the source
// cannot be read, it returns the findings of the rest with an [engine.PartialError].
func Run(ctx context.Context, source engine.Source, f engine.Filter, o Options) (Result, error) {
	c := &comparison{source: source, against: o.Against}
	if c.against == Default {
		if c.against = Previous; f.Since.IsZero() {
			c.against = Rest
		}
	}
	f, err := engine.Pin(ctx, source, f)
	if c.failed(err) {
		return Result{}, err
	}
	others, err := baselineOf(f, c.against, o.Now)
	if err != nil {
		return Result{}, err
	}
	c.matches, c.others = newSide(f), newSide(others)
	clues, err := c.findClues(ctx)
	if err != nil {
		return Result{}, err
	}
	result := Result{Against: c.against, Count: c.matches.total, BaselineCount: c.baselineTotal(), Findings: rank(clues, o.Limit)}
	if c.against == Previous {
		result.BaselineSince, result.BaselineUntil = others.Since, others.Until
	}
	return result, c.partial
}

func baselineOf(f engine.Filter, against Baseline, now time.Time) (engine.Filter, error) {
	terms, err := f.Tree()
	if err != nil {
		return f, err
	}
	switch {
	case against == Previous && f.Since.IsZero():
		return f, refusal("a period without a start has none before it; give it one, or compare against the rest")
	case against == Previous:
		end := f.Until
		if end.IsZero() {
			if end = now; now.IsZero() {
				end = time.Now()
			}
		}
		f.Since, f.Until = f.Since.Add(-max(end.Sub(f.Since), 0)), f.Since
	case against != Rest:
		return f, refusal(fmt.Sprintf("there is no baseline %q; use previous or rest", against))
	case !selectsAll(terms):
		f.Query, f.Users, f.Mentions, f.Level = "", nil, false, 0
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

// refusal is an [engine.ErrInvalid].
type refusal string

func (r refusal) Error() string      { return string(r) }
func (refusal) Is(target error) bool { return target == engine.ErrInvalid }

// failed reports whether err leaves no result. It keeps an error that leaves one.
func (c *comparison) failed(err error) bool {
	if engine.IsPartial(err) {
		c.partial = engine.JoinErrors(c.partial, err)
		return false
	}
	return err != nil
}
