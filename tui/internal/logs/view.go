package logs

import (
	"fmt"
	"slices"

	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

// From this width on, the details stand beside the list and not below it.
const sideBySide = 130

// View draws the histogram, the list and the details.
func (m *Model) View(size draw.Size) []draw.Line {
	var lines []draw.Line
	wide := size.Width >= sideBySide
	if m.details == nil || wide {
		lines = m.timeline.View(size, m.focusTime(), m.goToStep)
	}
	rest := draw.Size{Width: size.Width, Height: size.Height - len(lines)}
	switch {
	case m.details == nil:
		return append(lines, m.listView(rest, false)...)
	case wide:
		side := draw.Size{Width: rest.Width * 2 / 5, Height: rest.Height}
		rest.Width -= side.Width
		return append(lines, draw.Beside(m.listView(rest, false), m.details.View(side))...)
	default:
		strip := draw.Size{Width: rest.Width, Height: max(rest.Height/3, min(8, rest.Height/2))}
		rest.Height -= strip.Height
		return append(m.listView(strip, true), m.details.View(rest)...)
	}
}

func (m *Model) listView(size draw.Size, strip bool) []draw.Line {
	l := m.list()
	box := draw.Panel("Logs", m.details == nil)
	if m.context != nil {
		box = draw.Box{Title: draw.Text(draw.Caution.Badge(), " Context "), Border: draw.Caution}
		box.Note = draw.Text(draw.Caution, "all neighbours, whatever the filter")
	} else if len(l.items) > 0 {
		box.Note = m.timeline.Caption(m.focusTime())
	}
	if m.follow {
		box.Title = box.Title.Join(draw.Space(1)).Add(draw.Good.Badge(), " following ")
		if l.order == byArrival {
			box.Title = box.Title.Add(draw.Caution, " in order of arrival")
		}
	}
	if !l.settled() && l.opened {
		box.Footer = draw.Text(draw.Caution, "searching…")
	} else if advice := m.Misspellings(); len(advice) > 0 && len(l.items) > 0 {
		box.Footer = draw.Text(draw.Caution, advice[0])
	} else if m.table.pan > 0 && !m.table.wrap {
		box.Footer = draw.Text(draw.Muted, fmt.Sprintf("← %d", m.table.pan))
	}

	if l.cut {
		box.Status = draw.Text(draw.Caution, "the first "+draw.Count(int64(len(l.items)))+"; S exports them all")
	}

	inner := size.Inner()
	if len(l.items) == 0 {
		return box.Around(m.emptyView(inner), size)
	}
	rows := m.rowsView(draw.Size{Width: inner.Width, Height: max(inner.Height-1, 1)}, strip)
	header := draw.Space(1).Join(m.table.header(inner.Width-2, l.reader, m.flip))
	return box.Around(append([]draw.Line{header}, rows...), size)
}

func (m *Model) linesOf(row int, size draw.Size) []draw.Line {
	it := m.list().items[row]
	note, _ := m.memory.Note(it.Cursor())
	return m.table.lines(it, note, size.Width-2, max(size.Height/2, 1))
}

// firstRow returns the row to draw from. When the cursor leaves the screen the rows jump
// by half of it: a terminal is sent every line that moves, which is slow over ssh.
func (m *Model) firstRow(size draw.Size) int {
	// topFor returns the first of the rows that fill height and end with last.
	topFor := func(last, height int) int {
		if !m.table.wrap {
			return max(last-max(height, 1)+1, 0)
		}
		top := last
		for height -= len(m.linesOf(last, size)); top > 0 && height >= len(m.linesOf(top-1, size)); top-- {
			height -= len(m.linesOf(top-1, size))
		}
		return top
	}
	l := m.list()
	top, lowest := l.top, topFor(l.at, size.Height)
	if l.opening == nil && (l.at < top || top < lowest) {
		top = topFor(l.at, size.Height/2+1)
	}
	return max(min(top, topFor(len(l.items)-1, size.Height)), lowest)
}

// rowsView draws the rows around the cursor. A strip leaves the list scrolled as it was, for when the details close.
func (m *Model) rowsView(size draw.Size, strip bool) []draw.Line {
	l := m.list()
	if l != m.drawn || l.version != m.drawnVersion {
		m.drawn, m.drawnVersion = l, l.version
		m.table.forget()
		m.table.meet(l.places())
	}
	top := m.firstRow(size)
	if strip && !m.table.wrap { // a cause is looked for in the rows that came before
		above := 1
		if l.oldestFirst {
			above = size.Height - 2
		}
		top = max(min(l.at-above, len(l.items)-size.Height), 0)
	}
	for _, e := range l.items[top:min(top+size.Height, len(l.items))] {
		m.table.row(e) // settles the widths of the columns
	}
	var lines []draw.Line
	row := top
	for ; row < len(l.items) && len(lines) < size.Height; row++ {
		for i, line := range m.linesOf(row, size) {
			lines = append(lines, m.rowView(line, row, size.Width, i == 0))
		}
	}
	if !strip {
		l.rows = row - top + max(size.Height-len(lines), 0)
		if l.opening == nil {
			l.top = top
		}
	}
	return lines
}

// places returns the files and the stores that the list's entries came from.
func (l *list) places() (files, origins []string) {
	for _, it := range l.items {
		if !slices.Contains(files, it.Source) && len(files) < mostNames {
			files = append(files, it.Source)
		}
		if !slices.Contains(origins, it.Origin) {
			origins = append(origins, it.Origin)
		}
	}
	return files, origins
}

func (m *Model) rowView(line draw.Line, row, width int, first bool) draw.Line {
	l := m.list()
	e, selected := l.items[row], row == l.at
	line = pane.Row(line, width, selected, true)
	if sign := m.sign(e, first); sign != nil {
		if selected {
			sign = sign.Highlight()
		}
		line = sign.Join(line.Skip(1))
	}
	return line.OnClick(func() {
		m.goTo(target{e.Cursor(), down})
		if selected && m.details == nil {
			m.openDetails()
		}
	})
}

// sign is what stands in the margin in place of the cursor's arrow, or nil.
func (m *Model) sign(e item, firstLine bool) draw.Line {
	switch _, marked := m.memory.Note(e.Cursor()); {
	case !firstLine:
		return draw.Space(1)
	case m.context != nil && e.Cursor() == m.anchor:
		return draw.Text(draw.Caution, "◆")
	case marked:
		return draw.Text(draw.Caution, "●")
	default:
		return nil
	}
}
