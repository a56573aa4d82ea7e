package record

import (
	"bytes"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Kind says how a value is spelled.
type Kind uint8

// The kinds of value. Their numbers are part of the storage format.
const (
	Text    Kind = iota // as it stands, and no field: a sentence, or a prefix before a record
	Literal             // a JSON number, true, false or null; or NaN, Infinity or -Infinity
	String              // the inside of a JSON string, or of another with backslash escapes
	Wrapped             // the inside of a JSON string that is itself inside one: escaped twice
	Bare                // a field's text as it stands

	// Kinds is how many there are.
	Kinds = int(Bare) + 1
)

// Decode returns the text that a raw value stands for. That is raw itself when it holds no escape;
// otherwise it lies in *scratch, until that is used again. Invalid UTF-8 is kept as it is.
func (k Kind) Decode(scratch *[]byte, raw []byte) []byte {
	if k != String && k != Wrapped || bytes.IndexByte(raw, '\\') < 0 {
		return raw
	}
	text := appendUnescaped((*scratch)[:0], raw)
	if k == Wrapped {
		text = appendUnescaped(text[:0], text) // in place: no escape is shorter than its meaning
	}
	*scratch = text
	return text
}

// Encode appends text as a value of this kind spells it.
func (k Kind) Encode(dst []byte, text string) []byte {
	switch k {
	case Wrapped:
		return String.Encode(dst, string(String.Encode(nil, text)))
	case String:
		start := len(dst)
		dst, _ = jsontext.AppendQuote(dst, text) // its only error says that it replaced invalid UTF-8
		return append(dst[:start], dst[start+1:len(dst)-1]...)
	}
	return append(dst, text...)
}

func appendUnescaped(dst, raw []byte) []byte {
	for {
		plain := bytes.IndexByte(raw, '\\')
		if plain < 0 {
			return append(dst, raw...)
		}
		r, size := Escape(raw[plain:])
		if size == 0 {
			r, size = '\\', 1
		}
		dst = utf8.AppendRune(append(dst, raw[:plain]...), r)
		raw = raw[plain+size:]
	}
}

// Escape reads the JSON escape that begins raw. Its size is 0 when there is none.
func Escape(raw []byte) (r rune, size int) {
	if len(raw) < 2 {
		return 0, 0
	}
	if i := strings.IndexByte(`"\/bfnrt`, raw[1]); i >= 0 {
		return rune("\"\\/\b\f\n\r\t"[i]), 2
	}
	r, ok := codeUnit(raw)
	if !ok {
		return 0, 0
	}
	if !utf16.IsSurrogate(r) {
		return r, codeUnitSize
	}
	low, _ := codeUnit(raw[codeUnitSize:])
	if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
		return r, codeUnitSize
	}
	return r, 2 * codeUnitSize
}

const codeUnitSize = len(`\u0000`)

func codeUnit(raw []byte) (r rune, ok bool) {
	if len(raw) < codeUnitSize || raw[0] != '\\' || raw[1] != 'u' {
		return 0, false
	}
	for _, b := range raw[2:codeUnitSize] {
		switch {
		case isDigit(b):
			r = r<<4 | rune(b-'0')
		case isHexLetter(b):
			r = r<<4 | rune((b|0x20)-'a'+10)
		default:
			return 0, false
		}
	}
	return r, true
}

func isDigit(b byte) bool     { return b-'0' <= 9 }
func isHexLetter(b byte) bool { return (b|0x20)-'a' <= 'f'-'a' }
