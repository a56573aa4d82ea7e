package cli

import (
	"strings"

	"github.com/shardlog/shardlog/tui/format"
)

// segment is a stretch of one colour in a bar.
type segment struct {
	count int64
	style format.Style
}

func total(segments []segment) (sum int64) {
	for _, s := range segments {
		sum += s.count
	}
	return sum
}

// drawBar draws segments end to end, to a scale on which full takes width cells.
// It ends in eighths of a cell, and whatever is above zero shows.
func drawBar(palette format.Palette, segments []segment, full int64, width int) string {
	if full <= 0 || width <= 0 {
		return ""
	}
	var bar strings.Builder
	var sum int64
	drawn, whole := 0, total(segments)
	for _, s := range segments {
		if s.count == 0 {
			continue
		}
		sum += s.count
		eighths := max(int(float64(min(sum, full))/float64(full)*float64(width*8)), 1)
		cells, tip := (eighths+4)/8, ""
		if sum == whole {
			cells, tip = eighths/8, [...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
		}
		if cells < drawn {
			break
		}
		bar.WriteString(palette.Paint(s.style, strings.Repeat("█", cells-drawn)+tip))
		drawn = cells
	}
	return bar.String()
}
