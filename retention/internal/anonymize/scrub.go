package anonymize

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/shardlog/shardlog/engine/query/freetext"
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
	layers [freetext.MaxLayers]freetext.Layer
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

var hintOfByte = [256]hints{'.': hintDot, ':': hintColon, '@': hintAt, '=': hintEquals, '\\': hintEscape, '%': hintEscape, '\x1b': hintEscape}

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
	return !decoded.StartsAt(e.start) || !decoded.StartsAt(e.end)
}

func hasEscapedQuote(text []byte) bool {
	return bytes.Contains(text, []byte(`\"`)) || bytes.Contains(text, []byte(`\u0022`))
}

// find returns the edits that a text needs.
func (s *scrubber) find(raw []byte, c class) []edit {
	s.edits = s.edits[:0]
	view, h := &freetext.Layer{Text: raw}, hintsOf(raw)
	for s.depth = 0; h&hintEscape != 0 && s.depth < len(s.layers) && s.layers[s.depth].Unescape(view); s.depth++ {
		// What looks like an escape may be none, as in CORP\nancy.
		from := len(s.edits)
		s.findIDs(view.Text)
		toOrigin(s.edits[from:], view)
		view = &s.layers[s.depth]
		h = hintsOf(view.Text)
	}

	from := len(s.edits)
	if h&hintAt != 0 {
		s.findEmails(view.Text)
	}
	if h&hintDot != 0 && c != version {
		s.findIPv4(view.Text, c == address)
	}
	if h&hintColon != 0 {
		s.findIPv6(view.Text)
		s.findAccessLogUser(view.Text)
	}
	if h&hintEquals != 0 {
		s.findPairs(view.Text)
	}
	s.findIDs(view.Text)
	toOrigin(s.edits[from:], view)
	return s.edits
}

func toOrigin(edits []edit, l *freetext.Layer) {
	for i, e := range edits {
		edits[i].start, edits[i].end = l.Origin(e.start), l.Origin(e.end)
	}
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

// next returns the index of the first b at or after from, or -1.
func next(text []byte, from int, b byte) int {
	if i := bytes.IndexByte(text[from:], b); i >= 0 {
		return from + i
	}
	return -1
}
