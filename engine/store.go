// Package engine is shardlog's store: it appends log lines, pages through them, counts
// and summarises them, and erases them for good.
//
// A store is a folder of write-once Badger databases. Any number of goroutines and
// processes may use one at once; readers take no lock. A write that returns nil is durable.
//
// A read that meets a damaged shard goes on without it, and returns a usable result
// together with a [*DamageError].
package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/internal/registry"
)

// Options are the choices made when a store is opened. The zero value opens an existing store.
type Options struct {
	Create   bool             // make the store if there is none
	ReadOnly bool             // refuse every change
	Now      func() time.Time // time.Now when nil
}

// Store is safe for concurrent use. It holds no file open between calls, so it has no Close.
type Store struct {
	dir     string
	disk    *kv.Disk
	options Options
	limits  limits

	unmergeable                sync.Map // ids of the parts whose merge has failed
	keySearches                sync.Map // for hasKey: by path, the id up to which no entry has it
	shardsOpened, blocksOpened atomic.Int64
}

// Open opens the store in a folder.
func Open(dir string, options Options) (*Store, error) {
	s, err := locate(dir, options)
	if err != nil {
		return nil, err
	}
	if _, err = s.load(); errors.Is(err, ErrNoStore) && options.Create && !options.ReadOnly {
		err = s.create()
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func locate(dir string, options Options) (*Store, error) {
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
	return &Store{dir: dir, disk: disk, options: options, limits: defaultLimits}, err
}

func noStoreAt(dir string) error {
	return fmt.Errorf("%w at %s; check the path, or import a log to create one", ErrNoStore, dir)
}

func (s *Store) create() error {
	disk, err := s.diskForNewStore()
	if err == nil {
		err = registry.Create(context.Background(), disk)
	}
	if err != nil {
		return fmt.Errorf("create the store: %w", err)
	}
	return nil
}

// diskForNewStore is private, unless the folder was prepared for its group: it is setgid,
// or open to the group and closed to others.
func (s *Store) diskForNewStore() (*kv.Disk, error) {
	info, err := os.Stat(s.dir)
	if err != nil {
		return nil, err
	}
	if mode := info.Mode(); mode&fs.ModeSetgid != 0 || mode&0o070 != 0 && mode&0o007 == 0 {
		return s.disk.Like("."), nil
	}
	if names, _ := s.disk.List("."); len(names) == 0 { // a folder with other uses keeps its mode
		_ = os.Chmod(s.dir, 0o700) // what goes into it is private in any case
	}
	return s.disk, nil
}

// Dir returns the store's folder.
func (s *Store) Dir() string { return s.dir }

// ReadOnly reports whether the store refuses changes.
func (s *Store) ReadOnly() bool { return s.options.ReadOnly }

// Now returns the store's idea of the present.
func (s *Store) Now() time.Time { return s.options.Now() }

// Disk is for cache.Open, which keeps its database inside the store.
func (s *Store) Disk() *kv.Disk { return s.disk.Like(registry.Dir) }

// State is a store's totals at one moment.
type State struct {
	Generation     uint64 // rises with every commit
	LastID         uint64
	Count          int64
	Bytes          int64     // of the shards on disk
	Oldest, Newest time.Time // zero when the store is empty
	Instances      []string
}

// State reads one small file, so it can be polled.
func (s *Store) State() (State, error) {
	loaded, err := s.load()
	if err != nil {
		return State{}, err
	}
	all := extentOf(loaded.Parts)
	state := State{Generation: loaded.Generation, LastID: loaded.LastID, Count: all.Count, Bytes: sizeOf(loaded.Parts)}
	for _, p := range loaded.Parts {
		state.Instances = append(state.Instances, p.Instance)
	}
	state.Instances = slices.Compact(state.Instances)
	if all.Count > 0 {
		state.Oldest, state.Newest = timeOf(all.MinNanos), timeOf(all.MaxNanos)
	}
	return state, nil
}

func (s *Store) load() (*registry.State, error) {
	state, err := registry.Load(s.disk)
	if errors.Is(err, fs.ErrNotExist) {
		if !registry.HasDatabases(s.disk) {
			return nil, noStoreAt(s.dir)
		}
		state, err = registry.Load(s.disk) // another process may have just made the store
	}
	switch {
	case err == nil:
		return state, nil
	case !isDamage(err):
		return nil, fmt.Errorf("open the store at %s: %w", s.dir, err)
	}
	return nil, fmt.Errorf("%w at %s (%v); run shardlog check --repair to rebuild it from the shards", ErrRegistryDamaged, s.dir, err.Error())
}

// snapshot runs work on the current state, and again on the next one whenever a commit
// has removed a file from under it.
func (s *Store) snapshot(ctx context.Context, work func(*registry.State) error) error {
	for {
		state, err := s.load()
		if err == nil {
			err = work(state)
		}
		if !errors.Is(err, errStale) {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
}

// stale turns the error of reading a database into errStale, if a commit has dropped it.
func (s *Store) stale(dir string, err error) error {
	if err != nil {
		if state, loadErr := s.load(); loadErr == nil && !state.Databases()[dir] {
			return errStale
		}
	}
	return err
}

func timeOf(nanos int64) time.Time { return time.Unix(0, nanos).UTC() }
