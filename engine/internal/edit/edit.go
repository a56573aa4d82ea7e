// Package edit replaces stretches of a record's values and keys, and leaves every other byte as
// it is. It works on the record's split and never splits a line again, so it serves every syntax.
package edit

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/shardlog/shardlog/engine/internal/derived"
	"github.com/shardlog/shardlog/engine/query/freetext"
	"github.com/shardlog/shardlog/engine/record"
)

// Part is one of the kinds of text that a record has.
type Part uint8

// The parts. A key is in a gap and in the paths below it, so it takes an edit in each.
const (
	Value Part = iota // of a slot, with its escapes decoded
	Gap
	Path // of a slot
)

// Place is a stretch of one text of a record.
type Place struct {
	Part       Part
	Index      int // of the slot or the gap
	Start, End int
}

// Edit replaces a place. With is never empty, and in a key it must need no escape.
type Edit struct {
	Place
	With string
}

// usualSlots is how many values a record can have without the edit allocating for them.
const usualSlots = 48

// Record returns r with the edits made, in memory of its own. It sorts the edits.
// A JSON number becomes null, unless another number replaces all of it.
func Record(r *record.Record, edits []Edit) record.Record {
	sortEdits(edits)
	values := len(edits)
	if keys := slices.IndexFunc(edits, func(e Edit) bool { return e.Part != Value }); keys >= 0 {
		values = keys
	}
	changed := append(make([][]byte, 0, usualSlots), make([][]byte, len(r.Spans))...) // nil where a value stays
	for slot, own := range byText(edits[:values]) {
		changed[slot] = respell(r.Shape.Slots[slot].Kind, r.Raw(slot), own)
		for _, list := range byteLists(r, slot) {
			changed[list] = derived.AppendNumbers(nil, changed[slot])
		}
	}
	edited := record.Join(withKeys(r.Shape, edits[values:]), r.Roles, func(dst []byte, slot int) []byte {
		if slot == 0 {
			const roomToGrow = 64
			dst = slices.Grow(dst, len(r.Line)+len(r.Extra)+roomToGrow)
		}
		if changed[slot] != nil {
			return append(dst, changed[slot]...)
		}
		return append(dst, r.Raw(slot)...)
	})
	if values > 0 && edits[0].Index < r.Shape.Inline() {
		return rerendered(edited)
	}
	return edited
}

// Text appends one text with its edits made. It sorts the edits.
// Where some overlap, the earliest and then longest replaces them all.
func Text(dst, text []byte, edits []Edit) []byte {
	sortEdits(edits)
	done := 0
	for _, e := range edits {
		if e.Start >= done {
			dst = append(append(dst, text[done:e.Start]...), e.With...)
		}
		done = max(done, e.End)
	}
	return append(dst, text[done:]...)
}

func sortEdits(edits []Edit) {
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(int(a.Part)-int(b.Part), a.Index-b.Index, a.Start-b.Start, b.End-a.End)
	})
}

// byText yields the index of each text that sorted edits change, with its edits.
func byText(edits []Edit) func(yield func(int, []Edit) bool) {
	return func(yield func(int, []Edit) bool) {
		for len(edits) > 0 {
			n := 1
			for n < len(edits) && edits[n].Part == edits[0].Part && edits[n].Index == edits[0].Index {
				n++
			}
			if !yield(edits[0].Index, edits[:n]) {
				return
			}
			edits = edits[n:]
		}
	}
}

// respell returns an edited value as its line must spell it. The escapes around the edits stay as they were.
func respell(kind record.Kind, raw []byte, edits []Edit) []byte {
	var scratch []byte
	value := kind.Decode(&scratch, raw)
	want := Text(nil, value, edits)
	if kind == record.Literal {
		if len(want) == 0 || want[0] == '0' || freetext.RunEnd(want, 0, freetext.IsDigit) < len(want) {
			return []byte("null")
		}
		return want
	}
	if len(value) == len(raw) {
		return want
	}
	for layer, depth := (&freetext.Layer{Text: raw}), 0; depth < 2; depth++ {
		inner := new(freetext.Layer)
		if !inner.UnescapeJSON(layer) {
			break
		}
		if layer = inner; !bytes.Equal(layer.Text, value) {
			continue
		}
		moved := slices.Clone(edits)
		for i, e := range edits {
			moved[i].Start, moved[i].End = layer.Origin(e.Start), layer.Origin(e.End)
			moved[i].With = string(kind.Encode(nil, e.With))
		}
		if spelled := Text(nil, raw, moved); bytes.Equal(kind.Decode(new([]byte), spelled), want) {
			return spelled
		}
	}
	return kind.Encode(nil, string(want))
}

// byteLists returns the inline values that spell a derived one as a list of bytes, as journald
// writes a message that is not plain text.
func byteLists(r *record.Record, slot int) (lists []int) {
	inline := r.Shape.Inline()
	if slot < inline {
		return nil
	}
	for list, s := range r.Shape.Slots[:inline] {
		if s == derived.BytesSlot() && bytes.Equal(derived.AppendText(nil, r.Raw(list)), r.Raw(slot)) {
			lists = append(lists, list)
		}
	}
	return lists
}

// rerendered fills a message template anew, since its text would still show the values as they were.
func rerendered(r record.Record) record.Record {
	inline := r.Shape.Inline()
	template, found := derived.FindTemplate(r.Shape.Slots[:inline])
	if !found {
		return r
	}
	return record.Join(r.Shape, r.Roles, func(dst []byte, slot int) []byte {
		if slot >= inline && r.Shape.Slots[slot] == template.Rendered {
			return template.Append(dst, &r)
		}
		return append(dst, r.Raw(slot)...)
	})
}
