// Package object splits a JSON object, or what is nearly one, into its shape and its values.
package object

import (
	"bytes"
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/role"
)

// Limits on a line.
const (
	MaxLineBytes   = 16 << 20
	maxValues      = 1_000_000 // each takes far more memory than its text
	MaxDepth       = 512       // objects and arrays within each other
	maxPrefixBytes = 256       // text before an object; with more, the line is plain text
	maxPathBytes   = 512       // a longer path is cut; the line itself is kept whole

	// Once a line's paths add up to this, nested values take the path of their parent.
	maxLinePathBytes = 64 << 20
)

// Limits on what a Splitter remembers. A full cache is emptied: shapes that matter are soon back.
const (
	maxCacheBytes = 16 << 20
	maxShapeBytes = maxCacheBytes / 16

	bytesPerSlot = 40
	bytesPerNode = 128
	bytesPerLeaf = 384
)

// The errors of [Splitter.Split].
var (
	ErrTooLong = errors.New("the line is longer than 16 MiB")
	ErrTooDeep = errors.New("the line nests deeper than 512 levels")
	ErrTooWide = errors.New("the line holds more than a million values")
)

// Splitter splits lines, faster for the shapes that it has seen. Its zero value is ready for use, by one goroutine.
type Splitter struct {
	// Format1 leaves out all that the releases which wrote storage format 1 did not do.
	Format1 bool

	bare, prefixed node
	cacheBytes     int
	learner        learner
	sorter         *sorter // made when a line first needs it
	order          [record.MaxOrdered]byte
}

// Split fills r, but for its roles, if the line is an object or ends in one. It returns the memo
// of the line's shape, or nil for any other line. The shape is valid for ever, and is shared by
// lines of that shape for as long as it is cached. Only the limits cause an error.
//
// IsWhole says that the line will not be combined with other parts. Only then may its shape be [record.Shape.Reordered].
func (s *Splitter) Split(line []byte, r *record.Record, isWhole bool) (*role.Memo, error) {
	if len(line) > MaxLineBytes {
		return nil, ErrTooLong
	}
	if cap(r.Spans)*bytesPerSlot > maxShapeBytes {
		r.Spans = nil
	}
	r.Line, r.Spans, r.Extra = line, r.Spans[:0], nil
	start := Start(line)
	if start < 0 {
		return nil, nil
	}
	found := s.match(r, start)
	if found == nil && isWhole && line[0] == '{' {
		found = s.splitSorted(r)
	}
	if found != nil {
		return &found.roles, nil
	}
	found, err := s.learn(r, start)
	if found == nil {
		return nil, err
	}
	return &found.roles, nil
}

func (s *Splitter) root(start int) *node {
	if start > 0 {
		return &s.prefixed
	}
	return &s.bare
}

// match splits r's line if its shape is known.
func (s *Splitter) match(r *record.Record, start int) *leaf {
	if r.Spans = r.Spans[:0]; start > 0 {
		r.Spans = append(r.Spans, record.Span{Start: 0, End: uint32(start)})
	}
	known, spans, odd := s.root(start).match(r.Line, start, r.Spans)
	if r.Spans = spans; known == nil {
		return nil
	}
	r.Shape = known.shape
	if odd && r.Shape.JSON && (!utf8.Valid(r.Line) || known.hasNonFinite(r)) {
		r.Shape = known.twin()
	}
	if known.derivations != nil {
		known.derive(r)
	}
	return known
}

// splitSorted splits a line of journald's as if its members were sorted. It returns nil for any other.
func (s *Splitter) splitSorted(r *record.Record) *leaf {
	line := r.Line
	if !hasAt(line, 0, `{"`) || len(line) < len(`{"A"}`) || !isJournalKeyByte(line[2]) {
		return nil
	}
	if s.sorter == nil {
		s.sorter = new(sorter)
	}
	sorted := s.sorter.sort(line)
	if sorted == nil {
		return nil
	}
	r.Line = sorted
	found := s.match(r, 0)
	if found == nil {
		found, _ = s.learn(r, 0) // the line as it was written gives the same error
	}
	if found == nil || !r.Shape.JSON {
		r.Line, r.Extra = line, nil
		return nil
	}
	s.sorter.restore(r, line)
	if r.Extra == nil {
		r.Extra = s.order[:0]
	}
	addExtra(r, record.AppendOrder(r.Extra, s.sorter.places))
	r.Shape = found.reorderedTwin()
	return found
}

// learn splits r's line the slow way.
func (s *Splitter) learn(r *record.Record, start int) (*leaf, error) {
	l := &s.learner
	if len(r.Line) > maxShapeBytes {
		// Buffers this large are not kept, nor grown a step at a time.
		most := min(bytes.Count(r.Line, []byte(",")), maxValues) + 2
		l = &learner{spans: make([]record.Span, 0, most), values: make([]value, 0, most)}
	}
	l.format1 = s.Format1
	shape, err := l.learn(r.Line, start)
	if errors.Is(err, ErrTooDeep) || errors.Is(err, ErrTooWide) {
		return nil, err
	}
	if shape == nil {
		return nil, nil
	}
	// Flaws in the gaps are those of every line of the shape.
	shape.JSON = start == 0 && !l.strayComma && !slices.ContainsFunc(shape.Gaps, func(gap string) bool { return !utf8.ValidString(gap) })
	learned := &leaf{shape: shape, roles: role.Memo{Inner: l.wrapped, InMessage: l.inMessage()}}
	if !s.Format1 {
		learned.derivations = l.derivations(shape)
	}
	r.Spans, l.spans = l.spans, r.Spans
	if l.shapeBytes <= maxShapeBytes && !l.uncacheable {
		learned = s.remember(learned, start, l.shapeBytes)
	}
	if r.Shape = learned.shape; r.Shape.JSON && (l.flawed || !utf8.Valid(r.Line)) {
		r.Shape = learned.twin()
	}
	if learned.derivations != nil {
		learned.derive(r)
	}
	return learned, nil
}

// remember caches a shape, but for its prefix if it has one, which the root stands for.
func (s *Splitter) remember(learned *leaf, start, size int) *leaf {
	if s.cacheBytes > maxCacheBytes {
		s.bare, s.prefixed, s.cacheBytes = node{}, node{}, 0
	}
	shape, prefixes := learned.shape, min(start, 1)
	last, added := s.root(start).insert(shape.Gaps[prefixes:], shape.Slots[prefixes:shape.Inline()], s.Format1)
	if last.end == nil {
		last.end = learned
		s.cacheBytes += size + added*bytesPerNode + bytesPerLeaf
	}
	return last.end
}
