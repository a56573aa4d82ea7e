package draw

import (
	"math"
	"slices"

	"github.com/charmbracelet/lipgloss"
)

// Size is an area, in cells.
type Size struct{ Width, Height int }

// Inner returns the room inside a [Box] of this size.
func (s Size) Inner() Size { return Size{max(s.Width-2, 0), max(s.Height-2, 0)} }

// Box is a rounded border that carries up to four labels.
type Box struct {
	Title, Note    Line // top left and right
	Footer, Status Line // bottom left and right
	Border         Style
}

// Panel returns a titled box, which stands out when it has the focus.
func Panel(title string, focused bool) Box {
	if focused {
		return Box{Title: Text(Title, title), Border: Accent}
	}
	return Box{Title: Text(Strong, title), Border: Muted}
}

// Around returns exactly size.Height lines of size.Width.
func (b Box) Around(content []Line, size Size) []Line {
	border, inner := lipgloss.RoundedBorder(), size.Inner()
	side := Text(b.Border, border.Left)
	lines := make([]Line, 0, inner.Height+2)
	lines = append(lines, b.edge(border.TopLeft, b.Title, b.Note, border.TopRight, inner.Width))
	for _, line := range Fill(content, inner.Height) {
		lines = append(lines, slices.Concat(side, line.Fit(inner.Width), side))
	}
	lines = append(lines, b.edge(border.BottomLeft, b.Footer, b.Status, border.BottomRight, inner.Width))
	return Fill(lines, size.Height)
}

func (b Box) edge(start string, left, right Line, end string, width int) Line {
	rule := lipgloss.RoundedBorder().Top
	label := func(text Line, room int) Line {
		if len(text) == 0 || room < 6 {
			return nil
		}
		return Space(1).Join(text.Clip(room-2), Space(1))
	}
	left = label(left, width-2)
	right = label(right, width-3-left.Width())
	between := Repeat(b.Border, rule, width-2-left.Width()-right.Width())
	return Text(b.Border, start+rule).Join(left, between, right).Add(b.Border, rule+end)
}

// Fill cuts or pads lines to exactly height.
func Fill(lines []Line, height int) []Line {
	filled := make([]Line, max(height, 0))
	copy(filled, lines)
	return filled
}

// Beside joins two blocks of one height, of which the left has one width.
func Beside(left, right []Line) []Line {
	lines := make([]Line, len(left))
	for y := range lines {
		lines[y] = slices.Concat(left[y], right[y])
	}
	return lines
}

// Indent moves lines to the right.
func Indent(lines []Line, width int) []Line {
	indented := make([]Line, len(lines))
	for y, line := range lines {
		indented[y] = Space(width).Join(line)
	}
	return indented
}

// Paragraph wraps text.
func Paragraph(style Style, text string, width int) []Line {
	return Text(style, text).Wrap(width, math.MaxInt)
}

// Notice centres a headline and its advice, for a pane that has nothing else to show.
func Notice(size Size, style Style, headline string, advice ...string) []Line {
	width := min(size.Width-4, 72)
	text := append(Paragraph(style, headline, width), nil)
	for _, sentence := range advice {
		text = append(text, Paragraph(Muted, sentence, width)...)
	}
	lines := make([]Line, max(size.Height-len(text), 0)/2)
	for _, line := range text {
		lines = append(lines, Space((size.Width-line.Width())/2).Join(line))
	}
	return lines
}

// Place draws a block over the screen, with its corner at x and y.
func Place(screen, block []Line, x, y int) {
	for i, line := range block {
		if y+i < len(screen) {
			under := screen[y+i]
			screen[y+i] = under.Head(x).Join(line, under.Skip(x+line.Width()))
		}
	}
}

// Float fades the screen, and draws a box over it, a little above the middle.
func Float(screen []Line, size Size, box []Line) {
	for y, line := range screen {
		screen[y] = line.Faded()
	}
	if len(box) == 0 {
		return
	}
	x, margin := max(size.Width-box[0].Width(), 0)/2, 1
	if x <= 3 {
		margin = x + 1 // a sliver of what is behind would only be noise
	}
	padded := make([]Line, len(box))
	for y, line := range box {
		padded[y] = Space(min(margin, x)).Join(line, Space(min(margin, size.Width-x-line.Width())))
	}
	Place(screen, padded, max(x-margin, 0), max(size.Height-len(box), 0)*2/5)
}

// Dialog floats a box that is as tall as its content, which gets a margin of one cell.
func (b Box) Dialog(screen []Line, size Size, width int, content []Line) {
	Float(screen, size, b.Around(Indent(content, 1), Size{width + 4, min(len(content)+2, size.Height)}))
}

// DialogWidth returns the width of a dialog's content: what it wants, if the screen has it.
func DialogWidth(size Size, want int) int { return max(min(want, size.Width-8), 8) }
