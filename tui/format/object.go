package format

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax"
)

// appendObject makes an object of a record that is not one. An object within the record keeps
// its members. Text becomes its time, level and message, and then its fields.
func appendObject(dst []byte, e entry.Entry) []byte {
	r := e.Record()
	object, inner := findObject(r)
	if object == nil {
		dst = appendRoles(append(dst, '{'), e, func(string) bool { return false })
		return append(appendFields(dst, r, func(int) bool { return true }), '}')
	}
	dst = append(dst, bytes.ToValidUTF8(bytes.TrimSpace(object[:len(object)-1]), []byte("\uFFFD"))...)
	isMember := func(name string) bool {
		return slices.ContainsFunc(r.Shape.Slots[inner.firstSlot:inner.endSlot], func(s record.Slot) bool {
			return s.Kind != record.Text && (s.Path == name || strings.HasPrefix(s.Path, name+"."))
		})
	}
	if r.Shape.Syntax == record.Console {
		dst = appendRoles(dst, e, isMember)
	}
	dst = appendFields(dst, r, func(slot int) bool {
		s := r.Shape.Slots[slot]
		return s.Path == record.ContinuationPath && s.Kind == record.Bare || r.Shape.Syntax == record.Console && s.Kind != record.Text && !isMember(s.Path)
	})
	return append(appendMember(dst, prefixKey, string(bytes.TrimSpace(r.Line[:inner.start]))), '}')
}

// appendRoles adds the members that scripts count on, but for those that the object has.
func appendRoles(dst []byte, e entry.Entry, has func(name string) bool) []byte {
	if !has("timestamp") {
		if dst[len(dst)-1] != '{' {
			dst = append(dst, ',')
		}
		dst = appendTimestamp(dst, e)
	}
	if !has("level") {
		dst = appendMember(dst, "level", e.Level.String())
	}
	if has("message") {
		return dst
	}
	message, _, _ := bytes.Cut(e.Line, []byte("\n"))
	if slot := e.Split.Roles.Message; slot != record.NoSlot {
		message = e.Record().Value(new([]byte), int(slot))
	}
	return appendString(appendKey(dst, "message"), message)
}

// appendFields adds some of a record's values to an open object. Several at one path make an array.
func appendFields(dst []byte, r *record.Record, wanted func(slot int) bool) []byte {
	type member struct {
		key  string
		slot int
	}
	members := make([]member, 0, 16)
	for slot := range r.Shape.Slots {
		if key := memberKey(r, slot); key != "" && wanted(slot) {
			members = append(members, member{key, slot})
		}
	}
	var scratch []byte
	appendValue := func(slot int) {
		kind := r.Shape.Slots[slot].Kind
		if kind == record.Bare && slot == int(r.Roles.User) {
			kind = record.String // an id is no quantity
		}
		value := r.Value(&scratch, slot)
		if kind == record.Text {
			value = bytes.TrimSpace(value)
		}
		dst = appendTyped(dst, record.Slot{Path: r.Shape.Slots[slot].Path, Kind: kind}, value)
	}
	for i, m := range members {
		if m.slot == record.NoSlot {
			continue
		}
		dst = appendKey(dst, m.key)
		start, several := len(dst), false
		appendValue(m.slot)
		for j := i + 1; j < min(len(members), i+maxRepeatDistance); j++ {
			if members[j].key == m.key && members[j].slot != record.NoSlot {
				dst, several = append(dst, ','), true
				appendValue(members[j].slot)
				members[j].slot = record.NoSlot
			}
		}
		if several {
			dst = append(slices.Insert(dst, start, '['), ']')
		}
	}
	return dst
}

// maxRepeatDistance keeps a line of a million values from costing their square. A key that comes back later is written again.
const maxRepeatDistance = 1000

// memberKey returns the key under which a value is exported, or "" where another member stands for it.
func memberKey(r *record.Record, slot int) string {
	s, roles := r.Shape.Slots[slot], r.Roles
	switch {
	case s.Kind != record.Text:
	case s.Path != "" || slot == int(roles.Message):
		return ""
	case slot == 0:
		return prefixKey
	default:
		return textKey
	}
	switch s.Path {
	case "timestamp", "level", "message":
		if slot == int(roles.Time) || slot == int(roles.Level) || slot == int(roles.Message) {
			return ""
		}
		return "_" + s.Path
	}
	return s.Path
}

// place is where an object lies in a record.
type place struct{ start, firstSlot, endSlot int }

// findObject returns the JSON object in a record, or nil.
func findObject(r *record.Record) ([]byte, place) {
	if r.Shape.Syntax != record.Object && r.Shape.Syntax != record.Console {
		return nil, place{}
	}
	gaps := r.Shape.Gaps
	first, last := slices.IndexFunc(gaps, func(gap string) bool { return strings.Contains(gap, "{") }), len(gaps)-1
	for last > first && !strings.Contains(gaps[last], "}") {
		last--
	}
	if first < 0 {
		return nil, place{}
	}
	gapStart := func(gap int) int {
		if gap == 0 {
			return 0
		}
		return int(r.Spans[gap-1].End)
	}
	start, end := gapStart(first)+strings.IndexByte(gaps[first], '{'), gapStart(last)+strings.LastIndexByte(gaps[last], '}')+1
	object := r.Line[start:max(start, end)]
	if !isObject(object) {
		if object = respell(r, first, last); !isObject(object) {
			return nil, place{}
		}
	}
	return object, place{start, first, last}
}

func isObject(text []byte) bool {
	value := jsontext.Value(text)
	return value.Kind() == '{' && value.IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// respell makes JSON of an object that is almost JSON, and that lies between two gaps. A NaN becomes a string.
func respell(r *record.Record, first, last int) (object []byte) {
	var scratch []byte
	for i := first; i < last; i++ {
		object = append(object, r.Shape.Gaps[i]...)
		switch kind, value := r.Shape.Slots[i].Kind, r.Value(&scratch, i); {
		case kind == record.Literal && syntax.NonFinite(value) && !bytes.HasSuffix(bytes.TrimRight(object, ":[, "), []byte(`\"`)):
			object = appendString(object, value)
		default:
			object = kind.Encode(object, string(value))
		}
	}
	object = append(object, r.Shape.Gaps[last]...)
	object = object[bytes.IndexByte(object, '{'):]
	return syntax.DropStrayCommas(object[:bytes.LastIndexByte(object, '}')+1])
}
