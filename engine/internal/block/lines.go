package block

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shardlog/shardlog/engine/internal/column"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/wire"
)

// A line that is no JSON object is searched as a whole too, so that a phrase which was copied from it
// finds it, although the phrase crosses values and gaps. Rebuilding every line for that would be slow.
// Instead the phrase is laid over each shape wherever it agrees with the gaps, which leaves small
// questions for the columns: does this value end with "get", and the next start with "/a"?

// lineSearch finds the rows whose lines hold a needle.
type lineSearch struct {
	*Block
	needle string
	rows   Rows // that are searched
	found  Rows

	gaps    []string // by step, folded
	answers map[question]column.Marks
	effort  int // questions and overlaps so far
}

// question asks which of a column's values, as they are spelled, hold a piece of the needle.
type question struct {
	column         *storedColumn
	piece          string
	atStart, atEnd bool
}

const (
	// maxQuestions is how many are asked of a block's columns before it is quicker to rebuild its lines.
	maxQuestions = 64
	// maxOverlaps bounds the work for one group, where the gaps and the needle are mostly the same character.
	maxOverlaps = 512
)

// hasTextLines reports whether a search may find text in the gaps between values.
func (b *Block) hasTextLines() bool { return len(b.columns) == 0 || b.columns[0].flags&amongText != 0 }

// matchLines marks those of the rows whose whole line passes a search for text.
// It may leave out a row that a single value would pass.
func (b *Block) matchLines(matched, rows Rows, test *query.Test) {
	if !b.hasTextLines() {
		return
	}
	b.loadLayout()
	if words, needles := test.Words(); words != nil {
		mayCross := b.crossingTest()
		for i, word := range words {
			if mayCross(needles[i]) {
				b.searchLines(matched, rows, word)
			}
		}
	} else if test.Kind() == query.Wildcard {
		b.searchLines(matched, rows, test)
	}
}

// crossingTest returns a quick test that most words fail if a line could hold them only within a decoded value.
func (b *Block) crossingTest() func(needle string) bool {
	var gaps []byte  // folded, end to end
	var edges []byte // a needle that runs from a gap into a value, or back, holds one of these
	seen, touching := map[*step]bool{}, false
	note := func(s *step, afterValue, beforeValue bool) {
		if touching = touching || len(s.gap) == 0 && afterValue && beforeValue; len(s.gap) == 0 {
			return
		}
		if !seen[s] {
			seen[s], gaps = true, query.AppendFolded(gaps, s.gap)
		}
		for i, edge := range [...]byte{s.gap[0], s.gap[len(s.gap)-1]} {
			if touching = touching || edge >= utf8.RuneSelf; [...]bool{afterValue, beforeValue}[i] && bytes.IndexByte(edges, edge) < 0 {
				edges = append(edges, edge)
			}
		}
	}
	for i := range b.groups {
		if slots, last := b.stepsOf(&b.groups[i]); last.syntax() != record.Object {
			for slot, number := range slots[:len(slots)-last.derived()] {
				note(&b.steps[number], slot > 0, true)
			}
			note(last, true, false)
		}
	}
	touching = touching || slices.ContainsFunc(b.columns, func(c storedColumn) bool { return c.mayBeEscaped() })
	gapText, edgeText := string(gaps), string(query.AppendFolded(nil, edges))
	return func(needle string) bool {
		return touching || strings.ContainsAny(needle, edgeText) || strings.Contains(gapText, needle)
	}
}

func (b *Block) searchLines(matched, rows Rows, test *query.Test) {
	needle, sufficient := test.Needle()
	s := lineSearch{Block: b, needle: needle, rows: rows, found: b.NoRows(), answers: map[question]column.Marks{}}
	var line record.Record
	var lines lineBuffer
	for i := range b.groups {
		g := &b.groups[i]
		slots, last := b.stepsOf(g)
		slots = slots[:len(slots)-last.derived()]
		if last.syntax() == record.Object || !g.in(rows).Any() || len(slots) == 1 && len(b.steps[slots[0]].gap)+len(last.gap) == 0 {
			continue
		}
		settled := s.searchGroup(g, slots, sufficient)
		if settled && sufficient {
			g.in(matched).Add(g.in(s.found))
			continue
		}
		candidates := g.in(rows)
		if settled {
			candidates = g.in(s.found)
		}
		for at := range candidates.All() {
			room := lines
			if b.rebuild(&line, &lines, g, g.from+int32(at)); test.Match(line.Line) {
				g.in(matched)[at] = 1
			}
			if room.free != nil {
				lines = room // no line is kept, so the next may overwrite it
			}
		}
	}
}

// searchedWhole reports whether the lines of a shape are more than their values to a search.
func searchedWhole(shape *record.Shape) bool {
	return shape.Syntax != record.Object && (shape.Inline() != 1 || shape.Gaps[0] != "" || shape.Gaps[1] != "")
}

// searchGroup marks in found the group's rows that hold the needle, and reports whether it could tell.
// With butInValues it need not mark those that hold it within one value.
func (s *lineSearch) searchGroup(g *group, slots []int32, butInValues bool) bool {
	s.effort = 0
	for slot := 0; slot <= len(slots); slot++ {
		gap := s.gap(g, slots, slot)
		if strings.Contains(gap, s.needle) {
			copy(g.in(s.found), g.in(s.rows))
			return true
		}
		if slot == len(slots) {
			break
		}
		// The needle may start in this gap, and go on into the value.
		for length := 1; length < len(s.needle) && length <= len(gap); length++ {
			if strings.HasSuffix(gap, s.needle[:length]) {
				s.follow(g, slots, slot, s.needle[length:], g.in(s.rows))
			}
		}
		// It may start in the value. Escapes hide it from a search of decoded values.
		if c, _ := s.columnAt(g, int32(slot)); !butInValues || c.mayBeEscaped() {
			g.in(s.found).Add(s.ask(g, slot, question{piece: s.needle}, g.in(s.rows)))
		}
		s.cross(g, slots, slot, s.needle, g.in(s.rows), false)
	}
	return !s.gaveUp()
}

func (s *lineSearch) gaveUp() bool { return len(s.answers) > maxQuestions || s.effort > maxOverlaps }

// follow finds those of a group's rows whose lines go on with rest from the start of a slot.
func (s *lineSearch) follow(g *group, slots []int32, slot int, rest string, rows Rows) {
	g.in(s.found).Add(s.ask(g, slot, question{piece: rest, atStart: true}, rows))
	s.cross(g, slots, slot, rest, rows, true)
}

// cross finds the rows in which rest starts in a slot's value, or at its start, and runs on past its end.
func (s *lineSearch) cross(g *group, slots []int32, slot int, rest string, rows Rows, atStart bool) {
	gap := s.gap(g, slots, slot+1)
	for length := 0; length < len(rest) && !s.gaveUp(); length++ {
		after := rest[length:]
		if length == 0 && !atStart || gap != "" && gap[0] != after[0] {
			continue
		}
		ends := strings.HasPrefix(gap, after)
		if !ends && (slot+1 == len(slots) || !strings.HasPrefix(after, gap) || !s.mayStart(g, slots, slot+1, after[len(gap):])) {
			continue
		}
		s.effort++
		switch passing := s.ask(g, slot, question{piece: rest[:length], atStart: atStart, atEnd: true}, rows); {
		case !passing.Any():
		case ends:
			g.in(s.found).Add(passing)
		default:
			s.follow(g, slots, slot+1, after[len(gap):], passing)
		}
	}
}

// mayStart rules out, by a column's summary alone, that the lines go on with rest from the start of a slot.
func (s *lineSearch) mayStart(g *group, slots []int32, slot int, rest string) bool {
	if gap := s.gap(g, slots, slot+1); gap == "" && slot+1 < len(slots) {
		return true
	} else if gap != "" {
		rest, _, _ = strings.Cut(rest, gap[:1])
	}
	c, _ := s.columnAt(g, int32(slot))
	return c.summary.MayPass(&column.Probe{Needle: rest})
}

// gap returns the folded gap before one of a group's inline slots, or after the last.
func (s *lineSearch) gap(g *group, slots []int32, slot int) string {
	if s.gaps == nil {
		s.gaps = make([]string, len(s.steps))
	}
	number := s.shapeSteps[s.shapeEnds[g.shape+1]-1]
	if slot < len(slots) {
		number = slots[slot]
	}
	if s.gaps[number] == "" {
		s.gaps[number] = string(query.AppendFolded(nil, s.steps[number].gap))
	}
	return s.gaps[number]
}

// ask returns those of a group's rows whose value in a slot answers a question.
func (s *lineSearch) ask(g *group, slot int, q question, rows Rows) Rows {
	c, start := s.columnAt(g, int32(slot))
	probe := column.Probe{Needle: q.piece, Sufficient: !q.atStart && !q.atEnd}
	if s.gaveUp() || !c.summary.MayPass(&probe) {
		return s.decoder.NoMarks(len(rows))
	}
	q.column = c
	values, known := s.answers[q]
	if !known {
		var folded []byte
		piece := []byte(q.piece)
		probe.Match = func(value []byte) bool {
			switch folded = query.AppendFolded(folded[:0], value); {
			case q.atStart:
				return bytes.HasPrefix(folded, piece) && (!q.atEnd || len(folded) == len(piece))
			case q.atEnd:
				return bytes.HasSuffix(folded, piece)
			}
			return bytes.Contains(folded, piece)
		}
		values = s.valuesIn(c, query.Field{Role: query.AnyValue}, s.rows)
		s.spelled(c).Narrow(values, &probe)
		s.answers[q] = values
	}
	passing := s.decoder.CopyMarks(rows)
	passing.Keep(values[start:])
	return passing
}

func (c *storedColumn) mayBeEscaped() bool {
	return (c.kind == record.String || c.kind == record.Wrapped) && c.summary.Alphabet.Covers(`\`)
}

// spelled returns a column whose searches see its values as the lines spell them.
func (b *Block) spelled(c *storedColumn) column.Column {
	if !c.mayBeEscaped() {
		return b.column(c)
	}
	return b.decoder.Column(wire.NewReader(b.load(&c.piece)), c.count, record.Text, func() []int64 { return b.timesOf(c) })
}
