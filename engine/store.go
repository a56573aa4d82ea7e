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
	"slices"
	"sync"
	"time"

	"github.com/shardlog/shardlog/engine/internal/erase"
	"github.com/shardlog/shardlog/engine/internal/ingest"
	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/internal/read"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/internal/upkeep"
)

// Options are the choices made when a store is opened. The zero value opens an existing store.
type Options struct {
	Create    bool             // make the store if there is none
	ReadOnly  bool             // refuse every change
	Temporary bool             // it will not outlive the process, so no write waits for the disk
	Now       func() time.Time // time.Now when nil
}

// Store is safe for concurrent use. It holds no file open between calls, so it has no Close.
type Store struct {
	core     *store.Store
	reader   read.Reader
	eraser   erase.Eraser
	keeper   *upkeep.Keeper
	ingester *ingest.Ingester

	keySearches sync.Map // for hasKey: by path, the id up to which no entry has it
}

// Open opens the store in a folder.
func Open(dir string, options Options) (*Store, error) {
	core, err := store.Open(dir, store.Options(options))
	if err != nil {
		return nil, err
	}
	return newStore(core), nil
}

func newStore(core *store.Store) *Store {
	keeper := &upkeep.Keeper{Store: core}
	return &Store{core: core, reader: read.Reader{Store: core}, eraser: erase.Eraser{Store: core}, keeper: keeper, ingester: ingest.New(keeper)}
}

// Dir returns the store's folder.
func (s *Store) Dir() string { return s.core.Dir }

// ReadOnly reports whether the store refuses changes.
func (s *Store) ReadOnly() bool { return s.core.ReadOnly }

// Now returns the store's idea of the present.
func (s *Store) Now() time.Time { return s.core.Now() }

// Disk is for cache.Open, which keeps its database inside the store.
func (s *Store) Disk() *kv.Disk { return s.core.WritingDisk() }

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
	loaded, err := s.core.Load()
	if err != nil {
		return State{}, err
	}
	all := registry.ExtentOf(loaded.Parts)
	state := State{Generation: loaded.Generation, LastID: loaded.LastID, Count: all.Count, Bytes: registry.SizeOf(loaded.Parts)}
	for _, p := range loaded.Parts {
		state.Instances = append(state.Instances, p.Instance)
	}
	state.Instances = slices.Compact(state.Instances)
	if all.Count > 0 {
		state.Oldest, state.Newest = store.TimeOf(all.MinNanos), store.TimeOf(all.MaxNanos)
	}
	return state, nil
}
