// Package capture cuts fields out of text by a pattern such as "for <who> from <address> ".
// It serves the --pattern of an import and the extract stage of a query.
package capture

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/shardlog/shardlog/engine/record"
)

// Skip is the name of a field that nobody wants.
const Skip = "_"

// Pattern is fields with fixed text between them. A field ends where the text after it first occurs,
// so a match never backs up. Spaces that pad a value are no part of it. A Pattern is safe for concurrent use.
type Pattern struct {
	source string
	names  []string
	texts  [][]byte // before each field, and after the last
}

// Compile reads a pattern. A < that does not begin <name> stands for itself.
func Compile(source string) (*Pattern, error) {
	p := &Pattern{source: source}
	var text []byte
	for rest := source; rest != ""; {
		name, isField := leadingField(rest)
		switch {
		case !isField:
			text, rest = append(text, rest[0]), rest[1:]
			continue
		case len(text) == 0 && len(p.names) > 0:
			return nil, fmt.Errorf("in the pattern %q, nothing says where <%s> begins; put the text that precedes it there", source, name)
		case name != Skip && slices.Contains(p.names, name):
			return nil, fmt.Errorf("the pattern %q has <%s> twice; rename one, or write <_> to skip it", source, name)
		}
		p.names, p.texts = append(p.names, name), append(p.texts, text)
		text, rest = nil, rest[len(name)+len("<>"):]
	}
	if len(p.names) == 0 {
		return nil, fmt.Errorf("the pattern %q has no field; name each in angle brackets, as in \"<time> [<level>] <message>\"", source)
	}
	p.texts = append(p.texts, text)
	return p, nil
}

func leadingField(text string) (name string, ok bool) {
	text, ok = strings.CutPrefix(text, "<")
	end := strings.IndexFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.-@", r)
	})
	if !ok || end <= 0 || text[end] != '>' {
		return "", false
	}
	return text[:end], true
}

// String returns the pattern as it was written.
func (p *Pattern) String() string { return p.source }

// Names returns the fields in order, with [Skip] for each <_>. The caller must not change them.
func (p *Pattern) Names() []string { return p.names }

// Find looks for the pattern anywhere in text, and appends a span for each name.
func (p *Pattern) Find(dst []record.Span, text []byte) ([]record.Span, bool) {
	at := bytes.Index(text, p.texts[0])
	if at < 0 {
		return dst, false
	}
	return p.cut(dst, text, at, p.texts[len(p.names)], nil)
}

// Match is [Pattern.Find] for a pattern that describes all of text. Unless it is nil, least says how
// much of the rest of the text a field takes in any case, so that a time may hold the space that also ends it.
func (p *Pattern) Match(dst []record.Span, text []byte, least func(field int, rest []byte) int) ([]record.Span, bool) {
	text, ends := bytes.CutSuffix(bytes.TrimRight(text, " "), bytes.TrimRight(p.texts[len(p.names)], " "))
	if !ends || !bytes.HasPrefix(text, p.texts[0]) {
		return dst, false
	}
	return p.cut(dst, text, 0, nil, least)
}

// cut reads the fields, where the pattern's first text lies at at. The last field ends at last, or with the text.
func (p *Pattern) cut(dst []record.Span, text []byte, at int, last []byte, least func(int, []byte) int) ([]record.Span, bool) {
	spans := dst
	for i := range p.names {
		start, after := at+len(p.texts[i]), p.texts[i+1]
		for start < len(text) && text[start] == ' ' {
			start++
		}
		if i == len(p.names)-1 {
			after = last
		}
		at = len(text)
		if len(after) > 0 {
			from := start
			if least != nil {
				from += least(i, text[start:])
			}
			distance := bytes.Index(text[from:], after)
			if distance < 0 {
				return dst, false
			}
			at = from + distance
		}
		end := start + len(bytes.TrimRight(text[start:at], " "))
		spans = append(spans, record.Span{Start: uint32(start), End: uint32(end)})
	}
	return spans, true
}
