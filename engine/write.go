package engine

import (
	"context"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/ingest"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/record"
)

// DefaultInstance takes the entries that are given no other.
const DefaultInstance = ingest.DefaultInstance

// BatchBytes is the size of a [Batch] that packs best.
const BatchBytes = block.FullBytes

// BatchEntries is as many entries as a [Batch] should hold, however short they are.
const BatchEntries = block.FullRows

// The way in for a caller that parses on several cores, as the importer does.
type (
	// Batch is records on their way into a store. The zero value is ready.
	Batch = ingest.Batch
	// Writer gathers batches for one instance, and commits them.
	Writer = ingest.Writer
	// CheckpointChange records, in the same commit, how much of a source was taken in.
	CheckpointChange = ingest.CheckpointChange
	// Question is all that will ever be asked of a temporary store; see [Store.KeepOnly].
	Question = ingest.Question
)

// Append stores lines in one durable commit, and finds their roles by the usual names.
// A line with no time takes the present, and a time with no zone is UTC. A final line end
// is dropped, and so is a blank line. Calls that overlap share a commit.
func (s *Store) Append(ctx context.Context, instance string, lines ...[]byte) error {
	return s.ingester.Append(ctx, instance, lines...)
}

// Sync makes durable a commit that ended in [ErrUnsynced].
func (s *Store) Sync() error { return s.core.Disk.Sync(registry.Dir) }

// KeepOnly lets a new temporary store leave out the entries and values that one question does not need,
// and do no upkeep. Its answers to any other question are then wrong. Call it before the first write.
func (s *Store) KeepOnly(q *Question) {
	if s.core.Temporary {
		s.ingester.Question = q
	}
}

// Prepare readies an empty batch for this store.
func (s *Store) Prepare(b *Batch, instance string) { s.ingester.Prepare(b, instance) }

// NewWriter returns a writer to an instance; "" is DefaultInstance.
func (s *Store) NewWriter(instance string) (*Writer, error) {
	s.ingester.Expect()
	return s.ingester.NewWriter(instance)
}

// Suppressor returns a function, for one goroutine, that reports whether an instance would leave
// an entry out as the past of an erased person. It is nil where nobody was erased.
func (s *Store) Suppressor(instance string) func(r *record.Record, nanos int64) bool {
	return s.ingester.Suppressor(instance)
}

// RestoreErased makes this Store take the past of erased people in again, which is otherwise
// suppressed. Call it before the first write.
func (s *Store) RestoreErased() { s.ingester.RestoreErased = true }

// CheckInstance returns an ErrInvalid for a name that an instance cannot have.
func CheckInstance(name string) error { return ingest.CheckInstance(name) }

// Checkpoints returns an instance's checkpoints by key.
func (s *Store) Checkpoints(instance string) (map[string][]byte, error) {
	return s.ingester.Checkpoints(instance)
}
