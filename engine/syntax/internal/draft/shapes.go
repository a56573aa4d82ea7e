package draft

import (
	"encoding/binary"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/role"
	"github.com/shardlog/shardlog/engine/wire"
)

// A full cache is emptied: shapes that matter are soon back.
const (
	maxCacheBytes = 16 << 20
	bytesPerSlot  = 128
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
	steps []step
}

// step is a slot and the gap before it, laid out to be compared quickly.
type step struct {
	name       string
	head, mask [2]uint64 // of a gap of up to headBytes
	gap, key   uint32    // their lengths
	kind       record.Kind
}

const headBytes = 16

// outline is a shape that still lies in its line.
type outline struct {
	line   []byte
	values []value
	inline int
	syntax record.Syntax
}

func (s *shapes) intern(o *outline) *known {
	recent := &s.recent[o.fingerprint()]
	if *recent != nil && o.equals(*recent) {
		return *recent
	}
	s.key = s.key[:0]
	o.write(&s.key)
	k := s.byKey[string(s.key)]
	if k == nil {
		if s.byKey == nil || s.bytes > maxCacheBytes {
			*s = shapes{byKey: map[string]*known{}, key: s.key}
		}
		k = o.learn()
		s.byKey[string(s.key)] = k
		s.bytes += 2*len(s.key) + len(o.values)*bytesPerSlot + bytesPerShape
	}
	*recent = k
	return k
}

// fingerprint tells most shapes of one log apart.
func (o *outline) fingerprint() uint8 {
	sum := uint64(o.inline)
	for i := range o.values {
		v := &o.values[i]
		sum = sum*33 + uint64(len(v.name)) + uint64(v.key.End-v.key.Start)<<8 + uint64(v.kind)<<16
	}
	if o.inline > 0 { // padding varies most before the last value
		sum += uint64(len(o.gap(o.inline-1))) << 24
	}
	return uint8(sum * 0x9e3779b97f4a7c15 >> 56)
}

func (o *outline) equals(k *known) bool {
	shape, line, values, at := &k.shape, o.line, o.values, uint32(0)
	if shape.Syntax != o.syntax || len(k.steps) != len(values) || shape.Inline() != o.inline {
		return false
	}
	for i := range values {
		v, s := &values[i], &k.steps[i]
		if s.kind != v.kind || s.key != v.key.End-v.key.Start || len(s.name) != len(v.name) || s.name != "" && s.name != v.name {
			return false
		}
		if i >= o.inline {
			if shape.Slots[i].Path[len(s.name):] != string(o.key(v)) {
				return false
			}
			continue
		}
		// An inline value's key is part of its gap.
		if rest := line[at:]; s.gap != v.span.Start-at {
			return false
		} else if s.gap <= headBytes && len(rest) >= headBytes {
			if binary.LittleEndian.Uint64(rest)&s.mask[0] != s.head[0] || binary.LittleEndian.Uint64(rest[8:])&s.mask[1] != s.head[1] {
				return false
			}
		} else if shape.Gaps[i] != string(rest[:s.gap]) {
			return false
		}
		at = v.span.End
	}
	return shape.Gaps[o.inline] == string(line[at:])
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

func (o *outline) learn() *known {
	k := &known{steps: make([]step, len(o.values))}
	k.shape = record.Shape{Gaps: make([]string, o.inline+1), Slots: make([]record.Slot, len(o.values)), Syntax: o.syntax}
	for i := range k.shape.Gaps {
		k.shape.Gaps[i] = string(o.gap(i))
	}
	for i := range o.values {
		v, s := &o.values[i], &k.steps[i]
		k.shape.Slots[i] = record.Slot{Path: v.name + string(o.key(v)), Kind: v.kind}
		s.name, s.key, s.kind = v.name, v.key.End-v.key.Start, v.kind
		if i >= o.inline {
			continue
		}
		gap := o.gap(i)
		s.gap = uint32(len(gap))
		for j, b := range gap[:min(len(gap), headBytes)] {
			s.head[j/8] |= uint64(b) << (j % 8 * 8)
			s.mask[j/8] |= 0xff << (j % 8 * 8)
		}
	}
	return k
}
