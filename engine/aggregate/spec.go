// Package aggregate groups entries and measures each group. Every summary is made by it.
//
// A [Spec] says what to group by and what to measure. A [Partial] holds the groups so far: it takes
// blocks or plain entries, merges with others, and can be sent to another process. It never drops
// a group, so the commonest values are exact however many stores they come from.
//
// A Partial holds about 64 MiB. Past that it moves its groups to a temporary file, which has
// no name and is encrypted with a key that only this process knows.
package aggregate

import (
	"errors"
	"fmt"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/when"
)

// The limits of a Spec.
const (
	MaxKeys     = 16
	MaxMeasures = 64
	MaxRank     = 1 << 16
)

// Spec describes an aggregation. The zero Spec counts the entries. It can be sent as JSON.
type Spec struct {
	// Stages are run on the entries first, as in `| extract "took <ms> ms" | where ms:>5`; see [Runs].
	// A source that turns a Spec into a query of another kind must heed them, or else use [Partial.AddEntries].
	Stages   string    `json:"stages,omitempty"`
	Keys     []Key     `json:"keys,omitempty"`
	Measures []Measure `json:"measures,omitempty"`
	// MaxGroups makes the aggregation give up on more groups than this, or than its memory holds; see [Partial.GaveUp].
	MaxGroups int `json:"maxGroups,omitzero"`
}

// KeyKind says what a key tells entries apart by.
type KeyKind string

// The kinds of key. An entry is in a group for each distinct value that it has.
// Pattern and Magnitude are for fields that hold one value; of an array they may count one element or each.
const (
	Value     KeyKind = "value"     // the value of Field
	Time      KeyKind = "time"      // the Step that the entry's time lies in
	Pattern   KeyKind = "pattern"   // the form of Field, or else of the message
	FieldName KeyKind = "fieldName" // the paths of the entry's fields
	Variable  KeyKind = "variable"  // what the message has in the Place of a Template's <*>
	Magnitude KeyKind = "magnitude" // the number of Field, rounded down to two significant digits
)

// Key is one thing that entries are grouped by.
type Key struct {
	Kind     KeyKind   `json:"kind"`
	Field    string    `json:"field,omitempty"` // named as in a query
	Step     when.Step `json:"step,omitzero"`
	Zone     Zone      `json:"zone,omitzero"`
	Template string    `json:"template,omitempty"` // a pattern's text
	Place    int       `json:"place,omitzero"`     // from 1
	// Optional gives the entries that have no value a group of their own. Otherwise they are left out.
	Optional bool `json:"optional,omitzero"`
}

// By returns the Spec that counts the entries for each value of a field.
func By(field string) Spec { return Spec{Keys: []Key{{Kind: Value, Field: field}}} }

// Func is what a measure works out.
type Func string

// The functions. All but Uniq, and Count without a field, go by the field's values that are numbers.
const (
	Count      Func = "count" // the entries; with a field, its numbers
	Uniq       Func = "uniq"  // the distinct values, exactly
	Sum        Func = "sum"
	Min        Func = "min"
	Max        Func = "max"
	Mean       Func = "mean"
	Percentile Func = "percentile" // by nearest rank
	Greatest   Func = "greatest"   // the number of the entry that comes at Rank, from the top; an entry goes by its greatest
	Least      Func = "least"      // and the same from the bottom
)

// Measure is one number that is worked out for each group.
type Measure struct {
	Func    Func    `json:"func"`
	Field   string  `json:"field,omitempty"` // named as in a query
	Percent float64 `json:"percent,omitzero"`
	Rank    int     `json:"rank,omitzero"`
}

// OnlyCounts reports whether the Spec asks for nothing but how many entries there are.
func (s Spec) OnlyCounts() bool { return len(s.Keys) == 0 && s.Stages == "" && s.measuresNoField() }

func (s Spec) measuresNoField() bool {
	for _, m := range s.Measures {
		if m.Field != "" {
			return false
		}
	}
	return true
}

// Runs reports whether a stage can be among the Stages of a Spec: a where, or an extract of no level, instance, source or origin.
func Runs(stage query.Stage) bool { return block.CanRun(stage) }

func (s Spec) stages() ([]query.Stage, error) {
	pipeline, err := query.ParsePipeline(s.Stages)
	if err != nil {
		return nil, err
	}
	for _, stage := range pipeline.Stages {
		if where, ok := stage.(*query.Where); ok {
			where.Filter = where.Filter.Batched()
		} else if !Runs(stage) {
			return nil, fmt.Errorf("a summary cannot run the stage %s", stage)
		}
	}
	if pipeline.Filter.String() != "" {
		return nil, errors.New("the stages of a summary start with a bar")
	}
	return pipeline.Stages, nil
}

// Check says what is wrong with a Spec, which may have come from anywhere.
func (s Spec) Check() error {
	if len(s.Keys) > MaxKeys || len(s.Measures) > MaxMeasures {
		return fmt.Errorf("a summary takes at most %d keys and %d functions", MaxKeys, MaxMeasures)
	}
	_, err := s.stages()
	errs := []error{err}
	for _, key := range s.Keys {
		errs = append(errs, key.check())
	}
	for _, m := range s.Measures {
		errs = append(errs, m.check())
	}
	return errors.Join(errs...)
}

func (k Key) check() error {
	switch k.Kind {
	case Value, Magnitude:
		return checkField(k.Field)
	case Time:
		if step, err := when.ParseStep(k.Step.String()); err != nil || step != k.Step {
			return fmt.Errorf("%+v is no step of time", k.Step)
		}
	case Pattern, FieldName, Variable:
	default:
		return fmt.Errorf("%q is no kind of key", k.Kind)
	}
	return nil
}

func (m Measure) check() error {
	switch m.Func {
	case Count:
		return nil
	case Percentile:
		if !(0 <= m.Percent && m.Percent <= 100) {
			return fmt.Errorf("there is no percentile %v; they go from 0 to 100", m.Percent)
		}
	case Greatest, Least:
		if m.Rank < 1 || m.Rank > MaxRank {
			return fmt.Errorf("the rank %d is not from 1 to %d", m.Rank, MaxRank)
		}
	case Uniq, Sum, Min, Max, Mean:
	default:
		return fmt.Errorf("%q is no function", m.Func)
	}
	return checkField(m.Field)
}

func checkField(name string) error {
	if query.ParseField(name) == (query.Field{}) {
		return errors.New("the field's name is empty; shardlog fields lists the names")
	}
	return nil
}
