package engine

import (
	"context"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/column"
)

// FieldCount is a key's path, and how many entries have it.
type FieldCount struct {
	Name  string `json:"name"`
	Count int64  `json:"count"`
}

// Fields lists the fields of the matches, commonest first.
func (s *Store) Fields(ctx context.Context, f Filter) ([]FieldCount, error) {
	top, err := s.rank(ctx, f, 0, fieldPaths)
	fields := make([]FieldCount, len(top))
	for i, row := range top {
		fields[i] = FieldCount{Name: row.Value, Count: row.Count}
	}
	return fields, err
}

func fieldPaths(b *block.Block, rows block.Rows, counter *column.Counter) error {
	return b.Fields(rows, counter.Add)
}
