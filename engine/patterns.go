package engine

import (
	"context"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/column"
	"github.com/shardlog/shardlog/engine/internal/pattern"
	"github.com/shardlog/shardlog/engine/query"
)

// Pattern is a group of messages that differ only in their variable parts.
type Pattern struct {
	Pattern string `json:"pattern"`
	Count   int64  `json:"count"`
	Query   string `json:"query"` // selects the group
}

// Patterns returns the commonest patterns, with exact counts. Limit 0 is all.
func (s *Store) Patterns(ctx context.Context, f Filter, limit int) ([]Pattern, error) {
	top, err := s.rank(ctx, f, limit, func(b *block.Block, rows block.Rows, patterns *column.Counter) error {
		var text []byte
		// A pattern hides every number that a column's form does, so one message can stand for its form.
		messages := column.Counter{ByForm: true, Add: func(message []byte, count int64) {
			text = pattern.Append(text[:0], message)
			patterns.Add(text, count)
		}}
		defer messages.Flush()
		return b.Tally(query.Field{Role: query.Message}, rows, &messages)
	})
	patterns := make([]Pattern, len(top))
	for i, row := range top {
		patterns[i] = Pattern{Pattern: row.Value, Count: row.Count, Query: query.Like(row.Value)}
	}
	return patterns, err
}
