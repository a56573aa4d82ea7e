package draw

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/shardlog/shardlog/tui/format"
)

// Line is one row of styled text. Widths count terminal cells. As with append,
// Add and Join may reuse the receiver's memory; the other methods leave it alone.
type Line []span

type span struct {
	text  string
	width int
	style Style
	click func()
}

// Text returns a line of one style.
func Text(style Style, text string) Line { return Line(nil).Add(style, text) }

// Space returns a blank line.
func Space(width int) Line { return Repeat(Plain, " ", width) }

// Repeat returns a line of a glyph that is one cell wide.
func Repeat(style Style, glyph string, width int) Line {
	if width <= 0 {
		return nil
	}
	return Line{{text: strings.Repeat(glyph, width), width: width, style: style}}
}

// Add appends text, which may be anything that a log holds.
func (l Line) Add(style Style, text string) Line {
	if text == "" {
		return l
	}
	text = format.Printable(text)
	return append(l, span{text: text, width: ansi.StringWidth(text), style: style})
}

// AddMarked is Add with some byte ranges of text, in order, in another style.
func (l Line) AddMarked(style, mark Style, text string, ranges [][2]int) Line {
	done := 0
	for _, r := range ranges {
		from := max(done, r[0])
		l = l.Add(style, text[done:from])
		done = max(from, r[1])
		l = l.Add(mark, text[from:done])
	}
	return l.Add(style, text[done:])
}

// Join appends other lines.
func (l Line) Join(others ...Line) Line {
	for _, other := range others {
		l = append(l, other...)
	}
	return l
}

// Width returns the number of cells that the line takes.
func (l Line) Width() int {
	width := 0
	for _, s := range l {
		width += s.width
	}
	return width
}

// String returns the text alone.
func (l Line) String() string {
	var text strings.Builder
	for _, s := range l {
		text.WriteString(s.text)
	}
	return text.String()
}

// split returns the longest start of s that fits in width, and the rest.
func (s span) split(width int) (head, tail span) {
	size, used := 0, 0
	for size < len(s.text) {
		cluster, cells := ansi.FirstGraphemeCluster(s.text[size:], ansi.GraphemeWidth)
		if used+cells > width {
			break
		}
		size, used = size+len(cluster), used+cells
	}
	head, tail = s, s
	head.text, head.width = s.text[:size], used
	tail.text, tail.width = s.text[size:], s.width-used
	return head, tail
}

// Head returns exactly the first width cells. Blanks stand for half a wide character.
func (l Line) Head(width int) Line {
	head := make(Line, 0, min(len(l), max(width, 0))+1)
	for _, s := range l {
		if s.width > width {
			s, _ = s.split(width)
			head, width = append(head, s), width-s.width
			break
		}
		head, width = append(head, s), width-s.width
	}
	return head.Join(Space(width))
}

// Skip returns the line without exactly its first width cells.
func (l Line) Skip(width int) Line {
	for i, s := range l {
		if width <= 0 {
			return slices.Clip(l[i:])
		}
		if s.width > width {
			head, tail := s.split(width)
			if head.width < width {
				_, tail = s.split(width + 1)
			}
			return Space(s.width-width-tail.width).Join(Line{tail}, l[i+1:])
		}
		width -= s.width
	}
	return nil
}

// Clip shortens a line that is wider than width, and ends it with an ellipsis.
func (l Line) Clip(width int) Line {
	switch {
	case width <= 0:
		return nil
	case l.Width() <= width:
		return slices.Clip(l)
	default:
		return l.Head(width-1).Add(Muted, "…")
	}
}

// Fit clips or pads the line to exactly width.
func (l Line) Fit(width int) Line {
	l = l.Clip(width)
	return l.Join(Space(width - l.Width()))
}

// Right is Fit with the padding on the left.
func (l Line) Right(width int) Line { return Space(width - l.Width()).Join(l.Clip(width)) }

// Spread puts two lines at the ends of one. The left gives way.
func Spread(left, right Line, width int) Line {
	right = right.Clip(width)
	room := width - right.Width()
	if len(right) == 0 {
		return left.Fit(room)
	}
	return left.Clip(room - 1).Fit(room).Join(right)
}

// Wrap breaks the line into at most limit lines, between words where that wastes little.
func (l Line) Wrap(width, limit int) []Line {
	width = max(width, 2) // the widest character must fit
	var lines []Line
	var line Line
	room := width
	for i, s := range l {
		for s.width > room {
			if len(lines)+1 >= limit {
				return append(lines, line.Join(Line{s}, l[i+1:]).Clip(width))
			}
			head, tail := s.split(room)
			if space := strings.LastIndexByte(head.text, ' '); !strings.HasPrefix(tail.text, " ") {
				if short := ansi.StringWidth(head.text[:space+1]); room-short < width/3 {
					head, tail = s.split(short)
				}
			}
			if head.text == "" && room == width {
				head, tail = s, span{} // one cluster wider than the line
			}
			lines, line, room, s = append(lines, append(line, head)), nil, width, tail
			if strings.HasPrefix(s.text, " ") {
				_, s = s.split(1)
			}
		}
		line, room = append(line, s), room-s.width
	}
	return append(lines, line)
}

// Restyle returns the line with every style changed.
func (l Line) Restyle(change func(Style) Style) Line {
	l = slices.Clone(l)
	for i := range l {
		l[i].style = change(l[i].style)
	}
	return l
}

// Faded returns the line as it looks behind a dialog, or while it is out of date. It takes no clicks.
func (l Line) Faded() Line {
	faded := make(Line, len(l))
	for i, s := range l {
		faded[i] = span{text: s.monochrome(), width: s.width, style: Muted}
	}
	return faded
}

// monochrome returns the text to show without colours: a cell of a bar that has two is simply full.
func (s span) monochrome() string {
	if s.style.Background != Default {
		return strings.Repeat("█", s.width)
	}
	return s.text
}

// Highlight returns the line as the bar under a cursor. Matches and errors keep their colour.
func (l Line) Highlight() Line {
	return l.Restyle(func(s Style) Style {
		if s.Reverse || s == Danger {
			return s.Badge()
		}
		return selected
	})
}

// OnClick returns the line with a handler for the parts that have none yet.
func (l Line) OnClick(click func()) Line {
	l = slices.Clone(l)
	for i := range l {
		if l[i].click == nil {
			l[i].click = click
		}
	}
	return l
}

// Inert returns the line without its click handlers.
func (l Line) Inert() Line {
	l = slices.Clone(l)
	for i := range l {
		l[i].click = nil
	}
	return l
}

// Click runs the handler of the cell at x, if it has one.
func (l Line) Click(x int) {
	for _, s := range l {
		if x -= s.width; x < 0 {
			if s.click != nil {
				s.click()
			}
			return
		}
	}
}
