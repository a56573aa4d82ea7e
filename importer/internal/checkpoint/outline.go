package checkpoint

import (
	"math"
	"slices"

	"github.com/shardlog/shardlog/engine/wire"
)

// outlineBytes bounds an outline, whatever the size of its file.
const outlineBytes = 4 << 10

// An outline recognises a file's records wherever they turn up, also after they were deleted from the store.
// It cuts them into segments of equal count, which is one for a small file and doubles as the file grows.
type outline struct {
	first    uint64 // the hash of the first record
	records  int64
	step     int64 // records in each segment but the last, which may have fewer
	segments []segment
}

// A segment is found by its anchor, and then confirmed by its sum.
type segment struct {
	anchor uint32 // the hash of its last record
	sum    uint32 // of the hashes of all its records
}

func newOutline() *outline { return &outline{step: 1} }

func (o *outline) clone() *outline {
	clone := *o
	clone.segments = slices.Clone(o.segments)
	return &clone
}

func (o *outline) add(hash uint64) {
	if o.records == 0 {
		o.first = hash
	}
	for o.records&(o.step-1) == 0 && o.isFull() {
		o.coarsen()
	}
	if o.records&(o.step-1) == 0 {
		o.segments = append(o.segments, segment{})
	}
	last := &o.segments[len(o.segments)-1]
	last.anchor, last.sum = uint32(hash), last.sum+uint32(hash)
	o.records++
}

func (o *outline) isFull() bool {
	if o.step == 1 {
		return len(o.segments) >= outlineBytes/4 // the sums are the anchors, and are not stored
	}
	return len(o.segments) >= outlineBytes/8
}

func (o *outline) coarsen() {
	half := len(o.segments) / 2
	for i := range half {
		a, b := o.segments[2*i], o.segments[2*i+1]
		o.segments[i] = segment{b.anchor, a.sum + b.sum}
	}
	o.segments, o.step = o.segments[:half], 2*o.step
}

// end returns how many records lie in a segment and before it.
func (o *outline) end(segment int) int64 { return min(int64(segment+1)*o.step, o.records) }

func (o *outline) encode() []byte {
	var w wire.Writer
	w.Fixed64(o.first)
	w.Int(o.records)
	w.Int(o.step)
	for _, s := range o.segments {
		w.Fixed32(s.anchor)
		if o.step > 1 {
			w.Fixed32(s.sum)
		}
	}
	return w
}

// decodeOutline returns an empty outline for anything that is none, since that only makes fewer records known.
func decodeOutline(data []byte) *outline {
	r := wire.NewReader(data)
	o := &outline{first: r.Fixed64(), records: r.Int(), step: r.Int()}
	for r.More() {
		s := segment{anchor: r.Fixed32()}
		if s.sum = s.anchor; o.step > 1 {
			s.sum = r.Fixed32()
		}
		o.segments = append(o.segments, s)
	}
	sound := o.step > 0 && o.step < math.MaxInt32<<16 && o.step&(o.step-1) == 0 && len(data) < outlineBytes+32
	if r.Err() != nil || !sound || (o.records+o.step-1)/o.step != int64(len(o.segments)) {
		return newOutline()
	}
	return o
}
