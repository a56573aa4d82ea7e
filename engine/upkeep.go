package engine

import (
	"context"

	"github.com/shardlog/shardlog/engine/internal/shard"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/internal/upkeep"
)

// FormatVersion is the version of the storage format that this build writes. It reads the earlier ones too.
const FormatVersion = shard.FormatVersion

type (
	// Progress hears how much of a long job is done, from one goroutine at a time. It may be nil.
	Progress = store.Progress
	// Report is the outcome of Check or Repair.
	Report = upkeep.Report
	// Compaction says what Compact did.
	Compaction = upkeep.Compaction
)

// Seal packs the active shard with that id.
func (s *Store) Seal(ctx context.Context, id string) error { return s.keeper.Seal(ctx, id) }

// Compact seals the active shards, merges the small ones, and sorts each month whose blocks overlap in time.
func (s *Store) Compact(ctx context.Context, progress Progress) (Compaction, error) {
	return s.keeper.Compact(ctx, progress)
}

// Check verifies every checksum, count, bound and index of one shard, or with id "" of
// the whole store. Damage is in the report, not in the error.
func (s *Store) Check(ctx context.Context, id string, progress Progress) (Report, error) {
	return s.keeper.Check(ctx, id, progress)
}

// Backup copies the store as of one commit into a new or empty folder, which then opens as a
// store of its own. Others may write meanwhile. A [*DamageError] names the shards that are damaged in the copy.
func (s *Store) Backup(ctx context.Context, dir string, progress Progress) error {
	return s.keeper.Backup(ctx, dir, progress)
}

// Repair rebuilds a lost or damaged registry from the shards, and replaces each damaged shard
// by its sound blocks. It takes a folder, since such a store does not open. The report's Damaged
// is what it found and mended. It never adopts a stray shard, which may hold deleted entries.
func Repair(ctx context.Context, dir string, progress Progress) (Report, error) {
	s, err := store.Locate(dir, store.Options{})
	if err != nil {
		return Report{}, err
	}
	return newStore(s).keeper.Repair(ctx, progress)
}
