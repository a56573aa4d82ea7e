package engine

import (
	"errors"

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
	// ErrConflict means that a checkpoint was not what a [CheckpointChange] expected.
	ErrConflict = store.ErrConflict
	// ErrUnreachable means that a host or a cluster does not answer just now, and may do so later.
	ErrUnreachable = errors.New("the store cannot be reached")
)

// Damage names a shard that could not be read: its Shard, the times From and To that it covers, and the Problem.
type Damage = store.Damage

// MissingHost names a store that did not answer: its Origin, and the Problem.
type MissingHost = store.MissingHost

// PartialError comes with a usable result, which may lack entries of its Shards and of its Hosts.
type PartialError = store.PartialError

// DamageError is the name of a [PartialError] where there is one store, and so only Shards can be missing.
type DamageError = PartialError

// IsPartial reports whether an error comes with a usable result.
func IsPartial(err error) bool {
	_, partial := errors.AsType[*PartialError](err)
	return partial
}

// Failed reports an error that comes with no usable result.
func Failed(err error) bool { return err != nil && !IsPartial(err) }

// JoinErrors returns the error of a result that was put together from several: the first
// failure, or else one PartialError that names all that is missing, or else nil.
func JoinErrors(errs ...error) error {
	var all PartialError
	for _, err := range errs {
		if partial, ok := errors.AsType[*PartialError](err); ok {
			all.Include(partial)
		} else if err != nil {
			return err
		}
	}
	if len(all.Shards)+len(all.Hosts) == 0 {
		return nil
	}
	return &all
}
