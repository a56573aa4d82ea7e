package format

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
)

// Count spells a number with thousands separators.
func Count(n int64) string { return humanize.Comma(n) }

// Counted spells a number with its noun.
func Counted(n int64, one, many string) string { return Count(n) + " " + Plural(n, one, many) }

// Plural returns the words that suit a number.
func Plural[N int | int64](n N, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// Entries spells a number of entries.
func Entries(n int64) string { return Counted(n, "entry", "entries") }

// Bytes spells a size in decimal units.
func Bytes(n int64) string { return humanize.Bytes(uint64(max(n, 0))) }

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

// Progress returns the three parts of a progress bar that is width cells in all: what is done, what is left, and the share.
func Progress(done, total int64, width int) (filled, empty, share string) {
	const shareWidth = len(" 100%")
	done, cells := max(min(done, total), 0), max(width-shareWidth, 0)
	full := int(float64(cells) * float64(done) / float64(max(total, 1)))
	return strings.Repeat("━", full), strings.Repeat("─", cells-full), fmt.Sprintf("%*s", shareWidth, Percent(done, total))
}
