package read

import (
	"math"
	"slices"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/query"
)

// Selector is a Filter that is ready to run.
type Selector struct {
	query.Filter
	Bounds block.Bounds
	Tree   *query.Node // all that only a block can decide
	users  []string    // every match belongs to one of them; nil when anyone's may match
}

// Compile checks a filter, and readies it.
func Compile(f query.Filter) (*Selector, error) {
	all, err := f.Tree()
	if err != nil {
		return nil, store.Invalid(err)
	}
	sel := &Selector{Filter: f, Bounds: BoundsOf(f), Tree: all.Batched()}
	if err := sel.applyWatermarks(); err != nil {
		return nil, store.Invalid(err)
	}
	if users, only := all.NamedUsers(); only {
		sel.users = users
	}
	return sel, nil
}

func (sel *Selector) applyWatermarks() error {
	if sel.After != "" {
		id, err := sel.After.LastID()
		if err != nil {
			return err
		}
		sel.Bounds.MinID = max(sel.Bounds.MinID, min(id, math.MaxUint64-1)+1)
	}
	if sel.Through != "" {
		id, err := sel.Through.LastID()
		if err != nil {
			return err
		}
		sel.Bounds.MaxID = min(sel.Bounds.MaxID, id)
	}
	return nil
}

// BoundsOf returns the times and ids that a filter allows, but for its watermarks.
func BoundsOf(f query.Filter) block.Bounds {
	b := block.Unbounded()
	if !f.Since.IsZero() {
		b.MinNanos = store.NanosOf(f.Since)
	}
	if !f.Until.IsZero() {
		b.MaxNanos = store.NanosOf(f.Until.Add(-1))
	}
	b.MinID = min(f.AfterID, math.MaxUint64-1) + 1
	if f.MaxID != 0 {
		b.MaxID = f.MaxID
	}
	return b
}

// Reaches reports whether a part could hold a match.
func (sel *Selector) Reaches(state *registry.State, p *registry.Part) bool {
	return sel.Bounds.Overlaps(&p.Extent) && (sel.Instance == "" || sel.Instance == p.Instance) &&
		(sel.Shard == "" || sel.Shard == state.ShardID(p))
}

// Covers reports that every entry of an extent within reach is a match.
func (sel *Selector) Covers(e *block.Extent) bool {
	return len(sel.Tree.Children) == 0 && sel.Bounds.Holds(e)
}

// LevelMatches bounds a block's matches of each level by its counts. exact says that no term is about anything else.
func (sel *Selector) LevelMatches(info *block.Info) (levels [entry.Levels]int64, exact bool) {
	levels, exact = info.Levels, sel.Bounds.Holds(&info.Extent)
	for _, term := range sel.Tree.Children {
		if term.Op != query.Match || term.Field.Role != query.Level || term.Test.Exact() == nil {
			exact = false
			continue
		}
		for level := range levels {
			if level == int(entry.NoLevel) || !slices.Contains(term.Test.Exact(), entry.Level(level).String()) {
				levels[level] = 0
			}
		}
	}
	return levels, exact
}
