package retention

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/shardlog/shardlog/engine"
)

// Untouched says what no erasure reaches. Show it with every outcome.
const Untouched = "Source files, backups and exports are untouched: only this store was changed."

// listed is how many items a line names before it counts the rest.
const listed = 8

// Line is one paragraph of a report, which the commands and the screen both show.
// It holds users' text as it is, so make it printable first.
type Line struct {
	Text    string
	Warning bool // it tells of something that stays, or that may be a mistake
	Excerpt bool // it is a piece of an entry, better cut than wrapped
}

// Fact is a line of a receipt. Label is "" where it goes on from the one before.
type Fact struct{ Label, Text string }

func entries(n int64) string {
	return humanize.Comma(n) + " " + english.PluralWord(int(n), "entry", "entries")
}

// On says which of several stores some text is about. The origin of one store alone is "".
func On(origin, text string) string {
	if origin == "" {
		return text
	}
	return origin + ": " + text
}

func list(items []string) string {
	if len(items) > listed {
		items = append(items[:listed:listed], humanize.Comma(int64(len(items)-listed))+" more")
	}
	return strings.Join(items, ", ")
}

// Effect says what a tally did to entries, as in "4 deleted, 3 redacted".
func Effect(t engine.Tally) string { return effect(t, "deleted", "anonymized", "redacted") }

// Prospect is Effect for a plan, as in "4 to delete, 3 to redact".
func Prospect(t engine.Tally) string { return effect(t, "to delete", "to anonymize", "to redact") }

func effect(t engine.Tally, verbs ...string) string {
	var parts []string
	for i, n := range []int64{t.Deleted, t.Anonymized, t.Redacted} {
		if n > 0 || i == 0 && t.Entries() == 0 {
			parts = append(parts, humanize.Comma(n)+" "+verbs[i])
		}
	}
	return strings.Join(parts, ", ")
}

// Details returns what there is to say of a plan besides its counts.
func (p Plan) Details() (lines []Line) {
	for _, person := range p.People[:min(len(p.People), listed)] {
		lines = append(lines, describe(person)...)
	}
	if more := len(p.People) - listed; more > 0 {
		lines = append(lines, Line{Text: fmt.Sprintf("--json has the identifiers of the other %s.", english.Plural(more, "user", ""))})
	}
	if len(p.Samples) > 0 {
		lines = append(lines, Line{Text: "For example:"})
	}
	for _, s := range p.Samples {
		if s.Before != "" {
			lines = append(lines, Line{Text: "  - " + s.Before, Excerpt: true})
		}
		if s.After != "" {
			lines = append(lines, Line{Text: "  + " + s.After, Excerpt: true})
		}
	}
	lines = append(lines, p.Unmatched()...)
	lines = append(lines, left(p.Remains, "It would leave", len(p.People) > 0)...)
	for _, note := range p.AllNotes() {
		lines = append(lines, Line{Text: note, Warning: true})
	}
	return lines
}

// AllNotes returns the notes, with those on the saved views that would go and on the stores behind a cluster.
func (p Plan) AllNotes() []string {
	notes := slices.Clip(p.Notes)
	if len(p.Views) > 0 {
		notes = append(notes, "Saved views that name what is erased, and go with it: "+list(quoted(p.Views))+".")
	}
	if p.Shipped {
		notes = append(notes, "The stores of the hosts that ship to the cluster are separate. Only those that are named with --store are erased too.")
	}
	return notes
}

func quoted(texts []string) (all []string) {
	for _, text := range texts {
		all = append(all, strconv.Quote(text))
	}
	return all
}

// Identifiers lists the first few of some identifiers, each with its kind.
func Identifiers(ids []engine.Identifier) string {
	var items []string
	for _, id := range ids {
		items = append(items, fmt.Sprintf("%s %q", id.Kind, id.Text))
	}
	return list(items)
}

func describe(p engine.Person) (lines []Line) {
	if len(p.Linked) > 0 {
		lines = append(lines, Line{Text: fmt.Sprintf("Linked to %q, and erased too: %s.", p.ID, Identifiers(p.Linked))})
	}
	if len(p.Shared) > 0 {
		lines = append(lines, Line{Warning: true, Text: fmt.Sprintf(
			"Not linked to %q, as it may be somebody else's: %s. Name one as a further user to erase it too.", p.ID, Identifiers(p.Shared))})
	}
	if len(p.Lookalikes) > 0 {
		lines = append(lines, Line{Warning: true, Text: fmt.Sprintf("Spared as other users than %q: %s.", p.ID, list(quoted(p.Lookalikes)))})
	}
	return lines
}

// Unmatched names the ids that nothing matches, which may be mistyped.
func (p Plan) Unmatched() []Line {
	var ids []string
	for _, u := range p.Users {
		switch {
		case u.Deleted+u.Anonymized+u.Redacted > 0:
		case u.Nearest != "":
			ids = append(ids, fmt.Sprintf("%q (the nearest user is %q)", u.User, u.Nearest))
		default:
			ids = append(ids, strconv.Quote(u.User))
		}
	}
	if ids == nil {
		return nil
	}
	return []Line{{Text: "Nothing matches " + list(ids) + ".", Warning: true}}
}

// left says what stays of the people. complete says that their mentions were redacted within the filter.
func left(r engine.Remains, lead string, complete bool) (lines []Line) {
	add := func(format string, args ...any) {
		lines = append(lines, Line{Text: lead + ": " + fmt.Sprintf(format, args...), Warning: true})
	}
	if r.RemainingEntries > 0 {
		add("%s of the same user, outside the filter.", entries(r.RemainingEntries))
	}
	switch {
	case r.RemainingMentions > 0 && complete:
		add("%s with a mention of them, outside the filter.", entries(r.RemainingMentions))
	case r.RemainingMentions > 0:
		add("%s with a mention of the id. Erase by user, not by query, to redact those too.", entries(r.RemainingMentions))
	}
	if len(r.Doubtful) > 0 {
		add("doubtful mentions, which may mean something or somebody else, in %s.", Doubts(r.Doubtful))
	}
	return lines
}

// Doubts lists fields with their counts of entries.
func Doubts(doubts []engine.Doubt) string {
	var items []string
	for _, d := range doubts {
		items = append(items, fmt.Sprintf("%s (%s)", d.Field, humanize.Comma(d.Count)))
	}
	return list(items)
}

// MayRemain says what anonymised entries may still give away.
func MayRemain(remainders []engine.Remainder) []Line {
	var texts, ids []engine.Doubt
	for _, r := range remainders {
		if r.Holds == "ids" {
			ids = append(ids, engine.Doubt{Field: r.Field, Count: r.Count})
		} else {
			texts = append(texts, engine.Doubt{Field: r.Field, Count: r.Count})
		}
	}
	var lines []Line
	if texts != nil {
		lines = append(lines, Line{Text: "May remain: a name or other detail in the free text of " + Doubts(texts) + ".", Warning: true})
	}
	if ids != nil {
		lines = append(lines, Line{Text: "May remain: ids that lead to a person in another system, in " + Doubts(ids) + ".", Warning: true})
	}
	return lines
}

// Headline spells "Deleted 2 entries and redacted 1 entry. Receipt 5f3a.".
func (o Outcome) Headline() string {
	if o.ID == "" {
		return "Nothing is due."
	}
	action := Action(o.Action)
	var parts []string
	add := func(verb string, n int64, always bool) {
		if always || n > 0 {
			parts = append(parts, verb+" "+entries(n))
		}
	}
	add("deleted", o.Deleted, action == Delete || action == Run)
	add("anonymized", o.Anonymized, action == Anonymize || action == Run)
	add("redacted", o.Redacted, action == Redact)
	done := english.WordSeries(parts, "and")
	receipts := "Receipt " + o.ID
	if len(o.Receipts) > 1 {
		receipts = humanize.Comma(int64(len(o.Receipts))) + " receipts"
	} else if len(o.Receipts) == 1 {
		receipts = "Receipt " + o.Receipts[0].ID
	}
	return strings.ToUpper(done[:1]) + done[1:] + ". " + receipts + "."
}

// Details returns what is left after a plan was carried out.
func (o Outcome) Details() []Line {
	lines := append(left(o.Findings.Remains, "Still in the store", len(o.Findings.Users) > 0), MayRemain(o.MayRemain)...)
	marked, unconfirmed := false, ""
	for _, r := range o.Receipts {
		marked, unconfirmed = marked || r.Incomplete && r.Unconfirmed == "", cmp.Or(unconfirmed, r.Unconfirmed)
		if r.Origin != "" {
			done := Effect(r.Tally)
			if r.Entries() == 0 {
				done = "no entry was affected"
			}
			lines = append(lines, Line{Text: On(r.Origin, fmt.Sprintf("%s. Receipt %s.", done, r.ID))})
		}
	}
	switch {
	case marked:
		lines = append(lines, Line{Warning: true, Text: "The receipt is marked incomplete: a damaged shard may hold more. Run 'shardlog check --repair', and then this again."})
	case unconfirmed != "":
		lines = append(lines, Line{Warning: true, Text: "The cluster's receipt is marked incomplete: " + unconfirmed + ". Run this again to finish."})
	case o.Incomplete:
		lines = append(lines, Line{Warning: true, Text: "A store was missed, and still holds its share. Run this again once it answers."})
	}
	if len(o.Receipts) > 0 && o.Receipts[0].Origin != "" {
		return append(lines, Line{Text: "Source files, backups and exports are untouched: only these stores were changed."})
	}
	return append(lines, Line{Text: Untouched})
}

// Facts spells a receipt out.
func Facts(r engine.Receipt, zone *time.Location) (facts []Fact) {
	add := func(label string, texts ...string) {
		for _, text := range texts {
			if text != "" {
				facts, label = append(facts, Fact{label, text}), ""
			}
		}
	}
	add("Entries", Effect(r.Tally))
	if r.ShardsDropped+r.ShardsRewritten > 0 {
		add("Shards", fmt.Sprintf("%d dropped, %d rewritten", r.ShardsDropped, r.ShardsRewritten))
	}
	add("Receipt", r.ID)
	add("Store", r.Origin)
	add("Reference", r.Reference)
	add("When", r.Time.In(zone).Format("2006-01-02 15:04:05 MST"))
	add("By", r.Operator)
	add("Scope", r.Scope...)
	add("User hash", list(r.UserHashes))
	if r.Linked > 0 {
		add("Linked", english.Plural(r.Linked, "further identifier", ""))
	}
	if n := r.RemainingEntries + r.RemainingMentions; n > 0 {
		add("Remained", entries(n)+" outside the filter")
	}
	add("Doubtful", Doubts(r.Doubtful))
	if r.Incomplete {
		add("Incomplete", cmp.Or(r.Unconfirmed, "part of the store was not reached"))
	}
	return facts
}
