package stage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/read"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/query"
)

// maxHeldBytes is what a sort or a table may hold.
const maxHeldBytes = 256 << 20

// sortValue is what an entry or a row is sorted by.
type sortValue struct {
	class  class
	number float64
	place  entry.Cursor // for a time
	text   string
}

// class orders values of different kinds, the same in either direction.
type class uint8

const (
	numberClass class = iota
	textClass
	missingClass
)

// sortValueOf reads a value of a field. A level sorts by how bad it is.
func sortValueOf(field query.Field, value []byte) sortValue {
	if field.Role == query.Level {
		level, _ := entry.ParseLevel(string(value))
		return sortValue{number: float64(level)}
	}
	if number, ok := query.Number(value); ok {
		return sortValue{number: number}
	}
	if string(value) == "null" {
		return sortValue{class: missingClass}
	}
	return sortValue{class: textClass, text: string(value)}
}

func (a *sortValue) compare(b *sortValue, descending bool) int {
	if a.class != b.class {
		return cmp.Compare(a.class, b.class)
	}
	order := cmp.Or(cmp.Compare(a.number, b.number), a.place.Compare(b.place), strings.Compare(a.text, b.text))
	if descending {
		return -order
	}
	return order
}

// selection keeps the first of some items in an order. Of equal ones, that is the first offered.
type selection[Item any] struct {
	compare func(a, b *Item) int
	size    func(*Item) int64
	count   int // 0 keeps all

	items []*Item
	last  *Item // that made the last cut
	bytes int64
}

// wants reports whether an item could still be among the first.
func (s *selection[Item]) wants(item *Item) bool { return s.last == nil || s.compare(item, s.last) < 0 }

func (s *selection[Item]) add(item *Item, what string) error {
	s.items, s.bytes = append(s.items, item), s.bytes+s.size(item)
	if s.count > 0 && (len(s.items)/2 >= s.count || s.bytes > 2*maxHeldBytes) {
		s.sorted()
	}
	if s.bytes > maxHeldBytes && (s.count == 0 || len(s.items) <= s.count) {
		return store.Invalid(fmt.Errorf("the %s to be sorted are more than %s; follow the stage with | head and a smaller count, or narrow the filter",
			what, humanize.IBytes(maxHeldBytes)))
	}
	return nil
}

func (s *selection[Item]) sorted() []*Item {
	type offered struct {
		item  *Item
		place int
	}
	all := make([]offered, len(s.items))
	for i, item := range s.items {
		all[i] = offered{item, i}
	}
	slices.SortFunc(all, func(a, b offered) int { return cmp.Or(s.compare(a.item, b.item), a.place-b.place) })
	if s.count > 0 && len(all) >= s.count {
		all, s.last = all[:s.count], all[s.count-1].item
	}
	clear(s.items)
	s.items, s.bytes = s.items[:0], 0
	for _, o := range all {
		s.items, s.bytes = append(s.items, o.item), s.bytes+s.size(o.item)
	}
	return s.items
}

type sortedEntry struct {
	entry.Entry
	values []sortValue
}

// sortEntries holds the entries that could be among the first count, or with 0 all of them.
func sortEntries(stream entries, sort *query.Sort, count int) entries {
	return func(yield func(entry.Entry, error) bool) {
		first := selection[sortedEntry]{count: count, size: func(e *sortedEntry) int64 { return read.SizeOf(&e.Entry) }}
		first.compare = func(a, b *sortedEntry) (order int) {
			for i := 0; order == 0 && i < len(sort.By); i++ {
				order = a.values[i].compare(&b.values[i], sort.By[i].Descending)
			}
			return order
		}
		var scratch []byte
		next := sortedEntry{values: make([]sortValue, len(sort.By))}
		for e, err := range stream {
			if err == nil {
				next.Entry = e
				for i, key := range sort.By {
					next.values[i] = bestValue(&next.Entry, key, &scratch)
				}
				if first.wants(&next) {
					err = first.add(&sortedEntry{detach(e), slices.Clone(next.values)}, "entries")
				}
			}
			if err != nil {
				yield(entry.Entry{}, err)
				return
			}
		}
		for _, e := range first.sorted() {
			if !yield(e.Entry, nil) {
				return
			}
		}
	}
}

// bestValue returns the one of an entry's values that sorts first.
func bestValue(e *entry.Entry, key query.SortKey, scratch *[]byte) sortValue {
	if key.Field == (query.Field{}) {
		return sortValue{place: e.Cursor()}
	}
	best := sortValue{class: missingClass}
	for text := range valuesOf(e, key.Field, scratch) {
		if value := sortValueOf(key.Field, text); value.compare(&best, key.Descending) < 0 {
			best = value
		}
	}
	return best
}

// detach copies an entry out of the memory that it shares with the rest of its block.
func detach(e entry.Entry) entry.Entry {
	split := *e.Split
	split.Spans, split.Extra = slices.Clone(split.Spans), slices.Clone(split.Extra)
	e.Line, e.Split = slices.Clone(e.Line), &split
	return e
}
