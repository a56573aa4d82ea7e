package draw

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/shardlog/shardlog/tui/format"
)

// The screen spells figures as the commands do.
var (
	Count   = format.Count
	Counted = format.Counted
	Entries = format.Entries
	Bytes   = format.Bytes
	Percent = format.Percent
)

// Moment spells a time to the second.
func Moment(t time.Time, zone *time.Location) string { return t.In(zone).Format(time.DateTime) }

// Number spells a measure: in whole units from a thousand on, and else to four digits.
func Number(n float64) string {
	if size := math.Abs(n); size >= 1000 && size < 1e15 {
		return Count(int64(math.Round(n)))
	}
	return strconv.FormatFloat(n, 'g', 4, 64)
}

// Compact spells a number in at most four cells and a sign, such as 7, 0.25, 1.2k or 310M.
func Compact(n float64) string {
	units := []string{"", "k", "M", "G", "T", "P", "E"}
	for ; math.Abs(n) >= 999.5 && len(units) > 1; units = units[1:] {
		n /= 1000
	}
	decimals := 0
	switch size := math.Abs(n); {
	case size < 1:
		decimals = 2
	case size < 9.95:
		decimals = 1
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'f', decimals, 64), 64)
	return strconv.FormatFloat(rounded, 'g', 3, 64) + units[0]
}

// Bar draws a share of width. It leaves a gap between the bars of neighbouring rows.
func Bar(style Style, part, whole int64, width int) Line {
	halves := int(math.Ceil(2 * float64(width) * float64(min(part, whole)) / float64(max(whole, 1))))
	return Repeat(style, "━", halves/2).Join(Repeat(style, "╸", halves%2)).Head(width)
}

// Progress draws how far a job has come.
func Progress(done, total int64, width int) Line {
	filled, empty, share := format.Progress(done, total, width)
	return Text(Accent, filled).Add(Muted, empty).Add(Plain, share)
}

// Ranked draws one row of a ranking: a label, its count, and a bar that is full at most.
func Ranked(label Line, count, most int64, width int) Line {
	digits, bar := len(Count(most))+1, min(width/4, 24)
	return label.Fit(width-digits-bar-1).Join(Text(Plain, Count(count)).Right(digits), Space(1), Bar(Name, count, most, bar))
}

// Variable stands in a pattern for a part that differs between its messages.
const Variable = "<*>"

// Pattern sets a pattern's variable parts off from its fixed text.
func Pattern(text string) Line {
	var line Line
	for i, fixed := range strings.Split(text, Variable) {
		if i > 0 {
			line = line.Add(Caution, Variable)
		}
		line = line.Add(Plain, fixed)
	}
	return line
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
