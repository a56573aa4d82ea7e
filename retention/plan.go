package retention

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/fleet"
	"github.com/shardlog/shardlog/engine/query"
)

// Action is what happens to entries. Receipts carry it.
type Action string

// The actions. Run is that of [PrepareRun], which may both delete and anonymise.
const (
	Delete    Action = engine.ActionDelete
	Anonymize Action = engine.ActionAnonymize
	Redact    Action = engine.ActionRedact
	Run       Action = engine.ActionRetention
)

// Request asks for one erasure. Pass times that a person typed through [CheckTyped] first.
type Request struct {
	Action Action
	// Filter selects the entries. With Users it asks for those people to be erased, within the rest of it.
	Filter engine.Filter
	All    bool // an empty Filter is meant

	Secrets []string // to Redact

	// Replay asks to repeat the erasures that another store has recorded as Tombstones.
	Replay     bool
	Tombstones []engine.Tombstone

	Reference   string // for the receipt
	ReceiptEach bool   // a receipt for each user
}

// Plan is what would happen, pinned to the entries that exist now.
type Plan struct {
	engine.Plan
	Reasons []Reason // of a run: why its entries are due
	Notes   []string // whole sentences to show with the plan

	aim engine.Filter // of a Request, with the users of a query that asks for nothing else as its Users
}

// Outcome is what happened. It is zero after a run that found nothing due.
type Outcome struct{ engine.Outcome }

// Empty reports that no entry would change.
func (p Plan) Empty() bool { return p.Entries() == 0 }

// Prepare plans a request. Its error is an [engine.ErrInvalid] if the request looks like a mistake.
func Prepare(ctx context.Context, eraser engine.Eraser, r Request) (Plan, error) {
	plan := Plan{aim: r.Filter}
	if tree, err := query.Parse(r.Filter.Query); err == nil && len(r.Filter.Users) == 0 && tree.Op == query.Match {
		if users, only := tree.NamedUsers(); only {
			plan.aim.Users, plan.aim.Query = users, ""
		}
	}
	if r.Filter.Mentions {
		r.Filter = plan.aim
	}
	if err := r.check(eraser); err != nil {
		return Plan{}, err
	}
	if err := checkEdges(ctx, eraser, r.Filter.Users); err != nil {
		return Plan{}, err
	}
	var damaged damage
	var spared engine.Spared
	var err error
	if r.Filter, spared, err = engine.SpareLongerWords(ctx, eraser, r.Filter); damaged.note(err) != nil {
		return Plan{}, err
	}
	if spared.Count > 0 {
		plan.Notes = append(plan.Notes, fmt.Sprintf("Spared: %s with %s only inside a longer word. To take those too, put stars around the text, as in *%s*.",
			entries(spared.Count), strings.Join(quoted(spared.Texts), " or "), strings.Trim(query.Phrase(spared.Texts[0]).String(), "*")))
	}
	change, err := r.change(ctx, eraser)
	if damaged.note(err) != nil {
		return Plan{}, err
	}
	if several, ok := eraser.(*fleet.Fleet); ok {
		// A host that gave no identifiers must keep the entries that tie them, for the next run to learn.
		eraser = several.Without(err)
	}
	if err := checkReference(&change); err != nil {
		return Plan{}, err
	}
	if plan.Plan, err = eraser.Plan(ctx, change); damaged.note(err) != nil {
		return Plan{}, err
	}
	if len(change.People) == 0 && len(plan.aim.Users) > 0 {
		if err := damaged.note(plan.countRemains(ctx, eraser)); err != nil {
			return Plan{}, err
		}
	}
	for origin, keeper := range plan.keepers(eraser) {
		if err := plan.consultRules(ctx, origin, keeper, &damaged); err != nil {
			return Plan{}, err
		}
	}
	return plan, damaged.err()
}

func (r Request) change(ctx context.Context, eraser engine.Eraser) (c engine.Change, err error) {
	c = engine.Change{Action: string(r.Action), Reference: r.Reference}
	switch {
	case r.Replay:
		c.Replay = r.Tombstones
	case r.Action == Redact:
		c.Secrets, c.Within = r.Secrets, r.Filter
	case len(r.Filter.Users) > 0:
		c.Within, c.Mentions, c.ReceiptEach = r.Filter, r.Filter.Mentions, r.ReceiptEach
		c.Within.Users, c.Within.Mentions = nil, false
		c.People, err = engine.People(ctx, eraser, r.Filter.Users)
	case r.Action == Delete:
		c.Delete = []engine.Filter{r.Filter}
	default:
		c.Anonymize = []engine.Filter{r.Filter}
	}
	return c, err
}

// countRemains says what a query for some users' entries leaves of them.
func (p *Plan) countRemains(ctx context.Context, source engine.Source) error {
	own, ownErr := engine.Count(ctx, source, engine.Filter{Users: p.aim.Users})
	all, allErr := engine.Count(ctx, source, engine.Filter{Users: p.aim.Users, Mentions: true})
	// Another process may delete between the counts.
	p.RemainingEntries, p.RemainingMentions = max(own-p.Entries(), 0), max(all-own, 0)
	return engine.JoinErrors(ownErr, allErr)
}

// keepers yields, by origin, those of the plan's stores that have rules. One store alone has the origin "".
func (p *Plan) keepers(eraser engine.Eraser) iter.Seq2[string, Keeper] {
	members := []fleet.Member{{Source: eraser}}
	if several, ok := eraser.(*fleet.Fleet); ok {
		members = several.Members()
	}
	return func(yield func(string, Keeper) bool) {
		for _, m := range members {
			_, planned := p.Members[m.Origin]
			if keeper, ok := m.Source.(Keeper); ok && (planned || m.Origin == "") && !yield(m.Origin, keeper) {
				return
			}
		}
	}
}

// consultRules has edited entries keep their rules, and notes what the plan means for those.
func (p *Plan) consultRules(ctx context.Context, origin string, keeper Keeper, damaged *damage) error {
	rules, err := Rules(keeper)
	if err != nil || len(rules) == 0 {
		return err
	}
	holds, err := holdsOf(ctx, keeper, rules)
	if err != nil {
		return err
	}
	if own, several := p.Members[origin]; several {
		own.Holds = holds
		p.Members[origin] = own
	} else {
		p.Holds = holds
	}
	var notes []string
	if p.Deleted > 0 && len(p.Replay) == 0 {
		deleted := p.aim
		if deleted.People = p.People; len(p.Delete) > 0 {
			deleted = p.Delete[0]
		}
		if notes, err = overrideNotes(ctx, keeper, rules, deleted, damaged); err != nil {
			return err
		}
	}
	for _, note := range append(notes, ruleNotes(rules, p)...) {
		p.Notes = append(p.Notes, On(origin, note))
	}
	return nil
}

// Apply carries the plan out. A request that matched nothing is still applied:
// that finishes earlier removals, and its receipt shows that somebody looked.
func (p Plan) Apply(ctx context.Context, eraser engine.Eraser, progress engine.Progress) (Outcome, error) {
	if Action(p.Action) == Run && p.Empty() {
		return Outcome{}, nil
	}
	applied, err := eraser.Apply(ctx, p.Plan, progress)
	if len(p.People) == 0 && len(p.aim.Users) > 0 {
		applied.Findings.Remains = p.Remains
	}
	if engine.Failed(err) || len(p.aim.Users) == 0 {
		return Outcome{applied}, err // it has an id if the change was committed first
	}
	// The erasure is committed: an interrupt must not leave the rest undone.
	for origin, keeper := range p.keepers(eraser) {
		if slices.ContainsFunc(applied.Receipts, func(r engine.Receipt) bool { return r.Origin == origin }) {
			err = engine.JoinErrors(p.forgetInRules(context.WithoutCancel(ctx), keeper), err)
		}
	}
	return Outcome{applied}, err
}
