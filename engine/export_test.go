package engine

import (
	"context"

	"github.com/shardlog/shardlog/engine/internal/kv"
)

// Shrink scales the thresholds down, so that a few dozen entries fold, seal, merge, split
// shards and outgrow a reader. A larger scale makes each of those rarer.
func (s *Store) Shrink(scale int) {
	n := int64(scale)
	s.limits.keyedRows, s.limits.activeRows, s.limits.activeParts = 4*n, 12*n, 2+scale
	s.limits.shardBytes, s.limits.smallShards = 2000*n, 2+scale
	s.limits.readerBytes = 1000 * n
}

// Intercept hears of each change to the disk before it is made, and may fail it.
func (s *Store) Intercept(intercept func(op kv.Op, path string) error) { s.disk.Intercept = intercept }

// Locate returns a store without opening it, so that a repair can be intercepted.
func Locate(dir string) (*Store, error) { return locate(dir, Options{}) }

// Repair is the function Repair, on this store's disk.
func (s *Store) Repair(ctx context.Context) (Report, error) { return s.repair(ctx, nil) }

// Opened returns how many shards and blocks were opened since the last call.
func (s *Store) Opened() (shards, blocks int64) {
	return s.shardsOpened.Swap(0), s.blocksOpened.Swap(0)
}
