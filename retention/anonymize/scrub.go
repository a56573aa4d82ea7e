package anonymize

import (
	"bytes"
	"cmp"
	"slices"
)

// edit replaces text[start:end].
type edit struct {
	start, end int
	with       string
}

// scrubber finds personal data in free text.
type scrubber struct {
	ids    [][]byte
	edits  []edit
	layers [maxLayers]layer
	depth  int // how many of the layers the last text had
}

// hints are the bytes of a text that some finder needs. Most texts have none.
type hints uint8

const (
	hintDot hints = 1 << iota
	hintColon
	hintAt
	hintEquals
	hintEscape
)

var hintOfByte = [256]hints{'.': hintDot, ':': hintColon, '@': hintAt, '=': hintEquals, '\\': hintEscape, '%': hintEscape, esc: hintEscape}

func hintsOf(text []byte) (h hints) {
	for _, b := range text {
		h |= hintOfByte[b]
	}
	return h
}

// findInKeys returns the edits that a stretch of JSON between two values needs.
// They never split an escape nor touch a quote, so they stay inside keys.
func (s *scrubber) findInKeys(gap []byte) []edit {
	return slices.DeleteFunc(s.find(gap, text), func(e edit) bool {
		stretch := gap[e.start:e.end]
		return hasEscapedQuote(stretch) || bytes.IndexByte(stretch, '"') >= 0 || s.splitsEscape(gap, e)
	})
}

func (s *scrubber) splitsEscape(gap []byte, e edit) bool {
	if s.depth == 0 {
		return false
	}
	decoded := s.layers[0]
	if s.depth > 1 && hasEscapedQuote(gap) { // the keys of a wrapped record are escaped twice
		decoded = s.layers[1]
	}
	return !decoded.startsAt(e.start) || !decoded.startsAt(e.end)
}

func hasEscapedQuote(text []byte) bool {
	return bytes.Contains(text, []byte(`\"`)) || bytes.Contains(text, []byte(`\u0022`))
}

// find returns the edits that a text needs.
func (s *scrubber) find(raw []byte, c class) []edit {
	s.edits = s.edits[:0]
	view, h := &layer{text: raw}, hintsOf(raw)
	for s.depth = 0; h&hintEscape != 0 && s.depth < maxLayers && s.layers[s.depth].unescape(view); s.depth++ {
		// What looks like an escape may be none, as in CORP\nancy.
		from := len(s.edits)
		s.findIDs(view.text)
		view.toOrigin(s.edits[from:])
		view = &s.layers[s.depth]
		h = hintsOf(view.text)
	}

	from := len(s.edits)
	if h&hintAt != 0 {
		s.findEmails(view.text)
	}
	if h&hintDot != 0 && c != version {
		s.findIPv4(view.text, c == address)
	}
	if h&hintColon != 0 {
		s.findIPv6(view.text)
		s.findAccessLogUser(view.text)
	}
	if h&hintEquals != 0 {
		s.findPairs(view.text)
	}
	s.findIDs(view.text)
	view.toOrigin(s.edits[from:])
	return s.edits
}

func (s *scrubber) replace(start, end int, with string) {
	s.edits = append(s.edits, edit{start, end, with})
}

// apply appends the edited text. Where edits overlap, the earliest and then longest replaces them all.
func apply(dst, text []byte, edits []edit) []byte {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	done := 0
	for _, e := range edits {
		if e.start >= done {
			dst = append(append(dst, text[done:e.start]...), e.with...)
		}
		done = max(done, e.end)
	}
	return append(dst, text[done:]...)
}

const caseBit = 0x20

func isDigit(b byte) bool  { return b-'0' < 10 }
func isLetter(b byte) bool { return b|caseBit-'a' < 26 }
func isAlnum(b byte) bool  { return isDigit(b) || isLetter(b) }
func isHex(b byte) bool    { return isDigit(b) || b|caseBit-'a' < 6 }

// at returns a byte of text, or 0 beyond its ends.
func at(text []byte, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

// runEnd returns where the run of bytes that pass ends, going forward from i.
func runEnd(text []byte, i int, pass func(byte) bool) int {
	for i < len(text) && pass(text[i]) {
		i++
	}
	return i
}

// runStart is the same going back.
func runStart(text []byte, i int, pass func(byte) bool) int {
	for i > 0 && pass(text[i-1]) {
		i--
	}
	return i
}

// next returns the index of the first b at or after from, or -1.
func next(text []byte, from int, b byte) int {
	if i := bytes.IndexByte(text[from:], b); i >= 0 {
		return from + i
	}
	return -1
}

// isAmong reports whether a word is one of the choices, in any letter case.
func isAmong(word []byte, choices ...string) bool {
	for _, choice := range choices {
		if len(choice) == len(word) && bytes.EqualFold(word, []byte(choice)) {
			return true
		}
	}
	return false
}
