package syntax

import (
	"bytes"
	"errors"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/shardlog/shardlog/engine/record"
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

// The shapes of lines without an object.
var (
	plainShape = &record.Shape{Gaps: []string{"", ""}, Slots: []record.Slot{{Kind: record.Text}}}
	criShape   = &record.Shape{Gaps: []string{"", "", ""}, Slots: []record.Slot{{Kind: record.Text}, {Kind: record.Text}}}
)

// Splitter splits lines, faster for the shapes that it has seen. Its zero value is ready for use, by one goroutine.
type splitter struct {
	parsed         Parsed
	bare, prefixed node
	cacheBytes     int
	learner        learner
}

// Split returns a record that is valid until the next call. Its Shape is valid for ever, and is
// shared by lines of that shape for as long as it is cached. Only the limits cause an error.
func (s *splitter) split(line []byte) (*Parsed, error) {
	if len(line) > MaxLineBytes {
		return nil, ErrTooLong
	}
	r := &s.parsed
	if cap(r.Spans)*bytesPerSlot > maxShapeBytes {
		r.Spans = nil
	}
	r.Line, r.Spans, r.leaf = line, r.Spans[:0], nil
	start := objectStart(line)
	if start < 0 {
		return s.plain(), nil
	}
	root := &s.bare
	if start > 0 {
		root, r.Spans = &s.prefixed, append(r.Spans, record.Span{Start: 0, End: uint32(start)})
	}
	var odd bool
	if r.leaf, r.Spans, odd = root.match(line, start, r.Spans); r.leaf == nil {
		return s.learn(root, start)
	}
	r.Shape = r.leaf.shape
	if odd && r.Shape.JSON && (!utf8.Valid(line) || r.hasNonFinite()) {
		r.Shape = r.leaf.twin()
	}
	return r, nil
}

func (s *splitter) plain() *Parsed {
	r := &s.parsed
	end := uint32(len(r.Line))
	if prefix := uint32(criPrefixEnd(r.Line)); prefix > 0 {
		r.Shape, r.Spans = criShape, append(r.Spans[:0], record.Span{Start: 0, End: prefix}, record.Span{Start: prefix, End: end})
	} else {
		r.Shape, r.Spans = plainShape, append(r.Spans[:0], record.Span{Start: 0, End: end})
	}
	return r
}

// learn splits the current line the slow way.
func (s *splitter) learn(root *node, start int) (*Parsed, error) {
	r, l := &s.parsed, &s.learner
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
		return s.plain(), nil
	}
	r.Spans, l.spans = l.spans, r.Spans
	// Flaws in the gaps are those of every line of the shape.
	shape.JSON = start == 0 && FinalComma(r.Line) < 0 &&
		!slices.ContainsFunc(shape.Gaps, func(gap string) bool { return !utf8.ValidString(gap) })
	// A shape with a false wrapper would also match the lines whose wrapper is real.
	if l.shapeBytes > maxShapeBytes || l.falseWrapper {
		r.leaf = &leaf{shape: shape, wrapped: l.wrapped}
	} else {
		r.leaf = s.remember(root, shape, l, min(start, 1))
	}
	if r.Shape = r.leaf.shape; r.Shape.JSON && (l.mended || !utf8.Valid(r.Line)) {
		r.Shape = r.leaf.twin()
	}
	return r, nil
}

// remember caches a shape, but for its prefix if it has one, which the root stands for.
func (s *splitter) remember(root *node, shape *record.Shape, l *learner, prefixes int) *leaf {
	if s.cacheBytes > maxCacheBytes {
		s.bare, s.prefixed, s.cacheBytes = node{}, node{}, 0
	}
	last, added := root.insert(shape.Gaps[prefixes:], shape.Slots[prefixes:])
	if last.end == nil {
		last.end = &leaf{shape: shape, wrapped: l.wrapped}
		s.cacheBytes += l.shapeBytes + added*bytesPerNode + bytesPerLeaf
	}
	return last.end
}

var splitters = sync.Pool{New: func() any { return new(splitter) }}

// IsObject reports whether a line is one object, with no prefix. It is safe for concurrent use.
func IsObject(line []byte) bool {
	if objectStart(line) != 0 {
		return false
	}
	s := splitters.Get().(*splitter)
	defer splitters.Put(s)
	r, err := s.split(line)
	return err == nil && r.Shape.Syntax == record.Object
}
