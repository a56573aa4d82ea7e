// Package draw turns text into lines of terminal cells. All text reaches the
// screen through [Line.Add], which makes control bytes and escape codes harmless.
package draw

import (
	"io"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/tui/format"
)

// Color is one of the terminal's own colours, so that it suits a light palette and a dark one.
type Color uint8

// The colours, by their ANSI numbers. Black and white would vanish on some palette.
const (
	Default Color = iota
	Red
	Green
	Yellow
	Blue
	Magenta
	Cyan
)

// ansi takes the bright blue, since the plain one is often too dark to read on black.
func (c Color) ansi() lipgloss.ANSIColor {
	if c == Blue {
		return lipgloss.ANSIColor(termenv.ANSIBrightBlue)
	}
	return lipgloss.ANSIColor(c)
}

// Style is how a span of text looks.
type Style struct {
	Color, Background               Color
	Bold, Faint, Reverse, Underline bool
}

// The styles, by what they are for.
var (
	Plain    = Style{}
	Strong   = Style{Bold: true}
	Muted    = Style{Faint: true}
	Accent   = Style{Color: Cyan}
	Title    = Style{Color: Cyan, Bold: true}
	Name     = Style{Color: Blue}
	Person   = Style{Color: Magenta}
	Good     = Style{Color: Green}
	Caution  = Style{Color: Yellow}
	Danger   = Style{Color: Red, Bold: true}
	Match    = Style{Color: Yellow, Reverse: true}
	selected = Style{Color: Cyan, Reverse: true}
)

// Badge returns the style as a filled label.
func (s Style) Badge() Style { return Style{Color: s.Color, Bold: true, Reverse: true} }

// OfLevel returns the style that stands for a level everywhere.
func OfLevel(level entry.Level) Style {
	style := Style{Color: Color(format.LevelColor(level)), Bold: level == entry.Error}
	switch {
	case level == entry.Fatal:
		return style.Badge()
	case style.Color == Default:
		return Muted
	default:
		return style
	}
}

// Painter turns lines into what a terminal reads. It asks Lip Gloss for each
// style's escape code once, since a frame has a thousand spans.
type Painter struct {
	renderer *lipgloss.Renderer
	colored  bool
	codes    map[Style]string
}

// NewPainter returns a painter. Without colour it still uses bold, faint and reverse.
func NewPainter(colored bool) *Painter {
	renderer := lipgloss.NewRenderer(io.Discard)
	renderer.SetColorProfile(termenv.ANSI)
	return &Painter{renderer: renderer, colored: colored, codes: map[Style]string{}}
}

// Paint returns a whole frame.
func (p *Painter) Paint(lines []Line) string {
	const reset = "\x1b[m"
	var frame strings.Builder
	for y, line := range lines {
		if y > 0 {
			frame.WriteByte('\n')
		}
		open := ""
		for _, span := range line {
			if code := p.code(span.style); code != open {
				if open != "" {
					frame.WriteString(reset)
				}
				frame.WriteString(code)
				open = code
			}
			if !p.colored {
				span.text = span.monochrome()
			}
			frame.WriteString(span.text)
		}
		if open != "" {
			frame.WriteString(reset)
		}
	}
	return frame.String()
}

func (p *Painter) code(s Style) string {
	code, known := p.codes[s]
	if known {
		return code
	}
	style := p.renderer.NewStyle().Bold(s.Bold).Faint(s.Faint).Reverse(s.Reverse).Underline(s.Underline)
	if p.colored && s.Color != Default {
		style = style.Foreground(s.Color.ansi())
	}
	if p.colored && s.Background != Default {
		style = style.Background(s.Background.ansi())
	}
	code, _, _ = strings.Cut(style.Render("x"), "x")
	p.codes[s] = code
	return code
}
