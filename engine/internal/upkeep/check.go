package upkeep

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/store"
)

// cacheDir is where package cache keeps its database.
const cacheDir = "cache"

// Report is the outcome of Check or Repair.
type Report struct {
	Shards  int            `json:"shards"`
	Entries int64          `json:"entries"`
	Bytes   int64          `json:"bytes"`
	Damaged []store.Damage `json:"damaged"`
	Strays  []string       `json:"strays"`  // shards' folders that no registry names
	Lost    int64          `json:"lost"`    // entries that a repair could not salvage
	Actions []string       `json:"actions"` // what a repair did, a sentence each
	// ReceiptsLost says that the ledger lacks, or may lack, receipts that the store has issued. No repair brings them back.
	ReceiptsLost bool `json:"receiptsLost"`
}

// Check verifies every checksum, count, bound and index of one shard, or with id "" of
// the whole store. Damage is in the report, not in the error.
func (s *Keeper) Check(ctx context.Context, id string, progress store.Progress) (report Report, err error) {
	var sound sync.Map
	err = s.Snapshot(ctx, func(state *registry.State) error {
		report, _, err = s.check(ctx, state, id, &sound, progress)
		return err
	})
	return report, err
}

// check skips the parts whose ids are in sound, and adds to it. Starting afresh whenever a
// commit drops a part, a long check beside a busy writer would never end.
func (s *Keeper) check(ctx context.Context, state *registry.State, id string, sound *sync.Map, progress store.Progress) (Report, *store.DamageLog, error) {
	report, damage := Report{Strays: []string{}, Actions: []string{}}, new(store.DamageLog)
	parts := state.Parts
	var err error
	if id != "" {
		parts, err = state.PartsOfShard(id)
	} else {
		err = s.checkBooks(state, &report, damage)
	}
	if err != nil {
		return report, nil, err
	}
	report.Shards, report.Entries, report.Bytes = state.CountShards(parts), registry.ExtentOf(parts).Count, registry.SizeOf(parts)
	done := store.Meter{Report: progress, Total: report.Bytes}
	err = store.Parallel(ctx, len(parts), store.Workers(), func(_, i int) error {
		defer done.Add(parts[i].Size)
		if _, known := sound.Load(parts[i].ID); known {
			return nil
		}
		err := s.checkPart(&parts[i])
		if err == nil {
			sound.Store(parts[i].ID, true)
		}
		return damage.Absorb(state, &parts[i], err)
	})
	report.Damaged = damage.List()
	return report, damage, err
}

// checkBooks checks what is not a shard.
func (s *Keeper) checkBooks(state *registry.State, report *Report, damage *store.DamageLog) error {
	cacheErr := s.Disk.Verify(cacheDir)
	if errors.Is(cacheErr, fs.ErrNotExist) {
		cacheErr = nil
	}
	for dir, err := range map[string]error{
		registry.Dir:      s.Disk.Verify(registry.Dir),
		state.LedgerDir(): s.Stale(state.LedgerDir(), state.VerifyLedger(s.Disk)),
		cacheDir:          cacheErr,
	} {
		if err != nil && store.IsDamage(err) {
			damage.Add(dir, store.Damage{Shard: dir, Problem: err.Error()})
		} else if err != nil {
			return err
		}
	}
	// A ledger that cannot be read is damage already.
	if receipts, _, err := state.Receipts(s.Disk); err == nil {
		report.ReceiptsLost = state.Chain.Unknown || len(receipts) < state.Chain.Count
	}
	strays, err := registry.Strays(s.Disk)
	report.Strays = append(report.Strays, strays...)
	return err
}

func (s *Keeper) checkPart(part *registry.Part) error {
	p, err := s.OpenPart(part)
	if err != nil {
		return err
	}
	defer p.Close()
	if size := p.Reader.Size(); size != part.Size {
		return fmt.Errorf("it has %d bytes, and the registry says %d", size, part.Size)
	}
	if err := p.Reader.Verify(); err != nil {
		return err
	}
	return s.Stale(part.Dir(), s.Disk.Verify(part.Dir()))
}
