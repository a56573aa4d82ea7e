package object

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/shardlog/shardlog/engine/record"
)

// OpenTelemetry writes attributes as a list of keys and typed values:
//
//	[{"key":"http.status","value":{"intValue":"200"}}]           in OTLP
//	[{"Key":"http.status","Value":{"Type":"Int64","Value":200}}] from the Go SDK's exporter
//
// The key and the type become part of the gap, and the value is a field under the key's name.

// typedPath reports whether the value that d is about to read is such a list, or a typed body.
// It returns the path that the value's names are added to.
func (l *learner) typedPath(d *jsontext.Decoder, path record.Span) (record.Span, bool) {
	switch string(l.paths[path.Start:path.End]) {
	case "attributes", "resource.attributes", "scope.attributes", "Attributes", "Resource", "Scope.Attributes":
		words := firstWords(d.UnreadBuffer(), ":[{")
		return record.Span{}, words[0] == "key" || words[0] == "Key"
	case "body", "Body":
		words := firstWords(d.UnreadBuffer(), ":{")
		return path, isTypedKey(words[0]) || words[0] == "Type" && isTypeName(words[1])
	}
	return path, false
}

// firstWords returns the first two strings of a text that begins with some marks, space aside.
func firstWords(text []byte, marks string) (words [2]string) {
	const enough = 64
	for i := range len(marks) {
		var found bool
		if text, found = bytes.CutPrefix(bytes.TrimLeft(text, space), []byte(marks[i:i+1])); !found {
			return words
		}
	}
	text = bytes.TrimLeft(text, space)
	parts := bytes.SplitN(text[:min(len(text), enough)], []byte(`"`), 5)
	for i := 0; i < len(words) && 2*i+2 < len(parts) && len(parts[0]) == 0; i++ {
		words[i] = string(parts[2*i+1])
	}
	return words
}

func isTypedKey(key string) bool {
	switch key {
	case "stringValue", "boolValue", "intValue", "doubleValue", "bytesValue", "arrayValue", "kvlistValue":
		return true
	}
	return false
}

func isTypeName(name string) bool {
	switch name {
	case "Empty", "Bool", "Float64", "Int64", "String", "Bytes", "Slice", "Map",
		"EMPTY", "BOOL", "FLOAT64", "INT64", "STRING", "BYTESLICE", "SLICE", "MAP", "BOOLSLICE", "FLOAT64SLICE", "INT64SLICE", "STRINGSLICE":
		return true
	}
	return false
}

// typed reads a list of attributes, one of its elements, or a typed value.
func (l *learner) typed(d *jsontext.Decoder, path record.Span, base int, quoted record.Kind, isElement bool) error {
	kind := d.PeekKind()
	if kind != '{' && kind != '[' {
		return l.value(d, path, base, quoted)
	}
	if err := enter(d); err != nil {
		return err
	}
	for first := true; d.PeekKind() != '}' && d.PeekKind() != ']'; first = false {
		var err error
		if kind == '[' {
			err = l.typed(d, path, base, quoted, true)
		} else {
			path, err = l.typedMember(d, path, base, quoted, first && isElement)
		}
		if err != nil {
			return err
		}
	}
	_, err := d.ReadToken()
	return err
}

// typedMember returns the path of the members after this one.
func (l *learner) typedMember(d *jsontext.Decoder, path record.Span, base int, quoted record.Kind, mayName bool) (record.Span, error) {
	raw, err := d.ReadValue()
	if err != nil {
		return path, err
	}
	key, nested, isString := string(raw[1:len(raw)-1]), path.End > path.Start, d.PeekKind() == '"'
	switch {
	case mayName && isString && (key == "key" || key == "Key"):
		if raw, err = d.ReadValue(); err != nil {
			return path, err
		}
		if l.readsMasked && bytes.IndexByte(raw, '?') >= 0 { // a flaw in the name would become part of the shape
			return path, errNotObject
		}
		return l.child(path, nested, raw[1:len(raw)-1]), nil
	case !nested:
	case key == "Type" && isString:
		if isTypeName(firstWords(d.UnreadBuffer(), ":")[0]) {
			return path, d.SkipValue()
		}
		l.uncacheable = true
	case key == "intValue" && isString:
		return path, l.quotedNumber(d, path, base, quoted)
	case isTypedKey(key) || key == "value" || key == "values" || key == "Value":
		return path, l.typed(d, path, base, quoted, false)
	}
	return path, l.value(d, l.child(path, nested, []byte(key)), base, quoted)
}

// quotedNumber reads an integer that protobuf's JSON writes as a string, lest it be rounded.
func (l *learner) quotedNumber(d *jsontext.Decoder, path record.Span, base int, quoted record.Kind) error {
	raw, err := d.ReadValue()
	if err != nil {
		return err
	}
	if len(l.spans) >= maxValues {
		return ErrTooWide
	}
	end, kind := base+int(d.InputOffset())-1, record.Literal
	if literalEnd(raw, 1) != len(raw)-1 {
		kind, l.uncacheable = quoted, true
	}
	l.add(path, kind, end-len(raw)+len(`""`), end)
	return nil
}
