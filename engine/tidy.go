package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/shard"
)

// chore is a rewrite that keeps a registry's files few.
type chore struct {
	parts []registry.Part
	do    func(context.Context, []registry.Part) error
}

// tidy seals, folds and merges after a commit. The entries are already safe, so it gives
// way to any other rewrite, and leaves a failure for the next commit, or for check, to meet.
func (s *Store) tidy(ctx context.Context, state *registry.State) {
	const passes = 3 // a seal may call for a merge, and that for another
	for pass := 0; pass < passes && len(s.chores(state)) > 0; pass++ {
		err := s.rewriting(ctx, 0, func(current *registry.State) error {
			for _, c := range s.chores(current) {
				if err := c.do(ctx, c.parts); err != nil && !s.setAside(err) {
					return err
				}
			}
			return nil
		})
		if err == nil {
			state, err = s.load()
		}
		if err != nil {
			return
		}
	}
}

// setAside leaves a part that err shows to be damaged out of later chores.
func (s *Store) setAside(err error) bool {
	failed, ok := errors.AsType[partError](err)
	if ok = ok && isDamage(err); ok {
		s.unmergeable.Store(failed.part.ID, true)
	}
	return ok
}

func (s *Store) chores(state *registry.State) []chore {
	var chores []chore
	for parts := range state.Months() {
		var active, crumbs, small []registry.Part
		for _, p := range parts {
			if _, aside := s.unmergeable.Load(p.ID); aside {
				continue
			}
			if p.Active {
				if active = append(active, p); len(active) > 1 && s.isCrumb(p) { // the first gives the shard its id
					crumbs = append(crumbs, p)
				}
			} else if s.isSmall(p) {
				small = append(small, p)
			}
		}
		switch {
		case len(active) > 0 && s.isRipe(active):
			chores = append(chores, chore{active, s.merge})
		case len(crumbs) >= s.limits.activeParts:
			chores = append(chores, chore{tailToMerge(crumbs), s.fold})
		case len(small) >= s.limits.smallShards:
			chores = append(chores, chore{tailToMerge(small), s.merge})
		}
	}
	return chores
}

// isCrumb says that an active part is worth folding. Larger ones cannot be many before
// the seal, and a page is quicker for packing only the few that it needs.
func (s *Store) isCrumb(p registry.Part) bool {
	parts := int64(s.limits.activeParts)
	return p.Count*parts < s.limits.activeRows && p.RawBytes*parts < s.limits.activeBytes
}

// isSmall also asks whether two such shards' blocks would fit in one: very regular
// lines use up a shard's blocks long before its bytes.
func (s *Store) isSmall(p registry.Part) bool {
	const blocks = shard.MaxBlocks / 4
	return p.Size < s.limits.shardBytes/2 && p.RawBytes < blocks*block.FullBytes*3/2 && p.Count < blocks*block.FullRows
}

func (s *Store) isRipe(active []registry.Part) bool {
	all := extentOf(active)
	age := s.Now().Sub(time.UnixMilli(active[0].Created))
	return all.Count >= s.limits.activeRows || all.RawBytes >= s.limits.activeBytes || age >= s.limits.activeAge
}

// tailToMerge returns the newest parts, back to the oldest that they outweigh. A part
// then at least doubles each time that it is rewritten, so an entry is rewritten seldom.
func tailToMerge(parts []registry.Part) []registry.Part {
	start, later := len(parts)-2, int64(0)
	for i, p := range slices.Backward(parts) {
		if p.RawBytes <= later {
			start = min(start, i)
		}
		later += p.RawBytes
	}
	return parts[start:]
}

func extentOf(parts []registry.Part) block.Extent {
	var all block.Extent
	for _, p := range parts {
		all.Include(p.Extent)
	}
	return all
}

func sizeOf(parts []registry.Part) (size int64) {
	for _, p := range parts {
		size += p.Size
	}
	return size
}
