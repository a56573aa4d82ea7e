package pane

import (
	"context"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
)

// EntryAt reads one entry. It is not found once it has been erased.
func EntryAt(ctx context.Context, source engine.Source, place entry.Cursor) (e entry.Entry, found bool, err error) {
	for e, err := range source.Entries(ctx, engine.Request{Cursor: place.JustAfter(), Limit: 1}) {
		return e, err == nil && e.Cursor() == place, err
	}
	return entry.Entry{}, false, nil
}
