package picker

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sahilm/fuzzy"

	"github.com/shardlog/shardlog/tui/internal/draw"
)

const (
	chunkItems   = 4096 // between looks at the context, since fuzzy cannot be cancelled
	fuzzyPattern = 32   // bytes; fuzzy's scores overflow on longer ones
)

// match is an item that the text selects.
type match struct {
	*Item
	score int
	marks []int // the offsets of the matched characters
}

// labels is a fuzzy.Source.
type labels []Item

func (l labels) Len() int { return len(l) }

// String hides NUL, which fuzzy takes for the end of the text.
func (l labels) String(i int) string { return strings.ReplaceAll(l[i].Label, "\x00", " ") }

// rank returns the items that match text: one that equals it, those that contain it,
// then the looser ones. Equals keep their order, which is by count.
func rank(ctx context.Context, items []Item, text string) []match {
	const equal, contains = 1 << 30, 1 << 29
	var matches []match
	if text == "" {
		for i := range items {
			matches = append(matches, match{Item: &items[i]})
		}
		return matches
	}
	lower := strings.ToLower(text)
	for chunk := range slices.Chunk(items, chunkItems) {
		if ctx.Err() != nil {
			return nil
		}
		for _, found := range fuzzy.FindFromNoSort(draw.Start(text, fuzzyPattern), labels(chunk)) {
			m := match{&chunk[found.Index], found.Score, found.MatchedIndexes}
			switch {
			case m.Label == text:
				m.score = equal
			case strings.Contains(strings.ToLower(m.Label), lower):
				m.score = contains
			case len(text) > fuzzyPattern:
				continue
			}
			matches = append(matches, m)
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	return matches
}

func (m match) view(width int, most int64) draw.Line {
	var ranges [][2]int
	for _, offset := range m.marks {
		_, size := utf8.DecodeRuneInString(m.Label[offset:])
		ranges = append(ranges, [2]int{offset, offset + size})
	}
	label := draw.Line{}.AddMarked(m.Style, draw.Style{Color: draw.Yellow, Bold: true}, m.Label, ranges)
	if m.Count > 0 {
		return draw.Ranked(label, m.Count, most, width)
	}
	return draw.Spread(label, draw.Text(draw.Muted, m.Note).Clip(width*3/5), width)
}
