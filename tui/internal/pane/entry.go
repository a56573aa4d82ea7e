package pane

import (
	"context"
	"math"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
)

// Including returns the cursor from which a read starts with the entry at c itself.
func Including(c entry.Cursor, oldestFirst bool) entry.Cursor {
	switch {
	case !oldestFirst:
		return entry.Cursor{Nanos: c.Nanos, ID: c.ID + 1}
	case c.ID > 1:
		return entry.Cursor{Nanos: c.Nanos, ID: c.ID - 1}
	default:
		return entry.Cursor{Nanos: c.Nanos - 1, ID: math.MaxUint64}
	}
}

// EntryAt reads one entry. It is not found once it has been erased.
func EntryAt(ctx context.Context, store *engine.Store, place entry.Cursor) (e entry.Entry, found bool, err error) {
	for e, err := range store.Entries(ctx, engine.Request{Cursor: Including(place, false), Limit: 1}) {
		return e, err == nil && e.Cursor() == place, err
	}
	return entry.Entry{}, false, nil
}
