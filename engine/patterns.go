package engine

import (
	"context"

	"github.com/shardlog/shardlog/engine/aggregate"
	"github.com/shardlog/shardlog/engine/query"
)

// Pattern is a group of messages that differ only in their variable parts.
type Pattern struct {
	Pattern string `json:"pattern"`
	Count   int64  `json:"count"`
	Query   string `json:"query"` // selects the group
}

// Patterns returns the commonest patterns, with exact counts. Limit 0 is all.
func Patterns(ctx context.Context, source Source, f Filter, limit int) ([]Pattern, error) {
	top, err := rank(ctx, source, f, aggregate.Key{Kind: aggregate.Pattern}, limit)
	patterns := make([]Pattern, len(top))
	for i, row := range top {
		patterns[i] = Pattern{Pattern: row.Value, Count: row.Count, Query: query.Like(row.Value)}
	}
	return patterns, err
}
