package results

import (
	"fmt"

	"github.com/shardlog/shardlog/engine/stage"
	"github.com/shardlog/shardlog/tui/format"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

const (
	cellBytes    = 1024
	narrowestKey = 12
	measuredRows = 5000 // more would keep a key waiting
	gap          = 2
)

// View draws the chart, if there is one, and the table.
func (m *Model) View(size draw.Size) []draw.Line {
	box := draw.Panel("Rows", true)
	if advice := m.entries.Misspellings(); len(advice) > 0 && m.entries.WhyEmpty(size) == nil {
		box.Footer = draw.Text(draw.Caution, advice[0])
	}
	placeholder := m.read.Placeholder(size.Inner())
	if placeholder == nil && (m.table == nil || len(m.table.Rows) == 0) {
		if placeholder = m.entries.WhyEmpty(size.Inner()); placeholder == nil {
			placeholder = draw.Notice(size.Inner(), draw.Strong, "The stages leave no row", "/ edits them, and 2 shows the fields that the matches have.")
		}
	}
	if placeholder != nil {
		return box.Around(placeholder, size)
	}
	var lines []draw.Line
	lines, box.Note = m.chartView(size)
	size.Height -= len(lines)
	inner := size.Inner()
	inner.Height--
	first, widths := m.layOut(inner.Width - 2)
	rows := m.cursor.View(inner, pane.Rows{Count: len(m.table.Rows), Focused: true, Open: m.browse, Row: func(i int) draw.Line {
		return m.line(first, widths, func(column int) draw.Line { return m.cell(m.table.Rows[i], column) })
	}})
	box.Status = m.cursor.Position(len(m.table.Rows))
	if m.cut {
		box.Status = box.Status.Add(draw.Caution, " of more; a sort stage orders them all")
	} else if m.table.RelativeError > 0 && box.Footer == nil {
		box.Footer = draw.Text(draw.Muted, fmt.Sprintf("percentiles within %.2g%%", 100*m.table.RelativeError))
	}
	header := draw.Space(1).Join(m.line(first, widths, m.heading))
	return append(lines, box.Around(append([]draw.Line{header}, rows...), size)...)
}

// layOut narrows the widest keys until the columns fit. If they still do not, it leaves out the first, so that the selected one shows.
func (m *Model) layOut(width int) (first int, widths []int) {
	widths = append(widths, m.widths...)
	used := func(from, to int) (sum int) {
		for _, w := range widths[from:to] {
			sum += w + gap
		}
		return sum - gap
	}
	for limit := width; limit >= narrowestKey && used(0, len(widths)) > width; limit-- {
		for i, column := range m.table.Columns {
			if column.Kind == stage.Key {
				widths[i] = min(widths[i], limit)
			}
		}
	}
	for first < m.column && used(first, m.column+1) > width {
		first++
	}
	return first, widths
}

func (m *Model) line(first int, widths []int, cell func(column int) draw.Line) draw.Line {
	var line draw.Line
	for i := first; i < len(widths); i++ {
		if m.table.Columns[i].Kind == stage.Number {
			line = line.Join(cell(i).Right(widths[i]), draw.Space(gap))
		} else {
			line = line.Join(cell(i).Fit(widths[i]), draw.Space(gap))
		}
	}
	return line.Head(line.Width() - gap)
}

func (m *Model) heading(column int) draw.Line {
	style := draw.Strong
	if column == m.column {
		style = draw.Style{Color: draw.Cyan, Bold: true, Underline: true}
	}
	line := draw.Text(style, m.table.Columns[column].Name)
	switch {
	case !m.order.sorted || m.order.column != column:
	case m.order.descending:
		line = line.Add(draw.Accent, " ↓")
	default:
		line = line.Add(draw.Accent, " ↑")
	}
	return line.OnClick(func() { m.sortBy(column) })
}

func (m *Model) cell(row stage.Row, column int) draw.Line {
	switch c, kind := row.Cells[column], m.table.Columns[column].Kind; {
	case c.Missing:
		return draw.Text(draw.Muted, "-")
	case kind == stage.Time:
		return draw.Text(draw.Muted, draw.Moment(row.Start, m.env.Zone))
	case kind == stage.Number:
		return draw.Text(draw.Plain, m.numbers[column](c.Number))
	default:
		return draw.Pattern(draw.Start(c.Text, cellBytes))
	}
}

// measure sizes the columns. It looks at every number, since one that is cut would be wrong, but only at the first keys.
func (m *Model) measure() {
	m.widths, m.numbers = nil, nil
	for i, column := range m.table.Columns {
		m.numbers = append(m.numbers, format.Numbers(m.table.Rows, i))
		width := draw.Text(draw.Plain, column.Name+" ↓").Width()
		for n, row := range m.table.Rows {
			if n < measuredRows {
				width = max(width, m.cell(row, i).Width())
			} else if column.Kind == stage.Number {
				width = max(width, len(m.numbers[i](row.Cells[i].Number)))
			}
		}
		m.widths = append(m.widths, width)
	}
}
