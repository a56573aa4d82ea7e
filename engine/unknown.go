package engine

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/internal/suggest"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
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
func UnknownFields(ctx context.Context, source Source, queryText string, extra ...string) ([]UnknownField, error) {
	pipeline, err := query.ParsePipeline(queryText)
	if err != nil {
		return nil, store.Invalid(err)
	}
	wanted := pipeline.Keys()
	for _, name := range extra {
		field := query.ParseField(name)
		if key := (query.KeyUse{Path: field.Path}); field.Role == query.Key && !pipeline.Extracts(field) && !slices.Contains(wanted, key) {
			wanted = append(wanted, key)
		}
	}
	if origin := (query.Field{Role: query.Origin}); pipeline.Filter.Names(origin) {
		if e, found, _ := firstEntry(ctx, source, Request{LinesOnly: true, PlacesOnly: true}); found && e.Origin == "" {
			wanted = append(wanted, query.KeyUse{Path: origin.At("").Path})
		}
	}
	if wanted, err = dropCommonKeys(ctx, source, wanted); Failed(err) || len(wanted) == 0 {
		return nil, err
	}
	fields, err := Fields(ctx, source, Filter{})
	if Failed(err) {
		return nil, err
	}
	for _, field := range fields {
		wanted = dropKeys(wanted, field.Name)
	}
	var unknown []UnknownField
	for _, key := range wanted {
		field := UnknownField{Name: key.Path, Nearest: nearest(key.Path, likelyNames(fields))}
		if spellings := pipeline.Filter.Spellings(key.Path); len(spellings) > 0 {
			field.Phrase = strconv.Quote(spellings[0])
		}
		if !slices.Contains(unknown, field) {
			unknown = append(unknown, field)
		}
	}
	return unknown, err
}

// dropCommonKeys looks for one entry that has each key, which is far quicker than listing all the fields.
// It stops at the first key that it does not find.
func dropCommonKeys(ctx context.Context, source Source, keys []query.KeyUse) ([]query.KeyUse, error) {
	for before := len(keys) + 1; len(keys) > 0 && len(keys) < before; {
		before = len(keys)
		e, found, err := firstEntry(ctx, source, Request{Filter: Filter{}.And(query.Has(query.Field{Path: keys[0].Path}))})
		if Failed(err) || !found {
			return keys, err
		}
		for _, slot := range e.Split.Shape.Slots {
			if slot.Kind != record.Text {
				keys = dropKeys(keys, slot.Path)
			}
		}
	}
	return keys, nil
}

func dropKeys(keys []query.KeyUse, path string) []query.KeyUse {
	return slices.DeleteFunc(keys, func(key query.KeyUse) bool { return key.Reaches([]byte(path)) })
}

func nearest(path string, names []string) string {
	if i := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, path+".") }); i >= 0 {
		return names[i]
	}
	return suggest.Nearest(path, names)
}

// likelyNames returns what a mistyped name may stand for, likeliest first: roles, then common keys and their parents.
func likelyNames(fields []FieldCount) (names []string) {
	const commonKeys = 10_000
	fields = fields[:min(len(fields), commonKeys)]
	for role := query.User; role <= query.Source; role++ {
		names = append(names, query.Field{Role: role}.String())
	}
	for _, key := range fields {
		if query.ParseField(key.Name).Role == query.Key {
			names = append(names, query.Field{Path: key.Name}.String())
		}
	}
	for _, key := range fields {
		if dot := strings.LastIndexByte(key.Name, '.'); dot > 0 {
			names = append(names, query.Field{Path: key.Name[:dot]}.String())
		}
	}
	return names
}
