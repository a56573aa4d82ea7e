package derived

import (
	"bytes"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/record"
)

// Past these limits a template's holes stay as they are written, since each may repeat a long value.
const (
	maxHoles         = 64
	maxRenderedBytes = 64 << 10
)

// Template is where a record of Serilog's holds its message template.
type Template struct {
	Rendered record.Slot // the derived slot that holds the result

	slot       int
	properties string // what the paths of the holes' values begin with
}

// FindTemplate looks among a shape's inline slots for a template that the logger did not render.
func FindTemplate(inline []record.Slot) (Template, bool) {
	index := func(path string) int {
		return slices.IndexFunc(inline, func(s record.Slot) bool { return s.Path == path })
	}
	for _, form := range [...]struct{ template, rendered, properties string }{{"@mt", "@m", ""}, {"MessageTemplate", "RenderedMessage", "Properties."}} {
		if slot := index(form.template); slot >= 0 && inline[slot].Kind != record.Literal && index(form.rendered) < 0 {
			return Template{record.Slot{Path: form.rendered, Kind: record.Bare}, slot, form.properties}, true
		}
	}
	return Template{}, false
}

// Append appends the message with its holes filled, as Serilog's console shows it. It reads only r's inline values.
func (t *Template) Append(dst []byte, r *record.Record) []byte {
	var decoded, scratch []byte
	text, start, formatted := r.Value(&decoded, t.slot), len(dst), 0
	for holes := 0; holes < maxHoles; {
		brace := bytes.IndexAny(text, "{}")
		if brace < 0 || brace == len(text)-1 {
			break
		}
		dst, text = append(dst, text[:brace]...), text[brace:]
		name, length, hasFormat := readHole(text)
		if length == 0 {
			dst, text = append(dst, text[0]), bytes.TrimPrefix(text[1:], text[:1]) // a doubled brace is one
			continue
		}
		before := len(dst)
		filled := false
		if holes++; hasFormat {
			dst, filled = appendRendering(dst, r, formatted, &scratch)
			formatted++
		}
		if !filled {
			dst, filled = t.appendProperty(dst, r, name, &scratch)
		}
		if !filled || len(dst)-start > maxRenderedBytes {
			dst = append(dst[:before], text[:length]...)
		}
		text = text[length:]
	}
	return append(dst, text...)
}

// readHole reads "{Name}", "{@Name}" or "{Name,8:0.00}". The length is 0 where text begins with no hole.
func readHole(text []byte) (name []byte, length int, hasFormat bool) {
	end := bytes.IndexAny(text[1:], "{}") + 1
	if text[0] != '{' || end <= 1 || text[end] != '}' {
		return nil, 0, false
	}
	name, _, hasFormat = bytes.Cut(bytes.TrimLeft(text[1:end], "@$"), []byte(":"))
	name, _, _ = bytes.Cut(name, []byte(","))
	if len(name) == 0 || bytes.ContainsAny(name, ` "`) {
		return nil, 0, false
	}
	return name, end + 1, hasFormat
}

// appendRendering appends what the logger made of the nth hole that has a format.
func appendRendering(dst []byte, r *record.Record, n int, scratch *[]byte) ([]byte, bool) {
	inline := r.Shape.Slots[:r.Shape.Inline()]
	first := slices.IndexFunc(inline, func(s record.Slot) bool { return s.Path == "@r" })
	if first < 0 || first+n >= len(inline) || inline[first+n].Path != "@r" {
		return dst, false
	}
	return append(dst, r.Value(scratch, first+n)...), true
}

// appendProperty appends a value, or the values of an array or an object in brackets.
func (t *Template) appendProperty(dst []byte, r *record.Record, name []byte, scratch *[]byte) ([]byte, bool) {
	start, values, brackets := len(dst), 0, ""
	for slot, s := range r.Shape.Slots[:r.Shape.Inline()] {
		path, isProperty := strings.CutPrefix(s.Path, t.properties)
		if !isProperty || len(path) < len(name) || path[:len(name)] != string(name) {
			continue
		}
		member, isNested := strings.CutPrefix(path[len(name):], ".")
		if !isNested && member != "" {
			continue
		}
		if values++; values > 1 {
			dst = append(dst, ", "...)
		}
		if isNested {
			dst, brackets = append(append(dst, member...), ": "...), "{}"
		} else if values > 1 && brackets == "" {
			brackets = "[]"
		}
		dst = append(dst, r.Value(scratch, slot)...)
	}
	if brackets != "" {
		dst = append(slices.Insert(dst, start, brackets[0]), brackets[1])
	}
	return dst, values > 0
}
