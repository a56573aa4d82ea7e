package read

import (
	"context"
	"errors"
	"slices"

	"github.com/shardlog/shardlog/engine/aggregate"
	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/store"
)

// Aggregate groups the matches by each of the specs, in one scan. It opens no shard
// that the registry can count, and no block whose counts by level are enough.
func (s Reader) Aggregate(ctx context.Context, sel *Selector, specs []aggregate.Spec) (partials []*aggregate.Partial, err error) {
	onlyCounts := !slices.ContainsFunc(specs, func(spec aggregate.Spec) bool { return !spec.OnlyCounts() })
	whole := false
	err = s.view(ctx, sel, onlyCounts, func(v *View) error {
		aggregate.CloseAll(partials) // of a view that went stale
		partials = nil
		for _, spec := range specs {
			partial, err := aggregate.New(spec)
			if err != nil {
				return store.Invalid(err)
			}
			partial.AddCount(v.Covered)
			partials = append(partials, partial)
		}
		err := v.aggregate(ctx, partials)
		whole = err == nil
		return err
	})
	if !whole {
		aggregate.CloseAll(partials)
		return nil, err
	}
	return partials, err
}

func (v *View) aggregate(ctx context.Context, partials []*aggregate.Partial) error {
	helpers := make([][]*aggregate.Partial, store.Workers()) // by worker, and then by spec
	for _, partial := range partials {
		for worker, helper := range partial.Helpers(len(helpers)) {
			helpers[worker] = append(helpers[worker], helper)
		}
	}
	if err := v.Scan(ctx, func(worker int, c Candidate) error { return c.addTo(helpers[worker]) }); err != nil {
		return err
	}
	for worker := range helpers {
		for i, helper := range helpers[worker] {
			if err := partials[i].Merge(helper); errors.Is(err, aggregate.ErrTooManyCombinations) {
				return store.Invalid(err)
			} else if err != nil {
				return err
			}
		}
		helpers[worker] = nil
	}
	return nil
}

func (c Candidate) addTo(partials []*aggregate.Partial) error {
	levels, exact := c.Selector.LevelMatches(c.Info)
	var needRows []*aggregate.Partial
	for _, partial := range partials {
		if partial.Err() != nil {
			return store.ErrEnough // merging reports it
		}
		if !exact || !partial.AddLevels(&c.Extent, &levels) {
			needRows = append(needRows, partial)
		}
	}
	if len(needRows) == 0 {
		return nil
	}
	return c.Read(func(b *block.Block, rows block.Rows) error {
		for _, partial := range needRows {
			if err := partial.AddRows(b, rows); err != nil {
				return err
			}
		}
		return nil
	})
}
