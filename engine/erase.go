package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/shardlog/shardlog/engine/internal/anonymize"
	"github.com/shardlog/shardlog/engine/internal/erase"
	"github.com/shardlog/shardlog/engine/internal/forget"
	"github.com/shardlog/shardlog/engine/internal/mention"
	"github.com/shardlog/shardlog/engine/internal/store"
)

// Eraser is the capability of a source that can erase. All that its methods take and return goes
// through encoding/json. As with reads, a [*PartialError] comes with a usable result.
type Eraser interface {
	Source
	// ReadOnly reports that Apply would be refused.
	ReadOnly() bool
	// Link adds to known the identifiers that the users' entries tie to them, and marks those that
	// others' entries tie too. Over several stores, merge their answers and ask each again with those.
	Link(ctx context.Context, users []string, known Links) (Links, error)
	// Plan works out what a change would do, and changes nothing.
	Plan(ctx context.Context, c Change) (Plan, error)
	// Apply carries a plan out in one commit, with its receipts. When it returns nil, no file in
	// the store holds what it deleted or replaced, and the cache no longer has its traces.
	Apply(ctx context.Context, plan Plan, progress Progress) (Outcome, error)
	// Receipts lists receipts newest first: those of one user, or with "" all of them.
	Receipts(userID string) ([]Receipt, error)
	// Tombstones returns the recorded erasures of people, which [Change.Replay] repeats elsewhere.
	Tombstones(ctx context.Context) ([]Tombstone, error)
	// Verify checks the chain of receipts, and searches every entry for some people or, with none,
	// for the past of all who were erased.
	Verify(ctx context.Context, people []Person) (Verification, error)
}

var _ Eraser = (*Store)(nil)

type (
	// Person is a user's id, with the identifiers that are linked to it.
	Person = mention.Person
	// Identifier is a text that stands for one person, such as an e-mail address.
	Identifier = mention.Identifier
	// Links are what some stores know of who some users are.
	Links = erase.Links
	// Tombstone is the keyed hashes by which a store refuses an erased person's past.
	Tombstone = forget.Tombstone

	// Change is what an erasure asks for.
	Change = erase.Change
	// Hold keeps an edited entry under its retention rule.
	Hold = erase.Hold
	// Plan is what a Change would do.
	Plan = erase.Plan
	// MonthPlan is one registry's share of a Plan.
	MonthPlan = erase.MonthPlan
	// Sample is the part of an entry that would change.
	Sample = erase.Sample
	// Tally counts the effects of a Change.
	Tally = erase.Tally
	// Findings are what a Change finds of its people.
	Findings = erase.Findings
	// UserTally is one person's share of a Change.
	UserTally = erase.UserTally
	// Remains is what a store still has of some people afterwards.
	Remains = erase.Remains
	// Doubt counts the entries in which a field has what may or may not be an identifier.
	Doubt = erase.Doubt
	// Remainder is a field of anonymised entries that may yet lead to a person.
	Remainder = anonymize.Remainder
	// Outcome is what a Plan did.
	Outcome = erase.Outcome
	// Receipt records one erasure, and names nobody.
	Receipt = erase.Receipt
	// Traces recognises what a Change must also take out of a cache.
	Traces = erase.Traces
	// Verification is the state of the chain of receipts, and what a search of every entry found.
	Verification = erase.Verification
)

// The actions of a change and its receipt.
const (
	ActionDelete    = erase.ActionDelete
	ActionAnonymize = erase.ActionAnonymize
	ActionRedact    = erase.ActionRedact
	ActionRetention = erase.ActionRetention
)

// People returns the users, each once, with the identifiers that are linked to them.
func People(ctx context.Context, eraser Eraser, users []string) ([]Person, error) {
	seen := map[string]bool{}
	users = slices.DeleteFunc(slices.Clone(users), func(id string) bool {
		defer func() { seen[id] = true }()
		return seen[id]
	})
	links, err := eraser.Link(ctx, users, Links{})
	return links.People(users), err
}

// Delete erases what a filter matches, and refuses a filter that matches everything. With Users
// it erases those people: their entries go, their identifiers are redacted in all others, and
// their past is never stored again. The query user:ID takes their entries alone.
//
// A query deletes exactly what it counts, or is refused. So is one whose text some entries have only
// inside a longer word: write *text* to take those too, or narrow it with [SpareLongerWords].
func (s *Store) Delete(ctx context.Context, f Filter) (Receipt, error) {
	_, spared, err := SpareLongerWords(ctx, s, f)
	if Failed(err) {
		return Receipt{}, err
	}
	if spared.Count > 0 {
		return Receipt{}, store.Invalid(fmt.Errorf("%d entries have %q only inside a longer word; put stars around it to delete those too, "+
			"or narrow the filter with SpareLongerWords", spared.Count, spared.Texts))
	}
	change := Change{Action: ActionDelete, Delete: []Filter{f}}
	if len(f.Users) > 0 {
		people, err := People(ctx, s, f.Users)
		if Failed(err) {
			return Receipt{}, err
		}
		change = Change{Action: ActionDelete, People: people, Within: f, Mentions: f.Mentions}
		change.Within.Users, change.Within.Mentions = nil, false
	} else if erase.TakesAll(f) {
		return Receipt{}, store.Invalid(errors.New("the filter is empty, and would delete every entry; use Plan and Apply for that"))
	}
	state, err := s.core.Load()
	if err != nil {
		return Receipt{}, err
	}
	outcome, err := s.Apply(ctx, Plan{Change: change, MaxID: state.LastID}, nil)
	return outcome.Receipt, err
}

// CheckChange refuses a change that is not safe to carry out; see [CheckDestructive].
func CheckChange(ctx context.Context, source Source, c Change) error {
	if err := c.Check(); err != nil {
		return err
	}
	for _, f := range slices.Concat(c.Delete, c.Anonymize, c.Expire, []Filter{c.Within}) {
		tree, err := ParseDestructive(f.Query)
		// A rule outlives the last entry that had its field, so it need only be free of guesses.
		if err == nil && f.Query != "" && (c.Action != ActionRetention || tree.String() != tree.FieldsOnly().String()) {
			err = CheckDestructive(ctx, source, f)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Link implements [Eraser].
func (s *Store) Link(ctx context.Context, users []string, known Links) (Links, error) {
	return s.eraser.Link(ctx, users, known)
}

// Plan implements [Eraser].
func (s *Store) Plan(ctx context.Context, c Change) (Plan, error) {
	if err := CheckChange(ctx, s, c); err != nil {
		return Plan{}, err
	}
	return s.eraser.Plan(ctx, c)
}

// Apply implements [Eraser].
func (s *Store) Apply(ctx context.Context, plan Plan, progress Progress) (Outcome, error) {
	if err := CheckChange(ctx, s, plan.Change); err != nil {
		return Outcome{}, err
	}
	return s.eraser.Apply(ctx, plan, progress)
}

// Receipts implements [Eraser].
func (s *Store) Receipts(userID string) ([]Receipt, error) {
	return s.eraser.Receipts(context.Background(), userID)
}

// Tombstones implements [Eraser].
func (s *Store) Tombstones(ctx context.Context) ([]Tombstone, error) { return s.eraser.Tombstones(ctx) }

// Verify implements [Eraser].
func (s *Store) Verify(ctx context.Context, people []Person) (Verification, error) {
	return s.eraser.Verify(ctx, people)
}

// AcknowledgeBreaks issues a receipt that lists the breaks in the chain of receipts, such as a lost ledger.
// From then on [Store.Verify] reports those as acknowledged, and only later ones as breaks.
func (s *Store) AcknowledgeBreaks(ctx context.Context, reference string) (Receipt, error) {
	return s.eraser.Acknowledge(ctx, reference)
}
