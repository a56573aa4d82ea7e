package column

import (
	"bytes"
	"iter"
	"math/bits"
	"slices"

	"github.com/shardlog/shardlog/engine/wire"
)

// A stream of integers is stored as their distance from the smallest, or from the one
// before, cut into planes: all the lowest bytes, then all the next, and so on. Each
// plane is compressed alone, so random bytes stay readable in place and
// predictable ones all but vanish.

// The flags around the number of planes.
const (
	deltaFlag    = 1
	balancedFlag = 1 << 5 // the deltas are balanced; format 1 had them in zigzag
)

// Ints appends a stream of integers.
func (e *Encoder) Ints(w *wire.Writer, values []uint64) {
	if len(values) == 0 {
		values = []uint64{0}
	}
	least, most := values[0], values[0]
	for _, v := range values {
		least, most = min(least, v), max(most, v)
	}
	base, flags, span := least, byte(0), most-least
	if span > 0xff && deltasAreSmaller(values, least) {
		base, flags, span = values[0], deltaFlag|balancedFlag, 0
		e.deltas = slices.Grow(e.deltas[:0], len(values))[:len(values)]
		previous := base
		for i, v := range values {
			e.deltas[i], previous = balance(v-previous), v
			span |= e.deltas[i]
		}
		values, least = e.deltas, 0
	}
	planes := (bits.Len64(span) + 7) / 8
	w.Byte(byte(planes)<<1 | flags)
	w.Uint(base)
	e.plane = slices.Grow(e.plane[:0], len(values))
	plane := e.plane[:len(values)]
	for p := range uint(planes) {
		for i, v := range values {
			plane[i] = byte((v - least) >> (8 * p & 63))
		}
		e.writePlane(w, plane)
	}
}

// deltasAreSmaller judges by a sample, and wants a clear gain: deltas must be summed from the start.
func deltasAreSmaller(values []uint64, least uint64) bool {
	const samples, wantedBits = 64, 2
	gain := 0
	for i := 1; i < len(values); i += len(values)/samples + 1 {
		gain += bits.Len64(values[i]-least) - bits.Len64(zigzag(values[i]-values[i-1])) - wantedBits
	}
	return gain > 0
}

func zigzag(delta uint64) uint64 { return delta<<1 ^ uint64(int64(delta)>>63) }

func unzigzag(n uint64) uint64 { return n>>1 ^ -(n & 1) }

// balance writes a signed number in base 256 with digits from -128 to 127. Zigzag would
// spend a bit of the lowest plane, which is seldom compressed, on a sign that seldom changes.
func balance(delta uint64) uint64 { return (delta + highs) ^ highs }

func unbalance(n uint64) uint64 { return (n ^ highs) - highs }

// Ints reads a whole stream of count integers.
func (d *Decoder) Ints(r *wire.Reader, count int) []uint64 {
	stream := d.openInts(r, count)
	must(r.Err())
	return stream.all()
}

// ints is a stream that unpacks on first use.
type ints struct {
	decoder  *Decoder
	count    int
	base     uint64
	delta    bool
	balanced bool
	width    int    // how many planes there are
	stored   []byte // the whole stream
	packed   []byte // the planes as stored, until they are unpacked
	planes   [][]byte
	values   []uint64
	picks    int
}

func (d *Decoder) openInts(r *wire.Reader, count int) ints {
	stored := r.Rest()
	head := r.Byte()
	s := ints{decoder: d, count: count, width: int(head &^ balancedFlag >> 1), base: r.Uint()}
	s.delta, s.balanced = head&deltaFlag != 0, head&balancedFlag != 0
	rest := r.Rest()
	for range s.width {
		for missing := count; missing > 0 && r.Err() == nil; {
			missing -= readBlob(r).size
		}
	}
	s.stored = stored[:len(stored)-len(r.Rest())]
	if s.width > 0 {
		s.packed = rest[:len(rest)-len(r.Rest())]
	}
	return s
}

func (s *ints) constant() bool { return s.width == 0 }

func (s *ints) unpack() {
	if s.packed == nil {
		return
	}
	r := wire.NewReader(s.packed)
	s.packed, s.planes = nil, s.decoder.planes.take(s.width)
	for p := range s.planes {
		s.planes[p] = s.decoder.plane(r, s.count)
	}
}

func (s *ints) at(i int) uint64 {
	if i < len(s.values) {
		return s.values[i]
	}
	return s.pick(i)
}

// pick reads one integer from the planes, until that has been asked often enough to join them all.
func (s *ints) pick(i int) uint64 {
	if s.picks++; s.delta || s.picks > s.count/16+8 && (!s.decoder.Sparse || s.picks > s.count) {
		return s.all()[i]
	}
	s.unpack()
	return s.joinAt(i)
}

func (s *ints) joinAt(i int) uint64 {
	var v uint64
	for p, plane := range s.planes {
		v |= uint64(plane[i]) << (8 * p & 63)
	}
	return s.base + v
}

// small returns the stream itself as bytes, or nil when it is not stored that way.
func (s *ints) small() []byte {
	if s.width != 1 || s.delta || s.base != 0 {
		return nil
	}
	s.unpack()
	return s.planes[0]
}

func (s *ints) all() []uint64 {
	if s.values != nil {
		return s.values
	}
	s.unpack()
	values := s.decoder.words.take(s.count)
	switch sum := s.base; {
	case !s.delta:
		join(values, s.planes, s.base)
	case s.balanced:
		join(values, s.planes, 0)
		for i, v := range values {
			sum += unbalance(v)
			values[i] = sum
		}
	default:
		join(values, s.planes, 0)
		for i, v := range values {
			sum += unzigzag(v)
			values[i] = sum
		}
	}
	s.values = values
	return values
}

// join puts planes together, up to four in one pass, and adds base.
func join(values []uint64, planes [][]byte, base uint64) {
	switch len(planes) {
	case 0:
		for i := range values {
			values[i] = base
		}
	case 1:
		for i, b := range planes[0][:len(values)] {
			values[i] = base + uint64(b)
		}
	case 2:
		p0, p1 := planes[0][:len(values)], planes[1][:len(values)]
		for i := range values {
			values[i] = base + (uint64(p0[i]) | uint64(p1[i])<<8)
		}
	case 3:
		p0, p1, p2 := planes[0][:len(values)], planes[1][:len(values)], planes[2][:len(values)]
		for i := range values {
			values[i] = base + (uint64(p0[i]) | uint64(p1[i])<<8 | uint64(p2[i])<<16)
		}
	default:
		join(values, planes[4:], 0)
		p0, p1, p2, p3 := planes[0][:len(values)], planes[1][:len(values)], planes[2][:len(values)], planes[3][:len(values)]
		for i, high := range values {
			values[i] = base + (uint64(p0[i]) | uint64(p1[i])<<8 | uint64(p2[i])<<16 | uint64(p3[i])<<24 | high<<32)
		}
	}
}

// keep unmarks each place whose integer is not marked in wanted.
func (s *ints) keep(marks, wanted Marks) {
	if s.width > 1 && wanted.Count() == 1 {
		s.keepEqual(marks, uint64(bytes.IndexByte(wanted, 1)))
		return
	}
	if codes := s.small(); codes != nil {
		var table [256]byte
		copy(table[:], wanted)
		for i, code := range codes[:len(marks)] {
			marks[i] &= table[code]
		}
		return
	}
	if s.width == 2 && !s.delta && s.values == nil {
		s.unpack()
		high, wanted := s.planes[1][:len(marks)], wanted[s.base:]
		for i, low := range s.planes[0][:len(marks)] {
			marks[i] &= wanted[int(high[i])<<8|int(low)]
		}
		return
	}
	for i, code := range s.all()[:len(marks)] {
		marks[i] &= wanted[code]
	}
}

// keepEqual unmarks each place whose integer is another.
func (s *ints) keepEqual(marks Marks, wanted uint64) {
	from := 0
	for place := range s.places(wanted) {
		clear(marks[from:place])
		from = place + 1
	}
	clear(marks[from:])
}

// places yields, in order, where an integer is. It lets the lowest plane find the candidates.
func (s *ints) places(wanted uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		if s.delta || s.constant() {
			for place, v := range s.all() {
				if v == wanted && !yield(place) {
					return
				}
			}
			return
		}
		s.unpack()
		for place := 0; ; place++ {
			gap := bytes.IndexByte(s.planes[0][place:], byte(wanted-s.base))
			if place += gap; gap < 0 || s.joinAt(place) == wanted && !yield(place) {
				return
			}
		}
	}
}

// placesOf yields where the integers that wanted marks are, as one or more ordered lists.
func (s *ints) placesOf(wanted Marks) iter.Seq[iter.Seq[int]] {
	const few = 6
	return func(yield func(iter.Seq[int]) bool) {
		if wanted.Count() > few {
			marks := s.decoder.AllMarks(s.count)
			s.keep(marks, wanted)
			yield(marks.All())
			return
		}
		for code := range wanted.All() {
			if !yield(s.places(uint64(code))) {
				return
			}
		}
	}
}

// histogram counts the marked places by their integer, which is below limit.
func (s *ints) histogram(marks Marks, limit int) []uint32 {
	counts := s.decoder.indexes.zeros(limit)
	if codes := s.small(); codes != nil {
		for i, code := range codes[:len(marks)] {
			counts[code] += uint32(marks[i])
		}
		return counts
	}
	for i, code := range s.all()[:len(marks)] {
		counts[code] += uint32(marks[i])
	}
	return counts
}
