package search

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

const (
	shownOptions = 5
	// typingPause lets the results go first, and spares a count of values for each key of a burst.
	typingPause = 80 * time.Millisecond
)

// completer offers fields for a word, values for what follows "field:", and the words of stages after a bar.
type completer struct {
	fields pane.Read[[]engine.FieldCount]
	values pane.Read[[]engine.ValueCount]
	field  string // that values are of

	start   int // of the text that an option replaces
	options []option
}

type option struct{ label, note, text string }

var (
	stageWords = []option{
		{"stats", "count, p95(ms) by service, 5m", "stats "}, {"where", "count:>10", "where "}, {"sort", "-ms", "sort "},
		{"head", "10", "head "}, {"extract", `"for <who> from"`, "extract "},
	}
	functionWords = []option{
		{"count", "of entries", "count"}, {"uniq", "distinct values", "uniq("}, {"sum", "of a field", "sum("},
		{"min", "of a field", "min("}, {"max", "of a field", "max("}, {"mean", "of a field", "mean("},
		{"p50", "the median", "p50("}, {"p95", "a percentile", "p95("}, {"p99", "a percentile", "p99("}, {"by", "fields, pattern or 5m", "by "},
	}
)

// Stop cancels the reads.
func (c *completer) Stop() {
	c.fields.Stop()
	c.values.Stop()
}

// complete finds the options for the word that ends text.
func (c *completer) complete(env pane.Env, scope pane.Scope, text string) {
	c.options = nil
	stage, inStage := lastStage(text)
	separators, testing := " (", !inStage || strings.HasPrefix(stage, "where ")
	if !testing {
		separators += ","
	}
	c.start = strings.LastIndexAny(text, separators) + 1
	if strings.HasPrefix(text[c.start:], "-") {
		c.start++
	}
	word := text[c.start:]
	scope.Query = ""
	field, prefix, hasValue := strings.Cut(word, ":")
	if !hasValue || !testing {
		c.values.Stop()
	}
	switch {
	case strings.Count(text, `"`)%2 == 1:
		c.values.Stop()
	case inStage && stage == word:
		c.offer(stageWords, word)
	case word == "":
	case testing && hasValue:
		c.completeValue(env, scope, field, prefix)
	case testing:
		c.completeField(env, scope, word, ":")
	case strings.HasPrefix(stage, "stats ") && !strings.Contains(stage, " by ") && !strings.HasSuffix(text[:c.start], "("):
		c.offer(functionWords, word)
	default:
		c.completeField(env, scope, word, "")
	}
	c.options = c.options[:min(len(c.options), shownOptions)]
}

// lastStage returns what has been typed of the last stage, if there is one.
func lastStage(text string) (stage string, found bool) {
	text = " " + text
	bar := strings.LastIndex(text, " | ")
	if bar < 0 || strings.Count(text[:bar], `"`)%2 == 1 {
		return "", false
	}
	return strings.TrimLeft(text[bar+len(" | "):], " "), true
}

func (c *completer) offer(words []option, start string) {
	for _, word := range words {
		if strings.HasPrefix(word.label, start) && word.label != start {
			c.options = append(c.options, word)
		}
	}
}

// completeField offers the fields that a word may begin, with an ending after each.
func (c *completer) completeField(env pane.Env, scope pane.Scope, word, ending string) {
	c.fields.Want(env, scope.Key(), func(ctx context.Context) ([]engine.FieldCount, error) {
		pane.Sleep(ctx, typingPause)
		return engine.Fields(ctx, env.Source, scope.Filter)
	})
	word = strings.ToLower(word)
	for role := query.User; role <= query.Origin; role++ {
		if name := (query.Field{Role: role}).String(); strings.HasPrefix(name, word) {
			c.options = append(c.options, option{name, "role", name + ending})
		}
	}
	for _, field := range c.fields.Value {
		name := query.Field{Path: field.Name}.String()
		if strings.Contains("."+strings.ToLower(field.Name), "."+word) && name != "."+field.Name {
			c.options = append(c.options, option{name, draw.Count(field.Count), name + ending})
		}
	}
	c.options = slices.DeleteFunc(c.options, func(o option) bool { return strings.EqualFold(o.text, word) })
}

func (c *completer) completeValue(env pane.Env, scope pane.Scope, field, prefix string) {
	if field == "" || strings.ContainsAny(prefix, `*"~<>=()\`) {
		c.values.Stop()
		return
	}
	if field != c.field {
		c.field, c.values.Value = field, nil
	}
	if prefix != "" {
		scope.Query = field + ":" + prefix + "*"
		if _, err := query.Parse(scope.Query); err != nil {
			scope.Query = "" // levels, for one, take no wildcard
		}
	}
	c.values.Want(env, field+scope.Key(), func(ctx context.Context) ([]engine.ValueCount, error) {
		pane.Sleep(ctx, typingPause)
		return engine.Top(ctx, env.Source, scope.Filter, field, 4*shownOptions)
	})
	for _, value := range c.values.Value {
		if strings.HasPrefix(value.Value, prefix) && len(value.Value) < query.MaxBytes/2 {
			c.options = append(c.options, option{value.Value, draw.Count(value.Count), query.Term(field, value.Value) + " "})
		}
	}
	if slices.ContainsFunc(c.options, func(o option) bool { return o.label == prefix }) && len(c.options) == 1 {
		c.options = nil // it is complete
	}
}
