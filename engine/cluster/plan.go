package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/aggregate"
	"github.com/shardlog/shardlog/engine/internal/mention"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/when"
)

// Link implements [engine.Eraser].
func (c *Cluster) Link(ctx context.Context, users []string, known engine.Links) (links engine.Links, _ error) {
	err := c.withScratch(func(s *scratch) error {
		gather := func(people []engine.Person) error {
			return c.gatherNaming(ctx, s, mention.NewSet(people...), identifiersOf(people))
		}
		if err := gather(new(engine.Links).People(users)); err != nil {
			return err
		}
		var err error
		if links, err = s.eraser.Link(ctx, users, known); err != nil || len(links.Ties) == 0 {
			return err
		}
		// Whether an identifier is somebody else's too shows only in entries that do not name the users.
		var identifiers []engine.Person
		for _, tie := range links.Ties {
			identifiers = append(identifiers, engine.Person{ID: tie.Text, Linked: []engine.Identifier{tie.Identifier}})
		}
		if err := gather(identifiers); err != nil {
			return err
		}
		links, err = s.eraser.Link(ctx, users, known)
		return err
	})
	return links, err
}

// Plan implements [engine.Eraser]. The plan's filters are pinned to what has arrived.
func (c *Cluster) Plan(ctx context.Context, change engine.Change) (plan engine.Plan, _ error) {
	change, _, err := c.admit(ctx, change)
	if err != nil {
		return plan, err
	}
	if onlyDeletes(&change) {
		return c.planDelete(ctx, change)
	}
	err = c.withScratch(func(s *scratch) (err error) {
		if err := c.gatherChange(ctx, s, &change); err != nil {
			return err
		}
		plan, err = s.eraser.Plan(ctx, unpinned(change))
		return err
	})
	plan.Change, plan.MaxID, plan.Tally, plan.Shipped = change, 0, withoutShards(plan.Tally), true
	for i := range plan.Months {
		plan.Months[i].Tally = withoutShards(plan.Months[i].Tally)
	}
	return plan, err
}

// admit checks a change, and pins those of its filters that are not pinned yet. It also returns how far each store has arrived.
func (c *Cluster) admit(ctx context.Context, change engine.Change) (_ engine.Change, arrived map[string]uint64, _ error) {
	if len(change.Expire)+len(change.Holds) > 0 {
		return change, nil, store.Invalid(errors.New("a cluster keeps no retention rules; set its -retentionPeriod"))
	}
	for _, f := range slices.Concat(change.Delete, change.Anonymize, []engine.Filter{change.Within}) {
		if _, err := c.selectionOf(f); err != nil {
			return change, nil, err
		}
		if c.options.Origin == "" && !onlyDeletes(&change) && testsOrigin(f) {
			return change, nil, store.Invalid(errors.New("on a cluster, only a delete by query can go by origin"))
		}
	}
	if err := engine.CheckChange(ctx, c, change); err != nil {
		return change, nil, err
	}
	change, err := c.withUnfinished(ctx, change)
	if err != nil {
		return change, nil, err
	}
	now := position{store.NanosOf(c.now()), map[string]uint64{}}
	err = c.arrivals(ctx, everything, now.through)
	return withWatermarks(change, func(f *engine.Filter) { f.Through = cmp.Or(f.Through, now.watermark()) }), now.through, err
}

func testsOrigin(f engine.Filter) (found bool) {
	if tree, err := f.Tree(); err == nil {
		tree.Rewrite(func(leaf *query.Node) *query.Node {
			found = found || leaf.Field.Role == query.Origin
			return leaf
		})
	}
	return found
}

func withWatermarks(change engine.Change, set func(*engine.Filter)) engine.Change {
	change.Delete, change.Anonymize = slices.Clone(change.Delete), slices.Clone(change.Anonymize)
	for _, filters := range [][]engine.Filter{change.Delete, change.Anonymize} {
		for i := range filters {
			set(&filters[i])
		}
	}
	return change
}

// unpinned returns a change for a scratch store, which cannot read the cluster's watermarks.
func unpinned(change engine.Change) engine.Change {
	return withWatermarks(change, func(f *engine.Filter) { f.After, f.Through = "", "" })
}

// onlyDeletes reports a change that needs no copies of its entries, however many they are.
func onlyDeletes(c *engine.Change) bool {
	return len(c.Delete) == 1 && len(c.Anonymize)+len(c.People)+len(c.Secrets)+len(c.Replay) == 0
}

func withoutShards(t engine.Tally) engine.Tally {
	t.ShardsDropped, t.ShardsRewritten = 0, 0
	return t
}

// gatherChange copies every entry that a change may touch or report.
func (c *Cluster) gatherChange(ctx context.Context, s *scratch, change *engine.Change) error {
	for i, f := range slices.Concat(change.Delete, change.Anonymize) {
		wanted := func(it *item) bool { return i < len(change.Delete) || !it.Anonymized }
		if err := c.gather(ctx, s, f, everything, wanted); err != nil {
			return err
		}
	}
	set, apart := &change.Targets().Set, identifiersOf(change.People)
	if len(change.Secrets)+len(change.Replay) > 0 {
		apart = []*mention.Set{set}
	}
	return c.gatherNaming(ctx, s, set, apart)
}

func (c *Cluster) planDelete(ctx context.Context, change engine.Change) (engine.Plan, error) {
	plan := engine.Plan{Change: change, Shipped: true}
	byMonth := aggregate.Spec{Keys: []aggregate.Key{
		{Kind: aggregate.Value, Field: query.Field{Role: query.Instance}.String()}, {Kind: aggregate.Time, Step: when.Step{Months: 1}},
	}}
	partials, err := c.Aggregate(ctx, change.Delete[0], byMonth)
	if err != nil {
		return plan, err
	}
	defer aggregate.CloseAll(partials)
	for g, err := range partials[0].Groups() {
		if err != nil {
			return plan, err
		}
		month := engine.MonthPlan{Instance: string(g.Keys[0]), Month: aggregate.TimeOf(g.Keys[1]).Format("2006-01")}
		month.Deleted, plan.Deleted = g.Count, plan.Deleted+g.Count
		plan.Months = append(plan.Months, month)
	}
	slices.SortFunc(plan.Months, func(a, b engine.MonthPlan) int {
		return cmp.Or(cmp.Compare(a.Instance, b.Instance), cmp.Compare(a.Month, b.Month))
	})
	return plan, nil
}

// aheadOf returns a filter for those matches of another that are dated too far ahead to be new, whatever its watermarks.
func (c *Cluster) aheadOf(f engine.Filter) engine.Filter {
	if soon := c.now().Add(time.Minute); f.Since.Before(soon) {
		f.Since = soon
	}
	f.Through = ""
	return f
}
