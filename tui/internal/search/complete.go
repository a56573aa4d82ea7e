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

// completer offers fields for a word, and values for what follows "field:".
type completer struct {
	fields pane.Read[[]engine.FieldCount]
	values pane.Read[[]engine.ValueCount]
	field  string // that values are of

	start   int // of the text that an option replaces
	options []option
}

type option struct{ label, note, text string }

// Stop cancels the reads.
func (c *completer) Stop() {
	c.fields.Stop()
	c.values.Stop()
}

// complete finds the options for the word that ends text.
func (c *completer) complete(env pane.Env, scope pane.Scope, text string) {
	c.options = nil
	c.start = strings.LastIndexAny(text, " (") + 1
	if strings.HasPrefix(text[c.start:], "-") {
		c.start++
	}
	word := text[c.start:]
	if word == "" || strings.Count(text, `"`)%2 == 1 {
		c.values.Stop()
		return
	}
	scope.Query = ""
	if field, prefix, found := strings.Cut(word, ":"); found {
		c.completeValue(env, scope, field, prefix)
	} else {
		c.values.Stop()
		c.completeField(env, scope, word)
	}
	c.options = c.options[:min(len(c.options), shownOptions)]
}

func (c *completer) completeField(env pane.Env, scope pane.Scope, word string) {
	c.fields.Want(env, scope.Key(), func(ctx context.Context) ([]engine.FieldCount, error) {
		pane.Sleep(ctx, typingPause)
		return engine.Fields(ctx, env.Source, scope.Filter)
	})
	word = strings.ToLower(word)
	for role := query.User; role <= query.Origin; role++ {
		if name := (query.Field{Role: role}).String(); strings.HasPrefix(name, word) {
			c.options = append(c.options, option{name, "role", name + ":"})
		}
	}
	for _, field := range c.fields.Value {
		name := query.Field{Path: field.Name}.String()
		if strings.Contains("."+strings.ToLower(field.Name), "."+word) && name != "."+field.Name {
			c.options = append(c.options, option{name, draw.Count(field.Count), name + ":"})
		}
	}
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
