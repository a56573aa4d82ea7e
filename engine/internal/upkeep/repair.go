package upkeep

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/shardlog/shardlog/engine/cache"
	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/shard"
	"github.com/shardlog/shardlog/engine/internal/store"
)

// Repair rebuilds a lost or damaged registry, and replaces each damaged shard by its sound blocks.
func (s *Keeper) Repair(ctx context.Context, progress store.Progress) (Report, error) {
	var actions []string
	_, err := s.Load()
	if errors.Is(err, store.ErrRegistryDamaged) {
		actions = append(actions, "Rebuilt the registry from the shards. The retention rules are lost: set them again. "+
			"So is the record of what was imported since the last delete: importing those files again would add their lines anew.")
		err = registry.Rebuild(ctx, s.WritingDisk())
	}
	if err != nil {
		return Report{}, err
	}
	var report Report
	err = s.Rewriting(ctx, kv.LockWait, func(state *registry.State) (err error) {
		var damage *store.DamageLog
		if report, damage, err = s.check(ctx, state, "", new(sync.Map), progress); err != nil {
			return err
		}
		report.Actions = append(report.Actions, actions...)
		return s.replaceDamaged(ctx, state, damage, &report)
	})
	return report, err
}

func (s *Keeper) replaceDamaged(ctx context.Context, state *registry.State, damage *store.DamageLog, report *Report) error {
	// Any commit also writes the registry's own files afresh, and finishes pending removals.
	_, ledgerDamaged := damage.Of(state.LedgerDir())
	_, err := registry.Begin(s.Disk).Commit(ctx, func(draft *registry.Draft) error {
		if ledgerDamaged && draft.LedgerDir() == state.LedgerDir() {
			draft.SalvageLedger()
			draft.Chain.Unknown = draft.Chain.Unknown || draft.Chain.Count == 0
		}
		return nil
	})
	if err != nil {
		return err
	}
	if ledgerDamaged {
		report.Actions = append(report.Actions, "Kept what could be read of the ledger. Receipts may be missing, "+
			"and importing an old file again may add its lines anew, also those of people who were erased.")
	}
	if _, damaged := damage.Of(cacheDir); damaged {
		if err := cache.Open(s.WritingDisk(), s.Now).Invalidate(ctx); err != nil { // any write keeps only what is sound
			return err
		}
		report.Actions = append(report.Actions, "Kept what could be read of the cache. Saved views and history may be missing.")
	}
	for i := range state.Parts {
		p := &state.Parts[i]
		if found, damaged := damage.Of(p.ID); damaged {
			if err := s.salvage(ctx, p, found.Shard, report); err != nil {
				return err
			}
		}
	}
	return s.Sweep(ctx)
}

func (s *Keeper) salvage(ctx context.Context, p *registry.Part, name string, report *Report) error {
	blocks, err := shard.Salvage(s.Disk, &p.Label, p.Shift)
	if err != nil {
		return err
	}
	if err := s.Replace(ctx, []registry.Part{*p}, func(out *store.Output) error { return out.Add(blocks...) }); err != nil {
		return err
	}
	var saved int64
	for _, b := range blocks {
		saved += b.Count
	}
	report.Entries += saved - p.Count
	if p.Count == 0 {
		report.Actions = append(report.Actions, fmt.Sprintf("Salvaged %d entries of shard %s, whose instance and count are lost.", saved, name))
		return nil
	}
	report.Lost += p.Count - saved
	action := fmt.Sprintf("Salvaged %d of the %d entries of shard %s.", saved, p.Count, name)
	if saved < p.Count {
		action += fmt.Sprintf(" The other %d are lost; they lie between %s and %s.", p.Count-saved,
			store.TimeOf(p.MinNanos).Format(time.RFC3339), store.TimeOf(p.MaxNanos).Format(time.RFC3339))
	}
	report.Actions = append(report.Actions, action)
	return nil
}
