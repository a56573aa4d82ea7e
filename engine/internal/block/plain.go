package block

import (
	"errors"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/column"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
)

// OfEntries hands use some entries as blocks in memory, so that entries from anywhere are matched
// and counted by the same code as stored ones. The id of a row is its entry's index.
func OfEntries(entries []entry.Entry, use func(*Block) error) error {
	type home struct{ instance, origin string }
	builders := map[home]*Builder{}
	flush := func(h home) error {
		b, err := builders[h].Open(h.instance)
		if err != nil {
			return err
		}
		defer b.Close()
		b.Origin = h.origin
		return use(b)
	}
	for i := range entries {
		e := &entries[i]
		if e.Split == nil {
			return errors.New("an entry that was read with LinesOnly has no fields to match or count")
		}
		h := home{e.Instance, e.Origin}
		if builders[h] == nil {
			builders[h] = new(Builder)
		}
		builders[h].Add(&record.Record{Line: e.Line, Split: *e.Split}, &Meta{e.Nanos, uint64(i), Traits{Level: e.Level, Source: e.Source, Anonymized: e.Anonymized}})
		if builders[h].Full() {
			if err := flush(h); err != nil {
				return err
			}
		}
	}
	for h, builder := range builders {
		if builder.info.Count > 0 {
			if err := flush(h); err != nil {
				return err
			}
		}
	}
	return nil
}

// MatchEntries marks those of some entries that are within bounds and match a query.
func MatchEntries(entries []entry.Entry, q *query.Node, bounds Bounds) (column.Marks, error) {
	matches := make(column.Marks, len(entries))
	err := OfEntries(entries, func(b *Block) (err error) {
		defer column.Catch(&err)
		rows, err := b.Select(q, bounds)
		for row := range rows.All() {
			matches[b.loadIDs()[row]] = 1
		}
		return err
	})
	return matches, err
}
