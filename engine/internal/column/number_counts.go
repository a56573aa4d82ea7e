package column

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/shardlog/shardlog/engine/internal/pages"
)

const maxDense = 1 << 20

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
	var all uint64
	for _, number := range numbers {
		all |= number
	}
	if all < maxDense {
		c.reach(1 << bits.Len64(all))
		dense := c.dense
		for i, number := range numbers[:len(marks)] {
			dense[number] += int64(marks[i])
		}
		return
	}
	// The table is larger than the cache. Reading a batch's places first, with no branch between, overlaps the misses.
	const batch = 64
	var held [batch]numberCount
	for part := range slices.Chunk(numbers[:len(marks)], batch) {
		c.reserve(batch)
		for i, number := range part {
			held[i] = c.sparse[c.placeOf(number)]
		}
		for i, number := range part {
			switch {
			case marks[i] == 0:
			case held[i].number == number && held[i].count > 0:
				c.sparse[c.placeOf(number)].count++
			default:
				c.add(number, 1)
			}
		}
		marks = marks[len(part):]
	}
}

// take adds the counts of another.
func (c *numberCounts) take(other *numberCounts) {
	c.reach(len(other.dense))
	for number, count := range other.dense {
		c.dense[number] += count
	}
	// They come in the order of their hashes, and without room for all would crowd one end of the table.
	c.reserve(other.used)
	for _, held := range other.sparse {
		if held.count > 0 {
			c.add(held.number, held.count)
		}
	}
}

// reach lets the array count the numbers below limit.
func (c *numberCounts) reach(limit int) {
	if limit > len(c.dense) {
		c.dense = pages.Grow(c.dense, limit-len(c.dense))[:limit]
	}
}

func (c *numberCounts) placeOf(number uint64) uint64 {
	at, _ := bits.Mul64(number*0x9e3779b97f4a7c15, uint64(len(c.sparse)))
	return at
}

// find returns a number's place in the table, or the free one that it would take.
func (c *numberCounts) find(number uint64) *numberCount {
	at := c.placeOf(number)
	for c.sparse[at].number != number && c.sparse[at].count != 0 {
		at = (at + 1) & uint64(len(c.sparse)-1)
	}
	return &c.sparse[at]
}

// add counts a number in the table, which must have room.
func (c *numberCounts) add(number uint64, count int64) {
	held := c.find(number)
	if held.count == 0 {
		c.used++
	}
	*held = numberCount{number, held.count + count}
}

// reserve makes room in the table for so many more numbers.
func (c *numberCounts) reserve(more int) {
	const least, small = 1 << 10, 1 << 18
	size := len(c.sparse)
	for 4*(c.used+more) > 3*size {
		if size = max(2*size, least); size < small {
			size *= 2
		}
	}
	if size == len(c.sparse) {
		return
	}
	old := c.sparse
	c.sparse, c.used = pages.Zeros[numberCount](size), 0
	for _, held := range old {
		if held.count > 0 {
			c.add(held.number, held.count)
		}
	}
}

// all yields every number once, with its count.
func (c *numberCounts) all() iter.Seq2[uint64, int64] {
	return func(yield func(uint64, int64) bool) {
		for _, held := range c.sparse {
			if held.count > 0 && held.number >= uint64(len(c.dense)) && !yield(held.number, held.count) {
				return
			}
		}
		for number, count := range c.dense {
			if c.used > 0 {
				count += c.find(uint64(number)).count // from blocks that also had large numbers
			}
			if count > 0 && !yield(uint64(number), count) {
				return
			}
		}
	}
}
