package draw

import (
	"fmt"
	"math"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// Count spells a number with thousands separators.
func Count(n int64) string { return humanize.Comma(n) }

// Counted spells a number with its noun.
func Counted(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return Count(n) + " " + many
}

// Entries spells a number of entries.
func Entries(n int64) string { return Counted(n, "entry", "entries") }

// Bytes spells a size.
func Bytes(n int64) string { return humanize.Bytes(uint64(max(n, 0))) }

// Moment spells a time to the second.
func Moment(t time.Time, zone *time.Location) string { return t.In(zone).Format(time.DateTime) }

// Percent spells a share, and never rounds some to none or most to all.
func Percent(part, whole int64) string {
	share := 100 * float64(part) / float64(max(whole, 1))
	switch {
	case part > 0 && share < 1:
		return "<1%"
	case part < whole && share > 99:
		return ">99%"
	default:
		return fmt.Sprintf("%.0f%%", share)
	}
}

// Bar draws a share of width. It leaves a gap between the bars of neighbouring rows.
func Bar(style Style, part, whole int64, width int) Line {
	halves := int(math.Ceil(2 * float64(width) * float64(min(part, whole)) / float64(max(whole, 1))))
	return Repeat(style, "━", halves/2).Join(Repeat(style, "╸", halves%2)).Head(width)
}

// Progress draws how far a job has come.
func Progress(done, total int64, width int) Line {
	filled := int(int64(width-5) * min(done, total) / max(total, 1))
	return Repeat(Accent, "━", filled).Join(Repeat(Muted, "─", width-5-filled), Text(Plain, Percent(done, total)).Right(5))
}

// Tally draws one row of a ranking: a label, its count, and a bar that is full at most.
func Tally(label Line, count, most int64, width int) Line {
	digits, bar := len(Count(most))+1, min(width/4, 24)
	return label.Fit(width-digits-bar-1).Join(Text(Plain, Count(count)).Right(digits), Space(1), Bar(Name, count, most, bar))
}

// Fact draws a label, and a value that starts at a fixed column.
func Fact(label string, value Line) Line { return Text(Muted, label).Fit(12).Join(value) }

// Heading draws the name of a section, and a rule after it.
func Heading(name string, width int) Line {
	heading := Text(Strong, name+" ")
	return heading.Join(Repeat(Muted, "─", width-heading.Width()))
}

// Start returns at most the first size bytes of a text that may be huge, in whole characters.
func Start(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for cut := size; cut > size-utf8.UTFMax; cut-- {
		if utf8.RuneStart(text[cut]) {
			return text[:cut]
		}
	}
	return text[:size]
}
