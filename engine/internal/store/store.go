// Package store is what reading, writing, erasing and upkeep have in common: a store's folder and
// its states, opening its parts, writing new ones, and the errors and limits of all that.
package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync/atomic"
	"time"

	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/internal/registry"
)

// Options are the choices made when a store is opened.
type Options struct {
	Create    bool
	ReadOnly  bool
	Temporary bool
	Now       func() time.Time
	Origin    string
}

// Store is a store's folder. It is safe for concurrent use, and holds no file open between calls.
type Store struct {
	Options
	Dir    string
	Disk   *kv.Disk
	Limits Limits

	// Tests hold the work of a read to these counts.
	ShardsOpened, BlocksOpened atomic.Int64
}

// Open opens the store in a folder.
func Open(dir string, options Options) (*Store, error) {
	s, err := Locate(dir, options)
	if err != nil {
		return nil, err
	}
	if _, err = s.Load(); errors.Is(err, ErrNoStore) && options.Create && !options.ReadOnly {
		err = s.create()
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Locate returns a store without reading it.
func Locate(dir string, options Options) (*Store, error) {
	if options.Now == nil {
		options.Now = time.Now
	}
	if options.Create && !options.ReadOnly {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, fmt.Errorf("create the store: %w", err)
		}
	}
	disk, err := kv.OpenDisk(dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = noStoreAt(dir)
	}
	if err == nil {
		disk.Volatile = options.Temporary
	}
	return &Store{Dir: dir, Disk: disk, Options: options, Limits: defaultLimits}, err
}

func noStoreAt(dir string) error {
	return fmt.Errorf("%w at %s; check the path, or import a log to create one", ErrNoStore, dir)
}

func (s *Store) create() error {
	disk, err := s.DiskForNewStore()
	if err == nil {
		err = registry.Create(context.Background(), disk)
	}
	if err != nil {
		return fmt.Errorf("create the store: %w", err)
	}
	return nil
}

// DiskForNewStore is private, unless the folder was prepared for its group: it is setgid,
// or open to the group and closed to others.
func (s *Store) DiskForNewStore() (*kv.Disk, error) {
	info, err := os.Stat(s.Dir)
	if err != nil {
		return nil, err
	}
	if mode := info.Mode(); mode&fs.ModeSetgid != 0 || mode&0o070 != 0 && mode&0o007 == 0 {
		return s.Disk.Like("."), nil
	}
	if names, _ := s.Disk.List("."); len(names) == 0 { // a folder with other uses keeps its mode
		_ = os.Chmod(s.Dir, 0o700) // what goes into it is private in any case
	}
	return s.Disk, nil
}

// Load reads the current state.
func (s *Store) Load() (*registry.State, error) {
	state, err := registry.Load(s.Disk)
	if errors.Is(err, fs.ErrNotExist) {
		if !registry.HasDatabases(s.Disk) {
			return nil, noStoreAt(s.Dir)
		}
		state, err = registry.Load(s.Disk) // another process may have just made the store
	}
	switch {
	case err == nil:
		return state, nil
	case !IsDamage(err):
		return nil, fmt.Errorf("open the store at %s: %w", s.Dir, err)
	}
	return nil, fmt.Errorf("%w at %s (%v); run shardlog check --repair to rebuild it from the shards", ErrRegistryDamaged, s.Dir, err.Error())
}

// Snapshot runs work on the current state, and again on the next one whenever a commit
// has removed a file from under it.
func (s *Store) Snapshot(ctx context.Context, work func(*registry.State) error) error {
	for {
		state, err := s.Load()
		if err == nil {
			err = work(state)
		}
		if !errors.Is(err, ErrStale) {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
}

// Stale turns the error of reading a database into errStale, if a commit has dropped it.
func (s *Store) Stale(dir string, err error) error {
	if err != nil {
		if state, loadErr := s.Load(); loadErr == nil && !state.Databases()[dir] {
			return ErrStale
		}
	}
	return err
}

// TimeOf is the time of an entry, in UTC.
func TimeOf(nanos int64) time.Time { return time.Unix(0, nanos).UTC() }

// NanosOf is UnixNano, but stops at the ends of the range where that wraps around.
func NanosOf(t time.Time) int64 { return int64(t.Sub(time.Unix(0, 0))) }

// WritingDisk makes files with the mode and the owner that the store has now.
func (s *Store) WritingDisk() *kv.Disk { return s.Disk.Like(registry.Dir) }
