package importer

import (
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// maxGap bounds the white space between the tokens that open a document.
const maxGap = 4 << 10

// have reads until n bytes are unread, or there are no more.
func (s *scanner) have(n int) bool {
	for len(s.buf)-s.pos < n {
		if !s.fill() {
			return false
		}
	}
	return true
}

func (s *scanner) pastSpace(at int) int {
	for limit := at + maxGap; at < limit && s.have(at+1) && isSpace(s.buf[s.pos+at]); {
		at++
	}
	return at
}

// match looks for tokens from pos+at on, with any white space before each; "a|b" is either.
// It returns where they end, or 0, and then whether more text could still make them match.
func (s *scanner) match(at int, tokens ...string) (end int, undecided bool) {
	for _, choices := range tokens {
		at = s.pastSpace(at)
		length := 0
		for token := range strings.SplitSeq(choices, "|") {
			n := 0
			for n < len(token) && s.have(at+n+1) && s.buf[s.pos+at+n] == token[n] {
				n++
			}
			if n == len(token) {
				length = n
				break
			}
			undecided = undecided || s.pos+at+n == len(s.buf)
		}
		if length == 0 {
			return 0, undecided
		}
		at, undecided = at+length, false
	}
	return at, false
}

// documentReader shows a scanner's unread text to a JSON decoder, without consuming it.
type documentReader struct {
	scanner     *scanner
	read, limit int
	decoder     jsontext.Decoder
	compact     jsontext.Value
}

func (r *documentReader) Read(p []byte) (int, error) {
	s := r.scanner
	if r.read > r.limit {
		return 0, errPastLimit
	}
	if !s.have(r.read + 1) {
		return 0, io.EOF
	}
	// The decoder's buffer fits its largest value so far: do not fill it for each small one.
	n := copy(p[:min(len(p), r.read+1<<10)], s.buf[s.pos+r.read:])
	r.read += n
	return n, nil
}

// value returns the text from pos to the end of the JSON value there.
// If the text stops first, the error is io.ErrUnexpectedEOF.
func (s *scanner) value(limit int) ([]byte, error) {
	if s.documents == nil {
		s.documents = &documentReader{scanner: s}
	}
	r := s.documents
	r.read, r.limit = 0, limit
	r.decoder.Reset(r, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if _, err := r.decoder.ReadValue(); err != nil {
		return nil, err
	}
	return s.buf[s.pos : s.pos+int(r.decoder.InputOffset())], nil
}
