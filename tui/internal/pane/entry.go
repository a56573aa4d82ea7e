package pane

import (
	"context"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
)

// EntryAt reads one entry. If it is not found and there is no error, it has been erased.
func EntryAt(ctx context.Context, source engine.Source, place entry.Cursor) (entry.Entry, bool, error) {
	for e, err := range source.Entries(ctx, engine.Request{Cursor: place.JustAfter(), Limit: 1}) {
		if err != nil {
			return entry.Entry{}, false, err
		}
		if e.Cursor() == place {
			return e, true, nil
		}
	}
	return entry.Entry{}, false, nil
}
