package freetext

import (
	"bytes"
	"strings"
)

// IsSmallNumber reports whether a value is a number that turns up by chance: a count, a status, a year.
func IsSmallNumber(value []byte) bool {
	return len(value) <= 4 && RunEnd(value, 0, IsDigit) == len(value)
}

// IsOtherNumber reports whether digits that equal an id are plainly something else:
// a part of a time, a version, an address, a fraction, a UUID or a URL's escape, or a count.
func IsOtherNumber(text []byte, start, end int) bool {
	if RunEnd(text[:end], start, IsDigit) < end {
		return false
	}
	joins := func(separators string, separator, beyond int) bool {
		return strings.IndexByte(separators, At(text, separator)) >= 0 && IsDigit(At(text, beyond))
	}
	if joins(".", start-1, start-2) || joins(".", end, end+1) || isUUIDPart(text, start, end) ||
		end-start == 2 && At(text, start-1) == '%' {
		return true
	}
	if !IsSmallNumber(text[start:end]) {
		return false
	}

	beforeEnd := RunStart(text, start, func(b byte) bool { return strings.IndexByte(` =:#"`, b) >= 0 })
	before := text[RunStart(text, beforeEnd, IsLetter):beforeEnd]
	after := text[min(end+1, len(text)):]
	after = after[:RunEnd(after, 0, IsLetter)]
	switch {
	case IsAmong(before, "user", "uid", "id", "userid"):
		return false
	case joins(":-+", start-1, start-2), joins(":-", end, end+1), At(text, end) == '%', isDatePart(text, start, end):
		return true
	}
	return IsAmong(before, "attempt", "attempts", "retry", "retries", "try", "page", "line", "step", "status", "code",
		"count", "port", "took", "version", "of") || isMonth(before) ||
		At(text, end) == ' ' && (isMonth(after) || IsAmong(after, "ms", "s", "sec", "second", "seconds", "min", "minute", "minutes",
			"byte", "bytes", "kb", "mb", "time", "times", "row", "rows", "item", "items", "of"))
}

// isDatePart recognises the numbers of 2026/03/01 and 24/Aug/2021.
func isDatePart(text []byte, start, end int) bool {
	const longest = len("24/Aug/2021")
	from, to := max(end-longest, 0), min(start+longest, len(text))
	inDate := func(b byte) bool { return IsAlnum(b) || b == '/' }
	near := text[from:to]
	parts := bytes.Split(near[RunStart(near, start-from, inDate):RunEnd(near, end-from, inDate)], []byte("/"))
	return len(parts) == 3 && len(parts[0]) > 0 && IsSmallNumber(parts[0]) && IsSmallNumber(parts[2]) &&
		(IsSmallNumber(parts[1]) || isMonth(parts[1]))
}

// isUUIDPart recognises a group of a UUID, which is often all digits.
func isUUIDPart(text []byte, start, end int) bool {
	const shape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
groups:
	for _, group := range [...][2]int{{0, 8}, {9, 13}, {14, 18}, {19, 23}, {24, 36}} {
		if end-start != group[1]-group[0] {
			continue
		}
		for i := range len(shape) {
			if b := At(text, start-group[0]+i); b != '-' && !IsHex(b) || (b == '-') != (shape[i] == '-') {
				continue groups
			}
		}
		return true
	}
	return false
}

func isMonth(word []byte) bool {
	return IsAmong(word, "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
}
