// Package quantile summarises a stream of numbers in bounded memory.
//
// A sketch counts each distinct number, and so is exact, until too many differ. From then on
// it counts numbers by the leading bits of their floating-point form, which bounds the relative error.
package quantile

import (
	"math"
	"slices"
)

const (
	// exactLimit is how many distinct numbers a sketch counts exactly.
	exactLimit = 1 << 16
	// RelativeError bounds the quantiles of a sketch that is no longer exact.
	RelativeError = 1.0 / (2 << keptBits)

	keptBits = 8 // of the fraction's 52
	dropped  = 1<<(52-keptBits) - 1
	few      = 64      // numbers that are cheaper in a list than in a map
	sumScale = 1 << 64 // dividing by it loses no digits, and keeps the sum from overflowing
)

// Sketch describes finite numbers. The zero value is empty.
type Sketch struct {
	Count    int64
	Min, Max float64

	list      []float64        // the numbers, while they are few
	cells     map[uint64]int64 // by a number's bits
	ignored   uint64           // the bits that no longer tell cells apart
	sum, lost float64
}

// Add takes a number.
func (s *Sketch) Add(number float64) {
	s.include(1, number, number)
	s.addToSum(number / sumScale)
	s.place(number)
}

func (s *Sketch) place(number float64) {
	if s.cells == nil && len(s.list) < few {
		s.list = append(s.list, number)
		return
	}
	s.leaveList()
	s.addCell(math.Float64bits(number), 1)
}

func (s *Sketch) leaveList() {
	if s.cells == nil {
		s.cells = map[uint64]int64{}
		for _, number := range s.list {
			s.cells[math.Float64bits(number)]++
		}
		s.list = nil
	}
}

// Merge takes all that another sketch, which is not empty, has taken.
func (s *Sketch) Merge(other *Sketch) {
	s.include(other.Count, other.Min, other.Max)
	s.addToSum(other.sum)
	s.lost += other.lost
	for _, number := range other.list {
		s.place(number)
	}
	if other.cells != nil {
		s.leaveList()
	}
	if !other.Exact() {
		s.Coarsen()
	}
	for bits, count := range other.cells {
		s.addCell(bits, count)
	}
}

func (s *Sketch) include(count int64, least, most float64) {
	if s.Count == 0 {
		s.Min, s.Max = least, most
	}
	s.Count, s.Min, s.Max = s.Count+count, min(s.Min, least), max(s.Max, most)
}

// addToSum keeps what rounding loses, so that the mean does not depend on the order of the numbers.
func (s *Sketch) addToSum(x float64) {
	sum := s.sum + x
	taken := sum - s.sum
	s.lost += (s.sum - (sum - taken)) + (x - taken)
	s.sum = sum
}

func (s *Sketch) addCell(bits uint64, count int64) {
	if s.cells[bits&^s.ignored] += count; len(s.cells) > exactLimit {
		s.Coarsen()
	}
}

// Coarsen gives up exactness for room, unless the numbers are few.
func (s *Sketch) Coarsen() {
	if s.cells == nil || !s.Exact() {
		return
	}
	cells := map[uint64]int64{}
	for bits, count := range s.cells {
		cells[bits&^dropped] += count
	}
	s.cells, s.ignored = cells, dropped
}

// Exact reports whether the quantiles are exact. The count, mean and extremes always are.
func (s *Sketch) Exact() bool { return s.ignored == 0 }

// Cells measures the sketch's memory, in counters.
func (s *Sketch) Cells() int { return len(s.cells) + len(s.list)/2 }

// Mean returns the mean.
func (s *Sketch) Mean() float64 {
	return min(max((s.sum+s.lost)/float64(s.Count)*sumScale, s.Min), s.Max)
}

// Percentiles returns, for each of some rising percentages, the least number that so many of the numbers do not exceed.
func (s *Sketch) Percentiles(percents ...int64) []float64 {
	numbers := append(make([]float64, 0, len(s.list)+len(s.cells)), s.list...)
	for bits := range s.cells {
		numbers = append(numbers, math.Float64frombits(bits))
	}
	slices.Sort(numbers)

	found := make([]float64, 0, len(percents))
	var seen int64
	for _, number := range numbers {
		bits := math.Float64bits(number)
		if number != 0 {
			number = math.Float64frombits(bits | (s.ignored+1)/2) // the middle of the cell
		}
		for seen += max(s.cells[bits], 1); len(found) < len(percents) && seen*100 >= percents[len(found)]*s.Count; {
			found = append(found, min(max(number, s.Min), s.Max))
		}
	}
	return found
}
