package recall

import (
	"errors"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/entry"
)

// Mark is a bookmark on an entry.
type Mark struct {
	Place entry.Cursor
	Note  string
}

// Places returns where some marks are.
func Places(marks []Mark) []entry.Cursor {
	places := make([]entry.Cursor, len(marks))
	for i, mark := range marks {
		places[i] = mark.Place
	}
	return places
}

// Note returns the note on the entry at a place, and whether that entry is marked.
func (m *Memory) Note(place entry.Cursor) (note string, marked bool) {
	item, marked := m.items[markKeys+place.String()]
	return string(item.Value), marked
}

// Mark marks an entry, in place of any mark that it has.
func (m *Memory) Mark(mark Mark) error {
	if !m.set(markKeys+mark.Place.String(), mark.Note, lifetime) {
		return errors.New("this note names something that was erased, so it is not saved")
	}
	return nil
}

// Unmark removes an entry's mark and its note.
func (m *Memory) Unmark(place entry.Cursor) { m.remove(markKeys + place.String()) }

// Marks returns the marks, oldest entry first.
func (m *Memory) Marks() []Mark {
	var marks []Mark
	for _, item := range m.under(markKeys) {
		if place, err := entry.ParseCursor(strings.TrimPrefix(item.Key, markKeys)); err == nil {
			marks = append(marks, Mark{place, string(item.Value)})
		}
	}
	slices.SortFunc(marks, func(a, b Mark) int { return a.Place.Compare(b.Place) })
	return marks
}
