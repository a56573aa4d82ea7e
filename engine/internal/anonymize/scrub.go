package anonymize

import (
	"bytes"
	"hash/maphash"
	"strings"

	"github.com/shardlog/shardlog/engine/internal/edit"
	"github.com/shardlog/shardlog/engine/internal/mention"
	"github.com/shardlog/shardlog/engine/query/freetext"
	"github.com/shardlog/shardlog/engine/record"
)

// scrubber finds personal data in free text by what it looks like.
type scrubber struct {
	edits  []edit.Edit
	layers [freetext.MaxLayers]freetext.Layer

	clean []uint64 // the hashes of some texts that need no edit
	seed  maphash.Seed
}

// hints are the bytes of a text that some finder needs. Most texts have none.
type hints uint8

const (
	hintDot hints = 1 << iota
	hintColon
	hintAt
	hintEquals
	hintEscape
	hintSpace
	hintCard // a digit that a card's number can start with
)

var hintOfByte = [256]hints{
	'.': hintDot, ':': hintColon, '@': hintAt, '=': hintEquals, ' ': hintSpace,
	'\\': hintEscape, '%': hintEscape, '&': hintEscape, '\x1b': hintEscape,
	'2': hintCard, '3': hintCard, '4': hintCard, '5': hintCard, '6': hintCard,
}

func hintsOf(text []byte) (h hints) {
	for _, b := range text {
		h |= hintOfByte[b]
	}
	return h
}

// findInKeys returns the edits that a shape's keys need. They never touch a quote, so they stay inside keys.
func (s *scrubber) findInKeys(shape *record.Shape) (edits []edit.Edit) {
	add := func(part edit.Part, index int, keys string) {
		for _, e := range s.find([]byte(keys), keyText) {
			if e.Part, e.Index = part, index; !strings.Contains(keys[e.Start:e.End], `"`) && !strings.Contains(keys[e.Start:e.End], `\u0022`) {
				edits = append(edits, e)
			}
		}
	}
	for i, gap := range shape.Gaps {
		add(edit.Gap, i, gap)
	}
	for i, slot := range shape.Slots {
		add(edit.Path, i, slot.Path)
	}
	return edits
}

// findUnlessClean is find, and quick for a text that it has seen to need nothing. Most values repeat.
func (s *scrubber) findUnlessClean(raw []byte, c class) []edit.Edit {
	const remembered = 1 << 12
	if s.clean == nil {
		s.clean, s.seed = make([]uint64, remembered), maphash.MakeSeed()
	}
	hash := maphash.Bytes(s.seed, raw) + uint64(c)
	if s.clean[hash%remembered] == hash {
		return nil
	}
	edits := s.find(raw, c)
	if len(edits) == 0 {
		s.clean[hash%remembered] = hash
	}
	return edits
}

// find returns the edits that a text needs, until the next call.
func (s *scrubber) find(raw []byte, c class) []edit.Edit {
	s.edits = s.edits[:0]
	view, h := &freetext.Layer{Text: raw}, hintsOf(raw)
	for depth := 0; h&hintEscape != 0 && depth < len(s.layers) && s.layers[depth].Unescape(view); depth++ {
		view = &s.layers[depth]
		h = hintsOf(view.Text)
	}
	if c != keyText {
		s.findSecrets(view.Text, h)
	}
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
	if h&hintEquals != 0 && c != keyText {
		s.findPairs(view.Text)
	}
	for i, e := range s.edits {
		s.edits[i].Start, s.edits[i].End = view.Origin(e.Start), view.Origin(e.End)
	}
	return s.edits
}

func (s *scrubber) replace(start, end int, with string) {
	s.edits = append(s.edits, edit.Edit{Place: edit.Place{Start: start, End: end}, With: with})
}

// findPairs finds the values of personal keys in logfmt and in query strings: user=ann, ?city=Oslo.
func (s *scrubber) findPairs(text []byte) {
	for key, span := range freetext.PairSpans(text) {
		_, name := cutKey(string(text[key[0]:key[1]]))
		name = mention.FoldKey(name)
		c, value := classifyKey(name), text[span[0]:span[1]]
		personal := c == identity || c == detail || c == place || name == "lat" && isCoordinate(value)
		if personal && len(value) > 0 && value[0] != '[' && !isEmail(value) && !isReplacement(value) {
			s.replace(span[0], span[1], Placeholder)
		}
	}
}

// isCoordinate tells a latitude from a latency by its many decimals, and its lack of a unit.
func isCoordinate(text []byte) bool {
	point := freetext.RunEnd(text, 0, func(b byte) bool { return freetext.IsDigit(b) || b == '-' })
	end := freetext.RunEnd(text, point+1, freetext.IsDigit)
	return freetext.At(text, point) == '.' && end-point > 2 && !freetext.IsLetter(freetext.At(text, end))
}

// findAccessLogUser finds the user in the Common Log Format: host - user [10/Oct/2026:13:55:36 +0000].
func (s *scrubber) findAccessLogUser(text []byte) {
	const dash = " - "
	i := bytes.Index(text, []byte(dash))
	if i < 0 {
		return
	}
	start := i + len(dash)
	end := freetext.RunEnd(text, start, func(b byte) bool { return b != ' ' })
	if string(text[start:end]) != "-" && freetext.At(text, end+1) == '[' && freetext.At(text, end+4) == '/' && freetext.At(text, end+8) == '/' {
		s.replace(start, end, Placeholder)
	}
}

// next returns the index of the first b at or after from, or -1.
func next(text []byte, from int, b byte) int {
	if i := bytes.IndexByte(text[from:], b); i >= 0 {
		return from + i
	}
	return -1
}
