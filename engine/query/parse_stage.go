package query

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/shardlog/shardlog/engine/internal/capture"
	"github.com/shardlog/shardlog/engine/when"
)

// MaxStages is how many stages a query may have.
const MaxStages = 32

// The names that mean something of their own in stages. A leading dot names the field instead.
const (
	patternKey = "pattern"
	timeKey    = "time"
)

var stageNames = [...]string{"extract", "where", "stats", "sort", "head"}

// ParsePipeline reads a query with its stages, if it has any. Its errors are *[SyntaxError].
func ParsePipeline(text string) (*Pipeline, error) {
	p := parser{text: text}
	filter, err := p.query()
	if err != nil {
		return nil, err
	}
	stages, err := p.stages()
	if err != nil {
		return nil, err
	}
	return &Pipeline{filter, stages}, nil
}

func (p *parser) stages() (stages []Stage, _ error) {
	for p.take("|") {
		if len(stages) == MaxStages {
			return nil, p.errorAt(p.at-1, "a query has at most %d stages", MaxStages)
		}
		stage, err := p.stage()
		if err != nil {
			return nil, err
		}
		if p.skipSpace(); !p.atStageEnd() {
			return nil, p.errorAt(p.at, "the stage should end here; a list needs commas, and the next stage a bar with a space on each side")
		}
		stages = append(stages, stage)
	}
	return stages, nil
}

func (p *parser) stage() (Stage, error) {
	name, start := p.token()
	p.skipSpace()
	switch name {
	case "extract":
		if p.columns != nil {
			return nil, p.errorAt(start, "extract reads entries; put it before stats")
		}
		return p.extract()
	case "where":
		filter, err := p.filter()
		return &Where{filter}, err
	case "stats":
		return p.stats()
	case "sort":
		return p.sort()
	case "head":
		text, start := p.token()
		count, err := strconv.Atoi(text)
		if err != nil || count < 1 {
			return nil, p.errorAt(start, "head needs a count of 1 or more, as in head 10")
		}
		return &Head{count}, nil
	}
	return nil, p.errorAt(start, "a stage should follow the bar: %s. For either of two terms write OR, and to search for a bar put it in quotes",
		strings.Join(stageNames[:], ", "))
}

// token takes quoted text, or else text up to a space, a comma or a parenthesis. It also returns where that starts.
func (p *parser) token() (text string, start int) {
	p.skipSpace()
	start, length := p.at, quotedLength(p.rest())
	if length < 0 && !p.atBar() {
		length = strings.IndexFunc(p.rest()+" ", func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,()"`, r) })
	}
	p.at += max(length, 0)
	return p.text[start:p.at], start
}

func (p *parser) takeToken(wanted string) bool {
	ahead := *p
	if text, _ := ahead.token(); text != wanted {
		return false
	}
	*p = ahead
	return true
}

func (p *parser) takeComma() bool {
	p.skipSpace()
	return p.take(",")
}

// field takes the name of a field, or after stats that of a column.
func (p *parser) field() (field Field, typed string, err error) {
	p.skipSpace()
	if column, found := p.takeColumnBefore(func(rest string) bool { return endsWord(rest) || rest[0] == ',' }); found {
		return column.Field, column.Field.String(), nil
	}
	typed, start := p.token()
	if field = ParseField(typed); field == (Field{}) {
		return field, "", p.errorAt(start, "a field's name is missing here")
	}
	field, err = p.resolve(field, start)
	return field, typed, err
}

// takeColumn takes the name of a column that an operator follows. It may have parentheses, as p95(ms) has.
func (p *parser) takeColumn() (Column, bool) {
	return p.takeColumnBefore(func(rest string) bool { return operator(rest) != "" })
}

func (p *parser) takeColumnBefore(follows func(rest string) bool) (Column, bool) {
	for _, column := range p.columns {
		if rest, found := strings.CutPrefix(p.rest(), column.Name); found && follows(rest) {
			return column, p.take(column.Name)
		}
	}
	return Column{}, false
}

// resolve refuses a field that the rows do not have.
func (p *parser) resolve(field Field, start int) (Field, error) {
	if p.columns == nil {
		return field, nil
	}
	var names []string
	for _, column := range p.columns {
		if column.Field == field {
			return field, nil
		}
		names = append(names, column.Name)
	}
	return field, p.errorAt(start, "the rows have no such column; they have %s", strings.Join(names, ", "))
}

func (p *parser) extract() (Stage, error) {
	isRegex, start := p.take("~"), p.at
	if !strings.HasPrefix(p.rest(), `"`) {
		return nil, p.errorAt(start, `extract needs a pattern in quotes, as in extract "for <who> from <address> " or extract ~"(?P<ms>\d+) ms"`)
	}
	quoted, err := p.quoted()
	if err != nil {
		return nil, err
	}
	e := &Extract{From: Field{Role: Message}}
	if isRegex {
		var test *Test
		if test, err = regexTest(quoted[1 : len(quoted)-1]); err == nil {
			e.regex, e.Names, e.needle = test.regex, test.regex.SubexpNames()[1:], test.needle
		}
	} else if e.pattern, err = capture.Compile(unquote(quoted)); err == nil {
		e.Names = slices.Clone(e.pattern.Names())
		for i, name := range e.Names {
			if name == capture.Skip {
				e.Names[i] = ""
			}
		}
		e.needle = e.pattern.Longest()
	}
	switch {
	case err != nil:
		return nil, p.errorAt(start, "%v", err)
	case strings.Join(e.Names, "") == "":
		return nil, p.errorAt(start, `this makes no field; name one, as in "<ms> ms" or ~"(?P<ms>\d+) ms"`)
	case p.takeToken("from"):
		e.From, _, err = p.field()
	}
	return e, err
}

func (p *parser) stats() (Stage, error) {
	var functions, keys []Column
	list := func(into *[]Column, item func() (Column, error)) error {
		for more := true; more; more = p.takeComma() {
			p.skipSpace()
			start := p.at
			column, err := item()
			if err != nil {
				return err
			}
			same := func(other Column) bool { return other.Name == column.Name || other.Field == column.Field }
			if slices.ContainsFunc(functions, same) || slices.ContainsFunc(keys, same) {
				return p.errorAt(start, "two columns would be named %s; drop one, or rename a function with as", column.Name)
			}
			*into = append(*into, column)
		}
		return nil
	}
	err := list(&functions, p.function)
	if err == nil && p.takeToken("by") {
		err = list(&keys, p.key)
	}
	p.columns = slices.Concat(keys, functions)
	return &Stats{p.columns}, err
}

func (p *parser) function() (c Column, err error) {
	typed, start := p.token()
	name := functionNamed(typed)
	c = Column{Kind: FunctionColumn, Func: name}
	if digits, found := strings.CutPrefix(name, "p"); found && strings.Trim(digits, "0123456789.") == "" {
		if c.Percent, err = strconv.ParseFloat(digits, 64); err != nil || c.Percent > 100 {
			return c, p.errorAt(start, "a percentile is from p0 to p100, as in p95 or p99.9")
		}
		c.Func = "percentile"
	} else if !slices.Contains([]string{"count", "uniq", "sum", "min", "max", "mean"}, name) {
		return c, p.errorAt(start, "a function should be here: count, or uniq, sum, min, max, mean or pNN of a field, as in p95(durationMs)")
	}
	if name == "count" {
		if !p.take("()") && p.take("(") {
			return c, p.errorAt(p.at, "count takes no field; to count the entries that have one, filter by field:*")
		}
	} else if c.Of, err = p.argument(typed); err != nil {
		return c, err
	}
	if c.Name = c.call(); typed != name {
		c.Name = typed + strings.TrimPrefix(c.Name, name)
	}
	if p.takeToken("as") {
		if c.Name, start = p.token(); quotedLength(c.Name) > 0 {
			c.Name = unquote(c.Name)
		}
		if c.Name == "" {
			return c, p.errorAt(start, "the column's name is missing here")
		}
	}
	c.Field = Field{Path: c.Name}
	return c, nil
}

// functionNamed knows the names that other query languages give to the same functions.
func functionNamed(typed string) string {
	switch typed {
	case "avg":
		return "mean"
	case "median":
		return "p50"
	}
	return typed
}

func (p *parser) argument(function string) (Field, error) {
	if !p.take("(") {
		return Field{}, p.errorAt(p.at, "%s needs a field in parentheses, as in %s(durationMs)", function, function)
	}
	field, _, err := p.field()
	if p.skipSpace(); err == nil && !p.take(")") {
		err = p.errorAt(p.at, "a ) is missing here")
	}
	return field, err
}

func (p *parser) key() (c Column, err error) {
	ahead := *p
	switch text, start := ahead.token(); {
	case text != "" && isDigits(text[:1]):
		if *p = ahead; p.columns != nil {
			return c, p.errorAt(start, "rows have no time to step through; name one of their columns")
		}
		if c.Step, err = when.ParseStep(text); err != nil {
			return c, p.errorAt(start, "%v", err)
		}
		c.Kind, c.Name, c.Field = TimeColumn, timeKey, Field{Path: timeKey}
	case text == patternKey && p.columns == nil:
		*p = ahead
		c = Column{Kind: PatternColumn, Name: patternKey, Field: Field{Path: patternKey}}
	default:
		c.Of, c.Name, err = p.field()
		if c.Field = c.Of; quotedLength(c.Name) > 0 {
			c.Name = c.Of.Path
		}
	}
	return c, err
}

func (p *parser) sort() (Stage, error) {
	s := new(Sort)
	for more := true; more; more = p.takeComma() {
		p.skipSpace()
		key := SortKey{Descending: p.take("-")}
		if p.columns != nil || !p.takeToken(timeKey) {
			var err error
			if key.Field, _, err = p.field(); err != nil {
				return nil, err
			}
		}
		if !key.Descending && !p.takeToken("asc") {
			key.Descending = p.takeToken("desc")
		}
		s.By = append(s.By, key)
	}
	return s, nil
}
