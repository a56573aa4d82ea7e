// Package sentence finds the fields inside a program's own words: key=value pairs, the client's address,
// and a web request.
package sentence

import (
	"bytes"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/draft"
)

// Message adds the rest of the line as its message, and derives the fields in it.
func Message(d *draft.Draft, line []byte, start int) Found {
	if start >= len(line) {
		return Found{}
	}
	d.Roles.Message = d.Text(draft.MessageLabel, start, len(line))
	found := Fields(d, line, start)
	if found.Pairs == 0 && !found.Client {
		found.Request = request(d, line, start)
	}
	if found.OnlyPairs && found.message != record.NoSlot { // a program that writes logfmt, behind another's header
		d.Roles.Message = found.message
	}
	return found
}

// Found is what there was in a text.
type Found struct {
	Pairs      int
	EndsInPair bool
	OnlyPairs  bool
	Client     bool
	Request    bool

	message int32 // the pair whose key is msg or message
}

// Fields derives the fields that lie between start and the end of line.
func Fields(d *draft.Draft, line []byte, start int) Found {
	found := Pairs(d, line, start)
	found.Client = client(d, line, start)
	return found
}

// clientWords stand before a client's address. The surest comes first.
var clientWords = [...][]byte{[]byte("client"), []byte("rhost"), []byte("from"), []byte("Client")}

// client derives the field client, unless a pair is that field already.
func client(d *draft.Draft, line []byte, start int) bool {
	if !mayHoldAddress(line[start:]) {
		return false
	}
	for i, word := range clientWords {
		for at := start; ; {
			distance := bytes.Index(line[at:], word)
			if distance < 0 {
				break
			}
			before := draft.Peek(line, at+distance-1)
			at += distance + len(word)
			if from, to := addressAfter(line, at); to > from && !draft.IsLetter(before) {
				if isPair := i == 0 && line[at] == '=' && isBoundary(before); !isPair || line[from-1] == '[' {
					d.Derive("client", record.Span{}, record.Bare, from, to)
				}
				return true
			}
		}
	}
	return false
}

// mayHoldAddress spares most messages the searches.
func mayHoldAddress(text []byte) bool {
	for rest := text; ; {
		point := bytes.IndexByte(rest, '.')
		if point < 0 {
			return bytes.Count(text, []byte(":")) >= 2
		}
		if rest = rest[point+1:]; len(rest) > 0 && draft.IsDigit(rest[0]) {
			return true
		}
	}
}

// addressAfter finds the address that follows a word, without its port.
func addressAfter(line []byte, wordEnd int) (start, end int) {
	const maxMarks, maxBytes = 4, 64
	if draft.Has(line, wordEnd, " ip") || draft.Has(line, wordEnd, " IP") {
		wordEnd += len(" IP")
	}
	start = wordEnd
	for start < wordEnd+maxMarks && isLeadIn(line, start) {
		start++
	}
	start = afterHostName(line, start)
	digits := false
	for end = start; end < min(len(line), start+maxBytes); end++ {
		b := line[end]
		if !draft.IsDigit(b) && (b|0x20)-'a' > 'f'-'a' && b != '.' && b != ':' {
			break
		}
		digits = digits || draft.IsDigit(b)
	}
	address := bytes.TrimRight(line[start:end], ".:")
	if start == wordEnd || !digits || len(address) == end-start && draft.IsLetter(draft.Peek(line, end)) || !record.LooksLikeAddress(address) {
		return 0, 0
	}
	return start, start + len(record.Address(address))
}

// afterHostName passes over the name in "mail.example.com[192.0.2.4]", as mail servers write a client.
func afterHostName(line []byte, start int) int {
	const maxNameBytes = 253
	at := start
	for at < min(len(line), start+maxNameBytes) && isInKey(line[at]) {
		at++
	}
	if at > start && draft.IsLetter(line[at-1]) && draft.Peek(line, at) == '[' {
		return at + 1
	}
	return start
}

func isLeadIn(line []byte, at int) bool {
	switch draft.Peek(line, at) {
	case ' ', '=', '"', '\'', '[', '(', '/':
		return true
	case ':':
		return draft.Peek(line, at+1) != ':'
	}
	return false
}
