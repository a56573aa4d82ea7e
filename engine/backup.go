package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/internal/registry"
)

// Backup copies the store as of one commit into a new or empty folder, which then opens as a
// store of its own. Others may write meanwhile. The copy is verified: a [*DamageError] names
// the shards that are damaged in it.
func (s *Store) Backup(ctx context.Context, dir string, progress Progress) error {
	if names, _ := os.ReadDir(dir); len(names) > 0 {
		return invalidError{fmt.Errorf("%s is not empty; back up into a new folder", dir)}
	}
	if s.holds(dir) {
		return invalidError{fmt.Errorf("%s is inside the store, where no delete would reach it; back up to another folder", dir)}
	}
	target, err := locate(dir, Options{Create: true})
	if err != nil {
		return err
	}
	disk, err := target.diskForNewStore()
	if err != nil {
		return err
	}
	if err := s.snapshot(ctx, func(state *registry.State) error { return s.copyTo(ctx, state, disk, progress) }); err != nil {
		// Part of a store must not pass for a backup.
		names, _ := disk.List(".")
		_ = disk.Remove(names...)
		return fmt.Errorf("back up to %s: %w", dir, err)
	}
	report, err := target.Check(ctx, "", nil)
	if err == nil && len(report.Damaged) > 0 {
		return &DamageError{report.Damaged}
	}
	return err
}

// holds reports whether a path, which need not exist, lies within the store.
func (s *Store) holds(path string) bool {
	store, _ := os.Stat(s.dir)
	path, _ = filepath.Abs(path)
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, store) {
			return true
		}
	}
	return false
}

func (s *Store) copyTo(ctx context.Context, state *registry.State, disk *kv.Disk, progress Progress) error {
	// Every file is opened first, so that later commits cannot take one away.
	files := map[string]*os.File{}
	for _, dir := range append(slices.Collect(maps.Keys(state.Databases())), cacheDir) {
		file, err := s.disk.OpenRaw(dir)
		if dir != cacheDir {
			err = s.stale(dir, err)
		}
		if err != nil && isDamage(err) {
			continue // the check of the copy names what it lacks
		} else if err != nil {
			return err
		}
		defer file.Close()
		files[dir] = file
	}
	done := meter{report: progress, total: int64(len(files))}
	for dir, file := range files {
		if err := errors.Join(ctx.Err(), disk.Copy(dir, file)); err != nil {
			return err
		}
		done.add(1)
	}
	return state.CopyTo(disk)
}
