package aggregate

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/shardlog/shardlog/engine/internal/quantile"
	"github.com/shardlog/shardlog/engine/wire"
)

// An encoded Partial is frames of groups, and then the same for each of its members. A frame
// is its length in four bytes, and that many bytes. One of two lengths ends the frames.
const (
	endOfGroups = 0
	endGaveUp   = math.MaxUint32

	usualFrameBytes = 64 << 10
	maxFrameBytes   = 256 << 20 // more than a group of the longest lines' values
	maxCount        = 1 << 50   // far more entries than any store holds, and far from overflowing
)

// Encode writes the groups so far, for [Partial.Decode] in another process.
func (p *Partial) Encode(w io.Writer) error {
	frame := make(wire.Writer, 4, usualFrameBytes)
	var err error
	send := func(length uint32) bool {
		binary.LittleEndian.PutUint32(frame, length)
		_, err = w.Write(frame)
		frame = frame[:4]
		return err == nil
	}
	p.eachGroup(func(t *table, number int) bool {
		t.writeGroup(&frame, number)
		return len(frame) < usualFrameBytes/2 || send(uint32(len(frame)-4))
	})
	if p.err != nil || err != nil || len(frame) > 4 && !send(uint32(len(frame)-4)) {
		return cmp.Or(p.err, err)
	}
	if p.gaveUp {
		send(endGaveUp)
	} else {
		send(endOfGroups)
	}
	for i := 0; err == nil && i < len(p.members); i++ {
		err = p.members[i].Encode(w)
	}
	return err
}

// Decode merges into p what [Partial.Encode] wrote for the same Spec. It reads no further than that,
// and trusts none of it. After an error p may hold some of the groups, and is of no more use.
func (p *Partial) Decode(r io.Reader) error {
	var frame bytes.Buffer
	for p.err == nil {
		var length uint32
		err := binary.Read(r, binary.LittleEndian, &length)
		if err == nil && (length == endOfGroups || length == endGaveUp && p.MaxGroups > 0) {
			if length == endGaveUp {
				p.giveUp()
			}
			break
		}
		if frame.Reset(); err == nil && length > maxFrameBytes {
			err = wire.ErrMalformed
		} else if err == nil {
			_, err = io.CopyN(&frame, r, int64(length)) // memory grows with what arrives, not with what is claimed
		}
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			p.err = fmt.Errorf("read a summary: %w", err)
		} else if !p.gaveUp {
			p.readGroups(frame.Bytes())
		}
	}
	for i := 0; p.err == nil && i < len(p.members); i++ {
		p.err = p.members[i].Decode(r)
	}
	return p.err
}

func (t *table) writeGroup(w *wire.Writer, number int) {
	w.Bytes(t.key(number))
	w.Uint(uint64(t.groups[number].count))
	if len(t.Measures) == 0 {
		return
	}
	for i := range t.sketched {
		t.sketchesOf(number)[i].Write(w)
	}
	for _, list := range t.extremesOf(number) {
		w.Len(len(list))
		for _, extreme := range list {
			w.Fixed64(math.Float64bits(extreme))
		}
	}
	for _, count := range t.distinctOf(number) {
		w.Uint(uint64(count))
	}
}

// readGroups merges groups that writeGroup wrote, and reports whether the aggregation goes on.
func (p *Partial) readGroups(data []byte) bool {
	for r := wire.NewReader(data); r.More() && p.fit(); {
		if p.readGroup(r); r.Err() != nil {
			p.err = fmt.Errorf("read a summary: %w", r.Err())
		}
	}
	return p.fit()
}

func (t *table) readGroup(r *wire.Reader) {
	key, count := r.Bytes(), r.Uint()
	if r.Err() != nil || count > maxCount || !t.isKey(key) {
		r.Fail()
		return
	}
	number := t.add(key, int64(count))
	sound := t.groups[number].count <= maxCount
	for i, s := range t.sketched {
		if sketch := quantile.Read(r, s.percentiles); r.Err() == nil {
			t.mergeSketch(number, i, &sketch)
			sound = sound && sketch.Count <= maxCount && t.sketchesOf(number)[i].Count <= maxCount
		}
	}
	for i := range t.ranked {
		for range r.Below(t.ranked[i].rank + 1) {
			extreme := math.Float64frombits(r.Fixed64())
			sound = sound && !math.IsNaN(extreme) && !math.IsInf(extreme, 0)
			t.offer(number, i, extreme)
		}
	}
	for i := range t.uniqs {
		t.distinctOf(number)[i] += int64(min(r.Uint(), maxCount))
	}
	if !sound {
		r.Fail()
	}
}

// isKey reports whether the bytes could be the key of one of the plan's groups.
func (p *plan) isKey(rest []byte) bool {
	for i := range p.Keys {
		value, after, ok := cutValue(rest)
		if !ok || value == nil && !p.Keys[i].Optional || p.Keys[i].Kind == Time && len(value) != timeBytes {
			return false
		}
		rest = after
	}
	return len(rest) == 0
}
