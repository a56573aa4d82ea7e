package shards

import (
	"cmp"
	"fmt"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

const (
	active      = "active"
	sideBySide  = 140 // the width from which the detail is always shown
	shownValues = 10
)

// View draws the list, the detail, or where there is room both.
func (m *Model) View(size draw.Size) []draw.Line {
	placeholder := m.rows.Placeholder(size.Inner())
	if placeholder == nil && len(m.rows.Value) == 0 {
		placeholder = draw.Notice(size.Inner(), draw.Strong, "This store has no shards", "The first import makes one: shardlog import FILE")
	}
	switch {
	case placeholder != nil:
		return draw.Panel("Shards", true).Around(placeholder, size)
	case size.Width >= sideBySide:
		side := draw.Size{Width: size.Width * 2 / 5, Height: size.Height}
		return draw.Beside(m.listView(draw.Size{Width: size.Width - side.Width, Height: size.Height}), m.detailView(side))
	case m.inDetail:
		return m.detailView(size)
	default:
		return m.listView(size)
	}
}

func ratio(s engine.ShardInfo) string {
	return fmt.Sprintf("%.1f×", float64(s.RawBytes)/float64(max(s.Bytes, 1)))
}

func (m *Model) listView(size draw.Size) []draw.Line {
	rows, inner := m.rows.Value, size.Inner()
	layout := "01-02"
	if inner.Width >= 92 {
		layout = "01-02 15:04"
	}
	bounds := 2*len(layout) + 3
	columns := func(name, status, span, count, bytes, ratio draw.Line) draw.Line {
		return name.Fit(min(inner.Width-bounds-39, 40)).Join(draw.Space(1), status.Fit(9), span.Fit(bounds), count.Right(11), bytes.Right(9), ratio.Right(7))
	}
	title := func(text string) draw.Line { return draw.Text(draw.Strong, text) }
	header := columns(title("REGISTRY, SHARD"), title("STATUS"), title("FROM → TO"), title("ENTRIES"), title("ON DISK"), title("RATIO"))
	inner.Height--
	lines := m.cursor.View(inner, pane.Rows{
		Count: len(rows), Focused: !m.inDetail, Open: m.inspect,
		Focus: func() {
			m.inDetail = false
			m.move(0)
		},
		Row: func(i int) draw.Line {
			r, style := rows[i], draw.Plain
			if !r.isShard() {
				style = draw.Strong
			}
			at := func(ms int64) string { return time.UnixMilli(ms).In(m.env.Zone).Format(layout) }
			return columns(nameOf(r), m.status(r), draw.Text(draw.Muted, at(r.MinTimestampMs)+" → "+at(r.MaxTimestampMs)),
				draw.Text(style, draw.Count(r.Count)), draw.Text(style, draw.Bytes(r.Bytes)), draw.Text(draw.Muted, ratio(r.ShardInfo)))
		},
	})

	box, state := draw.Panel("Shards", !m.inDetail), m.env.State()
	shards := 0
	for _, r := range rows {
		if r.isShard() {
			shards++
		}
	}
	box.Note = draw.Text(draw.Muted, draw.Counted(int64(len(rows)-shards), "registry", "registries")+" · "+
		draw.Counted(int64(shards), "shard", "shards")+" · "+draw.Entries(state.Count)+" · "+draw.Bytes(state.Bytes))
	box.Footer, box.Status = m.progress(), m.cursor.Position(len(rows))
	return box.Around(append([]draw.Line{draw.Space(1).Join(header)}, lines...), size)
}

func (m *Model) progress() draw.Line {
	if !m.job.Busy() {
		return nil
	}
	return draw.Text(draw.Caution, m.doing+" ").Join(draw.Progress(m.meter.Done, m.meter.Total, 24))
}

func nameOf(r row) draw.Line {
	switch {
	case !r.isShard():
		return draw.Text(draw.Style{Color: draw.Blue, Bold: true}, r.Name)
	case r.last:
		return draw.Text(draw.Muted, "╰ ").Add(draw.Plain, r.ID)
	default:
		return draw.Text(draw.Muted, "├ ").Add(draw.Plain, r.ID)
	}
}

func (m *Model) status(r row) draw.Line {
	line := draw.Text(draw.Muted, r.Status)
	if r.Status == active {
		line = draw.Text(draw.Good, r.Status)
	}
	switch sound, verified := m.verified[r.Name]; {
	case !verified:
		return line
	case sound:
		return line.Add(draw.Good, " ✓")
	default:
		return draw.Text(draw.Danger, "damaged")
	}
}

func (m *Model) detailView(size draw.Size) []draw.Line {
	r, width := m.selected(), size.Width-4
	fact := func(label, value string) draw.Line { return draw.Fact(label, draw.Text(draw.Plain, value)) }
	moment := func(t time.Time) string { return draw.Moment(t, m.env.Zone) }
	lines := []draw.Line{
		fact("Entries", draw.Count(r.Count)),
		fact("From", moment(time.UnixMilli(r.MinTimestampMs))),
		fact("To", moment(time.UnixMilli(r.MaxTimestampMs))),
		fact("On disk", draw.Bytes(r.Bytes)).Add(draw.Muted, " for "+draw.Bytes(r.RawBytes)+" of lines, "+ratio(r.ShardInfo)),
	}
	box := draw.Panel(r.Name, m.inDetail)
	if m.inDetail {
		box.Footer = m.progress()
	}
	if !r.isShard() {
		lines = append(lines, fact("Shards", draw.Count(int64(len(r.registry.Shards)))),
			fact("Active", cmp.Or(r.registry.ActiveShardID, "none: the next small write starts one")))
		return m.text.View(box, lines, size)
	}
	box.Note = m.status(r)
	lines = append(lines, fact("Created", moment(r.CreatedAt)), fact("Last write", moment(r.LastWriteAt)))
	if placeholder := m.detail.Placeholder(draw.Size{Width: width, Height: 5}); placeholder != nil {
		lines = append(lines, placeholder...)
	} else if m.detail.Value.ID == r.ID {
		lines = append(lines, m.contents(m.detail.Value, width)...)
	}
	return m.text.View(box, lines, size)
}

func (m *Model) contents(d engine.ShardDetail, width int) []draw.Line {
	var lines []draw.Line
	section := func(name string, count int) {
		if count > 0 {
			lines = append(lines, nil, draw.Heading(name, width))
		}
	}
	bar := min(width/4, 24)
	section("Top users", len(d.TopUsers))
	for _, user := range d.TopUsers[:min(len(d.TopUsers), shownValues/2)] {
		lines = append(lines, draw.Ranked(draw.Text(draw.Person, user.Value), user.Count, d.TopUsers[0].Count, width))
	}
	section(draw.Counted(int64(len(d.Columns)), "column", "columns")+", by size", len(d.Columns))
	for _, c := range d.Columns[:min(len(d.Columns), 10*shownValues)] {
		figures := draw.Text(draw.Muted, c.Encoding).Clip(16).Join(draw.Text(draw.Plain, draw.Bytes(c.Bytes)).Right(8),
			draw.Space(1), draw.Bar(draw.Name, c.Bytes, d.Columns[0].Bytes, bar))
		lines = append(lines, draw.Spread(draw.Text(draw.Plain, cmp.Or(c.Name, "(text)")), figures, width))
	}
	section(draw.Counted(int64(len(d.Blocks)), "block", "blocks"), len(d.Blocks))
	for _, b := range d.Blocks {
		const layout = "01-02 15:04:05"
		span := draw.Text(draw.Muted, b.From.In(m.env.Zone).Format(layout)+" → "+b.To.In(m.env.Zone).Format(layout))
		lines = append(lines, draw.Spread(span, draw.Text(draw.Plain, draw.Entries(b.Count)).Join(draw.Text(draw.Plain, draw.Bytes(b.Bytes)).Right(8)), width))
	}
	return lines
}
