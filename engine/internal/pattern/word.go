package pattern

import (
	"slices"
	"strings"
	"unicode"
)

// delimiters part the pieces of a word, such as a key from its value.
const delimiters = `=:,;()[]{}"'|`

// pieces splits a word at its delimiters. The texts, which may be empty, are at the even indexes,
// and the delimiters at the odd ones.
func pieces(word string) (parts []string) {
	for {
		at := strings.IndexAny(word, delimiters)
		if at < 0 {
			return append(parts, word)
		}
		parts, word = append(parts, word[:at], word[at:at+1]), word[at+1:]
	}
}

// outline returns a word with a variable for each piece that looks like a value.
// Words with one outline are taken to come from the same place in a program's text.
func outline(word string) string {
	if !strings.ContainsAny(word, delimiters) && !looksLikeValue(word) { // as most words are
		return word
	}
	var out []byte
	parts, afterVariable := pieces(word), -1
	for i, part := range parts {
		assigned := i > 0 && (parts[i-1] == "=" || i > 2 && parts[i-1] == `"` && parts[i-2] == "" && parts[i-3] == "=")
		emptyBrackets := part == "" && i > 0 && i+1 < len(parts) && slices.Contains([]string{"()", "[]", "{}"}, parts[i-1]+parts[i+1])
		switch {
		case i%2 == 1 || !assigned && !emptyBrackets && !looksLikeValue(part):
			out = append(out, part...)
		case afterVariable >= 0 && joinsVariables(out[afterVariable:]):
			out = out[:afterVariable]
		default:
			out = append(out, Variable...)
			afterVariable = len(out)
		}
	}
	return string(out)
}

// looksLikeValue reports whether a piece holds a variable, or is a path, a host's name, a part of a date or a unit of size.
func looksLikeValue(piece string) bool {
	piece = strings.TrimRight(piece, ".")
	switch piece {
	case "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun",
		"Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
		"B", "kB", "KB", "MB", "GB", "TB", "KiB", "MiB", "GiB", "TiB":
		return true
	}
	if strings.Contains(piece, Variable) || strings.HasPrefix(piece, "/") && len(piece) > 1 || strings.Count(piece, "/") > 1 {
		return true
	}
	// A dotted name with capitals is a class or a method, and says what happened.
	return strings.Contains(piece, ".") && !strings.Contains(piece, "..") && !strings.ContainsFunc(piece, unicode.IsUpper)
}

// isConstant reports whether an outline has words of its own, which help to tell one message from another.
func isConstant(outline string) bool { return strings.ContainsFunc(outline, unicode.IsLetter) }

// tellsOutcome reports whether a word looks like one that says what happened, as "failed" and "stopping" do, and
// constants in capitals such as DELETE. Messages that differ in such a word are different messages.
func tellsOutcome(word string) bool {
	word = strings.TrimFunc(word, unicode.IsPunct)
	if len(word) > 1 && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsUpper(r) && r != '_' }) {
		return true
	}
	word = strings.ToLower(word)
	switch word {
	case "ok", "success", "successful", "successfully", "failure", "error", "timeout", "not", "no", "up", "down", "on", "off",
		"in", "out", "to", "from", "start", "stop", "begin", "end", "done", "complete", "open", "close", "lost", "found", "sent", "reset":
		return true
	}
	return len(word) > 4 && (strings.HasSuffix(word, "ed") || strings.HasSuffix(word, "ing"))
}

// generalize returns a word, with variables, that both a and b fit.
func generalize(a, b string) string {
	if a == b {
		return a
	}
	as, bs := pieces(a), pieces(b)
	if len(as) != len(bs) {
		return keepEnds(a, b)
	}
	for i := range as {
		if i%2 == 1 && as[i] != bs[i] {
			return keepEnds(a, b)
		}
		as[i] = keepEnds(as[i], bs[i])
	}
	return strings.Join(as, "")
}

// keepEnds returns what a and b share at their two ends, with one variable for the rest. It cuts no token in two.
func keepEnds(a, b string) string {
	if a == b {
		return a
	}
	as, bs := tokens(a), tokens(b)
	shortest, head, tail := min(len(as), len(bs)), 0, 0
	for head < shortest && as[head] == bs[head] {
		head++
	}
	for head+tail < shortest && as[len(as)-1-tail] == bs[len(bs)-1-tail] {
		tail++
	}
	kept := slices.Concat(as[:head], []string{Variable}, as[len(as)-tail:])
	return strings.Join(slices.CompactFunc(kept, func(x, y string) bool { return x == Variable && y == Variable }), "")
}

func tokens(word string) (all []string) {
	for text := []byte(word); len(text) > 0; {
		length, _ := token(text)
		all, word, text = append(all, word[:length]), word[length:], text[length:]
	}
	return all
}
