package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"github.com/shardlog/shardlog/engine/cache"
	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/shard"
)

// cacheDir is where package cache keeps its database.
const cacheDir = "cache"

// Report is the outcome of Check or Repair.
type Report struct {
	Shards  int      `json:"shards"`
	Entries int64    `json:"entries"`
	Bytes   int64    `json:"bytes"`
	Damaged []Damage `json:"damaged"`
	Strays  []string `json:"strays"`  // shards' folders that no registry names
	Lost    int64    `json:"lost"`    // entries that a repair could not salvage
	Actions []string `json:"actions"` // what a repair did, a sentence each
}

// Check verifies every checksum, count, bound and index of one shard, or with id "" of
// the whole store. Damage is in the report, not in the error.
func (s *Store) Check(ctx context.Context, id string, progress Progress) (report Report, err error) {
	var sound sync.Map
	err = s.snapshot(ctx, func(state *registry.State) error {
		report, _, err = s.check(ctx, state, id, &sound, progress)
		return err
	})
	return report, err
}

// check skips the parts whose ids are in sound, and adds to it. Starting afresh whenever a
// commit drops a part, a long check beside a busy writer would never end.
func (s *Store) check(ctx context.Context, state *registry.State, id string, sound *sync.Map, progress Progress) (Report, *damageLog, error) {
	report, damage := Report{Strays: []string{}, Actions: []string{}}, new(damageLog)
	parts := state.Parts
	var err error
	if id != "" {
		parts, err = partsOfShard(state, id)
	} else {
		err = s.checkBooks(state, &report, damage)
	}
	if err != nil {
		return report, nil, err
	}
	report.Shards, report.Entries, report.Bytes = countShards(state, parts), extentOf(parts).Count, sizeOf(parts)
	done := meter{report: progress, total: report.Bytes}
	err = parallel(ctx, len(parts), workers(), func(_, i int) error {
		defer done.add(parts[i].Size)
		if _, known := sound.Load(parts[i].ID); known {
			return nil
		}
		err := s.checkPart(&parts[i])
		if err == nil {
			sound.Store(parts[i].ID, true)
		}
		return damage.absorb(state, &parts[i], err)
	})
	report.Damaged = damage.list()
	return report, damage, err
}

// checkBooks checks what is not a shard.
func (s *Store) checkBooks(state *registry.State, report *Report, damage *damageLog) error {
	cacheErr := s.disk.Verify(cacheDir)
	if errors.Is(cacheErr, fs.ErrNotExist) {
		cacheErr = nil
	}
	for dir, err := range map[string]error{
		registry.Dir:      s.disk.Verify(registry.Dir),
		state.LedgerDir(): s.stale(state.LedgerDir(), state.VerifyLedger(s.disk)),
		cacheDir:          cacheErr,
	} {
		if err != nil && isDamage(err) {
			damage.add(dir, Damage{Shard: dir, Problem: err.Error()})
		} else if err != nil {
			return err
		}
	}
	strays, err := registry.Strays(s.disk)
	report.Strays = append(report.Strays, strays...)
	return err
}

func (s *Store) checkPart(part *registry.Part) error {
	p, err := s.open(part)
	if err != nil {
		return err
	}
	defer p.close()
	if size := p.reader.Size(); size != part.Size {
		return fmt.Errorf("it has %d bytes, and the registry says %d", size, part.Size)
	}
	if err := p.reader.Verify(); err != nil {
		return err
	}
	return s.stale(part.Dir(), s.disk.Verify(part.Dir()))
}

// Repair rebuilds a lost or damaged registry from the shards, and replaces each damaged shard
// by its sound blocks. It takes a folder, since such a store does not open. The report's Damaged
// is what it found and mended. It never adopts a stray shard, which may hold deleted entries.
func Repair(ctx context.Context, dir string, progress Progress) (Report, error) {
	s, err := locate(dir, Options{})
	if err != nil {
		return Report{}, err
	}
	return s.repair(ctx, progress)
}

func (s *Store) repair(ctx context.Context, progress Progress) (Report, error) {
	var actions []string
	_, err := s.load()
	if errors.Is(err, ErrRegistryDamaged) {
		actions = append(actions, "Rebuilt the registry from the shards. The retention rules are lost: set them again. "+
			"So is the record of what was imported since the last delete: importing those files again would add their lines anew.")
		err = registry.Rebuild(ctx, s.Disk())
	}
	if err != nil {
		return Report{}, err
	}
	var report Report
	err = s.rewriting(ctx, kv.LockWait, func(state *registry.State) (err error) {
		var damage *damageLog
		if report, damage, err = s.check(ctx, state, "", new(sync.Map), progress); err != nil {
			return err
		}
		report.Actions = append(report.Actions, actions...)
		return s.mend(ctx, state, damage, &report)
	})
	return report, err
}

func (s *Store) mend(ctx context.Context, state *registry.State, damage *damageLog, report *Report) error {
	// Any commit also writes the registry's own files afresh, and finishes pending removals.
	_, ledgerDamaged := damage.byPart[state.LedgerDir()]
	_, err := registry.Begin(s.disk).Commit(ctx, func(draft *registry.Draft) error {
		if ledgerDamaged && draft.LedgerDir() == state.LedgerDir() {
			draft.SalvageLedger()
		}
		return nil
	})
	if err != nil {
		return err
	}
	if ledgerDamaged {
		report.Actions = append(report.Actions, "Kept what could be read of the ledger. Receipts may be missing, "+
			"and importing an old file again may add its lines anew.")
	}
	if _, damaged := damage.byPart[cacheDir]; damaged {
		if err := cache.Open(s.Disk(), s.Now).Invalidate(ctx); err != nil { // any write keeps only what is sound
			return err
		}
		report.Actions = append(report.Actions, "Kept what could be read of the cache. Saved views and history may be missing.")
	}
	for i := range state.Parts {
		if p := &state.Parts[i]; damage.has(p) {
			if err := s.salvage(ctx, p, damage.byPart[p.ID].Shard, report); err != nil {
				return err
			}
		}
	}
	return s.sweep(ctx)
}

func (s *Store) salvage(ctx context.Context, p *registry.Part, name string, report *Report) error {
	blocks, err := shard.Salvage(s.disk, &p.Label, p.Shift)
	if err != nil {
		return err
	}
	if err := s.replace(ctx, []registry.Part{*p}, func(out *output) error { return out.add(blocks...) }); err != nil {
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
			timeOf(p.MinNanos).Format(time.RFC3339), timeOf(p.MaxNanos).Format(time.RFC3339))
	}
	report.Actions = append(report.Actions, action)
	return nil
}
