package erase

import (
	"context"
	"errors"
	"slices"

	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/internal/suggest"
)

// Plan works out what a change would do, and changes nothing.
func (s Eraser) Plan(ctx context.Context, c Change) (Plan, error) {
	plan, err := s.count(ctx, c)
	if withoutDamage(err) != nil {
		return Plan{}, err
	}
	plan.Views = s.viewsOf(&c)
	if err := s.suggestUsers(ctx, plan.Users); err != nil {
		return Plan{}, err
	}
	return plan, err
}

func (s Eraser) count(ctx context.Context, c Change) (Plan, error) {
	var plan Plan
	var e *erasure
	var kept *survey
	err := s.Snapshot(ctx, func(state *registry.State) (err error) {
		plan = Plan{Change: c, MaxID: state.LastID}
		if e, err = s.newErasure(state, plan); err != nil {
			return err
		}
		if kept == nil {
			kept, _ = s.surveyFor(ctx, plan) // a plan needs no ledger, and Apply reports what is wrong with it
		}
		plan.survey = kept
		return e.findVictims(ctx, kept)
	})
	if err != nil {
		return Plan{}, err
	}
	for rest := e.victims; len(rest) > 0; {
		first := rest[0].part
		n := slices.IndexFunc(rest, func(v *victim) bool { return v.part.Registry() != first.Registry() })
		if n < 0 {
			n = len(rest)
		}
		month, _ := e.tally(rest[:n])
		plan.Months, rest = append(plan.Months, MonthPlan{Instance: first.Instance, Month: first.Month, Tally: month}), rest[n:]
	}
	plan.Tally, _ = e.tally(e.victims)
	found := e.found(e.victims)
	plan.Findings, plan.Samples = found.findings(c.People), found.sampled()
	return plan, e.damage.Or(nil)
}

// suggestUsers finds the nearest user for the first few ids that nothing matches.
func (s Eraser) suggestUsers(ctx context.Context, tallies []UserTally) (err error) {
	const mostSuggestions = 5
	var users []string
	suggested := 0
	for i, t := range tallies {
		if t.Deleted+t.Anonymized+t.Redacted > 0 || suggested == mostSuggestions {
			continue
		}
		if suggested++; suggested == 1 {
			if users, err = s.users(ctx); err != nil {
				return err
			}
		}
		if nearest := suggest.Nearest(t.User, users); nearest != t.User {
			tallies[i].Nearest = nearest
		}
	}
	return nil
}

// withoutDamage returns nil for an error that comes with a usable result.
func withoutDamage(err error) error {
	if _, damaged := errors.AsType[*store.PartialError](err); damaged {
		return nil
	}
	return err
}

// tally adds victims up, and names their shards. An active shard counts once, however many of its parts change.
func (e *erasure) tally(victims []*victim) (t Tally, shards []string) {
	remaining := map[string]int64{}
	for i := range e.state.Parts {
		remaining[e.state.ShardID(&e.state.Parts[i])] += e.state.Parts[i].Count
	}
	names := map[string]string{}
	for _, v := range victims {
		id := e.state.ShardID(v.part)
		t.addEntries(v.Tally)
		remaining[id] -= v.Deleted
		names[id] = store.ShardName(v.part, id)
	}
	for id, name := range names {
		if shards = append(shards, name); remaining[id] == 0 {
			t.ShardsDropped++
		} else {
			t.ShardsRewritten++
		}
	}
	slices.Sort(shards)
	return t, shards
}

// found adds up what the survey found in some victims, and in the parts that do not change.
func (e *erasure) found(victims []*victim) *counts {
	total := new(counts)
	for _, v := range slices.Concat(victims, e.unchanged) {
		total.add(&v.counts)
	}
	return total
}
