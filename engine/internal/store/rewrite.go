package store

import (
	"context"
	"fmt"
	"time"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/registry"
)

// Rewriting runs work on the current state under the rewrite lock. All that copies or
// drops stored entries holds it from start to end. So no part vanishes under a rewrite,
// and no merge is holding a copy of entries when their delete returns. Appends only add
// parts, and never wait for it.
func (s *Store) Rewriting(ctx context.Context, wait time.Duration, work func(*registry.State) error) error {
	if s.ReadOnly {
		return ErrReadOnly
	}
	unlock, err := s.WritingDisk().Lock(ctx, "rewrite", wait)
	if err != nil {
		return err
	}
	defer unlock()
	state, err := s.Load()
	if err != nil {
		return err
	}
	return work(state)
}

// Replace commits what build writes in place of some parts of one registry.
func (s *Store) Replace(ctx context.Context, old []registry.Part, build func(*Output) error) error {
	txn := registry.Begin(s.Disk)
	defer txn.Abandon()
	parts, err := s.Build(txn, &old[0], build)
	if err == nil {
		_, err = Swap(ctx, txn, old, parts)
	}
	return err
}

// Build returns the parts that build writes, in the registry of another.
func (s *Store) Build(txn *registry.Txn, beside *registry.Part, build func(*Output) error) ([]registry.Part, error) {
	out := s.NewOutput(txn, beside.Instance, beside.Month)
	if err := build(out); err != nil {
		return nil, err
	}
	return out.Finish()
}

// Swap commits parts in place of old ones.
func Swap(ctx context.Context, txn *registry.Txn, old, parts []registry.Part) (*registry.State, error) {
	return txn.Commit(ctx, func(draft *registry.Draft) error {
		draft.Replace(old, parts)
		for _, p := range parts {
			draft.LastID = max(draft.LastID, p.MaxID) // a salvage may find ids that a rebuilt registry missed
		}
		return nil
	})
}

// PartError is a failure to read a part, where a failure to write would look the same.
type PartError struct {
	Part *registry.Part
	error
}

func (e PartError) Unwrap() error { return e.error }

// EachBlock opens the blocks of some parts in turn.
func (s *Store) EachBlock(ctx context.Context, parts []registry.Part, use func(p *OpenPart, number int, b *block.Block) error) error {
	for i := range parts {
		p, err := s.OpenPart(&parts[i])
		if err != nil {
			return PartError{&parts[i], err}
		}
		for number := 0; err == nil && number < len(p.Reader.Blocks); number++ {
			if err = ctx.Err(); err == nil {
				err = p.WithBlock(number, func(b *block.Block) error { return use(p, number, b) })
			}
		}
		if p.Close(); err != nil {
			return PartError{&parts[i], err}
		}
	}
	return nil
}

// Sweep removes the files that no state names any longer.
func (s *Store) Sweep(ctx context.Context) error {
	if err := registry.Begin(s.Disk).Sweep(ctx); err != nil {
		return fmt.Errorf("files that should be gone could not be removed; run the command again: %w", err)
	}
	return nil
}
