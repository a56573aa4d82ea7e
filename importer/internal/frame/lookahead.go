package frame

import (
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/shardlog/shardlog/engine/syntax"
)

// maxGap bounds the white space between the tokens that open a document.
const maxGap = 4 << 10

func (f *Framer) pastSpace(at int) int {
	for limit := at + maxGap; at < limit && f.have(at+1) && isSpace(f.buf[f.pos+at]); {
		at++
	}
	return at
}

// match looks for tokens from pos+at on, with any white space before each; "a|b" is either.
// It returns where they end, or 0, and then whether more text could still make them match.
func (f *Framer) match(at int, tokens ...string) (end int, undecided bool) {
	for _, choices := range tokens {
		at = f.pastSpace(at)
		length := 0
		for token := range strings.SplitSeq(choices, "|") {
			n := 0
			for n < len(token) && f.have(at+n+1) && f.buf[f.pos+at+n] == token[n] {
				n++
			}
			if n == len(token) {
				length = n
				break
			}
			undecided = undecided || f.pos+at+n == len(f.buf)
		}
		if length == 0 {
			return 0, undecided
		}
		at, undecided = at+length, false
	}
	return at, false
}

// documentReader shows a framer's unread text to a JSON decoder, without consuming it.
type documentReader struct {
	framer      *Framer
	from, limit int
	read        int // after a failure, how far the value reached
	decoder     jsontext.Decoder
	compact     []byte
}

func (r *documentReader) Read(p []byte) (int, error) {
	f := r.framer
	if r.read > r.limit {
		return 0, errPastLimit
	}
	if !f.have(r.from + r.read + 1) {
		return 0, io.EOF
	}
	// The decoder's buffer fits its largest value so far: do not fill it for each small one.
	n := copy(p[:min(len(p), r.read+1<<10)], f.buf[f.pos+r.from+r.read:])
	r.read += n
	return n, nil
}

// value returns the JSON value at pos+at, which may be an object with flaws.
// If the text stops first, the error is io.ErrUnexpectedEOF.
func (f *Framer) value(at, limit int) ([]byte, error) {
	if f.documents == nil {
		f.documents = &documentReader{framer: f}
	}
	r := f.documents
	r.from, r.read, r.limit = at, 0, limit
	r.decoder.Reset(r, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	_, err := r.decoder.ReadValue()
	if err == nil {
		return f.buf[f.pos+at:][:r.decoder.InputOffset()], nil
	}
	if errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	}
	broken, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, errPastLimit) {
		return nil, err
	}
	r.read = int(broken.ByteOffset)
	length, err := f.flawedObject(at, limit)
	if r.read = max(r.read, length); err != nil {
		return nil, err
	}
	value := f.buf[f.pos+at:][:length]
	if r.compact = appendCompact(r.compact[:0], value); !syntax.IsObject(r.compact) {
		return nil, errBroken
	}
	return value, nil
}
