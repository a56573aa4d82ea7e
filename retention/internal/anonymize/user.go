package anonymize

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shardlog/shardlog/engine/query/freetext"
)

// addID has an id replaced wherever it stands, unless it is mere punctuation, like the "-" that means nobody.
func (s *scrubber) addID(id []byte) {
	if bytes.ContainsFunc(id, func(r rune) bool { return r >= utf8.RuneSelf || freetext.IsAlnum(byte(r)) }) && !s.isID(id) {
		s.ids = append(s.ids, id)
	}
}

func (s *scrubber) isID(value []byte) bool {
	return slices.ContainsFunc(s.ids, func(id []byte) bool { return bytes.Equal(id, value) })
}

// findIDs finds the ids as whole words. It is keener than a search for mentions, since too much does
// less harm here than too little: it ignores letter case, and takes an underscore for a boundary.
func (s *scrubber) findIDs(text []byte) {
	for _, id := range s.ids {
		first := id[0] | freetext.CaseBit
		for start := 0; start+len(id) <= len(text); start++ {
			if text[start]|freetext.CaseBit != first {
				continue
			}
			end := start + len(id)
			if isWord(text, start, end) && bytes.EqualFold(text[start:end], id) && !freetext.IsOtherNumber(text, start, end) {
				s.replace(start, end, Placeholder)
				start = end - 1
			}
		}
	}
}

func isWord(text []byte, start, end int) bool {
	before, _ := utf8.DecodeLastRune(text[:start])
	after, _ := utf8.DecodeRune(text[end:])
	return !joinsWord(before) && !joinsWord(after)
}

// joinsWord is false for scripts that are written without spaces, and so show no boundaries.
func joinsWord(r rune) bool {
	if r < utf8.RuneSelf {
		return freetext.IsAlnum(byte(r))
	}
	return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) &&
		!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

// findPairs finds the values of personal keys in logfmt and in query strings: user=ann, ?city=Oslo.
func (s *scrubber) findPairs(text []byte) {
	for i := next(text, 0, '='); i >= 0; i = next(text, i, '=') {
		key := text[freetext.RunStart(text, i, func(b byte) bool { return freetext.IsAlnum(b) || b == '_' || b == '-' }):i]
		i++
		var folded [32]byte
		name := string(appendFolded(folded[:0], key))
		c := classifyKey(name)
		if name == "lat" && isCoordinate(text[i:]) {
			c = place
		}
		if c != identity && c != detail && c != place {
			continue
		}
		start, end := i, freetext.RunEnd(text, i, func(b byte) bool { return b > ' ' && strings.IndexByte(`&,;"')]}`, b) < 0 })
		if quote := freetext.At(text, i); quote == '"' || quote == '\'' {
			start, end = i+1, freetext.RunEnd(text, i+1, func(b byte) bool { return b != quote })
		}
		if value := text[start:end]; len(value) > 0 && value[0] != '[' && !isEmail(value) && string(value) != maskedEmail {
			s.replace(start, end, Placeholder)
		}
		i = end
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
