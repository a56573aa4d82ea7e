package compare

import (
	"strings"
	"unicode"
)

// lastWord returns the last word of a field's name in lower case: "id" of request_id, requestID and request.id.
func lastWord(name string) string {
	name = strings.TrimRightFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	start, previous := 0, ' '
	for i, r := range name {
		if !unicode.IsLetter(previous) || unicode.IsUpper(r) && unicode.IsLower(previous) {
			start = i
		}
		previous = r
	}
	return strings.ToLower(name[start:])
}

// topicOf tells from a field's name whether it says what happened, or in which circumstances.
func topicOf(name string) topic {
	switch lastWord(name) {
	case "level", "severity", "status", "statuscode", "code", "result", "outcome", "success", "ok",
		"err", "error", "errno", "exception", "reason", "stack", "stacktrace", "continuation",
		"caller", "logger", "func", "function", "line", "lineno", "event", "message", "msg", "template":
		return aboutOutcome
	}
	if parent, _, nested := strings.Cut(name, "."); nested && (parent == "err" || parent == "error" || parent == "exception") {
		return aboutOutcome
	}
	return aboutCircumstances
}

// namesIdentifier reports whether numbers under a name that ends in this word have no size to compare.
func namesIdentifier(word string) bool {
	switch word {
	case "id", "uid", "pid", "tid", "port", "seq", "sequence", "offset", "line", "lineno", "thread", "status", "code", "version":
		return true
	}
	return false
}

func namesDuration(word string) bool {
	switch word {
	case "duration", "dur", "latency", "took", "elapsed", "time", "ms", "millis", "us", "ns", "s", "sec", "seconds":
		return true
	}
	return false
}

func namesTime(word string) bool {
	switch word {
	case "time", "timestamp", "ts", "at", "date", "epoch":
		return true
	}
	return false
}

// looksLikeTime reports whether a value starts as 2026-03-01, 2026/03/01 and 08:15:02 do.
func looksLikeTime(value string) bool {
	shape := strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return '0'
		}
		return r
	}, value[:min(len(value), len("0000-00-00"))])
	return shape == "0000-00-00" || shape == "0000/00/00" || strings.HasPrefix(shape, "00:00:00") && !strings.HasPrefix(shape, "00:00:00:")
}
