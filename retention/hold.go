package retention

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/query"
)

// tag is how an edited entry remembers its rule. It is too short to give the query away.
func (r Rule) tag() uint32 {
	const tagBits = 24
	return cmp.Or(r.Tag, crc32.ChecksumIEEE([]byte(r.Instance+":"+r.Where))>>(32-tagBits)+1)
}

// holdsOf returns the shares of the rules that keep entries by a query, which an edit could make them fail.
func holdsOf(ctx context.Context, store Keeper, rules []Rule) (holds []engine.Hold, _ error) {
	state, err := store.State(ctx)
	for _, instance := range state.Instances {
		for _, s := range governed(rules, instance, Delete) {
			if s.rule.Where != "" {
				holds = append(holds, engine.Hold{Tag: s.rule.tag(), Filter: engine.Filter{Instance: instance, Query: s.query}})
			}
		}
	}
	return holds, err
}

// overrideNotes names the rules that would keep some of the entries that a delete takes.
func overrideNotes(ctx context.Context, store Keeper, rules []Rule, f engine.Filter, damaged *damage) (notes []string, _ error) {
	state, err := store.State(ctx)
	if err != nil {
		return nil, err
	}
	kept := map[Key]int64{}
	for _, instance := range state.Instances {
		if f.Instance != "" && f.Instance != instance {
			continue
		}
		for _, s := range governed(rules, instance, Delete) {
			tree, err := query.Parse(s.query)
			if err != nil {
				return nil, fmt.Errorf("the rule for %s: %w", s.rule.Key, err)
			}
			young := f.And(tree)
			young.Instance = instance
			if from := store.Now().Add(-s.rule.Keep); s.rule.Keep != Forever && from.After(f.Since) {
				young.Since = from
			}
			count, err := engine.Count(ctx, store, young)
			if damaged.note(err) != nil {
				return nil, err
			}
			kept[s.rule.Key] += count
		}
	}
	for _, rule := range rules {
		if n := kept[rule.Key]; n > 0 {
			notes = append(notes, fmt.Sprintf("This overrides the retention rule for %s (keep %s), which would keep %s.",
				rule.Key, FormatPeriod(rule.Keep), entries(n)))
		}
	}
	return notes, nil
}
