package object

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/shardlog/shardlog/engine/internal/derived"
	"github.com/shardlog/shardlog/engine/record"
)

var errNotObject = errors.New("not a JSON object")

// learner is the slow path: it has the JSON library validate a line, and notes where the values are.
type learner struct {
	line   []byte
	spans  []record.Span
	values []value
	paths  []byte // every path of the line, end to end
	key    []byte

	outer, inner tokens
	unwrapped    []byte
	wrapped      record.Span // the values that came out of a wrapper, by their numbers
	wrapper      record.Span // where its inside lies in the line
	wrapperPath  string
	byteArrays   []byteArray

	format1     bool // see [Splitter.Format1]
	uncacheable bool // the shape would also match lines that are split otherwise, such as those whose wrapper is real
	shapeBytes  int  // roughly what the shape takes in memory
	readsMasked bool // a masked copy is being read
	flawed      bool // the line is not quite JSON
	strayComma  bool // and one reason is in its gaps
}

type byteArray struct {
	slot int
	path record.Span
}

// value is a slot whose path still lies in the learner's buffer.
type value struct {
	path record.Span
	kind record.Kind
}

// tokens is a decoder that reads a slice without copying it.
type tokens struct {
	source  bytes.Buffer
	decoder jsontext.Decoder
}

func (t *tokens) reset(text []byte) *jsontext.Decoder {
	t.source = *bytes.NewBuffer(text)
	t.decoder.Reset(&t.source, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return &t.decoder
}

// learn reads the object that runs from start to the end of line. What is before it becomes a Text value.
func (l *learner) learn(line []byte, start int) (*record.Shape, error) {
	l.line, l.spans, l.values, l.paths = line, l.spans[:0], l.values[:0], l.paths[:0]
	l.wrapped, l.byteArrays = record.Span{}, l.byteArrays[:0]
	l.uncacheable, l.readsMasked, l.flawed, l.strayComma = false, false, false, false
	if start > 0 {
		l.add(record.Span{}, record.Text, 0, start)
	}
	if err := l.document(&l.outer, line[start:], start, record.String); err != nil {
		return nil, err
	}
	return l.shape(line), nil
}

// document reads one object and nothing else. Its strings are of the kind quoted.
func (l *learner) document(t *tokens, text []byte, base int, quoted record.Kind) error {
	values, paths, arrays, wrapped := len(l.values), len(l.paths), len(l.byteArrays), l.wrapped
	err := l.object(t.reset(text), base, quoted)
	if err == nil {
		return nil
	}
	if masked, comma := maskFlaws(text, l.format1); masked != nil {
		if l.readsMasked = true; quoted == record.String {
			l.flawed, l.strayComma = true, comma
		}
		l.byteArrays = l.byteArrays[:arrays]
		l.spans, l.values, l.paths, l.wrapped = l.spans[:values], l.values[:values], l.paths[:paths], wrapped
		return l.object(t.reset(masked), base, quoted)
	}
	return err
}

func (l *learner) object(d *jsontext.Decoder, base int, quoted record.Kind) error {
	if d.PeekKind() != '{' {
		return errNotObject
	}
	if err := l.value(d, record.Span{}, base, quoted); err != nil {
		return err
	}
	if _, err := d.ReadToken(); !errors.Is(err, io.EOF) {
		return errNotObject
	}
	return nil
}

func (l *learner) value(d *jsontext.Decoder, path record.Span, base int, quoted record.Kind) error {
	if kind := d.PeekKind(); kind == '{' || kind == '[' {
		if names, isTyped := l.typedPath(d, path); isTyped && !l.format1 {
			return l.typed(d, names, base, quoted, false)
		}
		return l.container(d, path, base, quoted)
	}
	raw, err := d.ReadValue()
	if err != nil {
		return err
	}
	if len(l.spans) >= maxValues {
		return ErrTooWide
	}
	end := base + int(d.InputOffset())
	start := end - len(raw)
	if raw[0] != '"' {
		l.add(path, record.Literal, start, end)
		return nil
	}
	inside := raw[1 : len(raw)-1]
	if name := l.paths[path.Start:path.End]; quoted == record.String {
		how := wrappingOf(string(name), l.format1)
		if how.opens(inside) {
			// What was masked here might be a key or a space of the inner object.
			if intact := bytes.HasPrefix(l.line[start+1:], inside); intact && l.unwrap(inside, start+1) {
				l.wrapper, l.wrapperPath = record.Span{Start: uint32(start + 1), End: uint32(end - 1)}, string(name)
				return nil
			}
			l.uncacheable = true
		}
		if how == wrapsLine {
			inside = trimLineEnd(inside)
		}
	}
	l.add(path, quoted, start+1, start+1+len(inside))
	return nil
}

// enter reads the bracket that opens an object or an array.
func enter(d *jsontext.Decoder) error {
	_, err := d.ReadToken()
	if err == nil && d.StackDepth() > MaxDepth {
		return ErrTooDeep
	}
	return err
}

// byteArray reads the inside of an array as one value, if it is journald's spelling of a text.
func (l *learner) byteArray(d *jsontext.Decoder, path record.Span, base int) error {
	start := base + int(d.InputOffset())
	end := bytesEnd(l.line, start)
	if end == noValue {
		l.uncacheable = l.uncacheable || d.PeekKind() != '"' && d.PeekKind() != '['
		return nil
	}
	if len(l.spans) >= maxValues {
		return ErrTooWide
	}
	l.byteArrays = append(l.byteArrays, byteArray{len(l.spans), path})
	l.add(l.child(record.Span{}, false, []byte(derived.BytesSlot().Path)), derived.BytesSlot().Kind, start, end)
	for d.PeekKind() != ']' {
		if err := d.SkipValue(); err != nil {
			return err
		}
	}
	return nil
}

func (l *learner) container(d *jsontext.Decoder, path record.Span, base int, quoted record.Kind) error {
	isObject := d.PeekKind() == '{'
	err := enter(d)
	if err == nil && !isObject && !l.format1 && quoted == record.String && mayHoldBytes(l.paths[path.Start:path.End]) {
		err = l.byteArray(d, path, base)
	}
	if err != nil {
		return err
	}
	for next := d.PeekKind(); next != '}' && next != ']'; next = d.PeekKind() {
		member := path
		if isObject {
			key, err := d.ReadValue()
			if err != nil {
				return err
			}
			member = l.child(path, d.StackDepth() > 1, key[1:len(key)-1])
		}
		if err := l.value(d, member, base, quoted); err != nil {
			return err
		}
	}
	_, err = d.ReadToken()
	return err
}

// child returns the path of a key. Every member repeats its parent's path, so without
// the two limits a line could cost the square of its length.
func (l *learner) child(parent record.Span, nested bool, rawKey []byte) record.Span {
	start := len(l.paths)
	if nested {
		if parent.End-parent.Start >= maxPathBytes || start > maxLinePathBytes {
			return parent
		}
		l.paths = append(append(l.paths, l.paths[parent.Start:parent.End]...), '.')
	}
	key := record.String.Decode(&l.key, rawKey)
	l.paths = append(l.paths, key[:min(len(key), maxPathBytes-(len(l.paths)-start))]...)
	return record.Span{Start: uint32(start), End: uint32(len(l.paths))}
}

func (l *learner) add(path record.Span, kind record.Kind, start, end int) {
	l.spans = append(l.spans, record.Span{Start: uint32(start), End: uint32(end)})
	l.values = append(l.values, value{path, kind})
}

// shape copies the gaps and the paths into a string each, so that a shape takes few allocations.
func (l *learner) shape(line []byte) *record.Shape {
	size := len(line)
	for _, span := range l.spans {
		size -= int(span.End - span.Start)
	}
	var gaps strings.Builder
	gaps.Grow(size)
	shape := &record.Shape{Gaps: make([]string, 0, len(l.spans)+1), Slots: make([]record.Slot, len(l.spans)), Syntax: record.Object}
	addGap := func(gap []byte) {
		gaps.Write(gap)
		shape.Gaps = append(shape.Gaps, gaps.String()[gaps.Len()-len(gap):])
	}
	paths, at := string(l.paths), uint32(0)
	for i, span := range l.spans {
		addGap(line[at:span.Start])
		at = span.End
		v := l.values[i]
		shape.Slots[i] = record.Slot{Path: paths[v.path.Start:v.path.End], Kind: v.kind}
	}
	addGap(line[at:])
	l.shapeBytes = size + len(paths) + len(l.spans)*bytesPerSlot
	return shape
}
