// Package tally counts values exactly, from many goroutines, within a budget of memory.
//
// A pass counts the values whose hashes lie in a range. It starts with the whole range,
// and gives up the upper part whenever the values outgrow the budget; further passes over
// the same input take what was given up. So no work is thrown away for a wrong guess.
package tally

import (
	"hash/maphash"
	"iter"
	"math"
	"sync"
)

// localShare is the part of the budget that each Local may hold on top of it.
const localShare = 16

var seed = maphash.MakeSeed()

// Tally is the counts of one pass.
type Tally struct {
	Locals []Local // one for each goroutine that counts
	budget int

	mutex       sync.Mutex
	table       table
	least, most uint64 // the hashes of this pass
}

// New returns a tally at its first pass. It holds about budget bytes of values and counts.
func New(budget, goroutines int) *Tally {
	t := &Tally{Locals: make([]Local, goroutines), budget: budget, most: math.MaxUint64}
	t.begin()
	return t
}

func (t *Tally) begin() {
	t.table.reset()
	for i := range t.Locals {
		l := &t.Locals[i]
		l.shared, l.least, l.most = t, t.least, t.most
	}
}

// Local gathers one goroutine's counts, so that it seldom takes the lock.
type Local struct {
	shared      *Tally
	table       table
	least, most uint64
	_           [64]byte // keeps its neighbour off its cache line
}

// Expect makes room at once for so many new short values.
func (l *Local) Expect(values int) {
	const shortBytes = 12
	values = min(values, l.shared.budget/localShare/itemBytes)
	l.table.reserve(values, values*shortBytes)
}

// Add counts a value, which it does not keep.
func (l *Local) Add(value []byte, count int64) {
	if hash := maphash.Bytes(seed, value); l.least <= hash && hash <= l.most {
		if l.table.add(hash, value, count); l.table.size() > l.shared.budget/localShare {
			l.flush()
		}
	}
}

// Finish ends a pass, once no goroutine is counting.
func (t *Tally) Finish() {
	for i := range t.Locals {
		t.Locals[i].flush()
	}
}

func (l *Local) flush() {
	t := l.shared
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.table.index == nil {
		t.table, l.table = l.table, table{}
	}
	if t.table.size() > t.budget/8 { // doubling from here on would leave the budget's worth of garbage
		t.table.items = withRoom(t.table.items, t.budget/itemBytes+1-len(t.table.items))
		t.table.text = withRoom(t.table.text, t.budget-len(t.table.text))
	}
	for i := range l.table.items {
		if it := &l.table.items[i]; it.hash <= t.most {
			t.table.add(it.hash, l.table.value(it), it.count)
			t.fit()
		}
	}
	l.table.reset()
	l.most = t.most
}

func (t *Tally) fit() {
	for t.table.size() > t.budget && len(t.table.items) > 1 && t.most > t.least {
		t.most -= (t.most-t.least)/4 + 1
		t.table.dropAbove(t.most)
	}
}

// Untouched reports that this is the only pass, and nothing has been counted. No goroutine may be counting.
func (t *Tally) Untouched() bool {
	held := len(t.table.items)
	for i := range t.Locals {
		held += len(t.Locals[i].table.items)
	}
	return held == 0 && t.Whole()
}

// Whole reports whether this pass has had room for every value so far.
func (t *Tally) Whole() bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.least == 0 && t.most == math.MaxUint64
}

// All yields the values of this pass with their final counts, after Finish.
// A value is valid until Next.
func (t *Tally) All() iter.Seq2[[]byte, int64] {
	return func(yield func([]byte, int64) bool) {
		for i := range t.table.items {
			if it := &t.table.items[i]; !yield(t.table.value(it), it.count) {
				return
			}
		}
	}
}

// Next starts another pass, and reports whether one is needed.
func (t *Tally) Next() bool {
	if t.most == math.MaxUint64 {
		return false
	}
	// Hashes are even, so the last pass tells how wide a range nearly fills the budget.
	width := float64(t.most-t.least) * 0.95 * float64(t.budget) / float64(max(t.table.size(), 1))
	t.least, t.most = t.most+1, math.MaxUint64
	if width < float64(t.most-t.least) {
		t.most = t.least + uint64(width)
	}
	t.begin()
	return true
}
