package draw

import (
	"math"
	"slices"
)

// ScaleWidth is the room that a chart's scale takes on its left, such as "1.2k┤".
const ScaleWidth = 5

// Eighths returns the glyph that fills so many eighths of a cell, from its floor.
func Eighths(n int) string {
	return [...]string{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}[max(min(n, 8), 0)]
}

// Scale draws what a chart's top and its floor stand for, and a blank beside its axis.
func Scale(floor, top float64, height int) []Line {
	lines := make([]Line, height+1)
	for y := range lines {
		label := "│"
		switch y {
		case 0:
			label = Compact(top) + "┤"
		case height - 1:
			label = Compact(floor) + "┤"
		case height:
			label = ""
		}
		lines[y] = Text(Muted, label).Right(ScaleWidth)
	}
	return lines
}

// Columns draws a bar one cell wide for each value, with a scale before them and an axis under them.
// NaN is no bar. The floor is zero, unless a value lies below it.
func Columns(values []float64, height int, axis Line) []Line {
	numbers := slices.DeleteFunc(append(slices.Clone(values), 0), math.IsNaN)
	floor, top := slices.Min(numbers), slices.Max(numbers)
	lines := make([]Line, height+1)
	for y := range height {
		var glyphs []byte
		for _, value := range values {
			eighths := 0
			if value > floor { // any more than nothing shows
				eighths = int(math.Ceil((value/2 - floor/2) / (top/2 - floor/2) * float64(8*height-3)))
			}
			glyphs = append(glyphs, Eighths(eighths-8*(height-1-y))...)
		}
		lines[y] = Text(Name, string(glyphs))
	}
	lines[height] = axis
	return Beside(Scale(floor, top, height), lines)
}
