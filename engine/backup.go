package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/shardlog/shardlog/engine/kv"
	"github.com/shardlog/shardlog/engine/registry"
)

// Backup copies the store as of one commit into a new or empty folder, which then opens as a
// store of its own. Others may write meanwhile. The copy is verified: a [*DamageError] names
// the shards that are damaged in it.
func (s *Store) Backup(ctx context.Context, dir string, progress Progress) error {
	if names, _ := os.ReadDir(dir); len(names) > 0 {
		return invalidError{fmt.Errorf("%s is not empty; back up into a new folder", dir)}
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
		for _, name := range names {
			_ = disk.Remove(name)
		}
		return fmt.Errorf("back up to %s: %w", dir, err)
	}
	report, err := target.Check(ctx, "", nil)
	if err == nil && len(report.Damaged) > 0 {
		return &DamageError{report.Damaged}
	}
	return err
}

func (s *Store) copyTo(ctx context.Context, state *registry.State, disk *kv.Disk, progress Progress) error {
	// Every file is opened first, so that later commits cannot take one away.
	files := map[string]*os.File{}
	for dir := range state.Databases() {
		file, err := s.disk.OpenRaw(dir)
		if err = s.stale(dir, err); errors.Is(err, fs.ErrNotExist) {
			continue // the check of the copy names it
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
