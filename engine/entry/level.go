package entry

import (
	"fmt"
	"strings"
)

// Level is an entry's severity. A greater level is worse.
type Level uint8

// The levels, from none to the worst.
const (
	NoLevel Level = iota
	Trace
	Debug
	Info
	Warn
	Error
	Fatal

	// Levels is the length of an array that a Level indexes.
	Levels = int(Fatal) + 1
)

var levelNames = [Levels]string{"", "trace", "debug", "info", "warn", "error", "fatal"}

// String returns the level's name, which is "" for NoLevel.
func (l Level) String() string { return levelNames[l] }

// ParseLevel reads a level that a person typed, in any letter case.
func ParseLevel(text string) (Level, error) {
	name := strings.ToLower(text)
	if name == "warning" {
		return Warn, nil
	}
	for level := Trace; level <= Fatal; level++ {
		if name == level.String() {
			return level, nil
		}
	}
	return NoLevel, fmt.Errorf("unknown level %q; use one of %s", text, strings.Join(levelNames[Trace:], ", "))
}
