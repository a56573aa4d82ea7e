package anonymize

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// addID has an id replaced wherever it stands, unless it is mere punctuation, like the "-" that means nobody.
func (s *scrubber) addID(id []byte) {
	if bytes.ContainsFunc(id, func(r rune) bool { return r >= utf8.RuneSelf || isAlnum(byte(r)) }) && !s.isID(id) {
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
		first := id[0] | caseBit
		for start := 0; start+len(id) <= len(text); start++ {
			if text[start]|caseBit != first {
				continue
			}
			end := start + len(id)
			if isWord(text, start, end) && bytes.EqualFold(text[start:end], id) && !isOtherNumber(text, start, end) {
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
		return isAlnum(byte(r))
	}
	return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) &&
		!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

// isSmallNumber reports whether a value is a number that turns up by chance: a count, a status, a year.
func isSmallNumber(value []byte) bool {
	return len(value) <= 4 && runEnd(value, 0, isDigit) == len(value)
}

// isOtherNumber reports whether digits that equal an id are plainly something else:
// a part of a time, a version, an address or a fraction, or a count.
func isOtherNumber(text []byte, start, end int) bool {
	if runEnd(text[:end], start, isDigit) < end {
		return false
	}
	joins := func(separators string, separator, beyond int) bool {
		return strings.IndexByte(separators, at(text, separator)) >= 0 && isDigit(at(text, beyond))
	}
	if joins(".", start-1, start-2) || joins(".", end, end+1) {
		return true
	}
	if !isSmallNumber(text[start:end]) {
		return false
	}

	beforeEnd := runStart(text, start, func(b byte) bool { return strings.IndexByte(` =:#"`, b) >= 0 })
	before := text[runStart(text, beforeEnd, isLetter):beforeEnd]
	after := text[min(end+1, len(text)):]
	after = after[:runEnd(after, 0, isLetter)]
	switch {
	case isAmong(before, "user", "uid", "id", "userid"):
		return false
	case joins(":-+", start-1, start-2), joins(":-", end, end+1), at(text, end) == '%', isDatePart(text, start, end):
		return true
	}
	return isAmong(before, "attempt", "attempts", "retry", "retries", "try", "page", "line", "step", "status", "code",
		"count", "port", "took", "version", "of") || isMonth(before) ||
		at(text, end) == ' ' && (isMonth(after) || isAmong(after, "ms", "s", "sec", "second", "seconds", "min", "minute", "minutes",
			"byte", "bytes", "kb", "mb", "time", "times", "row", "rows", "item", "items", "of"))
}

// isDatePart recognises the numbers of 2026/03/01 and 24/Aug/2021.
func isDatePart(text []byte, start, end int) bool {
	const longest = len("24/Aug/2021")
	from, to := max(end-longest, 0), min(start+longest, len(text))
	inDate := func(b byte) bool { return isAlnum(b) || b == '/' }
	near := text[from:to]
	parts := bytes.Split(near[runStart(near, start-from, inDate):runEnd(near, end-from, inDate)], []byte("/"))
	return len(parts) == 3 && len(parts[0]) > 0 && isSmallNumber(parts[0]) && isSmallNumber(parts[2]) &&
		(isSmallNumber(parts[1]) || isMonth(parts[1]))
}

func isMonth(word []byte) bool {
	return isAmong(word, "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
}

// findPairs finds the values of personal keys in logfmt and in query strings: user=ann, ?city=Oslo.
func (s *scrubber) findPairs(text []byte) {
	for i := next(text, 0, '='); i >= 0; i = next(text, i, '=') {
		key := text[runStart(text, i, func(b byte) bool { return isAlnum(b) || b == '_' || b == '-' }):i]
		i++
		var folded [32]byte
		name := string(appendFolded(folded[:0], key))
		c := classifyKey(name)
		if name == "lat" && isCoordinate(text[i:]) {
			c = place
		}
		if c != identity && c != place {
			continue
		}
		start, end := i, runEnd(text, i, func(b byte) bool { return b > ' ' && strings.IndexByte(`&,;"')]}`, b) < 0 })
		if quote := at(text, i); quote == '"' || quote == '\'' {
			start, end = i+1, runEnd(text, i+1, func(b byte) bool { return b != quote })
		}
		if value := text[start:end]; len(value) > 0 && value[0] != '[' && !isEmail(value) && string(value) != maskedEmail {
			s.replace(start, end, Placeholder)
		}
		i = end
	}
}

// isCoordinate tells a latitude from a latency by its many decimals, and its lack of a unit.
func isCoordinate(text []byte) bool {
	point := runEnd(text, 0, func(b byte) bool { return isDigit(b) || b == '-' })
	end := runEnd(text, point+1, isDigit)
	return at(text, point) == '.' && end-point > 2 && !isLetter(at(text, end))
}

// findAccessLogUser finds the user in the Common Log Format: host - user [10/Oct/2026:13:55:36 +0000].
func (s *scrubber) findAccessLogUser(text []byte) {
	const dash = " - "
	i := bytes.Index(text, []byte(dash))
	if i < 0 {
		return
	}
	start := i + len(dash)
	end := runEnd(text, start, func(b byte) bool { return b != ' ' })
	if string(text[start:end]) != "-" && at(text, end+1) == '[' && at(text, end+4) == '/' && at(text, end+8) == '/' {
		s.replace(start, end, Placeholder)
	}
}
