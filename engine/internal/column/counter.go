package column

import (
	"bytes"
	"slices"
)

// Counter counts values across columns and blocks, on one goroutine.
type Counter struct {
	// Add hears of count occurrences of a decoded value, which is valid only during
	// the call. It may hear of one value many times.
	Add func(value []byte, count int64)

	// ByForm lets one value stand for all that differ from it only in their numbers.
	ByForm bool

	// Room is about how many bytes the counts that are held back may take, if that is more than the usual few MiB.
	Room int

	serials []*serial
}

// serial counts values such as u_000194, which are one number in a constant text,
// by that number: several times faster than spelling and hashing each.
type serial struct {
	before, after []byte
	width         int
	counts        numberCounts
}

const (
	maxSerials  = 4
	usualRoom   = 4 << 20
	numberBytes = 44 // of a count in a table that has just grown
)

// Count counts a column's marked values.
func (c *Counter) Count(column Column, marks Marks) { column.tally(marks, c) }

// Take moves into c the counts that other holds back for the same texts, so that each is spelled out once.
func (c *Counter) Take(other *Counter) {
	other.serials = slices.DeleteFunc(other.serials, func(from *serial) bool {
		at := c.find(from.before, from.after, from.width)
		if at < 0 {
			return false
		}
		c.serials[at].counts.take(&from.counts)
		return true
	})
}

// Held returns how many values Flush would tell of.
func (c *Counter) Held() (values int) {
	for _, s := range c.serials {
		for range s.counts.all() {
			values++
		}
	}
	return values
}

func (c *Counter) find(before, after []byte, width int) int {
	return slices.IndexFunc(c.serials, func(s *serial) bool {
		return s.width == width && bytes.Equal(s.before, before) && bytes.Equal(s.after, after)
	})
}

// Empty reports that no count is held back.
func (c *Counter) Empty() bool { return len(c.serials) == 0 }

// Distinct reports that Flush would tell of no value twice.
func (c *Counter) Distinct() bool { return len(c.serials) <= 1 }

// Flush tells Add of the counts that were held back.
func (c *Counter) Flush() {
	c.Each(new(int64), c.Add)
	c.serials = nil
}

// Each visits the counts that are held back, but spells no value whose count is below least, which visit may raise.
func (c *Counter) Each(least *int64, visit func(value []byte, count int64)) {
	var text []byte
	for _, s := range c.serials {
		for number, count := range s.counts.all() {
			if count >= *least {
				text = append(appendDecimal(append(text[:0], s.before...), number, s.width), s.after...)
				visit(text, count)
			}
		}
	}
}

func (c *template) tally(marks Marks, counter *Counter) {
	if counter.ByForm {
		counts := c.codes.histogram(marks, len(c.forms))
		for i := range marks.All() {
			code := c.codes.at(i)
			count := counts[code]
			if count == 0 {
				continue
			}
			if c.forms[code].escaped() {
				count = 1 // its numbers may be the digits of a \u escape
			}
			counter.Add(c.text(c, i), int64(count))
			counts[code] -= count
		}
		return
	}
	if len(c.forms) > 1 || !counter.countSerial(&c.forms[0], marks) {
		c.tallyEach(c, marks, counter)
	}
}

func (c *Counter) countSerial(f *form, marks Marks) bool {
	if len(f.slots) != 1 || f.slots[0].marker != decimalMarker || !f.slots[0].widths.constant() || f.escaped() {
		return false
	}
	before, width, numbers := f.slots[0].before, f.slots[0].width(0), f.slots[0].values.all()
	at := c.find(before, f.tail, width)
	if at < 0 && len(c.serials) == maxSerials {
		return false
	}
	if at < 0 {
		at = len(c.serials)
		c.serials = append(c.serials, &serial{before: bytes.Clone(before), after: bytes.Clone(f.tail), width: width})
	}
	counts := &c.serials[at].counts
	counts.addEach(numbers, marks)
	if counts.used*numberBytes*len(c.serials) >= max(c.Room, usualRoom) {
		c.Flush()
	}
	return true
}
