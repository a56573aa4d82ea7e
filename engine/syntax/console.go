package syntax

import (
	"bytes"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/record"
)

// emptyExtra is what Monolog writes after a record's context.
const emptyExtra = " []"

var emptyExtraShape = &record.Shape{Gaps: []string{emptyExtra}}

// endingInObject returns nil unless the line ends in a JSON object.
func (p *Parser) endingInObject(line []byte) *Parsed {
	text, hasExtra := bytes.CutSuffix(line, []byte(emptyExtra))
	if !p.allowed.has(record.Object) || !endsInBrace(text) {
		return nil
	}
	if p.allowed.has(record.Console) {
		if r := p.console(text); r != nil && hasExtra {
			return p.concat(line, r, p.fixed(line[len(text):], emptyExtraShape), record.Console)
		} else if r != nil {
			return r
		}
	}
	return p.object(line)
}

func endsInBrace(text []byte) bool {
	end := len(text)
	for end > 0 && text[end-1] <= ' ' {
		end--
	}
	return end > 0 && text[end-1] == '}'
}

// console returns nil unless a line has a time or a level, maybe a message, and then an object.
func (p *Parser) console(line []byte) *Parsed {
	const maxTries = 3 // the message may have objects in it too
	for at, tries := 0, 0; tries < maxTries; tries++ {
		distance := bytes.Index(line[at:], []byte(`{"`))
		if distance < 0 {
			return nil
		}
		at += distance
		if fields := p.object(line[at:]); fields != nil {
			return p.withWords(line, at, fields)
		}
		at, p.tooBig = at+1, nil // an object that is past a limit is only text here
	}
	return nil
}

// withWords combines the object that begins at a place of the line with the text before it.
func (p *Parser) withWords(line []byte, at int, fields *Parsed) *Parsed {
	head := p.text(line[:at], len(bytes.TrimRight(line[:at], " \t")))
	if head == nil || !head.Stamp.Found() && head.Level == entry.NoLevel {
		return nil
	}
	if !head.Stamp.Found() && !fields.Stamp.Found() && fields.UnreadTime == record.NoSlot && p.names.Time == "" {
		head.SetTime(p.finder.Times.InPrefix(line[:at]))
	}
	// Where the program has words of its own, the object holds only its attributes.
	if head.Roles.Message != record.NoSlot && (fields.Roles.Message == record.NoSlot || !isLabel(head.Raw(int(head.Roles.Message)))) {
		if p.names.Message == "" {
			fields.Roles.Message = record.NoSlot
		}
		if p.names.Time == "" && head.Stamp.Found() {
			fields.dropTime()
		}
		if p.names.Level == "" && head.Level != entry.NoLevel {
			fields.Level = entry.NoLevel
		}
	}
	return p.concat(line, head, fields, record.Console)
}

// isLabel tells a logger's name, as in "[main] shop.Cart -", from a message.
func isLabel(words []byte) bool {
	return bytes.HasSuffix(words, []byte(" -")) || bytes.HasSuffix(words, []byte(" :")) || bytes.HasSuffix(words, []byte("]")) ||
		bytes.HasSuffix(words, []byte("|")) || string(words) == "@cee:"
}
