package engine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/read"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/internal/suggest"
	"github.com/shardlog/shardlog/engine/query"
)

// UnknownField is a key's path at which no entry of the store has a value.
type UnknownField struct {
	Name    string
	Nearest string // as a query spells it; "" when nothing is near
	Phrase  string // the query's test of it, quoted as text; "" where that could not be text
}

// String says what is wrong, and what may have been meant.
func (u UnknownField) String() string {
	switch {
	case u.Nearest == "":
		return fmt.Sprintf("no entry has the field %q; 'shardlog fields' lists them", u.Name)
	case strings.HasPrefix(u.Nearest, u.Name+"."):
		return fmt.Sprintf("the field %q holds only other fields; did you mean %q?", u.Name, u.Nearest)
	}
	return fmt.Sprintf("no entry has the field %q; did you mean %q?", u.Name, u.Nearest)
}

// UnknownFields returns those of a query's fields, and of the extra field names, that no entry has.
// It stops early once all are found, and otherwise opens every block: reads ask only when in doubt.
func (s *Store) UnknownFields(ctx context.Context, queryText string, extra ...string) ([]UnknownField, error) {
	tree, err := query.Parse(queryText)
	if err != nil {
		return nil, store.Invalid(err)
	}
	wanted := tree.Keys()
	for _, name := range extra {
		field := query.ParseField(name)
		if key := (query.KeyUse{Path: field.Path}); field.Role == query.Key && !slices.Contains(wanted, key) {
			wanted = append(wanted, key)
		}
	}
	if len(wanted) == 0 {
		return nil, nil
	}
	var result []UnknownField
	err = s.view(ctx, Filter{}, func(v *read.View) (err error) {
		result, err = unknownFields(ctx, v, tree, wanted)
		return err
	})
	return result, err
}

func unknownFields(ctx context.Context, v *read.View, tree *query.Node, wanted []query.KeyUse) (_ []UnknownField, err error) {
	missing, err := absent(ctx, v, wanted)
	if err != nil || len(missing) == 0 {
		return nil, err
	}
	names, err := likelyNames(ctx, v)
	var unknown []UnknownField
	for _, key := range missing {
		field := UnknownField{Name: key.Path, Nearest: nearest(key.Path, names)}
		if spellings := tree.Spellings(key.Path); len(spellings) > 0 {
			field.Phrase = strconv.Quote(spellings[0])
		}
		if !slices.Contains(unknown, field) {
			unknown = append(unknown, field)
		}
	}
	return unknown, err
}

func nearest(path string, names []string) string {
	if i := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, path+".") }); i >= 0 {
		return names[i]
	}
	return suggest.Nearest(path, names)
}

// likelyNames returns what a mistyped name may stand for, likeliest first: roles, then common keys and their parents.
func likelyNames(ctx context.Context, v *read.View) ([]string, error) {
	const commonKeys = 10_000
	var names []string
	for role := query.User; role <= query.Source; role++ {
		names = append(names, query.Field{Role: role}.String())
	}
	keys, err := rank(ctx, v, commonKeys, fieldPaths)
	for _, key := range keys {
		if query.ParseField(key.Value).Role == query.Key {
			names = append(names, query.Field{Path: key.Value}.String())
		}
	}
	for _, key := range keys {
		if dot := strings.LastIndexByte(key.Value, '.'); dot > 0 {
			names = append(names, query.Field{Path: key.Value[:dot]}.String())
		}
	}
	return names, err
}

// absent returns the keys that no match has.
func absent(ctx context.Context, v *read.View, keys []query.KeyUse) ([]query.KeyUse, error) {
	var mutex sync.Mutex
	err := v.Scan(ctx, func(_ int, c read.Candidate) error {
		return c.Read(func(b *block.Block, rows block.Rows) error {
			mutex.Lock()
			defer mutex.Unlock()
			err := b.Fields(rows, func(path []byte, _ int64) {
				keys = slices.DeleteFunc(keys, func(key query.KeyUse) bool { return key.Reaches(path) })
			})
			if len(keys) == 0 {
				return store.ErrEnough
			}
			return err
		})
	})
	return keys, err
}

// compileRead is compile for a read, which takes main.go:91 for text as well if no entry has the field main.go.
// An erasure never does: it must not change its meaning with what the store holds.
func (s *Store) compileRead(ctx context.Context, f Filter) (*read.Selector, error) {
	sel, err := read.Compile(f)
	if err != nil {
		return nil, err
	}
	var absent []string
	for _, path := range sel.Tree.Paths() {
		if len(sel.Tree.Spellings(path)) == 0 {
			continue
		}
		if found, err := s.hasKey(ctx, path); err != nil {
			return nil, err
		} else if !found {
			absent = append(absent, path)
		}
	}
	sel.Tree = sel.Tree.OrText(absent)
	return sel, nil
}

// hasKey reports whether an entry has had a value at path. It remembers how far it has
// looked, so that paging and following pay for each entry once. Damage is left to the read to report.
func (s *Store) hasKey(ctx context.Context, path string) (bool, error) {
	const found = uint64(math.MaxUint64)
	remembered, _ := s.keySearches.Load(path)
	searched, _ := remembered.(uint64)
	if searched == found {
		return true, nil
	}
	unsearched, err := read.Compile(Filter{AfterID: searched})
	if err != nil {
		return false, err
	}
	err = s.reader.View(ctx, unsearched, func(v *read.View) error {
		missing, err := absent(ctx, v, []query.KeyUse{{Path: path}})
		if searched = v.State.LastID; len(missing) == 0 {
			searched = found
		}
		return err
	})
	if _, damaged := errors.AsType[*DamageError](err); err != nil && !damaged {
		return false, err
	}
	s.keySearches.Store(path, searched)
	return searched == found, nil
}
