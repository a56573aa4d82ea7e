package timeline

import (
	"context"
	"math"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

// widestBar keeps a lone step from filling the screen.
const widestBar = 12

// Chart is a histogram by level, ready to draw. The zero Chart is blank.
type Chart struct {
	engine.Histogram
	zone        *time.Location
	total, most int64

	// The bars and the axis are the same in nearly every frame.
	drawnSize draw.Size
	bars      []draw.Line
	labels    []label
}

type label struct {
	x    int
	text draw.Line
}

// Read returns the chart of a filter, with a step for each cell of width at most.
func Read(ctx context.Context, env pane.Env, filter engine.Filter, width int) (Chart, error) {
	histogram, err := engine.HistogramOf(ctx, env.Staged(), filter, engine.HistogramOptions{Buckets: max(width-draw.ScaleWidth, 10), By: "level", Zone: env.Zone})
	chart := Chart{Histogram: histogram, zone: env.Zone}
	for _, b := range histogram.Buckets {
		chart.total, chart.most = chart.total+b.Count, max(chart.most, b.Count)
	}
	return chart, err
}

// Draw returns size.Height lines of bars, and an axis that marks one step, or none for -1. Pick may be nil.
func (c *Chart) Draw(size draw.Size, marked int, pick func(start, end time.Time)) []draw.Line {
	if c.total == 0 || size.Width <= draw.ScaleWidth {
		return make([]draw.Line, size.Height+1)
	}
	size.Width -= draw.ScaleWidth
	if size != c.drawnSize {
		c.drawnSize, c.bars, c.labels = size, c.drawBars(size, pick), c.drawLabels(size.Width)
	}
	lines := draw.Fill(c.bars, size.Height+1)
	axis, mark := lines[size.Height:], -1
	if marked >= 0 {
		x, width := c.place(marked, size.Width)
		mark = min(x+max(min(width, widestBar)-1, 0)/2, size.Width-1)
	}
	for _, l := range c.labels {
		if mark <= l.x || mark >= l.x+l.text.Width() { // half a date would mislead
			draw.Place(axis, []draw.Line{l.text}, l.x, 0)
		}
	}
	if mark >= 0 {
		draw.Place(axis, []draw.Line{draw.Text(draw.Title, "▲")}, mark, 0)
	}
	return draw.Beside(draw.Scale(0, float64(c.most), size.Height), lines)
}

// place returns the cells of a step. The steps share the whole width, so they may differ by one.
func (c *Chart) place(i, width int) (x, cells int) {
	x = i * width / len(c.Buckets)
	return x, (i+1)*width/len(c.Buckets) - x
}

func (c *Chart) drawBars(size draw.Size, pick func(start, end time.Time)) []draw.Line {
	lines := make([]draw.Line, size.Height)
	gap := min(size.Width/len(c.Buckets)/3, 1)
	for i, b := range c.Buckets {
		_, width := c.place(i, size.Width)
		eighths := c.stack(b, size.Height*8-3) // short of the line above
		for y := range lines {
			floor := (size.Height - 1 - y) * 8
			style, glyph := cell(eighths[min(floor, len(eighths)):min(floor+8, len(eighths))])
			bar := draw.Repeat(style, glyph, min(width-gap, widestBar)).Head(width)
			if pick != nil && b.Count > 0 {
				bar = bar.OnClick(func() { pick(b.Start, b.End) })
			}
			lines[y] = lines[y].Join(bar)
		}
	}
	return lines
}

// stack returns a bar's colour for each eighth of a cell, from the floor up: errors, warnings, the rest.
func (c *Chart) stack(b engine.Bucket, height int) []draw.Color {
	scaled := func(count int64) float64 { return float64(count) / float64(c.most) * float64(height) }
	errors := math.Round(scaled(errorsIn(b)))
	warnings := math.Round(scaled(errorsIn(b) + b.By[entry.Warn.String()]))
	if errorsIn(b)*2 > b.Count {
		errors = max(errors, 1)
	}
	eighths := make([]draw.Color, int(math.Ceil(scaled(b.Count))))
	for i := range eighths {
		switch {
		case float64(i) < errors:
			eighths[i] = draw.Red
		case float64(i) < warnings:
			eighths[i] = draw.Yellow
		default:
			eighths[i] = draw.Blue
		}
	}
	return eighths
}

// cell draws up to eight eighths. A full cell can show two colours, the upper as
// its background; the top of a bar only one.
func cell(eighths []draw.Color) (draw.Style, string) {
	if len(eighths) == 0 {
		return draw.Plain, " "
	}
	lower, upper := eighths[0], eighths[len(eighths)-1]
	if len(eighths) < 8 || lower == upper {
		return draw.Style{Color: eighths[(len(eighths)-1)/2]}, draw.Eighths(len(eighths))
	}
	border := 1
	for eighths[border] == lower {
		border++
	}
	return draw.Style{Color: lower, Background: upper}, draw.Eighths(border)
}

// drawLabels labels as many steps as leave the labels room, a round number of steps apart.
func (c *Chart) drawLabels(width int) []label {
	const room = len("Jan 02 15:04") + 2
	stride := len(c.Buckets)
	for _, round := range c.strides() {
		if round*width >= room*len(c.Buckets) {
			stride = round
			break
		}
	}
	var labels []label
	var previous time.Time
	for i := 0; i < len(c.Buckets); i += stride {
		x, _ := c.place(i, width)
		start := c.Buckets[i].Start.In(c.zone)
		if text := draw.Text(draw.Muted, "╵"+start.Format(c.labelLayout(start, previous))); x+text.Width() <= width {
			labels, previous = append(labels, label{x, text}), start
		}
	}
	return labels
}

func (c *Chart) strides() []int {
	switch step := c.Step; {
	case step.Days > 0:
		return []int{1, 2, 4, 7, 14, 28}
	case step.Months > 0 || step.Fixed >= 5*time.Minute || step.Fixed >= 5*time.Second && step.Fixed < time.Minute:
		return []int{1, 2, 3, 6, 12, 24, 48}
	default:
		return []int{1, 2, 5, 10, 15, 30}
	}
}

// labelLayout leaves out what a label has in common with the one before it.
func (c *Chart) labelLayout(t, previous time.Time) string {
	newYear := t.Year() != previous.Year()
	switch {
	case c.Step.Months > 0:
		return "Jan 2006"
	case c.Step.Days > 0 && newYear:
		return "Jan 02 2006"
	case c.Step.Days > 0:
		return "Jan 02"
	case c.Step.Fixed < time.Minute:
		return "15:04:05.999"
	case t.Hour() == 0 && t.Minute() == 0:
		return "Jan 02"
	case newYear || t.YearDay() != previous.YearDay():
		return "Jan 02 15:04"
	default:
		return "15:04"
	}
}

// name spells a step's start and length.
func (c *Chart) name(b engine.Bucket) string {
	layout := "Jan 02 15:04"
	switch {
	case c.Step.Months > 0:
		layout = "Jan 2006"
	case c.Step.Days > 0:
		layout = "Mon Jan 02"
	case c.Step.Fixed < time.Minute:
		layout = "Jan 02 15:04:05.999"
	}
	return c.Step.String() + " from " + b.Start.In(c.zone).Format(layout)
}
