package engine

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/shardlog/shardlog/engine/block"
	"github.com/shardlog/shardlog/engine/column"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/suggest"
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

// UnknownField is a key's path that no entry of the store has.
type UnknownField struct {
	Name    string
	Nearest string // as a query spells it; "" when nothing is near
}

// UnknownFields returns those of a query's fields, and of the extra field names, that no entry has.
// It stops early once all are found, and otherwise opens every block: reads ask only when in doubt.
func (s *Store) UnknownFields(ctx context.Context, queryText string, extra ...string) ([]UnknownField, error) {
	sel, err := Filter{Query: queryText}.compile()
	if err != nil {
		return nil, err
	}
	missing := sel.query.Paths()
	for _, name := range extra {
		if field := query.ParseField(name); field.Role == query.Key && !slices.Contains(missing, field.Path) {
			missing = append(missing, field.Path)
		}
	}
	if len(missing) == 0 {
		return nil, nil
	}
	v, err := s.view(ctx, Filter{})
	if err != nil {
		return nil, err
	}
	defer v.close()
	if missing, err = v.absentPaths(ctx, missing); err != nil || len(missing) == 0 {
		return nil, v.damage.or(err)
	}
	names, err := v.likelyNames(ctx)
	unknown := make([]UnknownField, len(missing))
	for i, path := range missing {
		unknown[i] = UnknownField{Name: path, Nearest: suggest.Nearest(path, names)}
	}
	return unknown, v.damage.or(err)
}

// absentPaths returns the paths that no match has a value at or under.
func (v *view) absentPaths(ctx context.Context, paths []string) ([]string, error) {
	var mutex sync.Mutex
	err := v.scan(ctx, func(_ int, c candidate) error {
		return c.read(func(b *block.Block, rows block.Rows) error {
			mutex.Lock()
			defer mutex.Unlock()
			err := b.Fields(rows, func(present []byte, _ int64) {
				paths = slices.DeleteFunc(paths, func(path string) bool {
					n := len(path)
					return len(present) >= n && string(present[:n]) == path && (len(present) == n || present[n] == '.')
				})
			})
			if len(paths) == 0 {
				return errEnough
			}
			return err
		})
	})
	return paths, err
}

// likelyNames returns what a mistyped name may stand for, likeliest first: roles, then common keys and their parents.
func (v *view) likelyNames(ctx context.Context) ([]string, error) {
	const commonKeys = 10_000
	var names []string
	for role := query.User; role <= query.Source; role++ {
		names = append(names, query.Field{Role: role}.String())
	}
	keys, err := v.rank(ctx, commonKeys, fieldPaths)
	for _, key := range keys {
		names = append(names, query.Field{Path: key.Value}.String())
	}
	for _, key := range keys {
		if dot := strings.LastIndexByte(key.Value, '.'); dot > 0 {
			names = append(names, query.Field{Path: key.Value[:dot]}.String())
		}
	}
	return names, err
}
