package query

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shardlog/shardlog/engine/internal/capture"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/when"
)

// Pipeline is a query with its stages: FILTER | stage | stage. Package stage runs it.
type Pipeline struct {
	Filter *Node
	Stages []Stage
}

// Stage is an *[Extract], a *[Where], a *[Stats], a *[Sort] or a *[Head].
type Stage interface {
	// String returns the stage as a query spells it, without its bar.
	String() string
}

// String returns text that [ParsePipeline] reads as the same.
func (p *Pipeline) String() string {
	parts := []string{p.Filter.String()}
	for _, stage := range p.Stages {
		parts = append(parts, stage.String())
	}
	return strings.TrimPrefix(strings.Join(parts, " | "), " ")
}

// MakesRows reports whether the result is rows, and not entries.
func (p *Pipeline) MakesRows() bool {
	return slices.ContainsFunc(p.Stages, func(stage Stage) bool {
		_, isStats := stage.(*Stats)
		return isStats
	})
}

// Streams reports whether what becomes of an entry depends on no other, so that the query can be followed.
func (p *Pipeline) Streams() bool {
	return !slices.ContainsFunc(p.Stages, func(stage Stage) bool {
		switch stage.(type) {
		case *Extract, *Where:
			return false
		}
		return true
	})
}

// Extracted returns the names of the fields that the stages make.
func (p *Pipeline) Extracted() (names []string) {
	for _, stage := range p.Stages {
		if extract, ok := stage.(*Extract); ok {
			names = append(names, extract.Names...)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// And returns the pipeline narrowed to the entries that also match a term. The term
// goes before the stages, unless it is about a field that one of them extracts.
func (p *Pipeline) And(term *Node) *Pipeline {
	for i, stage := range slices.Backward(p.Stages) {
		if extract, ok := stage.(*Extract); ok && extract.affects(term) {
			return &Pipeline{p.Filter, slices.Insert(slices.Clone(p.Stages), i+1, Stage(&Where{term}))}
		}
	}
	return &Pipeline{All(p.Filter, term), p.Stages}
}

// Extracts reports whether one of the stages makes a field.
func (p *Pipeline) Extracts(field Field) bool {
	return slices.ContainsFunc(p.Stages, func(stage Stage) bool {
		extract, ok := stage.(*Extract)
		return ok && extract.Makes(field)
	})
}

// Keys returns the stored keys that the query and its stages look at, each once.
func (p *Pipeline) Keys() []KeyUse {
	keys := p.Filter.Keys()
	add := func(field Field, orBelow bool) {
		if key := (KeyUse{field.Path, orBelow}); field.Path != "" && !p.Extracts(field) && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	for _, stage := range p.Stages {
		switch stage := stage.(type) {
		case *Extract:
			add(stage.From, false)
		case *Where:
			for _, key := range stage.Filter.Keys() {
				add(Field{Path: key.Path}, key.OrBelow)
			}
		case *Sort:
			for _, key := range stage.By {
				add(key.Field, false)
			}
		case *Stats:
			for _, column := range stage.Columns {
				add(column.Of, false)
			}
			return keys // the later stages see only its columns
		}
	}
	return keys
}

// Extract makes fields of a value.
type Extract struct {
	From Field
	// Names are the new fields, in order, with "" for a part that makes none.
	Names []string

	pattern *capture.Pattern
	regex   *regexp.Regexp
	needle  string // which every value that fits holds
}

func (e *Extract) String() string {
	var text string
	if e.regex != nil {
		text = "extract ~" + quoteRegex(e.regex.String())
	} else {
		text = "extract " + strconv.Quote(e.pattern.String())
	}
	if e.From.Role != Message {
		text += " from " + e.From.String()
	}
	return text
}

// Candidates returns a query that matches every entry which the stage finds something in, and is much quicker.
func (e *Extract) Candidates() *Node {
	if e.needle == "" {
		return All()
	}
	return match(e.From, substringTest(e.needle))
}

// NoSpan is where a group of a regular expression lies that took no part in the match.
func NoSpan() record.Span { return record.Span{Start: 1} }

// Find appends where in a value each of the names lies, and reports whether the value fits.
func (e *Extract) Find(dst []record.Span, value []byte) ([]record.Span, bool) {
	if e.regex == nil {
		return e.pattern.Find(dst, value)
	}
	places := e.regex.FindSubmatchIndex(value)
	for i := 2; i < len(places); i += 2 {
		span := NoSpan()
		if places[i] >= 0 {
			span = record.Span{Start: uint32(places[i]), End: uint32(places[i+1])}
		}
		dst = append(dst, span)
	}
	return dst, places != nil
}

// Makes reports whether a field gets its values from the stage: by its name, or as the role of that name.
func (e *Extract) Makes(field Field) bool {
	return slices.ContainsFunc(e.Names, func(name string) bool {
		return name != "" && (field == Field{Path: name} || field == ParseField(name))
	})
}

func (e *Extract) affects(term *Node) (affects bool) {
	term.walk(true, func(leaf *Node, _ bool) { affects = affects || e.Makes(leaf.Field) })
	return affects
}

// Where keeps the entries or rows that match.
type Where struct{ Filter *Node }

func (w *Where) String() string {
	text, _ := w.Filter.print()
	return "where " + text
}

// Stats turns entries or rows into a row for each group of them.
type Stats struct {
	// Columns are the keys, and then the functions.
	Columns []Column
}

// ColumnKind says where the values of a column come from.
type ColumnKind uint8

// The kinds of column.
const (
	FieldColumn    ColumnKind = iota // a key: the values of Of
	TimeColumn                       // a key: the Step that an entry's time lies in
	PatternColumn                    // a key: the pattern of the message
	FunctionColumn                   // Func, of the field Of
)

// Column is a column of the rows that a Stats makes.
type Column struct {
	Name  string
	Kind  ColumnKind
	Field Field // by which later stages know it

	Of      Field
	Step    when.Step
	Func    string  // count, uniq, sum, min, max, mean or percentile
	Percent float64 // of a percentile
}

func (s *Stats) String() string {
	var functions, keys []string
	for _, c := range s.Columns {
		switch c.Kind {
		case FunctionColumn:
			if call := c.call(); call == c.Name {
				functions = append(functions, call)
			} else {
				functions = append(functions, call+" as "+printValue(c.Name))
			}
		case TimeColumn:
			keys = append(keys, c.Step.String())
		case PatternColumn:
			keys = append(keys, patternKey)
		case FieldColumn:
			keys = append(keys, c.typedKey())
		}
	}
	if len(keys) == 0 {
		return "stats " + strings.Join(functions, ", ")
	}
	return "stats " + strings.Join(functions, ", ") + " by " + strings.Join(keys, ", ")
}

// call spells a function, which is also its column's name unless it is given another.
func (c Column) call() string {
	switch c.Func {
	case "count":
		return c.Func
	case "percentile":
		return "p" + strconv.FormatFloat(c.Percent, 'f', -1, 64) + "(" + c.Of.String() + ")"
	}
	return c.Func + "(" + c.Of.String() + ")"
}

// typedKey spells a key so that its column gets the same name again.
func (c Column) typedKey() string {
	if c.Name == c.Of.Path && (c.Name == patternKey || c.Name != c.Of.String()) {
		return strconv.Quote(c.Name)
	}
	return c.Name
}

// Sort orders entries or rows.
type Sort struct{ By []SortKey }

// SortKey is a field to sort by.
type SortKey struct {
	Field      Field // the zero Field is an entry's time
	Descending bool
}

func (s *Sort) String() string {
	keys := make([]string, len(s.By))
	for i, key := range s.By {
		switch keys[i] = key.Field.String(); key.Field {
		case Field{}:
			keys[i] = timeKey
		case Field{Path: timeKey}:
			keys[i] = "." + timeKey
		}
		if key.Descending {
			keys[i] = "-" + keys[i]
		}
	}
	return "sort " + strings.Join(keys, ", ")
}

// Head keeps the first entries or rows.
type Head struct{ Count int }

func (h *Head) String() string { return "head " + strconv.Itoa(h.Count) }
