package engine

import (
	"time"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/shard"
)

// Defaults and limits that callers see.
const (
	DefaultInstance = "default"
	DefaultPageSize = 500
	MaxPageSize     = 1000

	// BatchBytes is the size of a [Batch] that packs best.
	BatchBytes = block.FullBytes

	// FormatVersion is the version of the storage format that this build reads and writes.
	FormatVersion = shard.FormatVersion
)

// limits are the thresholds of the write path. Tests shrink them.
type limits struct {
	// A commit goes to the active shards while it is below both of these.
	keyedRows, keyedBytes int64
	// The active shard is sealed at any of these. Every read that reaches it packs it in
	// memory first, so it is kept small.
	activeRows, activeBytes int64
	activeAge               time.Duration
	activeParts             int // more are folded together

	// A writer asks for a commit when it holds this much, or a shard that is not small.
	writerBytes int64

	// A sealed shard is small below half of shardBytes, and a month's small shards are
	// merged when there are smallShards. Large shards keep the registry short; but a
	// delete writes the whole of each shard that it touches.
	shardBytes  int64
	smallShards int

	// readerBytes bounds the rebuilt entries that an ordered read holds, beyond a block or two a core.
	readerBytes int64
}

var defaultLimits = limits{
	keyedRows: 512, keyedBytes: 256 << 10,
	activeRows: 2048, activeBytes: 1 << 20, activeAge: time.Hour, activeParts: 16,
	writerBytes: 32 << 20,
	shardBytes:  16 << 20, smallShards: 6,
	readerBytes: 16 << 20,
}
