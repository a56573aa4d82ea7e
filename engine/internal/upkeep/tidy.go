// Package upkeep keeps a store in order: it seals, merges and sorts shards, checks and repairs them, and backs them up.
package upkeep

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/shard"
	"github.com/shardlog/shardlog/engine/internal/store"
)

// Keeper looks after one store. It is safe for concurrent use.
type Keeper struct {
	*store.Store
	unmergeable sync.Map // ids of the parts whose merge has failed
}

// chore is a rewrite that keeps a registry's files few.
type chore struct {
	parts []registry.Part
	write func(context.Context, []registry.Part, *store.Output) error
}

// maxChores bounds what one commit does for a store in which thousands of registries are due.
const maxChores = 8

// Tidy seals, folds and merges after a commit that added some parts. Their registries come
// first. The entries are already safe, so it gives way to any other rewrite, and leaves
// a failure for the next commit, or for check, to meet.
func (s *Keeper) Tidy(ctx context.Context, state *registry.State, added []registry.Part) {
	own := map[string]bool{}
	for i := range added {
		own[added[i].Registry()] = true
	}
	const passes = 3 // a seal may call for a merge, and that for another
	for pass := 0; pass < passes && len(s.choose(state, own, pass == 0)) > 0; pass++ {
		err := s.Rewriting(ctx, 0, func(current *registry.State) (err error) {
			state, err = s.do(ctx, s.choose(current, own, pass == 0), own)
			return err
		})
		if err != nil {
			return
		}
	}
}

// choose returns the chores of some registries and, with others, a few of the rest.
func (s *Keeper) choose(state *registry.State, own map[string]bool, others bool) []chore {
	var first, rest []chore
	for _, c := range s.chores(state) {
		if own[c.parts[0].Registry()] {
			first = append(first, c)
		} else if others && len(rest) < maxChores {
			rest = append(rest, c)
		}
	}
	return append(first, rest...)
}

// do commits chores together, and adds their registries to done.
func (s *Keeper) do(ctx context.Context, chores []chore, done map[string]bool) (*registry.State, error) {
	txn := registry.Begin(s.Disk)
	defer txn.Abandon()
	var old, built []registry.Part
	for _, c := range chores {
		parts, err := s.Build(txn, &c.parts[0], func(out *store.Output) error { return c.write(ctx, c.parts, out) })
		if err == nil {
			old, built = append(old, c.parts...), append(built, parts...)
		} else if !s.setAside(err) {
			return nil, err
		}
		done[c.parts[0].Registry()] = true
	}
	return store.Swap(ctx, txn, old, built)
}

// setAside leaves a part that err shows to be damaged out of later chores.
func (s *Keeper) setAside(err error) bool {
	failed, ok := errors.AsType[store.PartError](err)
	if ok = ok && store.IsDamage(err); ok {
		s.unmergeable.Store(failed.Part.ID, true)
	}
	return ok
}

func (s *Keeper) chores(state *registry.State) []chore {
	var chores []chore
	for parts := range state.Months() {
		var active, tiny, small []registry.Part
		for _, p := range parts {
			if _, aside := s.unmergeable.Load(p.ID); aside {
				continue
			}
			if p.Active {
				if active = append(active, p); len(active) > 1 && s.isTiny(p) { // the first gives the shard its id
					tiny = append(tiny, p)
				}
			} else if s.isSmall(p) {
				small = append(small, p)
			}
		}
		switch {
		case len(active) > 0 && s.isRipe(active):
			chores = append(chores, chore{active, s.writeSealed})
		case len(tiny) >= s.Limits.ActiveParts:
			chores = append(chores, chore{tailToMerge(tiny), s.writeFolded})
		case len(small) >= s.Limits.SmallShards:
			chores = append(chores, chore{tailToMerge(small), s.writeSealed})
		}
	}
	return chores
}

// isTiny says that an active part is worth folding. Larger ones cannot be many before
// the seal, and a page is quicker for packing only the few that it needs.
func (s *Keeper) isTiny(p registry.Part) bool {
	parts := int64(s.Limits.ActiveParts)
	return p.Count*parts < s.Limits.ActiveRows && p.RawBytes*parts < s.Limits.ActiveBytes
}

// isSmall also asks whether two such shards' blocks would fit in one: very regular
// lines use up a shard's blocks long before its bytes.
func (s *Keeper) isSmall(p registry.Part) bool {
	const blocks = shard.MaxBlocks / 4
	return p.Size < s.Limits.ShardBytes/2 && p.RawBytes < blocks*block.FullBytes*3/2 && p.Count < blocks*block.FullRows
}

func (s *Keeper) isRipe(active []registry.Part) bool {
	all := registry.ExtentOf(active)
	age := s.Now().Sub(time.UnixMilli(active[0].Created))
	return all.Count >= s.Limits.ActiveRows || all.RawBytes >= s.Limits.ActiveBytes || age >= s.Limits.ActiveAge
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
