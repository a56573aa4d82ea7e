package cli

import (
	"context"
	"slices"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
)

// readAhead is how many more neighbours are read than one match needs, for the matches close behind it.
const readAhead = 500

// surroundings writes the entries around matches, each of them once, for query --context.
type surroundings struct {
	*printer
	size    int            // neighbours on each side
	request engine.Request // of the matches
	ahead   []entry.Entry  // what follows the last match
	damage  error
}

// writeBetween writes the neighbours that follow the last match, if any, and those that lead to the next.
func (s *surroundings) writeBetween(ctx context.Context, last, next entry.Cursor) error {
	if !last.IsZero() {
		if err := s.fill(ctx, last); err != nil {
			return err
		}
		if at := slices.IndexFunc(s.ahead, func(e entry.Entry) bool { return !s.precedes(e.Cursor(), next) }); at >= 0 {
			between := s.ahead[:at]
			s.ahead = s.ahead[at+1:]
			if len(between) <= 2*s.size {
				return s.write(between)
			}
			return s.writeApart(between[:s.size], between[len(between)-s.size:])
		}
	}
	leading, err := s.read(ctx, next, !s.request.OldestFirst, s.size)
	if err != nil {
		return err
	}
	slices.Reverse(leading)
	if last.IsZero() {
		return s.write(leading)
	}
	trailing := s.ahead[:min(s.size, len(s.ahead))]
	s.ahead = nil
	return s.writeApart(trailing, leading)
}

// writeAfter writes the neighbours that follow the last match of all.
func (s *surroundings) writeAfter(ctx context.Context, last entry.Cursor) error {
	if err := s.fill(ctx, last); err != nil {
		return err
	}
	return s.write(s.ahead[:min(s.size, len(s.ahead))])
}

// fill reads far enough ahead that a match beyond it shares no neighbour with the last.
func (s *surroundings) fill(ctx context.Context, last entry.Cursor) (err error) {
	if len(s.ahead) <= 2*s.size {
		s.ahead, err = s.read(ctx, last, s.request.OldestFirst, 2*s.size+readAhead)
	}
	return err
}

func (s *surroundings) read(ctx context.Context, from entry.Cursor, oldestFirst bool, limit int) ([]entry.Entry, error) {
	entries, err := collect(s.store.Entries(ctx, engine.Request{
		Filter: engine.Filter{Instance: s.request.Instance},
		Cursor: from, OldestFirst: oldestFirst, Limit: limit, LinesOnly: s.request.LinesOnly,
	}))
	if engine.IsPartial(err) {
		s.damage, err = err, nil
	}
	return entries, err
}

func (s *surroundings) precedes(a, b entry.Cursor) bool {
	if s.request.OldestFirst {
		return a.Compare(b) < 0
	}
	return a.Compare(b) > 0
}

func (s *surroundings) writeApart(first, second []entry.Entry) error {
	if err := s.write(first); err != nil {
		return err
	}
	s.out.WriteGap()
	return s.write(second)
}

func (s *surroundings) write(entries []entry.Entry) error {
	for _, e := range entries {
		if err := s.out.WriteContext(e); err != nil {
			return err
		}
	}
	return nil
}
