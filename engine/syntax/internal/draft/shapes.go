package draft

import (
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/role"
	"github.com/shardlog/shardlog/engine/wire"
)

// A full cache is emptied: shapes that matter are soon back.
const (
	maxCacheBytes = 16 << 20
	bytesPerSlot  = 64
	bytesPerShape = 384
)

// shapes gives lines with equal gaps and slots the same shape.
type shapes struct {
	recent [256]*known // by fingerprint; a hit spares building the key
	byKey  map[string]*known
	bytes  int
	key    wire.Writer
}

type known struct {
	shape record.Shape
	memo  role.Memo
}

// outline is a shape that still lies in its line.
type outline struct {
	line   []byte
	values []value
	inline int
	syntax record.Syntax
}

func (s *shapes) intern(o outline) *known {
	recent := &s.recent[o.fingerprint()]
	if *recent != nil && o.equals(&(*recent).shape) {
		return *recent
	}
	s.key = s.key[:0]
	o.write(&s.key)
	k := s.byKey[string(s.key)]
	if k == nil {
		if s.byKey == nil || s.bytes > maxCacheBytes {
			*s = shapes{byKey: map[string]*known{}, key: s.key}
		}
		k = &known{shape: o.shape()}
		s.byKey[string(s.key)] = k
		s.bytes += 2*len(s.key) + len(o.values)*bytesPerSlot + bytesPerShape
	}
	*recent = k
	return k
}

func (o *outline) fingerprint() uint8 {
	sum := uint64(o.syntax)
	for i := range o.values {
		v := &o.values[i]
		sum = sum*31 + uint64(len(v.name)) + uint64(v.key.End-v.key.Start)<<8 + uint64(v.kind)<<16
	}
	at := uint32(0)
	for i := range o.values[:o.inline] {
		sum, at = sum*31+uint64(o.values[i].span.Start-at), o.values[i].span.End
	}
	return uint8(sum * 0x9e3779b97f4a7c15 >> 56)
}

func (o *outline) equals(shape *record.Shape) bool {
	if shape.Syntax != o.syntax || len(shape.Slots) != len(o.values) || shape.Inline() != o.inline {
		return false
	}
	at := uint32(0)
	for i := range o.values {
		v, slot := &o.values[i], &shape.Slots[i]
		if slot.Kind != v.kind || len(slot.Path) != len(v.name)+int(v.key.End-v.key.Start) ||
			v.name != "" && slot.Path[:len(v.name)] != v.name ||
			v.key.End > 0 && slot.Path[len(v.name):] != string(o.key(v)) {
			return false
		}
		if i < o.inline {
			if gap := shape.Gaps[i]; len(gap) == 1 && v.span.Start == at+1 {
				if gap[0] != o.line[at] { // most gaps are one space, which needs no call
					return false
				}
			} else if gap != string(o.line[at:v.span.Start]) {
				return false
			}
			at = v.span.End
		}
	}
	return shape.Gaps[o.inline] == string(o.line[at:])
}

func (o *outline) key(v *value) []byte { return o.line[v.key.Start:v.key.End] }

// gap returns the text before an inline value, or after the last.
func (o *outline) gap(i int) []byte {
	text := o.line
	if i < o.inline {
		text = text[:o.values[i].span.Start]
	}
	if i > 0 {
		text = text[o.values[i-1].span.End:]
	}
	return text
}

func (o *outline) write(w *wire.Writer) {
	w.Byte(byte(o.syntax))
	w.Len(o.inline)
	for i := range o.inline + 1 {
		w.Bytes(o.gap(i))
	}
	for i := range o.values {
		w.Byte(byte(o.values[i].kind))
		w.Text(o.values[i].name)
		w.Bytes(o.key(&o.values[i]))
	}
}

func (o *outline) shape() record.Shape {
	shape := record.Shape{Gaps: make([]string, o.inline+1), Slots: make([]record.Slot, len(o.values)), Syntax: o.syntax}
	for i := range shape.Gaps {
		shape.Gaps[i] = string(o.gap(i))
	}
	for i := range o.values {
		v := &o.values[i]
		shape.Slots[i] = record.Slot{Path: v.name + string(o.key(v)), Kind: v.kind}
	}
	return shape
}
