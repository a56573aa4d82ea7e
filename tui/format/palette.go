package format

import "github.com/shardlog/shardlog/engine/entry"

// Style is the escape code of a colour from the terminal's own palette, or of an emphasis.
type Style string

// The styles.
const (
	Plain     Style = ""
	Bold      Style = "\x1b[1m"
	Faint     Style = "\x1b[2m"
	Red       Style = "\x1b[31m"
	Green     Style = "\x1b[32m"
	Yellow    Style = "\x1b[33m"
	Blue      Style = "\x1b[34m"
	Magenta   Style = "\x1b[35m"
	Cyan      Style = "\x1b[36m"
	highlight Style = "\x1b[30;43m"

	reset = "\x1b[m"
)

// LevelStyle returns the colour of a level.
func LevelStyle(level entry.Level) Style {
	return [entry.Levels]Style{
		entry.Trace: Faint, entry.Debug: Blue, entry.Info: Green,
		entry.Warn: Yellow, entry.Error: Red, entry.Fatal: Magenta,
	}[level]
}

// Palette says whether styles are used.
type Palette bool

// Paint returns text in a style, if styles are used.
func (p Palette) Paint(style Style, text string) string {
	if !p || style == Plain || text == "" {
		return text
	}
	return string(style) + text + reset
}
