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

// LevelColor returns the ANSI number of a level's colour, for the commands and the screen alike. It is 0 for a level that has none.
func LevelColor(level entry.Level) uint8 {
	const red, green, yellow, blue = 1, 2, 3, 4
	return [entry.Levels]uint8{entry.Debug: blue, entry.Info: green, entry.Warn: yellow, entry.Error: red, entry.Fatal: red}[level]
}

// LevelStyle returns how a level is printed.
func LevelStyle(level entry.Level) Style {
	colour := [...]Style{Plain, Red, Green, Yellow, Blue}[LevelColor(level)]
	switch level {
	case entry.Trace:
		return Faint
	case entry.Fatal:
		return Bold + colour
	default:
		return colour
	}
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
