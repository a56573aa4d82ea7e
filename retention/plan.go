package retention

import (
	"context"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/query"
)

// Action is what happens to entries. Receipts carry it.
type Action string

// The actions. Run is that of [PrepareRun], which may do both of the others.
const (
	Delete    Action = "delete"
	Anonymize Action = "anonymize"
	Run       Action = "retention"
)

// Untouched says what no erasure reaches. Show it with every outcome.
const Untouched = "Source files, backups and exports are untouched: only this store was changed."

// Request asks for one delete or anonymisation. Pass times that a person typed through [CheckTyped] first.
type Request struct {
	Action Action
	Filter engine.Filter
	All    bool // an empty Filter is meant
}

// Plan is what would happen, pinned to the entries that exist now.
type Plan struct {
	engine.Plan
	Remains
	Reasons []Reason // of a run: why its entries are due
	Notes   []string // whole sentences to show with the plan

	filter engine.Filter // of a Request
}

// Outcome is what happened. The receipt is zero after a run that found nothing due.
type Outcome struct {
	Receipt engine.Receipt
	Remains
}

// Empty reports that no entry would change.
func (p Plan) Empty() bool { return p.Deleted == 0 && p.Anonymized == 0 }

// Prepare plans a request. Its error is a [Refusal] if the request looks like a mistake.
func Prepare(ctx context.Context, store *engine.Store, r Request) (Plan, error) {
	// The query user:ann is as much a request about a person as the filter is.
	if tree, err := query.Parse(r.Filter.Query); err == nil && len(r.Filter.Users) == 0 && tree.Op == query.Match {
		if users, only := tree.NamedUsers(); only {
			r.Filter.Users, r.Filter.Query = users, ""
		}
	}
	if err := r.check(ctx, store); err != nil {
		return Plan{}, err
	}
	change := engine.Change{Action: string(r.Action)}
	if r.Action == Delete {
		change.Delete = []engine.Filter{r.Filter}
	} else {
		change.Anonymize = []engine.Filter{r.Filter}
	}

	var damaged damage
	var err error
	plan := Plan{filter: r.Filter}
	if plan.Plan, err = store.Plan(ctx, change); damaged.note(err) != nil {
		return Plan{}, err
	}
	if plan.Remains, err = predictRemains(ctx, store, r.Filter, &damaged); err != nil {
		return Plan{}, err
	}
	if plan.Notes, err = ruleNotes(store, r.Filter); err != nil {
		return Plan{}, err
	}
	plan.Notes = append(plan.Notes, viewNotes(store, r.Filter)...)
	if r.Filter.Mentions && slices.ContainsFunc(r.Filter.Users, isNumber) {
		plan.Notes = append(plan.Notes,
			"The id is a number, so any field that equals it counts as a mention, even a status or a size in somebody else's entry.")
	}
	return plan, damaged.err()
}

func isNumber(id string) bool { return strings.Trim(id, "0123456789") == "" }

// Apply carries the plan out. A request that matched nothing is still applied:
// that finishes earlier removals, and its receipt shows that somebody looked.
func (p Plan) Apply(ctx context.Context, store *engine.Store, progress engine.Progress) (Outcome, error) {
	if Action(p.Action) == Run && p.Empty() {
		return Outcome{}, nil
	}
	var damaged damage
	applied, err := store.Apply(ctx, p.Plan, progress)
	receipt := applied.Receipt
	if damaged.note(err) != nil {
		return Outcome{Receipt: receipt}, err // it has an id if the change was committed first
	}
	outcome := Outcome{Receipt: receipt, Remains: p.Remains}

	// The erasure is committed: an interrupt must not leave the rest undone.
	ctx = context.WithoutCancel(ctx)
	if err := forgetInHistory(ctx, store, p.filter); err != nil {
		return outcome, err
	}
	if len(p.filter.Users) == 0 {
		return outcome, damaged.err()
	}
	if err := forgetInRules(ctx, store, p.filter); err != nil {
		return outcome, err
	}
	state, err := store.State()
	if err != nil {
		return outcome, err
	}
	// The prediction misses later imports, and what anonymising leaves or takes besides.
	if state.LastID != p.MaxID || Action(p.Action) == Anonymize {
		if outcome.Remains, err = countRemains(ctx, store, engine.Filter{Users: p.filter.Users}, &damaged); err != nil {
			return outcome, err
		}
	}
	return outcome, damaged.err()
}
