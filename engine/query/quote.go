package query

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Term returns the query text that matches exactly this value of a field, which is named as for [ParseField].
// A value with no field, such as a plain line, is searched for as a phrase.
func Term(field, value string) string {
	f := ParseField(field)
	switch {
	case f == Field{}:
		return strconv.Quote(value)
	case f.Role == Message:
		return "message=" + strconv.Quote(value)
	}
	name := f.String()
	if value == "" || strings.ContainsFunc(value, needsQuotes) || isPrefix(value) || isPasted(name, ":"+value) {
		value = strconv.Quote(value)
	}
	return name + ":" + value
}

func needsQuotes(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./@+", r)
}

// quotedLength returns the length of the quoted string that text starts with, or -1.
func quotedLength(text string) int {
	if !strings.HasPrefix(text, `"`) {
		return -1
	}
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return -1
}

// unquote decodes Go's escapes. Unlike Go, it lets a backslash that starts no escape stand for itself.
func unquote(quoted string) string {
	var decoded []byte
	for rest := quoted[1 : len(quoted)-1]; rest != ""; {
		r, multibyte, tail, err := strconv.UnquoteChar(rest, '"')
		switch {
		case err != nil || rest[0] != '\\':
			decoded, rest = append(decoded, rest[0]), rest[1:]
		case multibyte:
			decoded, rest = utf8.AppendRune(decoded, r), tail
		default:
			decoded, rest = append(decoded, byte(r)), tail
		}
	}
	return string(decoded)
}
