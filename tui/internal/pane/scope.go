package pane

import (
	"fmt"
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/query"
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

// And returns the scope with one more query term.
func (s Scope) And(term string) Scope {
	text := strings.TrimSpace(s.Query)
	if tree, err := query.Parse(text); err == nil && tree.Op == query.Or {
		text = "(" + text + ")"
	}
	s.Query = strings.TrimSpace(text + " " + term)
	return s
}

// Without returns the scope less the entries that a query matches.
func (s Scope) Without(term string) Scope {
	if tree, err := query.Parse(term); err != nil || tree.Op != query.Match {
		term = "(" + term + ")"
	}
	return s.And("-" + term)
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
