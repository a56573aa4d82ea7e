package retention

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/when"
)

// Refusal is the answer to a request that looks like a slip of the hand.
// Nothing was changed. It is a kind of [engine.ErrInvalid].
type Refusal struct{ reason error }

func (r *Refusal) Error() string   { return r.reason.Error() }
func (r *Refusal) Unwrap() []error { return []error{engine.ErrInvalid, r.reason} }

func refuse(format string, args ...any) error {
	return &Refusal{fmt.Errorf(format, args...)}
}

// CheckTyped refuses a time, range or duration that is not safe to destroy by.
func CheckTyped(text string) error {
	if blank(text) {
		return refuse("a time is empty: is a variable unset?")
	}
	if when.AmbiguousUnit(text) {
		return refuse("%q could mean minutes or months: write min or mo", text)
	}
	return nil
}

func (r Request) check(ctx context.Context, store *engine.Store) error {
	f := r.Filter
	switch {
	case r.Action != Delete && r.Action != Anonymize:
		return refuse("the action %q is neither %s nor %s", r.Action, Delete, Anonymize)
	case store.ReadOnly():
		return engine.ErrReadOnly
	case f.Level != 0:
		return refuse("a level filter also takes every worse level: write level:%s in the query for that level alone", f.Level)
	case slices.ContainsFunc(f.Users, blank):
		return refuse("a user id is empty: is a variable unset?")
	case f.Query != "" && blank(f.Query):
		return refuse("the query is empty: is a variable unset?")
	case f.Mentions && len(f.Users) == 0:
		return refuse("mentions of whom? Name a user")
	case !f.Since.IsZero() && !f.Until.IsZero() && !f.Since.Before(f.Until):
		return refuse("the time range does not end after it starts")
	case len(f.Users) == 0 && !narrowed(f) && !r.All:
		return refuse("with no filter this would %s every entry: name a user, a time or a query, or pass --all", r.Action)
	}
	if err := checkQuery(f.Query); err != nil {
		return err
	}
	return checkFields(ctx, store, f.Query)
}

// narrowed reports whether f asks for anything besides users.
func narrowed(f engine.Filter) bool {
	return f.Query != "" || f.Instance != "" || f.Shard != "" || f.AfterID != 0 || !f.Since.IsZero() || !f.Until.IsZero()
}

func checkQuery(text string) error {
	tree, err := query.Parse(text)
	if err != nil {
		return refuse("%w", err)
	}
	if tree.HasEmptyValue() {
		return refuse("the query has an empty value: is a variable unset? Text that ends in : or = needs double quotes")
	}
	if doubt := tree.Doubt(); doubt != "" {
		return refuse("%s. If the text is meant, put it in double quotes", doubt)
	}
	return nil
}

// checkFields guards against a misspelt field, which under NOT matches everything.
func checkFields(ctx context.Context, store *engine.Store, text string) error {
	if text == "" {
		return nil
	}
	unknown, err := engine.UnknownFields(ctx, store, text)
	if len(unknown) == 0 {
		return new(damage).note(err) // planning meets the same damage, and reports it
	}
	if phrase := unknown[0].Phrase; phrase != "" {
		return refuse("%s (to match it as text, put it in double quotes: %s)", unknown[0], phrase)
	}
	return refuse("%s", unknown[0])
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }
