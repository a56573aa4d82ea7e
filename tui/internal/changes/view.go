package changes

import (
	"github.com/shardlog/shardlog/engine/compare"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/filters"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

const (
	widest    = 130
	mostRows  = 16
	headLines = 4 // the two sides, a rule and the columns' names
)

func (d *dialog) Draw(screen []draw.Line, size draw.Size) {
	width := max(min(widest, size.Width-4), 8)
	list := draw.Size{Width: width + 2, Height: max(min(mostRows, size.Height-headLines-7), 1)}
	box, findings := draw.Panel("What changed", true), d.findings()
	rows := d.result.Placeholder(list)
	switch {
	case rows != nil:
	case len(findings) == 0:
		rows = draw.Notice(list, draw.Strong, "Nothing sets them apart", "No message, value or number differs by more than chance would give.")
	default:
		rows = d.cursor.View(list, pane.Rows{Count: len(findings), Focused: true, Open: d.browse, Row: func(i int) draw.Line { return d.row(findings[i], width) }})
		box.Status = d.cursor.Position(len(findings))
	}
	content := append(draw.Indent(d.head(width), 1), draw.Fill(rows, list.Height)...)
	draw.Float(screen, size, box.Around(content, draw.Size{Width: width + 4, Height: len(content) + 2}))
}

// head says what is compared with what.
func (d *dialog) head(width int) []draw.Line {
	if len(d.questions) == 0 {
		return make([]draw.Line, headLines)
	}
	q, result, zone := d.questions[d.asked], d.result.Value, d.env.Zone
	side := func(name, what string, count int64) draw.Line {
		line := draw.Text(draw.Muted, name).Fit(8).Add(draw.Plain, what)
		if !d.result.Ready || d.result.Err != nil {
			return line.Clip(width)
		}
		return draw.Spread(line, draw.Text(draw.Muted, draw.Entries(count)), width)
	}
	here, baseline, other := "NOW", "BEFORE", "the period before"
	if q.against == compare.Rest {
		here, baseline, other = "MATCHES", "REST", "the other entries"
	} else if d.result.Ready && d.result.Err == nil {
		other = q.scope.Between(result.BaselineSince, result.BaselineUntil).Span(zone)
	}
	strong := func(text string) draw.Line { return draw.Text(draw.Strong, text) }
	return []draw.Line{
		side(here, filters.Describe(q.scope, zone), result.Count),
		side(baseline, other, result.BaselineCount),
		draw.Repeat(draw.Muted, "─", width),
		d.columns(strong("CHANGE"), strong(here), strong(baseline), strong("WHAT")),
	}
}

func (d *dialog) columns(change, count, baseline, what draw.Line) draw.Line {
	result := d.result.Value
	digits := max(len(draw.Count(max(result.Count, result.BaselineCount))), len("MATCHES"))
	return change.Fit(len("CHANGE")).Join(count.Right(digits+1), baseline.Right(digits+1), draw.Space(2), what)
}

func (d *dialog) row(f compare.Finding, width int) draw.Line {
	style := draw.Caution
	switch f.Change {
	case compare.New:
		style = draw.Danger
	case compare.Gone, compare.Less, compare.Lower:
		style = draw.Name
	}
	value := draw.Start(f.Value, 4*width)
	what := draw.Text(draw.Name, f.Field+" ").Add(draw.Plain, value)
	if f.Field == compare.PatternField {
		what = draw.Pattern(value)
	}
	if f.Among != "" {
		what = what.Add(draw.Muted, "  among "+draw.Start(f.Among, 4*width))
	}
	return d.columns(draw.Text(style, string(f.Change)), draw.Text(draw.Plain, draw.Count(f.Count)), draw.Text(draw.Muted, draw.Count(f.BaselineCount)), what)
}
