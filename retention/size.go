package retention

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine"
)

// What a rewritten shard will weigh is an estimate, so a run aims a little under the limit.
// Any size between these shares of it ends the search for a cut.
const (
	aimHigh = 0.95
	aimLow  = 0.94
)

// addOversize adds the oldest entries of whatever would still be over its size limit.
func (r *run) addOversize(ctx context.Context) error {
	// The default's limit goes last: trimming an instance makes the store smaller too.
	for _, rule := range slices.Backward(r.rules) {
		if rule.MaxSize == 0 {
			continue
		}
		registries, err := r.store.Registries()
		if err != nil {
			return err
		}
		held := measure(registries, rule.Instance)
		if held.after(r.plan.Plan) <= float64(rule.MaxSize) {
			continue
		}
		if err := r.trim(ctx, rule, held); err != nil {
			return err
		}
	}
	return nil
}

// trim searches for the earliest cut that brings the size under the rule's limit, and adds all before it.
func (r *run) trim(ctx context.Context, rule Rule, held usage) error {
	var size float64 // with the best cut so far
	// search halves the range between a cut that takes too little and one that takes enough.
	search := func(little, enough int64, cut func(int64) []engine.Filter) (int64, error) {
		for uint64(enough-little) > 1 && size < aimLow*float64(rule.MaxSize) {
			middle := little + int64(uint64(enough-little)/2)
			plan, err := r.with(ctx, deleting(cut(middle)...))
			if err != nil {
				return 0, err
			}
			if left := held.after(plan); left > aimHigh*float64(rule.MaxSize) {
				little = middle
			} else {
				enough, size = middle, left
			}
		}
		return enough, nil
	}
	before := func(nanos int64) []engine.Filter {
		return []engine.Filter{{Instance: rule.Instance, Until: time.Unix(0, nanos).UTC()}}
	}
	until, err := search(held.from, held.until, before)
	if err != nil {
		return err
	}

	// If that took too much, many entries share the cut's last instant: part them by id.
	throughID := func(id int64) []engine.Filter {
		lastInstant := before(until)
		lastInstant[0].MaxID = uint64(id)
		return append(lastInstant, before(until-1)...)
	}
	state, err := r.store.State(ctx)
	if err != nil {
		return err
	}
	id, err := search(0, int64(state.LastID), throughID)
	if err != nil {
		return err
	}
	filters := before(until)
	if id < int64(state.LastID) {
		filters = throughID(id)
	}

	reason := Reason{
		Action: Delete, Instance: rule.Instance, Before: filters[0].Until, Rule: rule.Key.String(),
		Why: "the oldest, to fit in " + formatSize(rule.MaxSize),
	}
	if reason.OverridesKeep, err = r.keepsAny(ctx, filters); err != nil {
		return err
	}
	if reason.OverridesKeep {
		r.plan.Notes = append(r.plan.Notes, fmt.Sprintf(
			"The size limit of %s (%s) overrides keep: it takes entries that are not old enough to go.",
			formatSize(rule.MaxSize), rule.Key))
	}
	return r.add(ctx, reason, deleting(filters...))
}

// keepsAny reports whether a rule says to keep any of the entries that the cut would add to the plan.
func (r *run) keepsAny(ctx context.Context, cut []engine.Filter) (bool, error) {
	var kept []engine.Filter
	for _, rule := range r.rules {
		for _, f := range cut {
			if rule.Keep == 0 || f.Instance != "" && rule.Instance != "" && f.Instance != rule.Instance {
				continue
			}
			f.Instance, f.Query = max(f.Instance, rule.Instance), rule.query()
			kept = append(kept, f)
		}
	}
	if len(kept) == 0 {
		return false, nil
	}
	plan, err := r.with(ctx, deleting(kept...))
	return plan.Deleted > r.plan.Deleted, err
}

type month struct{ instance, name string }

// usage is the disk that some registries take.
type usage struct {
	bytes       float64
	perEntry    map[month]float64
	from, until int64 // every entry's time is in [from, until)
}

// measure adds up the registries of an instance, or with "" all of them.
func measure(registries []engine.Registry, instance string) usage {
	u := usage{perEntry: map[month]float64{}, from: math.MaxInt64, until: math.MinInt64}
	for _, registry := range registries {
		if instance != "" && registry.Instance != instance {
			continue
		}
		var bytes, count int64
		for _, shard := range registry.Shards {
			bytes += shard.Bytes
			count += shard.Count
			u.from = min(u.from, time.UnixMilli(shard.MinTimestampMs).UnixNano())
			u.until = max(u.until, time.UnixMilli(shard.MaxTimestampMs+1).UnixNano())
		}
		u.bytes += float64(bytes)
		u.perEntry[month{registry.Instance, registry.Month}] = float64(bytes) / float64(max(count, 1))
	}
	return u
}

// after estimates the bytes that a plan would leave.
func (u usage) after(plan engine.Plan) float64 {
	left := u.bytes
	for _, m := range plan.Months {
		left -= float64(m.Deleted) * u.perEntry[month{m.Instance, m.Month}]
	}
	return left
}
