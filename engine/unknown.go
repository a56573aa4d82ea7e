package engine

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/registry"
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
		return nil, invalidError{err}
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
	v, err := s.view(ctx, Filter{})
	if err != nil {
		return nil, err
	}
	defer v.close()
	missing, err := v.absent(ctx, wanted)
	if err != nil || len(missing) == 0 {
		return nil, v.damage.or(err)
	}
	names, err := v.likelyNames(ctx)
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
	return unknown, v.damage.or(err)
}

func nearest(path string, names []string) string {
	if i := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, path+".") }); i >= 0 {
		return names[i]
	}
	return suggest.Nearest(path, names)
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
func (v *view) absent(ctx context.Context, keys []query.KeyUse) ([]query.KeyUse, error) {
	var mutex sync.Mutex
	err := v.scan(ctx, func(_ int, c candidate) error {
		return c.read(func(b *block.Block, rows block.Rows) error {
			mutex.Lock()
			defer mutex.Unlock()
			err := b.Fields(rows, func(path []byte, _ int64) {
				keys = slices.DeleteFunc(keys, func(key query.KeyUse) bool { return key.Reaches(path) })
			})
			if len(keys) == 0 {
				return errEnough
			}
			return err
		})
	})
	return keys, err
}

// compileRead is compile for a read, which takes main.go:91 for text as well if no entry has the field main.go.
// An erasure never does: it must not change its meaning with what the store holds.
func (s *Store) compileRead(ctx context.Context, f Filter) (*selector, error) {
	sel, err := f.compile()
	if err != nil {
		return nil, err
	}
	var absent []string
	for _, path := range sel.query.Paths() {
		if len(sel.query.Spellings(path)) == 0 {
			continue
		}
		if found, err := s.hasKey(ctx, path); err != nil {
			return nil, err
		} else if !found {
			absent = append(absent, path)
		}
	}
	sel.query = sel.query.OrText(absent)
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
	unsearched, err := Filter{AfterID: searched}.compile()
	if err != nil {
		return false, err
	}
	err = s.snapshot(ctx, func(state *registry.State) error {
		// The last part usually settles it, and spares opening the others.
		for _, last := range []bool{true, false} {
			v, err := s.viewOf(ctx, state, unsearched, func(p *registry.Part) bool { return last == (p == &state.Parts[len(state.Parts)-1]) })
			if err != nil {
				return err
			}
			missing, err := v.absent(ctx, []query.KeyUse{{Path: path}})
			if v.close(); err != nil {
				return err
			}
			if len(missing) == 0 {
				searched = found
				return nil
			}
		}
		searched = state.LastID
		return nil
	})
	s.keySearches.Store(path, searched)
	return searched == found, err
}
