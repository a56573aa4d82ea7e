package pane

import (
	"fmt"
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/tui/internal/draw"
)

// Scope is the filter that all views share.
type Scope struct {
	engine.Filter
	// Period is the time range as it was typed, such as "15m", so that a saved view
	// can count back from its own present. It is "" when the bounds came another way.
	Period string
}

// Key names the entries that the scope selects.
func (s Scope) Key() string {
	return fmt.Sprintf("%q %q %v %d %q %q %q", s.Query, s.Users, s.Mentions, s.Level, s.Instance, s.Shard, s.Range())
}

// IsZero reports that the scope selects every entry.
func (s Scope) IsZero() bool { return s.Key() == Scope{}.Key() }

// Timed reports that the scope has a bound in time.
func (s Scope) Timed() bool { return !s.Since.IsZero() || !s.Until.IsZero() }

// Between returns the scope with other bounds. A zero time is no bound.
func (s Scope) Between(since, until time.Time) Scope {
	s.Since, s.Until, s.Period = since, until, ""
	return s
}

// Range spells the bounds exactly, as they are typed, or is "" when there are none.
func (s Scope) Range() string {
	if !s.Timed() {
		return ""
	}
	return Exact(s.Since) + ".." + Exact(s.Until)
}

// Exact spells a bound so that it reads back the same in any zone. No bound is "".
func Exact(bound time.Time) string {
	if bound.IsZero() {
		return ""
	}
	return bound.UTC().Format(time.RFC3339Nano)
}

// And returns the scope with one more term in its query.
func (s Scope) And(term *query.Node) Scope {
	s.Filter = s.Filter.And(term)
	return s
}

// Without returns the scope less the entries that a term matches.
func (s Scope) Without(term *query.Node) Scope { return s.And(query.Negate(term)) }

// Term reads a query that the engine has spelled for a value or a pattern. One that is past
// a query's limits becomes a search for its start, which finds nothing, rather than no filter at all.
func Term(spelled string) *query.Node {
	term, err := query.Parse(spelled)
	if err != nil {
		return query.Phrase(draw.Start(spelled, 100))
	}
	return term
}

// Pipeline returns the scope's query, parsed. One with a syntax error is blank here, and each read reports the error.
func (s Scope) Pipeline() *query.Pipeline {
	pipeline, err := query.ParsePipeline(s.Query)
	if err != nil {
		return &query.Pipeline{Filter: query.All()}
	}
	return pipeline
}

// MakesRows reports that the scope's query ends in rows, and not in entries.
func (s Scope) MakesRows() bool {
	return strings.Contains(s.Query, "|") && s.Pipeline().MakesRows() // this runs for every event, and a query may be long
}

// Matches returns the scope without its query's first sort, head or stats and what follows that.
// The histogram and the other summaries describe those entries.
func (s Scope) Matches() Scope {
	if !strings.Contains(s.Query, "|") {
		return s
	}
	if pipeline := s.Pipeline(); !pipeline.Streams() {
		for !pipeline.Streams() {
			pipeline.Stages = pipeline.Stages[:len(pipeline.Stages)-1]
		}
		s.Query = pipeline.String()
	}
	return s
}

// Span spells the bounds for people, with no more of each than it needs.
func (s Scope) Span(zone *time.Location) string {
	since, until := s.Since.In(zone), s.Until.In(zone)
	layout := time.DateOnly
	for _, bound := range []time.Time{since, until} {
		if needed := precision(bound); len(needed) > len(layout) {
			layout = needed
		}
	}
	from, to := since.Format(layout), until.Format(layout)
	switch {
	case !s.Timed():
		return "all time"
	case until.IsZero():
		return "since " + from
	case since.IsZero():
		return "before " + to
	}
	if clock, sameDay := strings.CutPrefix(to, since.Format(time.DateOnly+" ")); sameDay {
		to = clock
	}
	return from + " → " + to
}

func precision(t time.Time) string {
	switch hour, minute, second := t.Clock(); {
	case t.IsZero():
		return time.DateOnly
	case second != 0:
		return time.DateTime
	case hour != 0 || minute != 0:
		return "2006-01-02 15:04"
	default:
		return time.DateOnly
	}
}
