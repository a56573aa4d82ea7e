package multiline

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/draft"
)

// maxPathBytes bounds the nesting of a printed object too.
const maxPathBytes = 512

// nodeObject reads an object as console.log prints it, which is how Node's OpenTelemetry exporter writes a record.
func nodeObject(d *draft.Draft, text []byte) bool {
	p := printed{d: d, text: text}
	if !p.object("") || p.values == 0 {
		return false
	}
	if p.skip("\n") {
		d.Field(record.ContinuationPath, p.at, len(text))
		return true
	}
	return p.at == len(text)
}

// printed is a place in such an object.
type printed struct {
	d      *draft.Draft
	text   []byte
	at     int
	values int
}

func (p *printed) skip(word string) bool {
	found := draft.Has(p.text, p.at, word)
	if found {
		p.at += len(word)
	}
	return found
}

func (p *printed) skipAny(marks string) {
	p.at = len(p.text) - len(bytes.TrimLeft(p.text[p.at:], marks))
}

// object reads from an opening brace to its closing one. The paths of its members begin with parent.
func (p *printed) object(parent string) bool {
	for p.skip("{"); len(parent) <= maxPathBytes; {
		if p.skipAny(", \n"); p.skip("}") {
			return true
		}
		key, ok := p.key()
		if !ok || !p.value(parent, key, 0) {
			break
		}
	}
	return false
}

// key reads `name: ` or `'service.name': `. A key in double quotes is that of broken JSON.
func (p *printed) key() (key record.Span, ok bool) {
	start, marks, closing := p.at, " \n\":", ": "
	if p.skip("'") {
		start, marks, closing = p.at, "\n'", "': "
	}
	p.at += max(bytes.IndexAny(p.text[p.at:], marks), 0)
	key = draft.Span(start, p.at)
	return key, p.at > start && p.at-start <= maxPathBytes && p.skip(closing)
}

// value reads a member's value, which lies in so many arrays.
func (p *printed) value(parent string, key record.Span, arrays int) bool {
	if p.values++; p.values > maxValues || arrays > 1 {
		return false
	}
	switch {
	case draft.Peek(p.text, p.at) == '{':
		return p.object(parent + string(p.text[key.Start:key.End]) + ".")
	case p.skip("[ "), p.skip("[\n"):
		for p.skipAny(" \n"); !p.skip("]"); p.skipAny(", \n") {
			if !p.value(parent, key, arrays+1) {
				return false
			}
		}
		return true
	case isQuote(draft.Peek(p.text, p.at)):
		return p.quoted(parent, key)
	}
	start, end := p.at, p.wordEnd()
	if p.at = end; string(p.text[start:end]) != "undefined" {
		p.add(parent, key, start, end)
	}
	return end > start
}

// add spells the path out, since only the first element of an array has the key in the gap before it.
func (p *printed) add(parent string, key record.Span, start, end int) {
	p.d.Field(parent+string(p.text[key.Start:key.End]), start, end)
}

// wordEnd finds the end of a value such as 7, true or [Function: pay].
func (p *printed) wordEnd() int {
	end := p.at
	for ; end < len(p.text); end++ {
		if b := p.text[end]; b == ',' || b == '\n' || draft.Has(p.text, end, " }") || draft.Has(p.text, end, " ]") {
			break
		}
	}
	return end
}

func isQuote(b byte) bool { return strings.IndexByte("'\"`", b) >= 0 }

// quoted reads a string. Node prints a long one as its lines, with a plus sign after each.
func (p *printed) quoted(parent string, key record.Span) bool {
	start := p.at
	var value []byte
	for {
		quote := draft.Peek(p.text, p.at)
		if !isQuote(quote) {
			return false
		}
		for p.at++; draft.Peek(p.text, p.at) != quote; {
			if p.at >= len(p.text) {
				return false
			}
			value = p.appendCharacter(value)
		}
		if p.at++; !p.skip(" +\n") {
			break
		}
		p.skipAny(" ")
	}
	if len(value) == p.at-start-len("''") {
		p.add(parent, key, start+1, p.at-1)
		return true
	}
	p.d.Text(draft.RawLabel, start+1, p.at-1)
	p.d.Spell(parent, key, func(dst []byte) []byte { return append(dst, value...) })
	return true
}

func (p *printed) appendCharacter(dst []byte) []byte {
	if p.text[p.at] == '\\' {
		escape := string(p.text[p.at:min(len(p.text), p.at+len(`\u0000`))])
		if r, _, rest, err := strconv.UnquoteChar(escape, '\''); err == nil {
			p.at += len(escape) - len(rest)
			return utf8.AppendRune(dst, r)
		}
	}
	p.at++
	return append(dst, p.text[p.at-1])
}
