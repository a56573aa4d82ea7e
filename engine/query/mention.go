package query

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/shardlog/shardlog/engine/query/freetext"
)

func mentionTest(ids []string) *Test {
	t := &Test{kind: Mention, texts: ids}
	for _, id := range ids {
		t.unescaped = append(t.unescaped, neverEscaped(id))
	}
	if len(ids) == 1 {
		t.needle = t.unescaped[0]
	}
	return t
}

// neverEscaped returns, in lower case, the longest run of an id that URLs and JSON leave as it is.
func neverEscaped(id string) (longest string) {
	mayBeEscaped := func(r rune) bool {
		return r >= utf8.RuneSelf || !freetext.IsAlnum(byte(r)) && !strings.ContainsRune("-._", r)
	}
	for run := range strings.FieldsFuncSeq(id, mayBeEscaped) {
		if len(run) > len(longest) {
			longest = run
		}
	}
	return strings.ToLower(longest)
}

var layerStacks = sync.Pool{New: func() any { return new([1 + freetext.MaxLayers]freetext.Layer) }}

// matchMention looks at a value as it is, and then under each level of its escapes.
func (t *Test) matchMention(value []byte) bool {
	if t.mentionedIn(value) {
		return true
	}
	if !bytes.ContainsAny(value, freetext.Leaders) {
		return false
	}
	lower := strings.ToLower(view(value))
	if !slices.ContainsFunc(t.unescaped, func(run string) bool { return strings.Contains(lower, run) }) {
		return false
	}
	layers := layerStacks.Get().(*[1 + freetext.MaxLayers]freetext.Layer)
	defer layerStacks.Put(layers)
	layers[0].Text = value
	defer func() { layers[0].Text = nil }()
	for i := 1; i < len(layers) && layers[i].Unescape(&layers[i-1]); i++ {
		if t.mentionedIn(layers[i].Text) {
			return true
		}
	}
	return false
}

func (t *Test) mentionedIn(value []byte) bool {
	return slices.ContainsFunc(t.texts, func(id string) bool {
		if sign := strings.IndexByte(id, '@'); sign > 0 && strings.Contains(id[sign:], ".") {
			return bytes.IndexByte(value, '@') >= 0 && hasEmail(strings.ToLower(view(value)), strings.ToLower(id))
		}
		return hasWord(view(value), id, func(start, end int) bool { return !freetext.IsOtherNumber(value, start, end) })
	})
}

// hasEmail spares jo.ann@example.com and ann@example.com.au, which are not ann@example.com.
func hasEmail(text, address string) bool {
	joins := func(separators string, separator, beyond int) bool {
		return 0 <= beyond && beyond < len(text) && strings.IndexByte(separators, text[separator]) >= 0 && freetext.IsAlnum(text[beyond])
	}
	return hasWord(text, address, func(start, end int) bool { return !joins(".-", start-1, start-2) && !joins(".", end, end+1) })
}

// HasWord reports whether text has word between word boundaries. Unlike [Mentions], it does
// not ask what the word means there, which suits a purge that had better take too much.
func HasWord(text, word string) bool {
	return word != "" && hasWord(text, word, func(_, _ int) bool { return true })
}

// hasWord reports whether id stands in text as a whole word, at a place that counts.
func hasWord(text, id string, counts func(start, end int) bool) bool {
	first, _ := utf8.DecodeRuneInString(id)
	last, _ := utf8.DecodeLastRuneInString(id)
	for from := 0; ; {
		i := strings.Index(text[from:], id)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(id)
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		after, _ := utf8.DecodeRuneInString(text[end:])
		if !continuesWord(before, first) && !continuesWord(after, last) && counts(start, end) {
			return true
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
