package engine

import (
	"context"

	"github.com/shardlog/shardlog/engine/internal/registry"
)

// Policy returns the retention policy, or nil. Only package retention knows its form.
func (s *Store) Policy() ([]byte, error) {
	state, err := s.core.Load()
	if err != nil {
		return nil, err
	}
	return state.Policy, nil
}

// UpdatePolicy replaces the policy under the commit lock.
func (s *Store) UpdatePolicy(ctx context.Context, update func(old []byte) ([]byte, error)) error {
	if s.ReadOnly() {
		return ErrReadOnly
	}
	_, err := registry.Begin(s.core.Disk).Commit(ctx, func(draft *registry.Draft) (err error) {
		draft.Policy, err = update(draft.Policy)
		return err
	})
	return err
}
