package query

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

func mentionTest(ids []string) *Test {
	t := &Test{kind: mention, texts: ids}
	if len(ids) == 1 && utf8.ValidString(ids[0]) {
		t.needle = strings.ToLower(ids[0])
	}
	return t
}

// indexWord returns where id next stands in text as a whole word, or -1.
func indexWord(text, id string, from int) int {
	first, _ := utf8.DecodeRuneInString(id)
	last, _ := utf8.DecodeLastRuneInString(id)
	for {
		i := strings.Index(text[from:], id)
		if i < 0 {
			return -1
		}
		start := from + i
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		after, _ := utf8.DecodeRuneInString(text[start+len(id):])
		if !continuesWord(before, first) && !continuesWord(after, last) {
			return start
		}
		from = start + 1
	}
}

// continuesWord reports whether the neighbour of an id's edge makes the id part of a longer word.
// Where a script is written without spaces, the change of script is the boundary.
func continuesWord(neighbour, edge rune) bool {
	isWord := neighbour == '_' || unicode.In(neighbour, unicode.Letter, unicode.Digit, unicode.Mark)
	return isWord && isUnspaced(neighbour) == isUnspaced(edge)
}

func isUnspaced(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}
