package query

import (
	"cmp"
	"slices"
	"strings"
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
		if role := leaf.Field.Role; role == AnyValue || role == Message || leaf.Test.kind == Exact && role != Level {
			ranges = append(ranges, leaf.Test.ranges(text)...)
		}
		for _, spelling := range leaf.OrText {
			ranges = append(ranges, runRanges(text, []string{fold(spelling)})...)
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
	case Exact:
		return [][2]int{{0, len(text)}}
	case Wildcard:
		return runRanges(text, t.folded)
	case Regex:
		for _, r := range t.regex.FindAllStringIndex(text, -1) {
			ranges = append(ranges, [2]int(r))
		}
	default:
	}
	return ranges
}

// runRanges finds each folded run wherever it stands in text.
func runRanges(text string, runs []string) (ranges [][2]int) {
	folded := fold(text)
	for _, run := range runs {
		// A letter may change its length with its case, so the two texts are walked in step.
		var at, foldedAt, letterStart int
		var letter []byte
		reach := func(end int) {
			for foldedAt < end {
				_, size := utf8.DecodeRuneInString(text[at:])
				letter = AppendFolded(letter[:0], []byte(text[at:at+size]))
				letterStart, at, foldedAt = at, at+size, foldedAt+len(letter)
			}
		}
		for run != "" {
			i := strings.Index(folded[foldedAt:], run)
			if i < 0 {
				break
			}
			found := foldedAt + i
			reach(found + 1)
			start := letterStart
			reach(found + len(run))
			ranges = append(ranges, [2]int{start, at})
		}
	}
	return ranges
}
