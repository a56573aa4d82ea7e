package retention

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/query"
)

// Reason is a group of entries that are due, and why. An entry is in one group at most.
type Reason struct {
	Action   Action    `json:"action"` // Delete or Anonymize
	Count    int64     `json:"count"`
	Instance string    `json:"instance,omitempty"` // "" is every instance
	Before   time.Time `json:"before"`             // the entries are older than this
	Rule     string    `json:"rule"`               // its key, in words
	Why      string    `json:"reason"`
	// OverridesKeep marks entries that go for a size limit although a rule would keep them longer.
	OverridesKeep bool `json:"overridesKeep"`
}

// run is a retention plan in the making. Each group of victims joins the plan in turn.
type run struct {
	store   Keeper
	rules   []Rule
	plan    Plan
	damaged damage
}

// PrepareRun plans what the store's rules find due now. It only reads.
func PrepareRun(ctx context.Context, store Keeper) (Plan, error) {
	rules, err := Rules(store)
	if err != nil {
		return Plan{}, err
	}
	r := run{store: store, rules: rules}
	r.plan.Change = engine.Change{Action: string(Run)}

	held, err := r.doubtfulRules(ctx)
	if err != nil {
		return Plan{}, err
	}
	if r.plan.Holds, err = holdsOf(ctx, store, rules); err != nil {
		return Plan{}, err
	}
	// Anonymising comes last, so that it does not count entries that are deleted anyway.
	if err := r.addAged(ctx, Delete, held); err != nil {
		return Plan{}, err
	}
	if err := r.addOversize(ctx); err != nil {
		return Plan{}, err
	}
	if err := r.addAged(ctx, Anonymize, held); err != nil {
		return Plan{}, err
	}
	return r.plan, r.damaged.err()
}

// addAged adds the entries that are old enough for the action, but for those of the held rules.
func (r *run) addAged(ctx context.Context, action Action, held []Key) error {
	state, err := r.store.State(ctx)
	if err != nil {
		return err
	}
	now := r.store.Now().Truncate(time.Second).UTC()
	for _, instance := range state.Instances {
		for _, c := range governed(r.rules, instance, action) {
			period := c.rule.period(action)
			if period == Forever || slices.Contains(held, c.rule.Key) {
				continue
			}
			due := engine.Filter{Instance: instance, Query: c.query, Until: now.Add(-period)}
			reason := Reason{
				Action: action, Instance: instance, Before: due.Until,
				Rule: c.rule.Key.String(), Why: "older than " + FormatPeriod(period),
			}
			if err := r.add(ctx, reason, aging(action, c.rule, due)); err != nil {
				return err
			}
		}
	}
	return nil
}

// step adds some entries to a change, and leaves the slices that it had as they are.
type step func(*engine.Change)

func deleting(filters ...engine.Filter) step {
	return func(c *engine.Change) { c.Delete = slices.Concat(c.Delete, filters) }
}

// aging adds the entries that a rule finds due. To delete, those are also the ones that carry its tag.
func aging(action Action, rule Rule, due engine.Filter) step {
	return func(c *engine.Change) {
		if action == Anonymize {
			c.Anonymize = append(slices.Clip(c.Anonymize), due)
			return
		}
		c.Expire, c.Holds = append(slices.Clip(c.Expire), due), slices.Clone(c.Holds)
		for i, hold := range c.Holds {
			if hold.Tag == rule.tag() && hold.Filter.Instance == due.Instance {
				c.Holds[i].Due = due.Until
			}
		}
	}
}

// add puts a step's entries in the plan, if there are any that it lacks.
func (r *run) add(ctx context.Context, reason Reason, more step) error {
	grown, err := r.with(ctx, more)
	if err != nil {
		return err
	}
	reason.Count = grown.Deleted - r.plan.Deleted
	if reason.Action == Anonymize {
		reason.Count = grown.Anonymized - r.plan.Anonymized
	}
	if reason.Count > 0 {
		r.plan.Plan = grown
		r.plan.Reasons = append(r.plan.Reasons, reason)
	}
	return nil
}

// with returns the plan as it would be with one more step.
func (r *run) with(ctx context.Context, more step) (engine.Plan, error) {
	change := r.plan.Change
	more(&change)
	plan, err := r.store.Plan(ctx, change)
	return plan, r.damaged.note(err)
}

// doubtfulRules returns the unchecked rules that negate a field which no entry has.
// If the field is misspelt, such a rule takes the very entries that it was meant to spare.
func (r *run) doubtfulRules(ctx context.Context) ([]Key, error) {
	var held []Key
	for _, rule := range r.rules {
		if !rule.Unchecked {
			continue
		}
		tree, err := query.Parse(rule.Where)
		if err != nil {
			return nil, fmt.Errorf("the rule for %s: %w", rule.Key, err)
		}
		unknown, err := engine.UnknownFields(ctx, r.store, rule.Where)
		if r.damaged.note(err) != nil {
			return nil, err
		}
		negated := tree.Negations().Paths()
		unknown = slices.DeleteFunc(unknown, func(u engine.UnknownField) bool { return !slices.Contains(negated, u.Name) })
		if len(unknown) > 0 {
			held = append(held, rule.Key)
			r.plan.Notes = append(r.plan.Notes, fmt.Sprintf(
				"The rule for %s is held back: no entry has the field %q, so it may be misspelt.", rule.Key, unknown[0].Name))
		}
	}
	return held, nil
}

// RunHourly runs the store's rules now and then every hour, until ctx ends. It reads the rules afresh
// each time. Report hears of each run that changed something, has notes or failed; a failure does not end it.
func RunHourly(ctx context.Context, store Keeper, report func(Plan, Outcome, error)) {
	ticker := time.NewTicker(time.Hour)
	defer ticker.Stop()
	for {
		plan, err := PrepareRun(ctx, store)
		var outcome Outcome
		if !plan.Empty() {
			outcome, err = plan.Apply(ctx, store, nil)
		}
		if interrupted := err != nil && ctx.Err() != nil; !interrupted && (err != nil || !plan.Empty() || len(plan.Notes) > 0) {
			report(plan, outcome, err)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}
