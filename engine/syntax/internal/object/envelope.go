package object

import (
	"bytes"
	"unicode/utf8"

	"github.com/shardlog/shardlog/engine/record"
)

// wrapping says whether a string may hold a record of its own, whose fields then go by their own names.
type wrapping uint8

const (
	wrapsNothing wrapping = iota
	wrapsLine             // Docker's, which keeps the line's end
	wrapsMessage          // a shipper's, where most values are ordinary messages
)

func wrappingOf(path string, format1 bool) wrapping {
	switch path {
	case record.WrapperSlot().Path:
		return wrapsLine
	case "message", "MESSAGE", "Message", "@message", "short_message", "jsonPayload.message", "jsonPayload.MESSAGE", "jsonPayload.log", "textPayload", "body":
		if !format1 {
			return wrapsMessage
		}
	}
	return wrapsNothing
}

// opens reports whether a string's raw text begins like an object. A template such as "{User} left" does not.
func (w wrapping) opens(raw []byte) bool {
	if w == wrapsNothing || len(raw) == 0 || raw[0] != '{' {
		return false
	}
	return w == wrapsLine || hasAt(raw, 1, `\`) || hasAt(raw, 1, ` \`)
}

func (l *learner) inMessage() bool {
	return l.wrapped != record.Span{} && l.wrapperPath != record.WrapperSlot().Path
}

const space = " \t\r\n"

// trimLineEnd leaves the line end that a wrapper keeps to the gap, so that the value is the line.
func trimLineEnd(raw []byte) []byte {
	for _, end := range [...]string{`\n`, `\r`} {
		rest, found := bytes.CutSuffix(raw, []byte(end))
		if escaped := (len(rest)-len(bytes.TrimRight(rest, `\`)))%2 == 1; found && !escaped {
			raw = rest
		}
	}
	return raw
}

// unwrap adds the values of the object that raw spells, if it does. Raw lies at base in the line.
func (l *learner) unwrap(raw []byte, base int) bool {
	first := len(l.spans)
	l.unwrapped = append(l.unwrapped[:0], record.String.Decode(&l.key, raw)...)
	if l.wrapped != (record.Span{}) || l.document(&l.inner, l.unwrapped, 0, record.Wrapped) != nil || !l.rebase(first, raw, base) {
		l.spans, l.values = l.spans[:first], l.values[:first]
		return false
	}
	l.wrapped = record.Span{Start: uint32(first), End: uint32(len(l.spans))}
	return true
}

// rebase turns places in the unescaped text into places in the line. It fails where there is no value,
// or a literal is spelled with escapes, which its kind could not decode.
func (l *learner) rebase(first int, raw []byte, base int) bool {
	at, unescaped := 0, uint32(0)
	place := func(target uint32) uint32 {
		for unescaped < target {
			if raw[at] != '\\' {
				at, unescaped = at+1, unescaped+1
				continue
			}
			r, size := record.Escape(raw[at:])
			at, unescaped = at+size, unescaped+uint32(utf8.RuneLen(r))
		}
		return uint32(base + at)
	}
	for i := first; i < len(l.spans); i++ {
		inner := l.spans[i]
		outer := record.Span{Start: place(inner.Start), End: place(inner.End)}
		if l.values[i].kind == record.Literal && outer.End-outer.Start != inner.End-inner.Start {
			return false
		}
		l.spans[i] = outer
	}
	return len(l.spans) > first
}

// Start returns where a line's object may begin: 0, or the end of a short prefix. Else it returns -1.
func Start(line []byte) int {
	if len(line) > 0 && line[0] == '{' {
		return 0
	}
	if rest := bytes.TrimLeft(line, space); len(rest) > 0 && rest[0] == '{' {
		return 0
	}
	brace := bytes.IndexByte(line[:min(len(line), maxPrefixBytes+1)], '{')
	if brace < 0 || !bytes.HasPrefix(bytes.TrimLeft(line[brace+1:], space), []byte(`"`)) || !bytes.HasSuffix(bytes.TrimRight(line, space), []byte("}")) {
		return -1
	}
	return brace
}
