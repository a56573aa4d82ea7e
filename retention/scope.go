package retention

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/shardlog/shardlog/engine"
)

// Describe spells a request out as a sentence without its full stop.
func (r Request) Describe(zone *time.Location) string {
	scope := Scope(r.Filter, zone)
	switch {
	case r.Replay:
		return "Repeat " + english.Plural(len(r.Tombstones), "erasure", "") + " of a person or a secret"
	case r.Action == Redact:
		return "Redact " + english.Plural(len(r.Secrets), "value", "") + " in " + scope
	case len(r.Filter.Users) > 0 && (!r.Filter.Mentions || r.Action == Anonymize):
		r.Filter.Mentions = false
		scope = Scope(r.Filter, zone) + ", and redact their identifiers in other entries"
	}
	if r.Action == Anonymize {
		return "Anonymize " + scope
	}
	return "Delete " + scope
}

// Scope spells a filter out, also what it leaves unbounded, to follow "Delete":
//
//	the entries of user "u1", in every instance, over all time
//
// What a person typed is quoted, so the text is safe to print.
func Scope(f engine.Filter, zone *time.Location) string {
	what := "every entry"
	if len(f.Users) > 0 {
		what = "the entries of " + users(f.Users)
		if f.Mentions {
			what += " and those that mention them"
		}
	}
	if f.Query != "" && len(f.Users) > 0 {
		what += ","
	}
	if f.Query != "" {
		what += " matching " + quoteQuery(f.Query)
	}
	parts := []string{what}
	if f.Shard != "" {
		parts = append(parts, fmt.Sprintf("in shard %q", f.Shard))
	}
	return strings.Join(append(parts, "in "+instances(f.Instance), period(f.Since, f.Until, zone)), ", ")
}

func users(ids []string) string {
	return english.PluralWord(len(ids), "user", "") + " " + list(quoted(ids))
}

// quoteQuery uses backquotes where it can, since queries hold quotes of their own.
func quoteQuery(text string) string { return fmt.Sprintf("%#q", text) }

func instances(name string) string {
	if name == "" {
		return "every instance"
	}
	return fmt.Sprintf("instance %q", name)
}

func period(since, until time.Time, zone *time.Location) string {
	show := func(t time.Time) string { return t.In(zone).Format("2006-01-02 15:04:05.999999999 MST") }
	switch {
	case since.IsZero() && until.IsZero():
		return "over all time"
	case since.IsZero():
		return "from before " + show(until)
	case until.IsZero():
		return "from " + show(since) + " on"
	}
	return "from " + show(since) + " to just before " + show(until)
}
