package draw

import (
	"math"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

func anyLine(t *rapid.T) Line {
	pieces := rapid.SampledFrom([]string{"a", "word", " ", "東京", "👩‍👩‍👧", "e\u0301", "\x1b[1m", "\n", "\xff"})
	var line Line
	for _, span := range rapid.SliceOfN(rapid.SliceOfN(pieces, 0, 6), 0, 5).Draw(t, "spans") {
		line = line.Add(Plain, strings.Join(span, ""))
	}
	return line
}

func TestCutsAreExactInCells(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line, width := anyLine(t), rapid.IntRange(0, 40).Draw(t, "width")
		check := func(name string, got Line, want int) {
			if got.Width() != want || ansi.StringWidth(got.String()) != want {
				t.Fatalf("%s(%d) of %q is %q, want %d cells", name, width, line, got, want)
			}
		}
		check("Head", line.Head(width), width)
		check("Fit", line.Fit(width), width)
		check("Right", line.Right(width), width)
		check("Clip", line.Clip(width), min(width, line.Width()))
		check("Skip", line.Skip(width), max(line.Width()-width, 0))
		check("Spread", Spread(line, anyLine(t), width), width)
	})
}

func TestWrapLosesOnlySpaces(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line, width := anyLine(t), rapid.IntRange(2, 30).Draw(t, "width")
		var joined string
		for _, part := range line.Wrap(width, math.MaxInt) {
			if joined += part.String(); part.Width() > width {
				t.Fatalf("%q is wider than %d", part, width)
			}
		}
		if strings.ReplaceAll(joined, " ", "") != strings.ReplaceAll(line.String(), " ", "") {
			t.Fatalf("%q became %q", line, joined)
		}
	})
}

func TestPercentNeverRoundsToNoneOrAll(t *testing.T) {
	for part, want := range map[int64]string{0: "0%", 1: "<1%", 500: "50%", 999: ">99%", 1000: "100%"} {
		if got := Percent(part, 1000); got != want {
			t.Errorf("%d of 1000 is %s, want %s", part, got, want)
		}
	}
}
