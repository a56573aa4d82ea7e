package engine

import (
	"context"

	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/internal/store"
)

// Shrink scales the thresholds down, so that a few dozen entries fold, seal, merge, split
// shards and outgrow a reader. A larger scale makes each of those rarer.
func (s *Store) Shrink(scale int) {
	n := int64(scale)
	s.core.Limits.KeyedRows, s.core.Limits.ActiveRows, s.core.Limits.ActiveParts = 4*n, 12*n, 2+scale
	s.core.Limits.ShardBytes, s.core.Limits.SmallShards = 2000*n, 2+scale
	s.core.Limits.ReaderBytes = 1000 * n
}

// Intercept hears of each change to the disk before it is made, and may fail it.
func (s *Store) Intercept(intercept func(op kv.Op, path string) error) {
	s.core.Disk.Intercept = intercept
}

// Locate returns a store without opening it, so that a repair can be intercepted.
func Locate(dir string) (*Store, error) {
	core, err := store.Locate(dir, store.Options{})
	return newStore(core), err
}

// Repair is the function Repair, on this store's disk.
func (s *Store) Repair(ctx context.Context) (Report, error) { return s.keeper.Repair(ctx, nil) }

// Opened returns how many shards and blocks were opened since the last call.
func (s *Store) Opened() (shards, blocks int64) {
	return s.core.ShardsOpened.Swap(0), s.core.BlocksOpened.Swap(0)
}
