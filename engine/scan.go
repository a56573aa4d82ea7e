package engine

import (
	"context"
	"slices"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/registry"
)

// view is the blocks that a filter reaches, as of one commit. Their shards are open,
// so it can be scanned any number of times, whatever is committed meanwhile.
type view struct {
	state      *registry.State
	parts      []*openPart
	candidates []candidate
	damage     damageLog
}

// view opens what a filter reaches. Close it, and end with v.damage.or(err).
func (s *Store) view(ctx context.Context, f Filter) (*view, error) {
	sel, err := s.compileRead(ctx, f)
	if err != nil {
		return nil, err
	}
	var v *view
	err = s.snapshot(ctx, func(state *registry.State) (err error) {
		v, err = s.viewOf(ctx, state, sel, func(*registry.Part) bool { return true })
		return err
	})
	return v, err
}

// viewOf opens those of the parts within reach that are wanted.
func (s *Store) viewOf(ctx context.Context, state *registry.State, sel *selector, wanted func(*registry.Part) bool) (*view, error) {
	var parts []*registry.Part
	for i := range state.Parts {
		if p := &state.Parts[i]; sel.reaches(state, p) && wanted(p) {
			parts = append(parts, p)
		}
	}
	v := &view{state: state, parts: make([]*openPart, len(parts))}
	found := make([][]candidate, len(parts))
	err := parallel(ctx, len(parts), workers(), func(_, i int) (err error) {
		if v.parts[i], err = s.open(parts[i]); err == nil {
			found[i], err = v.parts[i].candidates(sel)
		}
		return v.damage.absorb(state, parts[i], err)
	})
	if err != nil {
		v.close()
		return nil, err
	}
	v.candidates = slices.Concat(found...)
	return v, nil
}

func (v *view) close() {
	for _, p := range v.parts {
		p.close()
	}
}

// scan visits every candidate on every core. worker is below workers(), and no two calls
// with the same one overlap. visit may return errEnough. Any other error of its is taken
// for damage to the candidate's shard, and the scan goes on.
func (v *view) scan(ctx context.Context, visit func(worker int, c candidate) error) error {
	return parallel(ctx, len(v.candidates), workers(), func(worker, i int) error {
		c := v.candidates[i]
		return v.damage.absorb(v.state, c.part.Part, visit(worker, c))
	})
}

// Count returns how many entries match.
func (s *Store) Count(ctx context.Context, f Filter) (int64, error) {
	sel, err := s.compileRead(ctx, f)
	if err != nil {
		return 0, err
	}
	var total int64
	var v *view
	err = s.snapshot(ctx, func(state *registry.State) (err error) {
		total = 0
		v, err = s.viewOf(ctx, state, sel, func(p *registry.Part) bool {
			if sel.covers(&p.Extent) {
				total += p.Count
			}
			return !sel.covers(&p.Extent)
		})
		return err
	})
	if err != nil {
		return 0, err
	}
	defer v.close()
	counts := make([]int64, workers())
	err = v.scan(ctx, func(worker int, c candidate) error {
		if count, exact := sel.levelMatches(c.Info); exact {
			counts[worker] += count
			return nil
		}
		return c.read(func(_ *block.Block, rows block.Rows) error {
			counts[worker] += int64(rows.Count())
			return nil
		})
	})
	for _, count := range counts {
		total += count
	}
	return total, v.damage.or(err)
}
