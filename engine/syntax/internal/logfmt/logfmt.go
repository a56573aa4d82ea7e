// Package logfmt scans lines of key=value pairs.
package logfmt

import (
	"bytes"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/draft"
)

const (
	maxKeyBytes = 128
	maxValues   = 10_000 // the rest of a longer line is kept as text
)

// Scan reads a line that begins with a pair, and in which other words are rare or the message is in quotes.
func Scan(d *draft.Draft, line []byte) bool {
	start := draft.BlanksEnd(line, 0)
	if !beginsName(draft.Peek(line, start)) {
		return false
	}
	equals := keyEnd(line, start)
	if draft.Peek(line, equals) != '=' {
		return false
	}
	pairs, words := Pairs(d, line, start)
	if next := draft.Peek(line, equals+1); pairs == 1 && (next == 0 || next == '=') {
		return false // base64 ends so
	}
	if line[start] == 't' && draft.Has(line, start, "type=") {
		auditTime(d, line, draft.WordEnd(line, start))
	}
	return pairs > 2*words || bytes.Contains(line, []byte(` msg="`))
}

// auditTime reads the time that Linux's audit log puts inside its second pair.
func auditTime(d *draft.Draft, line []byte, at int) {
	const opening = " msg=audit("
	if draft.Has(line, at, opening) {
		stamp, _ := d.Times.At(line[at+len(opening):])
		d.Facts.SetTime(stamp)
	}
}

func beginsName(b byte) bool { return draft.IsLetter(b) || b == '_' || b == '@' || b >= 0x80 }

// Pairs adds all that the line has from a place on. It counts the pairs, and the other words, which it keeps as text.
func Pairs(d *draft.Draft, line []byte, at int) (pairs, words int) {
	for at = draft.BlanksEnd(line, at); at < len(line); at = draft.BlanksEnd(line, at) {
		if pairs+words == maxValues {
			d.Text("", at, len(line))
			break
		}
		if key, equals := keyAt(line, at); equals > 0 {
			at = value(d, line, key, equals+1)
			pairs++
			continue
		}
		end := draft.WordEnd(line, at)
		d.Text("", at, end)
		at = end
		words++
	}
	return pairs, words
}

// keyAt returns the key that begins at a place, and where its equals sign is, or 0.
// Go's slog puts a key that has spaces in quotes.
func keyAt(line []byte, at int) (key record.Span, equals int) {
	end := keyEnd(line, at)
	if end > at && draft.Peek(line, end) == '=' {
		return draft.Span(at, end), end
	}
	if line[at] == '"' {
		if end = draft.QuoteEnd(line[:min(len(line), at+maxKeyBytes)], at+1); end > at+1 && draft.Peek(line, end+1) == '=' {
			return draft.Span(at+1, end), end + 1
		}
	}
	return key, 0
}

func keyEnd(line []byte, at int) int {
	for line = line[:min(len(line), at+maxKeyBytes)]; at < len(line); at++ {
		if b := line[at]; b <= '=' && (b <= ' ' || b == '=' || b == '"') {
			break
		}
	}
	return at
}

// value adds the value that begins at a place, and returns its end.
func value(d *draft.Draft, line []byte, key record.Span, at int) int {
	end := len(line) // where a quote is never closed, the line was cut short
	if draft.Peek(line, at) != '"' {
		end = draft.WordEnd(line, at)
	} else if quote := draft.QuoteEnd(line, at+1); quote >= 0 {
		if end = draft.WordEnd(line, quote); end == quote+1 {
			d.Quoted("", key, at+1, quote)
			return end
		}
	}
	d.Add("", key, record.Bare, at, end)
	return end
}
