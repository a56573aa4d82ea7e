package syntax

import (
	"bytes"
	"slices"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/record"
)

// withShippedLine adds the fields of a line of text that a shipper has made the message of its object.
// The messages of journald and CloudWatch are always such lines. Any other is one only if the object has no
// level of its own, and the text is in a syntax that no sentence has.
func (p *Parser) withShippedLine(outer *Parsed) *Parsed {
	slot := int(outer.Roles.Message)
	if slot == record.NoSlot || outer.Shape.Slots[slot].Kind != record.String {
		return outer
	}
	path := outer.Shape.Slots[slot].Path
	sure := path == "MESSAGE"
	if !sure && (outer.Roles.Level != record.NoSlot || path != "message" && path != "@message" && path != "textPayload") || p.allowed != anySyntax {
		return outer
	}
	text, at := p.valueOf(outer, slot)
	line, _, _ := bytes.Cut(text, []byte("\n"))
	inner := p.text(line, len(line))
	if inner == nil || !slices.ContainsFunc(inner.Shape.Slots, isField) || !sure && !isLogLine(inner) && !isCloudWatch(outer.Shape) {
		return outer
	}
	// What the object says comes first, unless the text is a whole record with a message of its own.
	isRecord := inner.Roles.Message != record.NoSlot && inner.Shape.Slots[inner.Roles.Message].Kind != record.Text && inner.Shape.Syntax != record.Access
	if !isRecord || p.names.Message != "" {
		inner.Roles.Message = record.NoSlot
	}
	if outer.Level != entry.NoLevel && (!isRecord || p.names.Level != "") {
		inner.Level = entry.NoLevel
	}
	if outer.Roles.User != record.NoSlot {
		inner.Roles.User = record.NoSlot
	}
	if outer.Roles.IP != record.NoSlot {
		inner.Roles.IP = record.NoSlot
	}
	inner.Guesses = nil
	if outer.Stamp.Found() || outer.UnreadTime != record.NoSlot {
		inner.dropTime()
	}
	return p.derive(outer, inner, at, record.Object)
}

func isField(s record.Slot) bool { return s.Kind != record.Text }

func isLogLine(r *Parsed) bool {
	return r.Shape.Syntax != record.General && (r.Stamp.Found() || r.Level != entry.NoLevel)
}

func isCloudWatch(shape *record.Shape) bool {
	return slices.ContainsFunc(shape.Slots, func(s record.Slot) bool { return s.Path == "logStream" || s.Path == "logStreamName" })
}
