// Package suggest finds the name that somebody probably meant.
package suggest

import (
	"strings"

	"github.com/sahilm/fuzzy"
)

// Nearest returns the candidate that name is a slip for, else one that it abbreviates, else "".
// Of equally near candidates the earlier wins.
func Nearest(name string, candidates []string) string {
	const lettersPerSlip, maxSlips = 3, 2
	typed := []rune(strings.ToLower(name))
	allowed := min(len(typed)/lettersPerSlip, maxSlips)

	nearest, fewest := "", allowed+1
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		lastKey := lower[strings.LastIndexByte(lower, '.')+1:]
		if n := min(slips(typed, []rune(lower), allowed), slips(typed, []rune(lastKey), allowed)); n < fewest {
			nearest, fewest = candidate, n
		}
	}
	if nearest != "" {
		return nearest
	}
	if matches := fuzzy.Find(name, candidates); len(matches) > 0 {
		return matches[0].Str
	}
	return ""
}

// slips counts the letters that were added, dropped, changed or swapped with their neighbour, up to limit+1.
func slips(a, b []rune, limit int) int {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if len(a) == 0 || len(b) == 0 || limit == 0 {
		return min(len(a)+len(b), limit+1)
	}
	rest := min(slips(a[1:], b, limit-1), slips(a, b[1:], limit-1), slips(a[1:], b[1:], limit-1))
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		rest = min(rest, slips(a[2:], b[2:], limit-1))
	}
	return rest + 1
}
