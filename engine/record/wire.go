package record

import "github.com/shardlog/shardlog/engine/wire"

// Write appends the shape.
func (s *Shape) Write(w *wire.Writer) {
	w.Byte(byte(s.Syntax))
	w.Bool(s.JSON)
	w.Len(len(s.Slots))
	for _, slot := range s.Slots {
		w.Text(slot.Path)
		w.Byte(byte(slot.Kind))
	}
	w.Len(s.Inline())
	for _, gap := range s.Gaps {
		w.Text(gap)
	}
}

// ReadShape undoes [Shape.Write]. Whatever the bytes, the shape is sound.
func ReadShape(r *wire.Reader) *Shape {
	s := &Shape{Syntax: Syntax(r.Below(Syntaxes)), JSON: r.Bool(), Slots: make([]Slot, r.Count())}
	for i := range s.Slots {
		s.Slots[i] = Slot{r.Text(), Kind(r.Below(Kinds))}
	}
	s.Gaps = make([]string, r.Below(len(s.Slots)+1)+1)
	for i := range s.Gaps {
		s.Gaps[i] = r.Text()
	}
	return s
}

// WriteValues appends the record's values.
func (r *Record) WriteValues(w *wire.Writer) {
	for slot := range r.Spans {
		w.Bytes(r.Raw(slot))
	}
}

// ReadValues undoes [Record.WriteValues].
func ReadValues(r *wire.Reader, shape *Shape, roles Roles) Record {
	return Join(shape, roles, func(dst []byte, _ int) []byte { return append(dst, r.Bytes()...) })
}

// WriteSlot appends a slot's number, or NoSlot.
func WriteSlot(w *wire.Writer, slot int32) { w.Len(int(slot - NoSlot)) }

// ReadSlot undoes WriteSlot, for a shape that has so many slots.
func ReadSlot(r *wire.Reader, slots int) int32 { return int32(r.Below(slots+1)) + NoSlot }
