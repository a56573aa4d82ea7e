// Package erase takes entries, people and secrets out of a store, and keeps the receipts.
//
// An erasure has three steps: Link finds the identifiers of the people, Plan counts what would
// change, and Apply changes it. What they take and return is plain data that goes through
// encoding/json, so each step can run on another host.
package erase

import (
	"errors"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine/internal/anonymize"
	"github.com/shardlog/shardlog/engine/internal/forget"
	"github.com/shardlog/shardlog/engine/internal/mention"
	"github.com/shardlog/shardlog/engine/internal/read"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/query"
)

// Eraser erases from one store.
type Eraser struct{ *store.Store }

// The actions that a receipt can have.
const (
	ActionDelete    = "delete"
	ActionAnonymize = "anonymize"
	ActionRedact    = "redact"
	ActionRetention = "retention"

	actionAcknowledge = "acknowledge" // of breaks in the chain; it changes no entry
)

// Change is an erasure. Where its parts disagree about an entry, deleting wins over anonymising, and that over redacting.
type Change struct {
	Action    string `json:"action"`
	Reference string `json:"reference,omitempty"` // for the receipt, such as a ticket's number

	// Delete and Anonymize take exactly the entries that they match. An entry is anonymised only once.
	Delete    []query.Filter `json:"delete,omitempty"`
	Anonymize []query.Filter `json:"anonymize,omitempty"`

	// The entries of People are deleted, or with ActionAnonymize anonymised, and their identifiers are
	// redacted in all others. The store then refuses their past.
	People []mention.Person `json:"people,omitempty"`
	// Secrets are redacted wherever they stand, also when those entries are imported again.
	Secrets []string `json:"secrets,omitempty"`
	// Within bounds People and Secrets.
	Within      query.Filter `json:"within,omitzero"`
	Mentions    bool         `json:"mentions,omitempty"`    // delete the entries that name People, too
	ReceiptEach bool         `json:"receiptEach,omitempty"` // a receipt for each of People

	// Run is shared by all the stores of one erasure, so that they give its tombstones the same ids.
	Run string `json:"run,omitempty"`
	// Replay repeats the erasures of people and secrets that another store has recorded.
	Replay []forget.Tombstone `json:"replay,omitempty"`

	// Expire is Delete for the entries that none of Holds has tagged.
	Expire []query.Filter `json:"expire,omitempty"`
	Holds  []Hold         `json:"holds,omitempty"`
}

// Hold is a retention rule's say in how long some entries stay. An edit may take away what its
// filter matched, so an entry that is anonymised or redacted keeps the tag instead.
type Hold struct {
	Tag    uint32       `json:"tag"` // not 0
	Filter query.Filter `json:"filter"`
	Due    time.Time    `json:"due,omitzero"` // delete the tagged entries from before it
}

// Plan is what a Change would do. It is pinned to the entries that existed when it was made.
type Plan struct {
	Change `json:"change"`
	MaxID  uint64      `json:"maxId"`
	Months []MonthPlan `json:"months"`
	Tally
	Findings
	Samples []Sample `json:"samples,omitempty"`
	Views   []string `json:"views,omitempty"` // the saved views that name what is erased, and go with it
	// Shipped says that entries may be copies of those in other stores, which the plan does not reach.
	Shipped bool `json:"shipped,omitempty"`

	// Members has, by origin, the plan of each of several stores that are erased as one.
	Members map[string]Plan `json:"-"`

	survey *survey // nil in a plan that was made elsewhere
}

// Outcome is what a plan did. Its Receipt has the totals. It is the one that was stored, unless each person has their own.
type Outcome struct {
	Receipt  `json:"receipt"`
	Findings Findings  `json:"findings"`
	Receipts []Receipt `json:"receipts"` // all that were stored
	// MayRemain are the fields of the anonymised entries that were kept, and may yet lead to a person.
	MayRemain []anonymize.Remainder `json:"mayRemain,omitempty"`
}

// Tally counts the effects of a change.
type Tally struct {
	Deleted         int64 `json:"deleted"`
	Anonymized      int64 `json:"anonymized"`
	Redacted        int64 `json:"redacted"`
	ShardsDropped   int   `json:"shardsDropped"`
	ShardsRewritten int   `json:"shardsRewritten"`
}

// Entries returns how many entries change.
func (t Tally) Entries() int64 { return t.Deleted + t.Anonymized + t.Redacted }

// MonthPlan is one registry's share of a plan.
type MonthPlan struct {
	Origin   string `json:"origin,omitempty"` // where there are several stores
	Instance string `json:"instance"`
	Month    string `json:"month"`
	Tally
}

// Findings are what a change finds of its people.
type Findings struct {
	Users []UserTally `json:"users,omitempty"` // one for each of People
	Remains
}

// UserTally is one person's share of a change. An entry that names two people counts for both.
type UserTally struct {
	User       string  `json:"userId"`
	Deleted    int64   `json:"deleted"`
	Anonymized int64   `json:"anonymized"`
	Redacted   int64   `json:"redacted"`
	Doubtful   []Doubt `json:"doubtful,omitempty"`
	Nearest    string  `json:"nearest,omitempty"` // a user whose id is like one that nothing matches
	Receipt    string  `json:"receipt,omitempty"` // its id
}

// Remains is what the store still has of a change's people afterwards.
type Remains struct {
	RemainingMentions int64   `json:"remainingMentions"` // entries beyond its bounds that name one of them
	RemainingEntries  int64   `json:"remainingEntries"`  // their own entries beyond its bounds
	Doubtful          []Doubt `json:"doubtful,omitempty"`
}

// Doubt counts the entries in which a field has an identifier that may mean something else there, and is left.
type Doubt struct {
	Field string `json:"field"`
	Count int64  `json:"count"`
}

// Sample is the part of an entry that changes. After is "" for one that is deleted, and Before for one that has a secret.
type Sample struct {
	Before string `json:"before"`
	After  string `json:"after"`
}

// Targets returns the judge's side of the change: People, then Secrets, then Replay.
// It leaves out Within, which is for whoever finds the entries to apply.
func (c *Change) Targets() *forget.Targets {
	targets, terms := forget.NewTargets(), forget.Always()
	terms.Anonymize, terms.Mentions = c.Action == ActionAnonymize, c.Mentions
	for _, p := range c.People {
		targets.AddPerson(p, terms)
	}
	for _, secret := range c.Secrets {
		targets.AddSecret(secret)
	}
	for _, stone := range c.Replay {
		targets.AddTombstone(stone)
	}
	return targets
}

// Check refuses a change that could never work.
func (c *Change) Check() error {
	var problem string
	switch {
	case slices.ContainsFunc(c.People, func(p mention.Person) bool { return p.ID == "" }):
		problem = "a user id is empty"
	case slices.Contains(c.Secrets, ""):
		problem = "the text to redact is empty"
	case slices.ContainsFunc(c.Replay, func(t forget.Tombstone) bool { return len(t.Key) == 0 }):
		problem = "an erasure to replay lacks the key of its hashes"
	default:
		return nil
	}
	return store.Invalid(errors.New(problem))
}

// TakesAll reports whether a filter has no bounds at all.
func TakesAll(f query.Filter) bool {
	sel, err := read.Compile(f)
	return err == nil && len(sel.Tree.Children) == 0 && sel.Bounds == read.BoundsOf(query.Filter{}) && f.Instance == "" && f.Shard == ""
}

// UserIDs returns the ids of the people, and of the users whose entries the filters ask for.
func (c *Change) UserIDs() []string {
	var ids []string
	for _, p := range c.People {
		ids = append(ids, p.ID)
	}
	for _, f := range slices.Concat(c.Delete, c.Anonymize, c.Expire) {
		ids = append(ids, f.Users...)
		if tree, err := query.Parse(f.Query); err == nil {
			named, _ := tree.NamedUsers()
			ids = append(ids, named...)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
