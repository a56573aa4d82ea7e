package engine

// The declarations below move to their own files as they are implemented.

import (
	"context"
	"errors"
	"time"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/when"
)

// ValueCount is a value, and how many entries have it.
type ValueCount struct {
	Value string `json:"value"`
	Count int64  `json:"count"`
}

// Top returns the commonest values of a field, named as in a query (user, level, http.status, .level).
func (s *Store) Top(ctx context.Context, f Filter, field string, limit int) ([]ValueCount, error) {
	return nil, errPending
}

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
	By    map[string]int64 `json:"by,omitempty"`
}

func (s *Store) Histogram(ctx context.Context, f Filter, o HistogramOptions) (Histogram, error) {
	return Histogram{}, errPending
}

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

func (s *Store) Stats(ctx context.Context, f Filter, field, by string) ([]Stats, error) {
	return nil, errPending
}

// FieldCount is a field, and how many entries have it.
type FieldCount struct {
	Name  string `json:"name"`
	Count int64  `json:"count"`
}

// Fields lists the fields of the matches, commonest first.
func (s *Store) Fields(ctx context.Context, f Filter) ([]FieldCount, error) { return nil, errPending }

// UnknownField is a field that no entry of the store has.
type UnknownField struct{ Name, Nearest string }

// UnknownFields returns those of a query's fields, and of the extra field names, that no entry has.
// It stops early once all are found, and is costly otherwise: reads ask only after finding nothing.
func (s *Store) UnknownFields(ctx context.Context, queryText string, extra ...string) ([]UnknownField, error) {
	return nil, errPending
}

// Pattern is a group of messages that differ only in their variable parts.
type Pattern struct {
	Pattern string `json:"pattern"`
	Count   int64  `json:"count"`
	Query   string `json:"query"` // selects the group
}

// Patterns returns the commonest patterns; limit 0 is all.
func (s *Store) Patterns(ctx context.Context, f Filter, limit int) ([]Pattern, error) {
	return nil, errPending
}

// Profile is what a store holds about one user.
type Profile struct {
	User       string        `json:"userId"`
	Count      int64         `json:"count"`
	FirstSeen  time.Time     `json:"firstSeen,omitzero"`
	LastSeen   time.Time     `json:"lastSeen,omitzero"`
	Levels     []ValueCount  `json:"levels"`
	Categories []ValueCount  `json:"categories"`
	Addresses  []ValueCount  `json:"addresses"`
	Latest     []entry.Entry `json:"-"`
}

// Profile describes a user, within the filter.
func (s *Store) Profile(ctx context.Context, f Filter, user string) (Profile, error) {
	return Profile{}, errPending
}

var errPending = errors.New("not implemented yet")
