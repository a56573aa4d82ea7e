package format

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	minWrapWidth = 70 // with less room than this after the indent, lines go on near the margin
	marginIndent = 4
)

// flow sets a row's text into lines. All but the first are indented, so that a log's
// own line breaks cannot pass for the start of another entry.
type flow struct {
	line   []byte
	column int // where the next text would start, before what is owed; known only when wrapping
	owed   int // spaces, written only if text follows them
	indent int
	width  int // 0 never wraps
}

// wrapAt makes the rest of the row wrap, unless width is 0.
func (f *flow) wrapAt(width int) {
	if f.width = width; width == 0 {
		return
	}
	f.column = ansi.StringWidth(string(f.line))
	if f.indent < marginIndent || width-f.indent < minWrapWidth {
		f.indent = marginIndent
	}
}

func (f *flow) add(text string) {
	if text == "" {
		return
	}
	f.line = append(append(f.line, strings.Repeat(" ", f.owed)...), text...)
	if f.width > 0 {
		f.column += f.owed + ansi.StringWidth(text)
	}
	f.owed = 0
}

// addWords breaks text only at its spaces and line ends, so that ids and paths can be copied whole.
func (f *flow) addWords(text string) {
	if f.width == 0 {
		f.add(text)
		return
	}
	for i, line := range strings.Split(text, "\n") {
		if i > 0 {
			f.breakLine()
		}
		for word := range strings.SplitSeq(line, " ") {
			if word != "" && !f.fits(word) {
				f.breakLine()
			}
			f.add(word)
			f.owed++
		}
	}
}

func (f *flow) fits(text string) bool { return f.column+f.owed+ansi.StringWidth(text) <= f.width }

// breakLine starts a new line, unless this one is still empty.
func (f *flow) breakLine() {
	if f.column > 0 {
		f.line, f.column, f.owed = append(f.line, '\n'), 0, f.indent
	}
}
