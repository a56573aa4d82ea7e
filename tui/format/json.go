package format

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax"
)

// AppendEntries appends entries as the JSON list of a page. Each has its id, time, instance and
// roles, and as record its own object, or its line as a string where that is not JSON.
// With fields, a record has only those. An object also gets the fields that stages added.
func AppendEntries(dst []byte, entries []entry.Entry, fields []string, added ...string) []byte {
	dst = append(dst, '[')
	for i, e := range entries {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendEntry(dst, e, fields, added)
	}
	return append(dst, ']')
}

func appendEntry(dst []byte, e entry.Entry, fields, added []string) []byte {
	dst = strconv.AppendUint(append(dst, `{"id":"`...), e.ID, 10)
	dst = appendTimestamp(append(dst, `",`...), e)
	dst = appendMember(dst, "origin", e.Origin)
	dst = appendMember(dst, "instance", e.Instance)
	dst = appendMember(dst, "level", e.Level.String())
	dst = appendMember(dst, "userId", e.User)
	dst = appendMember(dst, "ipAddress", e.IP)
	dst = appendMember(dst, "message", e.Message)
	dst = append(dst, `,"record":`...)
	switch {
	case len(fields) > 0:
		dst = appendPicked(dst, newPicker(e, time.UTC), fields)
	case e.JSON:
		dst = append(dst, withAdded(e.Line, e, added)...)
	default:
		dst = appendString(dst, e.Line)
	}
	return append(dst, '}')
}

func (w *Writer) writeJSON(e entry.Entry) error {
	object := e.Line
	switch {
	case len(w.options.Fields) > 0:
		w.line = appendPicked(w.line[:0], newPicker(e, w.options.Zone), w.options.Fields)
		object = w.line
	case !e.JSON:
		w.line = appendObject(w.line[:0], e)
		object = w.line
	}
	if len(w.options.Fields) == 0 && (e.JSON || len(w.options.Added) > 0 && e.Split.Shape.Syntax == record.Object) {
		object = withAdded(object, e, w.options.Added)
	}
	if w.options.Terminal {
		object = AppendPrintableJSON(nil, object)
	}
	return w.writeLine(object)
}

// withAdded returns an entry's object with those of the named fields that it has beside its line.
func withAdded(object []byte, e entry.Entry, names []string) []byte {
	if len(names) == 0 {
		return object
	}
	r := e.Record()
	open := bytes.TrimSpace(slices.Clone(object[:bytes.LastIndexByte(object, '}')]))
	for slot := r.Shape.Inline(); slot < len(r.Spans); slot++ {
		if s := r.Shape.Slots[slot]; s.Kind == record.Bare && slices.Contains(names, s.Path) {
			open = appendTyped(appendKey(open, s.Path), s, r.Raw(slot))
		}
	}
	return append(open, '}')
}

// appendPicked makes a flat object of the named fields. Several values at one path make an array.
func appendPicked(dst []byte, p *picker, names []string) []byte {
	var paths []string
	values := map[string][]record.Field{}
	for _, name := range names {
		earlier := len(paths)
		for _, f := range p.pick(name) {
			if values[f.Path] == nil {
				paths = append(paths, f.Path)
			} else if slices.Contains(paths[:earlier], f.Path) {
				continue // as with the names http and http.status
			}
			values[f.Path] = append(values[f.Path], f)
		}
	}
	dst = append(dst, '{')
	for _, path := range paths {
		dst = appendValues(appendKey(dst, path), values[path])
	}
	return append(dst, '}')
}

func appendValues(dst []byte, values []record.Field) []byte {
	if len(values) == 1 {
		return appendTyped(dst, values[0].Slot, []byte(values[0].Value))
	}
	dst = append(dst, '[')
	for i := range values {
		dst = append(appendValues(dst, values[i:i+1]), ',')
	}
	return append(dst[:len(dst)-1], ']')
}

// appendTyped keeps a JSON value's type. A value of another syntax is a number where that loses nothing.
func appendTyped(dst []byte, slot record.Slot, value []byte) []byte {
	if slot.Kind == record.Literal && !syntax.NonFinite(value) || slot.Kind == record.Bare && isQuantity(slot.Path, value) {
		return append(dst, value...)
	}
	return appendString(dst, value)
}

// isQuantity refuses 007, 1e5, what a float would round, and the version 1.10.
func isQuantity(path string, value []byte) bool {
	const maxBytes = 15
	if len(value) == 0 || len(value) > maxBytes || len(bytes.Trim(value, "-.0123456789")) > 0 {
		return false
	}
	return jsontext.Value(value).IsValid() && !strings.Contains(strings.ToLower(path), "version")
}

func appendTimestamp(dst []byte, e entry.Entry) []byte {
	return append(e.Time().AppendFormat(append(dst, `"timestamp":"`...), time.RFC3339Nano), '"')
}

// appendMember adds to an open object, unless the value is empty.
func appendMember(dst []byte, key, value string) []byte {
	if value == "" {
		return dst
	}
	return appendString(appendKey(dst, key), value)
}

func appendKey(dst []byte, key string) []byte {
	if dst[len(dst)-1] != '{' {
		dst = append(dst, ',')
	}
	return append(appendString(dst, key), ':')
}

func appendString[Bytes string | []byte](dst []byte, text Bytes) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // the error only says that invalid UTF-8 became U+FFFD
	return dst
}
