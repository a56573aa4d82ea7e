package results

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine/stage"
	"github.com/shardlog/shardlog/tui/internal/draw"
)

// chart is one number over time, for the rows that have the same other keys as the selected one.
type chart struct {
	of         string // names what it was made for, since most frames can use it again
	start, end time.Time
	values     []float64 // one for each cell
}

// chartView returns nothing unless a key is a step of time, and else also the caption.
func (m *Model) chartView(size draw.Size) (lines []draw.Line, caption draw.Line) {
	height, width := min(size.Height/4, 8), size.Width-2-draw.ScaleWidth
	column := m.column
	if m.table.Columns[column].Kind != stage.Number {
		column = m.find(stage.Number)
	}
	if m.find(stage.Time) < 0 || column < 0 || height < 2 {
		return nil, nil
	}
	selected := m.table.Rows[m.cursor.Index]
	series := m.seriesOf(selected)
	if of := fmt.Sprint(column, width, series); of != m.chart.of {
		m.chart = m.plot(series, column, width)
		m.chart.of = of
	}
	axis := []draw.Line{draw.Spread(
		draw.Text(draw.Muted, "╵"+draw.Moment(m.chart.start, m.env.Zone)), draw.Text(draw.Muted, draw.Moment(m.chart.end, m.env.Zone)+"╵"), width)}
	from, to := m.chart.cells(selected)
	mark, label := (from+to-1)/2, len(time.DateTime)+1
	switch { // half a date would mislead
	case mark < label:
		draw.Place(axis, []draw.Line{draw.Space(label)}, 0, 0)
	case mark >= width-label:
		draw.Place(axis, []draw.Line{draw.Space(label)}, width-label, 0)
	}
	draw.Place(axis, []draw.Line{draw.Text(draw.Title, "▲")}, mark, 0)
	caption = draw.Text(draw.Accent, "▲ ").Add(draw.Plain, m.table.Columns[column].Name)
	if series != "" {
		caption = caption.Add(draw.Muted, " of "+draw.Start(series, cellBytes))
	}
	return draw.Indent(draw.Columns(m.chart.values, height, axis[0].Head(width)), 1), caption
}

// seriesOf spells a row's keys, but for its time.
func (m *Model) seriesOf(row stage.Row) string {
	var keys []string
	for i, column := range m.table.Columns {
		if column.Kind == stage.Key && row.Cells[i].Missing {
			keys = append(keys, "no "+column.Name)
		} else if column.Kind == stage.Key {
			keys = append(keys, row.Cells[i].Text)
		}
	}
	return strings.Join(keys, " · ")
}

// plot spans the times of all the rows, so that the series can be compared. Where steps share a cell, it shows the largest.
func (m *Model) plot(series string, column, width int) chart {
	rows := m.table.Rows
	c := chart{start: rows[0].Start, end: rows[0].End, values: make([]float64, width)}
	for _, row := range rows {
		if row.Start.Before(c.start) {
			c.start = row.Start
		}
		if row.End.After(c.end) {
			c.end = row.End
		}
	}
	for x := range c.values {
		c.values[x] = math.NaN()
	}
	for _, row := range rows {
		if row.Cells[column].Missing || m.seriesOf(row) != series {
			continue
		}
		from, to := c.cells(row)
		for x := from; x < to; x++ {
			if value := row.Cells[column].Number; math.IsNaN(c.values[x]) || value > c.values[x] {
				c.values[x] = value
			}
		}
	}
	return c
}

// cells returns the cells of a row's step, of which there is at least one. A wide bar leaves a gap.
func (c chart) cells(row stage.Row) (from, to int) {
	width := len(c.values)
	at := func(t time.Time) int {
		return int(math.Round(float64(width) * t.Sub(c.start).Seconds() / c.end.Sub(c.start).Seconds()))
	}
	from, to = max(min(at(row.Start), width-1), 0), min(at(row.End), width)
	if to-from > 3 {
		to--
	}
	return from, max(to, from+1)
}
