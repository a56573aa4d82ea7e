package pane

import (
	"math"

	"github.com/shardlog/shardlog/tui/internal/draw"
)

// End is a distance that reaches either end of any list.
const End = math.MaxInt32

const wheelRows = 3

// Motions returns the keys that move through rows, of which page fit on the screen.
// The wheel calls scroll.
func Motions(page int, move, scroll func(rows int)) []Action {
	page = max(page, 2)
	by := func(description string, rows int, keys ...string) Action {
		action := Act(description, func() { move(rows) }, keys...)
		action.Motion = true
		return action
	}
	return []Action{
		by("Down", 1, "j", "down"),
		by("Up", -1, "k", "up"),
		by("Half a page down", page/2, "ctrl+d"),
		by("Half a page up", -page/2, "ctrl+u"),
		by("A page down", page, " ", "pgdown"),
		by("A page up", -page, "b", "pgup"),
		by("To the top", -End, "g", "home"),
		by("To the bottom", End, "G", "end"),
		Act("", func() { scroll(wheelRows) }, WheelDown),
		Act("", func() { scroll(-wheelRows) }, WheelUp),
	}
}

// Cursor is the selected row of a list that is all in memory.
type Cursor struct {
	Index       int
	top, height int
}

// Move moves within count rows.
func (c *Cursor) Move(rows, count int) { c.Index = max(min(c.Index+rows, count-1), 0) }

// Page returns how many rows were on the screen.
func (c *Cursor) Page() int { return c.height }

// Actions returns the keys that move within count rows.
func (c *Cursor) Actions(count int) []Action {
	move := func(rows int) { c.Move(rows, count) }
	return Motions(c.height, move, move)
}

// Rows describes a list to draw.
type Rows struct {
	Count   int
	Row     func(i int) draw.Line // at most the list's width less two
	Focused bool
	Open    func() // for a click on the selected row; may be nil
	Focus   func() // for a click on any row; may be nil
}

// View draws the rows around the cursor.
func (c *Cursor) View(size draw.Size, rows Rows) []draw.Line {
	c.Move(0, rows.Count)
	c.height = size.Height
	c.top = max(min(c.top, c.Index, rows.Count-size.Height), c.Index-size.Height+1, 0)
	var lines []draw.Line
	for i := c.top; i < min(rows.Count, c.top+size.Height); i++ {
		lines = append(lines, Row(rows.Row(i), size.Width, i == c.Index, rows.Focused).OnClick(func() {
			again := i == c.Index && rows.Focused
			c.Index = i
			if rows.Focus != nil {
				rows.Focus()
			}
			if again && rows.Open != nil {
				rows.Open()
			}
		}))
	}
	return lines
}

// Position spells where the cursor is.
func (c *Cursor) Position(count int) draw.Line {
	if count == 0 {
		return nil
	}
	return draw.Text(draw.Muted, draw.Count(int64(c.Index+1))+" of "+draw.Count(int64(count)))
}

// Row fits a line between a list's margins, and marks it if it is selected.
func Row(line draw.Line, width int, selected, focused bool) draw.Line {
	line = line.Fit(width - 2).Join(draw.Space(1))
	if !selected {
		return draw.Space(1).Join(line)
	}
	if line = draw.Text(draw.Title, "▸").Join(line); focused {
		return line.Highlight()
	}
	return line
}

// Scroller is the place in a text that is read and not picked from.
type Scroller struct{ top, height, count int }

// Actions returns the keys that scroll.
func (s *Scroller) Actions() []Action {
	scroll := func(rows int) { s.top = max(min(s.top+rows, s.count-s.height), 0) }
	return Motions(s.height, scroll, scroll)
}

// View draws the visible part of lines in a box, and says on its border if there is more.
func (s *Scroller) View(box draw.Box, lines []draw.Line, size draw.Size) []draw.Line {
	s.height, s.count = size.Inner().Height, len(lines)
	s.top = max(min(s.top, s.count-s.height), 0)
	if s.top+s.height < s.count {
		box.Status = draw.Text(draw.Muted, "more ↓")
	}
	var shown []draw.Line
	for _, line := range lines[s.top:min(s.top+s.height, s.count)] {
		shown = append(shown, Row(line, size.Inner().Width, false, false))
	}
	return box.Around(shown, size)
}
