package query

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Highlights returns the byte ranges of text that the query searches for, in order and apart.
// Words, phrases and tests of the message mark what they match; a field's exact value marks a text that equals it.
func (n *Node) Highlights(text string) [][2]int {
	var ranges [][2]int
	n.walk(true, func(leaf *Node, positive bool) {
		if !positive {
			return
		}
		if role := leaf.Field.Role; role == AnyValue || role == Message || leaf.Test.kind == exact && role != Level {
			ranges = append(ranges, leaf.Test.ranges(text)...)
		}
		for _, spelling := range leaf.spellings {
			ranges = append(ranges, runRanges(text, []string{strings.ToLower(spelling)})...)
		}
	})
	slices.SortFunc(ranges, func(a, b [2]int) int { return cmp.Compare(a[0], b[0]) })

	var merged [][2]int
	for _, r := range ranges {
		if last := len(merged) - 1; last >= 0 && r[0] <= merged[last][1] {
			merged[last][1] = max(merged[last][1], r[1])
		} else if r[0] < r[1] {
			merged = append(merged, r)
		}
	}
	return merged
}

func (t *Test) ranges(text string) (ranges [][2]int) {
	if !t.Match([]byte(text)) {
		return nil
	}
	switch t.kind {
	case exact:
		return [][2]int{{0, len(text)}}
	case wildcard:
		return runRanges(text, t.texts)
	case regex:
		for _, r := range t.regex.FindAllStringIndex(text, -1) {
			ranges = append(ranges, [2]int(r))
		}
	default:
	}
	return ranges
}

// runRanges finds each lower-case run wherever it stands in text.
func runRanges(text string, runs []string) (ranges [][2]int) {
	lower := strings.ToLower(text)
	for _, run := range runs {
		// A letter may change its length with its case, so the two texts are walked in step.
		at, lowerAt := 0, 0
		advance := func(lowerBytes int) int {
			for end := lowerAt + lowerBytes; lowerAt < end; {
				r, size := utf8.DecodeRuneInString(text[at:])
				at, lowerAt = at+size, lowerAt+utf8.RuneLen(unicode.ToLower(r))
			}
			return at
		}
		for run != "" {
			i := strings.Index(lower[lowerAt:], run)
			if i < 0 {
				break
			}
			ranges = append(ranges, [2]int{advance(i), advance(len(run))})
		}
	}
	return ranges
}
