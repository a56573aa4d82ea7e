package cluster

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/forget"
	"github.com/shardlog/shardlog/engine/internal/store"
)

// erasure is recorded before anything is erased, so that no ship brings it back.
type erasure struct {
	Receipt    string             `json:"receipt"` // the id that its first receipt is to have
	Time       time.Time          `json:"time"`
	Through    map[string]uint64  `json:"through"` // how far each store had arrived
	Tombstones []engine.Tombstone `json:"tombstones,omitempty"`
}

// Tombstones implements [engine.Eraser].
func (c *Cluster) Tombstones(ctx context.Context) (stones []engine.Tombstone, _ error) {
	erasures, err := records[erasure](ctx, c, erasureKind)
	for _, e := range erasures {
		stones = append(stones, e.Tombstones...)
	}
	return stones, err
}

// withUnfinished has a change repeat the earlier erasures of its people that never came to their end.
// Those may have deleted the entries that tie their identifiers to them, and left others that have one.
func (c *Cluster) withUnfinished(ctx context.Context, change engine.Change) (engine.Change, error) {
	if len(change.People) == 0 {
		return change, nil
	}
	erasures, erasuresErr := records[erasure](ctx, c, erasureKind)
	receipts, receiptsErr := c.receipts(ctx, "")
	complete, replayed := map[string]bool{}, map[string]bool{}
	for _, r := range receipts {
		complete[r.ID] = !r.Incomplete
	}
	for _, stone := range change.Replay {
		replayed[stone.ID] = true
	}
	for _, e := range slices.Backward(erasures) {
		for _, stone := range e.Tombstones {
			if complete[e.Receipt] || replayed[stone.ID] {
				replayed[stone.ID] = true
			} else if slices.ContainsFunc(change.People, func(p engine.Person) bool { return stone.IsOf(p.ID) }) {
				change.Replay, replayed[stone.ID] = append(slices.Clip(change.Replay), stone), true
			}
		}
	}
	return change, cmp.Or(erasuresErr, receiptsErr)
}

// erased is what a shipper knows of the cluster's erasures.
type erased struct {
	rows     int64 // that record them
	erasures []erasure
	verdicts *forget.Judge // nil without tombstones
}

// refresh reads the erasures if there are new ones, and reports whether there were.
func (s *shipper) refresh(ctx context.Context) (changed bool, _ error) {
	rows, err := s.count(ctx, controlRows(erasureKind))
	if err != nil || rows == s.erased.rows {
		return false, err
	}
	erasures, err := records[erasure](ctx, s.Cluster, erasureKind)
	if err != nil {
		return false, err
	}
	s.erased = erased{rows: rows, erasures: erasures}
	targets := forget.NewTargets()
	for _, e := range erasures {
		for _, stone := range e.Tombstones {
			stone.Mentions = false // as on their way into a store, mentions are redacted and kept
			targets.AddTombstone(stone)
		}
	}
	if targets.Set.Len() > 0 {
		s.erased.verdicts = targets.Judge()
	}
	return true, nil
}

// hasSeen reports whether an entry had arrived before an erasure, which then had the last word on it.
func (e *erased) hasSeen(identity string, key entryKey) bool {
	for i := range e.erasures {
		if key.id <= e.erasures[i].Through[identity] && key.nanos <= store.NanosOf(e.erasures[i].Time) {
			return true
		}
	}
	return false
}

// judge returns the fate of an entry under the tombstones, and edits it if that is its fate.
func (e *erased) judge(it *entry.Entry) forget.Fate {
	if e.verdicts == nil || !e.verdicts.MayCover(it.Record(), it.Nanos) {
		return forget.Kept
	}
	verdict := e.verdicts.Verdict(it.Record(), it.Instance, it.Nanos)
	if verdict.Fate == forget.Redacted || verdict.Fate == forget.Anonymized {
		it.SetRecord(new(e.verdicts.Edit(it.Record(), verdict)))
		it.Anonymized = it.Anonymized || verdict.Fate == forget.Anonymized
	}
	return verdict.Fate
}
