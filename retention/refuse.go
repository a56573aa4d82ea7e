package retention

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/when"
)

// refusal is the answer to a request that looks like a slip of the hand.
// Nothing was changed. It is a kind of [engine.ErrInvalid].
type refusal struct{ reason error }

func (r *refusal) Error() string   { return r.reason.Error() }
func (r *refusal) Unwrap() []error { return []error{engine.ErrInvalid, r.reason} }

func refuse(format string, args ...any) error {
	return &refusal{fmt.Errorf(format, args...)}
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

// leastSecret is the length below which a text is a part of too many others to be redacted.
const leastSecret = 4

func (r Request) check(eraser engine.Eraser) error {
	f := r.Filter
	switch {
	case r.Action != Delete && r.Action != Anonymize && r.Action != Redact:
		return refuse("the action %q is none of %s, %s and %s", r.Action, Delete, Anonymize, Redact)
	case eraser.ReadOnly():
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
	case r.Action == Redact:
		return checkSecrets(r.Secrets)
	case r.Replay && (len(f.Users) > 0 || narrowed(f)):
		return refuse("a replay repeats each erasure with its own bounds, and takes no filter")
	case len(f.Users) == 0 && !narrowed(f) && !r.All && !r.Replay:
		return refuse("with no filter this would %s every entry: name a user, a time or a query, or pass --all", r.Action)
	}
	return nil
}

// checkEdges refuses an id with a stray space or line end, unless some user's really has it.
func checkEdges(ctx context.Context, source engine.Source, users []string) error {
	for _, id := range users {
		if strings.TrimSpace(id) == id {
			continue
		}
		if count, err := engine.Count(ctx, source, engine.Filter{Users: []string{id}}); engine.Failed(err) {
			return err
		} else if count == 0 {
			return refuse("the user id %q starts or ends with a space or a line end, and no user's does", id)
		}
	}
	return nil
}

// checkSecrets never repeats a secret in its error.
func checkSecrets(secrets []string) error {
	if len(secrets) == 0 {
		return refuse("there is no text to redact")
	}
	for _, secret := range secrets {
		if len(strings.TrimSpace(secret)) < leastSecret {
			return refuse("a text to redact has fewer than %d characters, and would be found by chance: is a variable unset?", leastSecret)
		}
		if strings.TrimSpace(secret) != secret {
			return refuse("a text to redact starts or ends with a space or a line end, so that most copies would be missed")
		}
	}
	return nil
}

// checkReference keeps the people's own names out of their receipts.
func checkReference(c *engine.Change) error {
	named := engine.Change{Secrets: c.Secrets}
	for _, id := range c.UserIDs() {
		if strings.Trim(id, "0123456789") != "" { // a ticket's number may equal one by chance
			named.People = append(named.People, engine.Person{ID: id})
		}
	}
	for _, p := range c.People {
		named.People = append(named.People, engine.Person{Linked: p.Linked})
	}
	if c.Reference != "" && named.Traces().Names(c.Reference) {
		return refuse("the reference names what is erased, and would keep it in the receipt; use a ticket's number")
	}
	return nil
}

// narrowed reports whether f asks for anything besides users.
func narrowed(f engine.Filter) bool {
	return f.Query != "" || f.Instance != "" || f.Shard != "" || f.AfterID != 0 || f.After != "" || !f.Since.IsZero() || !f.Until.IsZero()
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }
