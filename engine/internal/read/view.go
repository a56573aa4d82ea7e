// Package read finds the entries that a filter matches: in order, or block by block on every core.
package read

import (
	"cmp"
	"context"
	"slices"

	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/store"
)

// Reader reads one store.
type Reader struct{ *store.Store }

// View is the blocks that a filter reaches, as of one commit. It can be scanned any number of times.
type View struct {
	State  *registry.State
	Damage store.DamageLog
	// Covered counts the matches in the parts that were left out because they match whole.
	Covered int64

	parts      []*store.OpenPart
	candidates []Candidate
}

// View calls use with what a selector reaches. Its error is use's, or else the damage that was met.
//
// A view of more shards than it may keep open can lose one to a commit. Then use is called
// again with a new view, so it must start afresh each time.
func (s Reader) View(ctx context.Context, sel *Selector, use func(*View) error) error {
	return s.view(ctx, sel, false, use)
}

// view can leave out the parts that match whole, which the registry can count.
func (s Reader) view(ctx context.Context, sel *Selector, skipCovered bool, use func(*View) error) error {
	return s.Snapshot(ctx, func(state *registry.State) error {
		v := &View{State: state}
		var parts []*registry.Part
		for i := range state.Parts {
			switch p := &state.Parts[i]; {
			case !sel.Reaches(state, p):
			case skipCovered && sel.Covers(&p.Extent):
				v.Covered += p.Count
			default:
				parts = append(parts, p)
			}
		}
		keep, release := store.ReserveFiles(len(parts))
		defer release()
		defer v.close()
		if err := v.open(ctx, s.Store, sel, parts, keep); err != nil {
			return err
		}
		return v.Damage.Or(use(v))
	})
}

// open leaves only so many of the parts' files open: the youngest, which a writer is likeliest to merge away.
func (v *View) open(ctx context.Context, s *store.Store, sel *Selector, parts []*registry.Part, keep int) error {
	if keep < len(parts) {
		slices.SortStableFunc(parts, func(a, b *registry.Part) int { return cmp.Compare(b.Created, a.Created) })
	}
	v.parts = make([]*store.OpenPart, len(parts))
	found := make([][]Candidate, len(parts))
	err := store.Parallel(ctx, len(parts), store.Workers(), func(_, i int) (err error) {
		if v.parts[i], err = s.OpenPart(parts[i]); err == nil {
			found[i], err = sel.Candidates(v.parts[i])
			if i >= keep {
				v.parts[i].Park()
			}
		}
		return v.Damage.Absorb(v.State, parts[i], err)
	})
	v.candidates = slices.Concat(found...)
	return err
}

func (v *View) close() {
	for _, p := range v.parts {
		p.Close()
	}
}

// Scan visits every candidate on every core. worker is below store.Workers(), and no two calls
// with the same one overlap. visit may return store.ErrEnough. An error of its that says that
// the candidate's shard is damaged is noted, and the scan goes on.
func (v *View) Scan(ctx context.Context, visit func(worker int, c Candidate) error) error {
	return store.Parallel(ctx, len(v.candidates), store.Workers(), func(worker, i int) error {
		c := v.candidates[i]
		return v.Damage.Absorb(v.State, c.part.Part, visit(worker, c))
	})
}
