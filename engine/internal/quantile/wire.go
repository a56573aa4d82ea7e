package quantile

import (
	"math"

	"github.com/shardlog/shardlog/engine/wire"
)

// Write appends the sketch.
func (s *Sketch) Write(w *wire.Writer) {
	if w.Int(s.Count); s.Count == 0 {
		return
	}
	for _, number := range [...]float64{s.Min, s.Max, s.sum, s.lost} {
		w.Fixed64(math.Float64bits(number))
	}
	w.Bool(s.Exact())
	w.Len(s.used)
	for _, c := range s.cells {
		if c.count > 0 {
			w.Fixed64(c.bits)
			w.Int(c.count)
		}
	}
}

// Read undoes Write, and fails the reader on what no sketch could hold.
// Ranked says whether the numbers were taken with Add.
func Read(r *wire.Reader, ranked bool) (s Sketch) {
	if s.Count = r.Int(); s.Count == 0 {
		return s
	}
	finite := func() float64 {
		number := math.Float64frombits(r.Fixed64())
		if math.IsNaN(number) || math.IsInf(number, 0) {
			r.Fail()
		}
		return number
	}
	s.Min, s.Max, s.sum, s.lost = finite(), finite(), finite(), finite()
	if exact := r.Bool(); !exact {
		s.ignored = dropped
	}
	const leastCellBytes = 9
	cells, unplaced := r.Below(len(r.Rest())/leastCellBytes+1), s.Count
	s.reserve(cells)
	for range cells {
		number, count := finite(), r.Int()
		if r.Err() != nil || count <= 0 || count > unplaced {
			r.Fail()
			break
		}
		s.addCell(math.Float64bits(number), count)
		unplaced -= count
	}
	if s.Count < 0 || s.Min > s.Max || ranked && unplaced != 0 {
		r.Fail()
	}
	return s
}
