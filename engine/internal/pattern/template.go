package pattern

import (
	"bytes"
	"strings"
	"sync"
	"unsafe"
)

// Template matches the messages that fit an example. It is safe for concurrent use.
//
// A number or an id in the example stands for any other. <*> stands for those too, and for any text without
// a space, and <*=root> for that one value. The amount of space between words does not matter.
type Template struct {
	words     []glob
	pins      map[int]string // the values of the <*=value>, by their places among all the variables
	variables int
}

// A glob is one word of a template: the texts that it must hold, with a variable between each two.
type glob []string

// The escapes keep a pinned value from ending its <*=value> early.
var (
	escapePin   = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer("%", "%25", "<", "%3C", ">", "%3E") })
	unescapePin = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer("%25", "%", "%3C", "<", "%3E", ">") })
)

// Compile makes the template of an example, which is a message or a pattern's text.
func Compile(example string) *Template {
	t := &Template{}
	texts, placeholders := splitExample(example)
	var word glob
	for i, text := range texts {
		for j, piece := range strings.Split(string(Append(nil, []byte(text))), " ") {
			if j > 0 {
				t.addWord(word)
				word = nil
			}
			word = append(word, piece)
		}
		if i == len(placeholders) {
			break
		}
		if value, pinned := strings.CutPrefix(placeholders[i], pinOpening); pinned {
			if t.pins == nil {
				t.pins = map[int]string{}
			}
			t.pins[i] = unescapePin().Replace(strings.TrimSuffix(value, ">"))
		}
	}
	t.addWord(word)
	t.variables = len(placeholders)
	return t
}

func (t *Template) addWord(word glob) {
	if len(word) > 1 || word[0] != "" {
		t.words = append(t.words, word)
	}
}

// splitExample returns the placeholders of an example's first line, and the texts around them.
func splitExample(example string) (texts, placeholders []string) {
	start, whole := 0, []byte(example)
	for at := 0; at < len(example) && example[at] != '\n' && example[at] != '\r'; at++ {
		if length := placeholderLength(whole[at:]); length > 0 {
			texts, placeholders = append(texts, example[start:at]), append(placeholders, example[at:at+length])
			start, at = at+length, at+length-1
		}
	}
	return append(texts, example[start:]), placeholders
}

// Pin returns the example that fits only where one of its variables, counted from 0, has this value.
func Pin(example string, place int, value string) string {
	texts, placeholders := splitExample(example)
	var pinned strings.Builder
	for i, placeholder := range placeholders {
		if i == place {
			placeholder = pinOpening + escapePin().Replace(value) + ">"
		}
		pinned.WriteString(texts[i] + placeholder)
	}
	return pinned.String() + texts[len(placeholders)]
}

// Variables returns the number of the template's <*> and <*=value>.
func (t *Template) Variables() int { return t.variables }

// Constant returns the longest text that every message which fits is known to hold.
func (t *Template) Constant() (longest string) {
	for _, word := range t.words {
		for _, text := range word {
			// A typed text may end within a form's <*>, so none of those characters is certain.
			for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(Variable+ellipsis, r) }) {
				if len(part) > len(longest) {
					longest = part
				}
			}
		}
	}
	return longest
}

// scratch is the memory in which one message is matched.
type scratch struct {
	form   []byte
	masked []masked
	spans  []span
}

// span is a stretch of a form.
type span struct{ start, end int }

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// Match reports whether a message fits.
func (t *Template) Match(message []byte) bool { return t.Values(message, nil) }

// Values reports whether a message fits. If so it tells found, unless that is nil, the message's text
// in the place of each variable.
func (t *Template) Values(message []byte, found func(place int, value []byte)) bool {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	s.masked, s.spans = s.masked[:0], s.spans[:0]
	s.form = mask(s.form[:0], message, &s.masked)
	if !t.fits(view(s.form), &s.spans) {
		return false
	}
	for place, value := range t.pins {
		if string(s.text(message, s.spans[place])) != value {
			return false
		}
	}
	if found != nil {
		for place, where := range s.spans {
			found(place, s.text(message, where))
		}
	}
	return true
}

// view returns bytes as a string without copying them, for a use that does not keep it.
func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// text returns the part of the message that became a stretch of its form.
func (s *scratch) text(message []byte, where span) []byte {
	end := len(bytes.TrimSuffix(s.form, []byte(ellipsis)))
	offset := func(inForm int) int {
		inForm = min(inForm, end)
		shift := 0
		for _, m := range s.masked {
			if inForm <= m.at {
				break
			}
			if inForm < m.at+len(Variable) {
				return m.start
			}
			shift = m.end - m.at - len(Variable)
		}
		return inForm + shift
	}
	return message[offset(where.start):offset(where.end)]
}

// fits reports whether a form fits, pins aside, and appends the stretch that each variable covers.
func (t *Template) fits(form string, spans *[]span) bool {
	at, next := 0, 0
	for word := range strings.SplitSeq(form, " ") {
		if word != "" {
			if next == len(t.words) || !t.words[next].fits(word, at, spans) {
				return false
			}
			next++
		}
		at += len(word) + 1
	}
	return next == len(t.words)
}

// fits reports whether a word fits. It appends the variables' stretches to spans, unless that is nil.
// The word starts at an offset of its form.
func (g glob) fits(word string, offset int, spans *[]span) bool {
	last := len(g) - 1
	if last == 0 {
		return word == g[0]
	}
	at, end := len(g[0]), len(word)-len(g[last])
	if at > end || word[:at] != g[0] || word[end:] != g[last] {
		return false
	}
	for i := 1; i <= last; i++ {
		length := end - at
		if i < last {
			if length = strings.Index(word[at:end], g[i]); length < 0 {
				return false
			}
		}
		if spans != nil {
			*spans = append(*spans, span{offset + at, offset + at + length})
		}
		at += length + len(g[i])
	}
	return true
}
