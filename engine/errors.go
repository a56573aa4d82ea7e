package engine

import (
	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/internal/store"
)

// Errors that callers tell apart with errors.Is.
var (
	ErrNoStore         = store.ErrNoStore
	ErrRegistryDamaged = store.ErrRegistryDamaged
	ErrReadOnly        = store.ErrReadOnly
	// ErrInvalid marks a request that could never work. For a query it wraps a *query.SyntaxError too.
	ErrInvalid = store.ErrInvalid
	// ErrBusy means that another process kept a lock for the whole wait.
	ErrBusy = kv.ErrBusy
	// ErrUnsynced means that a commit was made and readers see it, but the disk did not confirm that
	// it would outlast a power cut. Do not write the same entries again: call [Store.Sync].
	ErrUnsynced = kv.ErrUnsynced
	// ErrConflict means that a mark was not what a [MarkChange] expected.
	ErrConflict = store.ErrConflict
)

// Damage names a shard that could not be read: its Shard, the times From and To that it covers, and the Problem.
type Damage = store.Damage

// DamageError comes with a usable result, which may lack entries of its Shards.
type DamageError = store.DamageError
