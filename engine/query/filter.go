package query

import (
	"time"

	"github.com/shardlog/shardlog/engine/entry"
)

// Filter selects entries. The zero Filter selects all.
type Filter struct {
	Query        string      // in the language of docs/query.md
	Since, Until time.Time   // inclusive and exclusive; zero is unbounded
	Users        []string    // any of them, exactly
	Mentions     bool        // also entries that name one of Users in a value or a key, at word boundaries
	Level        entry.Level // that or worse
	Instance     string
	Shard        string // a shard's id
	AfterID      uint64 // only ids above it: what was committed since State.LastID
	MaxID        uint64 // only ids up to it; 0 is unbounded
}

// Request is an ordered read.
type Request struct {
	Filter
	Cursor      entry.Cursor // start after it, in the direction of the read
	OldestFirst bool
	Limit       int  // for Page, 0 is DefaultPageSize; for Entries, 0 is every match
	LinesOnly   bool // leave User, IP and Message empty, which is faster
}
