package stage

import (
	"iter"
	"slices"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
)

// extract gives the entries whose value fits the stage its fields, as derived slots. The others pass unchanged.
func extract(stream entries, stage *query.Extract) entries {
	return func(yield func(entry.Entry, error) bool) {
		x := extractor{Extract: stage, shapes: map[extension]*record.Shape{}}
		for _, name := range stage.Names {
			x.roles = append(x.roles, query.ParseField(name).Role)
		}
		for e, err := range stream {
			if err == nil {
				x.apply(&e)
			}
			if !yield(e, err) {
				return
			}
		}
	}
}

type extractor struct {
	*query.Extract
	roles  []query.Role // that each name stands for
	shapes map[extension]*record.Shape

	spans   []record.Span
	present []byte
	scratch []byte
}

// extension is a shape, and a byte for each name that says whether it was found.
type extension struct {
	shape   *record.Shape
	present string
}

func (x *extractor) apply(e *entry.Entry) {
	for value := range valuesOf(e, x.From, &x.scratch) {
		var fits bool
		if x.spans, fits = x.Find(x.spans[:0], value); fits {
			x.addFields(e, value)
			return
		}
	}
}

func (x *extractor) addFields(e *entry.Entry, value []byte) {
	split := *e.Split
	split.Spans, split.Extra = append(make([]record.Span, 0, len(split.Spans)+len(x.spans)), split.Spans...), slices.Clip(split.Extra)
	x.present = x.present[:0]
	for i, span := range x.spans {
		if x.Names[i] == "" || span == query.NoSpan() {
			x.present = append(x.present, 0)
			continue
		}
		x.present = append(x.present, 1)
		text, start := value[span.Start:span.End], uint32(len(e.Line)+len(split.Extra))
		split.Spans, split.Extra = append(split.Spans, record.Span{Start: start, End: start + uint32(len(text))}), append(split.Extra, text...)
		playRole(e, &split.Roles, x.roles[i], int32(len(split.Spans)-1), text)
	}
	split.Shape = x.extend(split.Shape)
	e.Split = &split
}

// extend returns a shape with the fields that were found. A field that it had under one of their names loses the name.
func (x *extractor) extend(shape *record.Shape) *record.Shape {
	const mostShapes = 1 << 12
	if known := x.shapes[extension{shape, string(x.present)}]; known != nil {
		return known
	}
	extended := *shape
	extended.Slots = slices.Clone(shape.Slots)
	for i, name := range x.Names {
		if x.present[i] == 0 {
			continue
		}
		for slot, old := range shape.Slots {
			if old.Path == name && old.Kind != record.Text {
				extended.Slots[slot].Path = ""
			}
		}
		extended.Slots = append(extended.Slots, record.Slot{Path: name, Kind: record.Bare})
	}
	if len(x.shapes) == mostShapes {
		clear(x.shapes)
	}
	x.shapes[extension{shape, string(x.present)}] = &extended
	return &extended
}

// playRole makes the value in a slot play a role, if it is given one.
func playRole(e *entry.Entry, roles *record.Roles, role query.Role, slot int32, value []byte) {
	switch role {
	case query.User:
		roles.User, e.User = slot, string(value)
	case query.IP:
		roles.IP, e.IP = slot, string(record.Address(value))
	case query.Message:
		roles.Message, e.Message = slot, string(value)
	case query.Level:
		if level, err := entry.ParseLevel(string(value)); err == nil {
			roles.Level, e.Level = slot, level
		}
	case query.Instance:
		e.Instance = string(value)
	case query.Source:
		e.Source = string(value)
	case query.Origin:
		e.Origin = string(value)
	}
}

// valuesOf yields an entry's values for a field, decoded. Each is valid until scratch is used again.
func valuesOf(e *entry.Entry, field query.Field, scratch *[]byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		field := field.At(e.Origin)
		if field.Role != query.Key {
			if value := query.RoleValue(e, field.Role); value != "" {
				*scratch = append((*scratch)[:0], value...)
				yield(*scratch)
			}
			return
		}
		r := record.Record{Line: e.Line, Split: *e.Split}
		for i, slot := range r.Shape.Slots {
			if slot.Path == field.Path && slot.Kind != record.Text && !yield(r.Value(scratch, i)) {
				return
			}
		}
	}
}
