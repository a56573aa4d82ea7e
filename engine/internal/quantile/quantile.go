// Package quantile summarises a stream of numbers in bounded memory.
//
// A sketch counts each distinct number, and so is exact, until too many differ. From then on
// it counts numbers by the leading bits of their floating-point form, which bounds the relative error.
package quantile

import (
	"math"
	"math/bits"
	"slices"
)

const (
	// exactLimit is how many distinct numbers a sketch counts exactly.
	exactLimit = 1 << 16
	// RelativeError bounds the quantiles of a sketch that is no longer exact.
	RelativeError = 1.0 / (2 << keptBits)

	keptBits = 8 // of the fraction's 52
	dropped  = 1<<(52-keptBits) - 1
	few      = 64      // distinct numbers that are not worth coarsening
	sumScale = 1 << 64 // dividing by it loses no digits, and keeps the sum from overflowing
)

// Sketch describes finite numbers. The zero value is empty.
type Sketch struct {
	Count    int64
	Min, Max float64

	sum, lost float64
	cells     []cell // a hash table with linear probing
	used      int
	ignored   uint64 // the bits that no longer tell cells apart
}

// cell counts the numbers that have these bits. A count of zero is a free place.
type cell struct {
	bits  uint64
	count int64
}

// Add takes a number.
func (s *Sketch) Add(number float64) {
	s.AddToTotals(number)
	s.addCell(math.Float64bits(number), 1)
}

// AddAll takes numbers. A large table is not in the cache, and reading the places of a
// batch first, with no branch between, overlaps the misses.
func (s *Sketch) AddAll(numbers []float64) {
	const batch = 64
	var held [batch]cell
	for part := range slices.Chunk(numbers, batch) {
		s.makeRoom(len(part))
		for i, number := range part {
			held[i] = s.cells[s.placeOf(math.Float64bits(number)&^s.ignored)]
		}
		for i, number := range part {
			s.AddToTotals(number)
			if key := math.Float64bits(number) &^ s.ignored; held[i].bits == key && held[i].count > 0 {
				s.cells[s.placeOf(key)].count++
			} else {
				s.place(key, 1)
			}
		}
		if s.used > exactLimit {
			s.Coarsen()
		}
	}
}

// AddToTotals takes a number into a sketch that will be asked for no percentile.
func (s *Sketch) AddToTotals(number float64) {
	s.include(1, number, number)
	s.addToSum(number / sumScale)
}

// Merge takes all that another sketch has taken.
func (s *Sketch) Merge(other *Sketch) {
	if other.Count == 0 {
		return
	}
	s.include(other.Count, other.Min, other.Max)
	s.addToSum(other.sum)
	s.lost += other.lost
	if !other.Exact() && s.Exact() {
		s.rehash(len(s.cells), dropped)
	}
	// Cells that came in the order of their hashes would all crowd one end of the table, so they come in strides.
	const stride = 40503 // odd, so that it reaches every place
	for i := range other.cells {
		if c := other.cells[i*stride&(len(other.cells)-1)]; c.count > 0 {
			s.addCell(c.bits, c.count)
		}
	}
}

func (s *Sketch) include(count int64, least, most float64) {
	if least < s.Min || s.Count == 0 {
		s.Min = least
	}
	if most > s.Max || s.Count == 0 {
		s.Max = most
	}
	s.Count += count
}

// addToSum keeps what rounding loses, so that the sum does not depend on the order of the numbers.
func (s *Sketch) addToSum(x float64) {
	sum := s.sum + x
	taken := sum - s.sum
	s.lost += (s.sum - (sum - taken)) + (x - taken)
	s.sum = sum
}

func (s *Sketch) addCell(number uint64, count int64) {
	s.makeRoom(1)
	if s.place(number&^s.ignored, count); s.used > exactLimit && s.Exact() {
		s.Coarsen()
	}
}

// makeRoom grows the table for so many more cells.
func (s *Sketch) makeRoom(more int) {
	for 2*(s.used+more) > len(s.cells) {
		size := max(2*len(s.cells), 2)
		if few < s.used && s.used < exactLimit/8 { // it is likely to grow on, and is still small
			size *= 2
		}
		s.rehash(size, s.ignored)
	}
}

func (s *Sketch) placeOf(number uint64) uint64 {
	at, _ := bits.Mul64((number^number>>32)*0x9e3779b97f4a7c15, uint64(len(s.cells)))
	return at
}

func (s *Sketch) place(number uint64, count int64) {
	cells, at := s.cells, s.placeOf(number)
	for cells[at].bits != number && cells[at].count != 0 {
		at = (at + 1) & uint64(len(cells)-1)
	}
	if cells[at].count == 0 {
		s.used++
	}
	cells[at] = cell{number, cells[at].count + count}
}

// reserve makes room for so many cells in all.
func (s *Sketch) reserve(cells int) {
	if 2*cells > len(s.cells) {
		s.rehash(1<<bits.Len(uint(2*cells-1)), s.ignored)
	}
}

func (s *Sketch) rehash(size int, ignored uint64) {
	old := s.cells
	s.cells, s.used, s.ignored = make([]cell, size), 0, ignored
	clear(s.cells) // a fresh page that is read before it is written faults twice
	for _, c := range old {
		if c.count > 0 {
			s.place(c.bits&^ignored, c.count)
		}
	}
}

// Coarsen gives up exactness for room, unless few numbers differ.
func (s *Sketch) Coarsen() {
	if s.used <= few || !s.Exact() {
		return
	}
	old := s.cells
	s.cells, s.used, s.ignored = nil, 0, dropped
	for _, c := range old {
		if c.count > 0 {
			s.addCell(c.bits, c.count)
		}
	}
}

// Exact reports whether the quantiles are exact. The count, sum and extremes always are.
func (s *Sketch) Exact() bool { return s.ignored == 0 }

// Cells measures the sketch's memory, in counters.
func (s *Sketch) Cells() int { return s.used }

// Sum returns the sum, which is infinite if no float64 holds it.
func (s *Sketch) Sum() float64 { return (s.sum + s.lost) * sumScale }

// Mean returns the mean.
func (s *Sketch) Mean() float64 {
	return min(max((s.sum+s.lost)/float64(s.Count)*sumScale, s.Min), s.Max)
}

// Percentile returns the least number that so many percent of the numbers do not exceed.
// It heeds three decimals of the percentage.
func (s *Sketch) Percentile(percent float64) float64 {
	const whole = 100_000
	high, low := bits.Mul64(uint64(math.Round(percent*whole/100)), uint64(s.Count))
	rank, rest := bits.Div64(high, low, whole)
	if rest > 0 || rank == 0 {
		rank++
	}
	cells := make([]cell, 0, s.used)
	for _, c := range s.cells {
		if c.count > 0 {
			cells = append(cells, c)
		}
	}
	number := selectRank(cells, int64(rank))
	if number != 0 {
		number = math.Float64frombits(math.Float64bits(number) | (s.ignored+1)/2) // the middle of the cell
	}
	return min(max(number, s.Min), s.Max)
}

// selectRank is quickselect, for numbers that each count several times. The least has rank 1.
func selectRank(cells []cell, rank int64) (pivot float64) {
	for len(cells) > 0 {
		last := len(cells) - 1
		cells[last/2], cells[last] = cells[last], cells[last/2]
		pivot = math.Float64frombits(cells[last].bits)
		less, below := 0, int64(0)
		for i, c := range cells[:last] {
			if math.Float64frombits(c.bits) < pivot {
				cells[i], cells[less] = cells[less], c
				less, below = less+1, below+c.count
			}
		}
		switch through := below + cells[last].count; {
		case rank <= below:
			cells = cells[:less]
		case rank <= through:
			return pivot
		default:
			cells, rank = cells[less:last], rank-through
		}
	}
	return pivot
}
