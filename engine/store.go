// Package engine is shardlog's store: it appends log lines, pages through them, counts
// and summarises them, and erases them for good.
//
// A store is a folder of write-once Badger databases. Any number of goroutines and
// processes may use one at once; readers take no lock. A write that returns nil is durable.
//
// A read that meets a damaged shard goes on without it, and returns a usable result
// together with a [*PartialError].
//
// Reading goes through the interface [Source], which a store behind ssh or a cluster has too.
// Paging, following, counting and the summaries are functions over it.
package engine

import (
	"context"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine/cache"
	"github.com/shardlog/shardlog/engine/internal/erase"
	"github.com/shardlog/shardlog/engine/internal/ingest"
	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/internal/read"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/internal/upkeep"
	"github.com/shardlog/shardlog/engine/query"
)

// Options are the choices made when a store is opened. The zero value opens an existing store.
type Options struct {
	Create    bool             // make the store if there is none
	ReadOnly  bool             // refuse every change
	Temporary bool             // it will not outlive the process, so no write waits for the disk
	Now       func() time.Time // time.Now when nil
	Origin    string           // the store's name among several that are read as one; its entries carry it
}

// Store is safe for concurrent use. It holds no file open between calls, so it has no Close.
type Store struct {
	core     *store.Store
	reader   read.Reader
	eraser   erase.Eraser
	keeper   *upkeep.Keeper
	ingester *ingest.Ingester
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

// Cache returns the store's cache, which also holds the screen's saved views.
func (s *Store) Cache() *cache.Cache { return cache.Open(s.Disk(), s.Now) }

// State reads one small file, so it can be polled.
func (s *Store) State(context.Context) (State, error) {
	loaded, err := s.core.Load()
	if err != nil {
		return State{}, err
	}
	all := registry.ExtentOf(loaded.Parts)
	state := State{Generation: loaded.Generation, Watermark: query.WatermarkAt(loaded.LastID, loaded.Numbering), LastID: loaded.LastID, Count: all.Count, Bytes: registry.SizeOf(loaded.Parts)}
	for _, p := range loaded.Parts {
		state.Instances = append(state.Instances, p.Instance)
	}
	state.Instances = slices.Compact(state.Instances)
	if all.Count > 0 {
		state.Oldest, state.Newest = store.TimeOf(all.MinNanos), store.TimeOf(all.MaxNanos)
	}
	return state, nil
}
