package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/shardlog/shardlog/tui/format"
)

const (
	columnGap   = "  "
	minCutWidth = 24 // a column is not cut narrower, even if its rows then wrap
	maxPadWidth = 80 // in a pipe nothing is cut, and a wider cell pushes only its own row aside
	maxBarWidth = 48
	minBarWidth = 10
)

// table lays rows out in aligned columns. On a terminal it cuts its widest column to fit,
// and can end each row with a bar.
type table struct {
	palette format.Palette
	width   int // of the terminal, or 0
	right   []bool
	rows    [][]string
	bars    map[int][]segment // by row
}

// newTable starts a table for standard output. A heading that starts with '>' is that of
// a right-aligned column. Where all the headings are blank, there is no row of them.
func (a *app) newTable(headings ...string) *table {
	t := &table{palette: palette(a.stdout), width: terminalWidth(a.stdout), bars: map[int][]segment{}}
	names := make([]string, len(headings))
	for i, heading := range headings {
		name, right := strings.CutPrefix(heading, ">")
		names[i], t.right = name, append(t.right, right)
	}
	if strings.Join(names, "") != "" {
		t.add(names...)
		for i := range names {
			t.paint(i, format.Faint)
		}
	}
	return t
}

// add appends a row, with a cell for each column. The cells may hold a log's text.
func (t *table) add(cells ...string) {
	row := make([]string, len(t.right))
	for i, cell := range cells {
		row[i] = format.Printable(cell)
	}
	t.rows = append(t.rows, row)
}

// paint gives a cell of the last row a new colour.
func (t *table) paint(column int, style format.Style) {
	row := t.rows[len(t.rows)-1]
	row[column] = t.palette.Paint(style, ansi.Strip(row[column]))
}

// bar ends the last row with a bar, on a terminal. The longest bar fills the room left.
func (t *table) bar(segments ...segment) {
	if t.width > 0 {
		t.bars[len(t.rows)-1] = segments
	}
}

func (t *table) print(w io.Writer) {
	widths, room := t.layout()
	var longest int64
	for _, segments := range t.bars {
		longest = max(longest, total(segments))
	}
	for r, row := range t.rows {
		var line strings.Builder
		for i, cell := range row {
			if t.width > 0 {
				cell = ansi.Truncate(cell, widths[i], "…")
			}
			padding := strings.Repeat(" ", max(widths[i]-ansi.StringWidth(cell), 0))
			if t.right[i] {
				line.WriteString(padding + cell + columnGap)
			} else {
				line.WriteString(cell + padding + columnGap)
			}
		}
		line.WriteString(drawBar(t.palette, t.bars[r], longest, min(room, maxBarWidth)))
		fmt.Fprintln(w, strings.TrimRight(line.String(), " "))
	}
}

// layout returns the width of each column, and the room that is left for bars.
func (t *table) layout() (widths []int, room int) {
	widths = make([]int, len(t.right))
	for _, row := range t.rows {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	if t.width == 0 {
		for i := range widths {
			widths[i] = min(widths[i], maxPadWidth)
		}
		return widths, 0
	}
	room = t.width
	for _, width := range widths {
		room -= width + len(columnGap)
	}
	wanted := -len(columnGap) // the last column needs no gap
	if len(t.bars) > 0 {
		wanted = minBarWidth
	}
	widest := slices.Index(widths, slices.Max(widths))
	cut := max(min(wanted-room, widths[widest]-minCutWidth), 0)
	widths[widest] -= cut
	return widths, room + cut
}

// fact is a labelled value.
type fact struct{ label, value string }

func (a *app) printFacts(w io.Writer, facts []fact) {
	t := a.newTable("", "")
	t.width = 0 // a value is never cut
	for _, f := range facts {
		t.add(f.label, f.value)
		t.paint(0, format.Faint)
	}
	t.print(w)
}
