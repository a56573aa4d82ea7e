package mention

import (
	"bytes"
	"encoding/binary"
	"unicode"
	"unicode/utf8"

	"github.com/shardlog/shardlog/engine/query/freetext"
)

// A word is a run of letters and digits. In a script that is written without spaces, each character is one.

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return freetext.IsAlnum(byte(r))
	}
	return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
}

func isUnspaced(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

// nextWord returns the first word at or after from. It is empty when there is none.
func nextWord(text []byte, from int) (start, end int) {
	for start, end = from, from; end < len(text); {
		r, size := utf8.DecodeRune(text[end:])
		switch inWord, alone := isWordRune(r), isUnspaced(r); {
		case start < end && (!inWord || alone):
			return start, end
		case alone:
			return end, end + size
		case !inWord:
			start = end + size
		}
		end += size
	}
	return start, end
}

// splitsWord reports whether a place in a text is inside a word.
func splitsWord(text []byte, at int) bool {
	before, _ := utf8.DecodeLastRune(text[:at])
	after, _ := utf8.DecodeRune(text[at:])
	return isWordRune(before) && isWordRune(after) && !isUnspaced(before) && !isUnspaced(after)
}

// appendFolded appends text in lower case. It keeps every byte's offset, so the few letters
// whose lower case has another length stay as they are.
func appendFolded(dst, text []byte) []byte {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for i := 0; i < len(text); {
		if i+8 <= len(text) {
			if eight := binary.LittleEndian.Uint64(text[i:]); eight&highs == 0 {
				capitals := (eight + ones*(0x80-'A')) &^ (eight + ones*(0x7f-'Z')) & highs
				dst, i = binary.LittleEndian.AppendUint64(dst, eight|capitals>>2), i+8
				continue
			}
		}
		if b := text[i]; b < utf8.RuneSelf {
			if freetext.IsLetter(b) {
				b |= freetext.CaseBit
			}
			dst, i = append(dst, b), i+1
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		if lower := unicode.ToLower(r); lower != r && utf8.RuneLen(lower) == size {
			dst = utf8.AppendRune(dst, lower)
		} else {
			dst = append(dst, text[i:i+size]...)
		}
		i += size
	}
	return dst
}

func folded(text string) string { return string(appendFolded(nil, []byte(text))) }

// anchorOf chooses the word of a spelling that other texts are least likely to have: the longest,
// with digits counting double. An e-mail address shares its domain, so that is left out.
func anchorOf(text []byte) (start, end int) {
	if sign := bytes.IndexByte(text, '@'); sign > 0 {
		if start, end = anchorOf(text[:sign]); start < end {
			return start, end
		}
	}
	best := 0
	for from, to := nextWord(text, 0); from < to; from, to = nextWord(text, to) {
		if score := to - from + len(digitsOf(string(text[from:to]))); score >= best {
			start, end, best = from, to, score
		}
	}
	return start, end
}

// joinedBefore reports whether one of the separators joins a place to a word before it.
func joinedBefore(text []byte, start int, separators string) bool {
	return isOneOf(freetext.At(text, start-1), separators) && freetext.IsAlnum(freetext.At(text, start-2))
}

// joinedAfter reports whether one of the separators joins a place to a word after it.
func joinedAfter(text []byte, end int, separators string) bool {
	return isOneOf(freetext.At(text, end), separators) && freetext.IsAlnum(freetext.At(text, end+1))
}

func isOneOf(b byte, set string) bool {
	for i := range len(set) {
		if set[i] == b {
			return true
		}
	}
	return false
}

func isNumber(text []byte) bool { return freetext.RunEnd(text, 0, freetext.IsDigit) == len(text) }
