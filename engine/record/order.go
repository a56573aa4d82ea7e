package record

import (
	"bytes"
	"math/bits"
)

// journald writes the members of each object in another order, which would give every line a shape
// of its own. Such a line has the shape that it would have with its members sorted, and a last,
// derived slot says how to put them back. Its spans point into the line as it was written.

// OrderSlot returns the slot that holds the order of an object's members.
func OrderSlot() Slot { return Slot{Path: "order", Kind: Text} }

// MaxOrdered is how many members an order can have.
const MaxOrdered = 64

// An order's bytes can only continue a character in UTF-8, so that no search for text finds them.
const orderBase = 0x80

// AppendOrder appends the value of [OrderSlot]. Places gives, for each member as it was written, its place
// among the sorted. Each is stored as its place among those that are left, which takes fewer bits.
func AppendOrder(dst []byte, places []uint8) []byte {
	left := ^uint64(0)
	for _, place := range places {
		dst = append(dst, orderBase+byte(bits.OnesCount64(left&(1<<place-1))))
		left &^= 1 << place
	}
	return dst
}

// Reordered reports whether the shape's members are sorted, where its lines' are not.
func (s *Shape) Reordered() bool {
	return len(s.Slots) > s.Inline() && s.Slots[len(s.Slots)-1] == OrderSlot()
}

// RestoreOrder takes a line that was put together from a [Shape.Reordered] shape with so many inline slots,
// and moves its members and their spans to where they were written. An order that does not fit changes nothing.
func (r *Record) RestoreOrder(inline int) {
	order := r.Raw(len(r.Spans) - 1)
	var memory [MaxOrdered + 1]uint32
	starts := r.memberStarts(memory[:0], inline)
	count := len(starts) - 1
	if count != len(order) || count > MaxOrdered {
		return
	}
	var left [MaxOrdered]uint8
	for i := range count {
		if left[i] = uint8(i); int(order[i]-orderBase) >= count-i {
			return
		}
	}
	var movedBy [MaxOrdered]uint32
	sorted, at := append(make([]byte, 0, 4<<10), r.Line...), starts[0]
	for _, b := range order {
		member := left[b-orderBase]
		copy(left[b-orderBase:], left[b-orderBase+1:])
		movedBy[member] = at - starts[member]
		at += uint32(copy(r.Line[at:], sorted[starts[member]:starts[member+1]]))
		r.Line[at-1] = ','
	}
	r.Line[at-1] = '}'
	member := 0
	for i := range r.Spans[:inline] {
		span := &r.Spans[i]
		for member < count-1 && span.Start >= starts[member+1] {
			member++
		}
		span.Start, span.End = span.Start+movedBy[member], span.End+movedBy[member]
	}
}

// memberStarts appends where each member begins, and then the line's length.
// A comma and a quote begin a member unless they end a gap, where they begin an array's element.
func (r *Record) memberStarts(starts []uint32, inline int) []uint32 {
	starts = append(starts, uint32(min(len("{"), len(r.Line))))
	for slot, from := 0, uint32(0); slot <= inline; slot++ {
		to := uint32(len(r.Line))
		if slot < inline {
			to = r.Spans[slot].Start
		}
		for at := from; ; {
			comma := bytes.IndexByte(r.Line[at:to], ',')
			if at += uint32(comma + 1); comma < 0 || at+1 >= to {
				break
			}
			if r.Line[at] == '"' {
				starts = append(starts, at)
			}
		}
		from = r.Spans[slot].End
	}
	if int(starts[0]) == len(r.Line) {
		return starts
	}
	return append(starts, uint32(len(r.Line)))
}
