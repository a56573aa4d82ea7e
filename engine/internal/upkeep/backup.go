package upkeep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/store"
)

// Backup copies the store as of one commit into a new or empty folder, which then opens as a
// store of its own. Others may write meanwhile. The copy is verified: a [*DamageError] names
// the shards that are damaged in it.
func (s *Keeper) Backup(ctx context.Context, dir string, progress store.Progress) error {
	if names, _ := os.ReadDir(dir); len(names) > 0 {
		return store.Invalid(fmt.Errorf("%s is not empty; back up into a new folder", dir))
	}
	if s.holds(dir) {
		return store.Invalid(fmt.Errorf("%s is inside the store, where no delete would reach it; back up to another folder", dir))
	}
	target, err := store.Locate(dir, store.Options{Create: true})
	if err != nil {
		return err
	}
	disk, err := target.DiskForNewStore()
	if err != nil {
		return err
	}
	copied := map[string]bool{}
	if err := s.Snapshot(ctx, func(state *registry.State) error { return s.copyTo(ctx, state, disk, copied, progress) }); err != nil {
		// Part of a store must not pass for a backup.
		names, _ := disk.List(".")
		_ = disk.Remove(names...)
		return fmt.Errorf("back up to %s: %w", dir, err)
	}
	report, err := (&Keeper{Store: target}).Check(ctx, "", nil)
	if err == nil && len(report.Damaged) > 0 {
		return &store.PartialError{Shards: report.Damaged}
	}
	return err
}

// holds reports whether a path, which need not exist, lies within the store.
func (s *Keeper) holds(path string) bool {
	own, _ := os.Stat(s.Dir)
	path, _ = filepath.Abs(path)
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, own) {
			return true
		}
	}
	return false
}

// copyTo copies the databases of a state that an earlier call has not, and removes those that it no longer names.
func (s *Keeper) copyTo(ctx context.Context, state *registry.State, disk *kv.Disk, copied map[string]bool, progress store.Progress) error {
	// The youngest go first, since the next commit is likeliest to take those away.
	parts := slices.SortedFunc(slices.Values(state.Parts), func(a, b registry.Part) int { return cmp.Compare(b.Created, a.Created) })
	named := state.Databases()
	var dirs []string
	for i := range parts {
		dirs = append(dirs, parts[i].Dir())
		delete(named, parts[i].Dir())
	}
	dirs = slices.Concat(slices.Collect(maps.Keys(named)), dirs, []string{cacheDir})
	for dir := range copied {
		if !slices.Contains(dirs, dir) {
			if err := disk.Remove(dir); err != nil {
				return err
			}
			delete(copied, dir)
		}
	}
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return copied[dir] })
	// As many files as may be are opened first, so that later commits cannot take them away.
	ahead, release := store.ReserveFiles(len(dirs))
	defer release()
	files := make([]*os.File, len(dirs))
	for i := range ahead {
		if file, err := s.Disk.OpenRaw(dirs[i]); err == nil {
			files[i] = file
			defer file.Close()
		}
	}
	done := store.Meter{Report: progress, Total: int64(len(dirs))}
	for i, dir := range dirs {
		if err := errors.Join(ctx.Err(), s.copyDatabase(dir, files[i], disk)); err != nil {
			return err
		}
		copied[dir] = true
		done.Add(1)
	}
	return state.CopyTo(disk)
}

// copyDatabase opens the database's file if that is nil.
func (s *Keeper) copyDatabase(dir string, file *os.File, to *kv.Disk) error {
	if file != nil {
		return to.Copy(dir, file)
	}
	file, err := s.Disk.OpenRaw(dir)
	if err == nil {
		defer file.Close()
		return to.Copy(dir, file)
	}
	if dir != cacheDir {
		err = s.Stale(dir, err)
	}
	if store.IsDamage(err) {
		return nil // the check of the copy names what it lacks
	}
	return err
}
