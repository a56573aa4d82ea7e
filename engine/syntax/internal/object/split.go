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
}

// Split fills r, but for its roles, if the line is an object or ends in one. It returns the memo
// of the line's shape, or nil for any other line. The shape is valid for ever, and is shared by
// lines of that shape for as long as it is cached. Only the limits cause an error.
func (s *Splitter) Split(line []byte, r *record.Record) (*role.Memo, error) {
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
	root := &s.bare
	if start > 0 {
		root, r.Spans = &s.prefixed, append(r.Spans, record.Span{Start: 0, End: uint32(start)})
	}
	known, spans, odd := root.match(line, start, r.Spans)
	if r.Spans = spans; known == nil {
		return s.learn(r, root, start)
	}
	r.Shape = known.shape
	if odd && r.Shape.JSON && (!utf8.Valid(line) || known.hasNonFinite(r)) {
		r.Shape = known.twin()
	}
	return &known.roles, nil
}

// learn splits the current line the slow way.
func (s *Splitter) learn(r *record.Record, root *node, start int) (*role.Memo, error) {
	l := &s.learner
	if len(r.Line) > maxShapeBytes {
		// Buffers this large are not kept, nor grown a step at a time.
		most := min(bytes.Count(r.Line, []byte(",")), maxValues) + 2
		l = &learner{spans: make([]record.Span, 0, most), values: make([]value, 0, most)}
	}
	shape, err := l.learn(r.Line, start)
	if errors.Is(err, ErrTooDeep) || errors.Is(err, ErrTooWide) {
		return nil, err
	}
	if shape == nil {
		return nil, nil
	}
	r.Spans, l.spans = l.spans, r.Spans
	// Flaws in the gaps are those of every line of the shape.
	shape.JSON = start == 0 && FinalComma(r.Line) < 0 &&
		!slices.ContainsFunc(shape.Gaps, func(gap string) bool { return !utf8.ValidString(gap) })
	var learned *leaf
	// A shape with a false wrapper would also match the lines whose wrapper is real.
	if l.shapeBytes > maxShapeBytes || l.falseWrapper {
		learned = &leaf{shape: shape, roles: role.Memo{Inner: l.wrapped}}
	} else {
		learned = s.remember(root, shape, l, min(start, 1))
	}
	if r.Shape = learned.shape; r.Shape.JSON && (l.mended || !utf8.Valid(r.Line)) {
		r.Shape = learned.twin()
	}
	return &learned.roles, nil
}

// remember caches a shape, but for its prefix if it has one, which the root stands for.
func (s *Splitter) remember(root *node, shape *record.Shape, l *learner, prefixes int) *leaf {
	if s.cacheBytes > maxCacheBytes {
		s.bare, s.prefixed, s.cacheBytes = node{}, node{}, 0
	}
	last, added := root.insert(shape.Gaps[prefixes:], shape.Slots[prefixes:])
	if last.end == nil {
		last.end = &leaf{shape: shape, roles: role.Memo{Inner: l.wrapped}}
		s.cacheBytes += l.shapeBytes + added*bytesPerNode + bytesPerLeaf
	}
	return last.end
}
