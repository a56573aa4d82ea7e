package object

import (
	"slices"

	"github.com/shardlog/shardlog/engine/internal/derived"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/role"
)

// derivations say how the derived values of a shape are made, in the order of their slots.
type derivations struct {
	byteArrays []int // inline slots

	// A message that is an object with no message of its own stays a field. It reaches so far beyond its values.
	wholeMessage  bool
	before, after uint32

	template *derived.Template
}

// derivations adds the derived slots to a shape that has just been learned. It returns nil if there are none.
func (l *learner) derivations(shape *record.Shape) *derivations {
	var d derivations
	inline := shape.Slots
	for _, array := range l.byteArrays {
		d.byteArrays = append(d.byteArrays, array.slot)
		shape.Slots = append(shape.Slots, record.Slot{Path: string(l.paths[array.path.Start:array.path.End]), Kind: record.Bare})
	}
	template, hasTemplate := derived.FindTemplate(inline)
	if inner := l.wrapped; l.inMessage() && !role.NamesMessage(inline[inner.Start:inner.End]) {
		d.wholeMessage, d.before, d.after = true, l.spans[inner.Start].Start-l.wrapper.Start, l.wrapper.End-l.spans[inner.End-1].End
		shape.Slots = append(shape.Slots, record.Slot{Path: l.wrapperPath, Kind: record.String})
	}
	if hasTemplate {
		d.template, shape.Slots = new(template), append(shape.Slots, template.Rendered)
	}
	if len(shape.Slots) == len(inline) {
		return nil
	}
	return new(d)
}

// derive adds the derived values to a record that has its inline ones.
func (l *leaf) derive(r *record.Record) {
	d := l.derivations
	for _, slot := range d.byteArrays {
		addExtra(r, derived.AppendText(r.Extra, r.Raw(slot)))
	}
	if inner := l.roles.Inner; d.wholeMessage {
		r.Spans = append(r.Spans, record.Span{Start: r.Spans[inner.Start].Start - d.before, End: r.Spans[inner.End-1].End + d.after})
	}
	if d.template != nil {
		addExtra(r, d.template.Append(slices.Grow(r.Extra, len(r.Line)/4), r))
	}
}

// addExtra takes r's Extra with one more value appended.
func addExtra(r *record.Record, extra []byte) {
	r.Spans = append(r.Spans, record.Span{Start: uint32(len(r.Line) + len(r.Extra)), End: uint32(len(r.Line) + len(extra))})
	r.Extra = extra
}
