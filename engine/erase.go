package engine

import (
	"context"

	"github.com/shardlog/shardlog/engine/internal/erase"
)

// What an erasure asks for, would do, and did.
type (
	Change    = erase.Change
	Plan      = erase.Plan
	MonthPlan = erase.MonthPlan
	Tally     = erase.Tally
	Receipt   = erase.Receipt
)

// Delete erases what a filter matches, and refuses a filter that matches everything.
func (s *Store) Delete(ctx context.Context, f Filter) (Receipt, error) {
	return s.eraser.Delete(ctx, f)
}

// Plan works out what a change would do, and changes nothing.
func (s *Store) Plan(ctx context.Context, c Change) (Plan, error) { return s.eraser.Plan(ctx, c) }

// Apply carries a plan out in one commit, with its receipt. When it returns nil, no file in
// the store holds what it deleted or replaced, and the cache no longer mentions its users.
// With a [*DamageError] the named shards were left as they were, and may hold matches.
func (s *Store) Apply(ctx context.Context, plan Plan, progress Progress) (Receipt, error) {
	return s.eraser.Apply(ctx, plan, progress)
}

// Receipts lists receipts newest first: those of one user, or with "" all of them.
func (s *Store) Receipts(userID string) ([]Receipt, error) { return s.eraser.Receipts(userID) }
