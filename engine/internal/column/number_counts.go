package column

import (
	"iter"
	"math/bits"
	"slices"
)

const (
	maxDense  = 1 << 20
	maxSparse = 1 << 18 // distinct large numbers that are worth holding at once
)

// numberCounts counts small numbers in an array, and large ones in a hash table.
type numberCounts struct {
	dense  []int64
	sparse []numberCount // with linear probing; a count of zero is a free place
	used   int
}

type numberCount struct {
	number uint64
	count  int64
}

func (c *numberCounts) addEach(numbers []uint64, marks Marks) {
	if greatest := slices.Max(numbers); greatest < maxDense {
		c.reach(greatest)
		for i, number := range numbers[:len(marks)] {
			c.dense[number] += int64(marks[i])
		}
		return
	}
	for i := range marks.All() {
		c.add(numbers[i], 1)
	}
}

func (c *numberCounts) reach(number uint64) {
	if int(number) >= len(c.dense) {
		c.dense = append(c.dense, make([]int64, int(number)+1-len(c.dense))...)
	}
}

func (c *numberCounts) add(number uint64, count int64) {
	if number < uint64(len(c.dense)) {
		c.dense[number] += count
		return
	}
	if 4*c.used >= 3*len(c.sparse) {
		c.grow()
	}
	at, _ := bits.Mul64(number*0x9e3779b97f4a7c15, uint64(len(c.sparse)))
	for c.sparse[at].number != number && c.sparse[at].count != 0 {
		at = (at + 1) & uint64(len(c.sparse)-1)
	}
	if c.sparse[at].count == 0 {
		c.used++
	}
	c.sparse[at] = numberCount{number, c.sparse[at].count + count}
}

func (c *numberCounts) grow() {
	old := c.sparse
	c.sparse, c.used = make([]numberCount, max(1<<10, 4*len(old))), 0
	clear(c.sparse) // a fresh page that is read before it is written faults twice, and stops the other cores
	for _, held := range old {
		if held.count > 0 {
			c.add(held.number, held.count)
		}
	}
}

// all yields every number with its count.
func (c *numberCounts) all() iter.Seq2[uint64, int64] {
	return func(yield func(uint64, int64) bool) {
		for i, held := range c.sparse {
			if held.count > 0 && held.number < uint64(len(c.dense)) { // the array has grown over it
				c.dense[held.number] += held.count
				c.sparse[i].count = 0
			}
		}
		for number, count := range c.dense {
			if count > 0 && !yield(uint64(number), count) {
				return
			}
		}
		for _, held := range c.sparse {
			if held.count > 0 && !yield(held.number, held.count) {
				return
			}
		}
	}
}
