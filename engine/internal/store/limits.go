package store

import (
	"time"
)

// Limits are the thresholds of the write path. Tests shrink them.
type Limits struct {
	// A commit goes to the active shards while it is below both of these.
	KeyedRows, KeyedBytes int64
	// The active shard is sealed at any of these. Every read that reaches it packs it in
	// memory first, so it is kept small.
	ActiveRows, ActiveBytes int64
	ActiveAge               time.Duration
	ActiveParts             int // more are folded together

	// A writer asks for a commit when it holds this much, or a shard that is not small.
	WriterBytes int64

	// A sealed shard is small below half of ShardBytes, and a month's small shards are
	// merged when there are SmallShards. Large shards keep the registry short; but a
	// delete writes the whole of each shard that it touches.
	ShardBytes  int64
	SmallShards int

	// ReaderBytes bounds the rebuilt entries that an ordered read holds, beyond a block or two a core.
	ReaderBytes int64
}

var defaultLimits = Limits{
	KeyedRows: 512, KeyedBytes: 256 << 10,
	ActiveRows: 2048, ActiveBytes: 1 << 20, ActiveAge: time.Hour, ActiveParts: 16,
	WriterBytes: 32 << 20,
	ShardBytes:  16 << 20, SmallShards: 6,
	ReaderBytes: 16 << 20,
}
