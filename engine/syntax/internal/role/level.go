package role

import (
	"bytes"
	"strconv"

	"github.com/shardlog/shardlog/engine/entry"
)

// scale says how a field spells levels other than by words.
type scale uint8

const (
	wordScale   scale = iota // words, and syslog's numbers in a record that is evidently syslog's
	tensScale                // also pino's and bunyan's 10 to 60, and Monolog's 100 to 600
	syslogScale              // also 0 to 7
	pythonScale              // only Python's 10 to 50
	otelScale                // also OpenTelemetry's 1 to 24
	letterScale              // only MongoDB's I, W, E, F and D1 to D5
	anyScale                 // tens or syslog
)

// scaleOf takes a folded name and the path as it was written. Only journald's PRIORITY is in capitals;
// a job's priority of 1 is no alert.
func scaleOf(name []byte, path string) scale {
	switch string(name) {
	case "level", "lvl", "loglevel", "log.level":
		return tensScale
	case "levelno":
		return pythonScale
	case "severitynumber":
		return otelScale
	case "s":
		return letterScale
	}
	if path == "PRIORITY" || string(name) == "severity" && len(path) == len(name) {
		return syslogScale
	}
	return wordScale
}

func (s scale) level(value []byte, syslog bool) entry.Level {
	// The fast path: the commonest words, as they stand.
	if s != letterScale {
		switch string(value) {
		case "info", "INFO":
			return entry.Info
		case "debug", "DEBUG":
			return entry.Debug
		}
	}
	switch {
	case len(value) == 0:
		return entry.NoLevel
	case value[0] <= ' ' || value[0] == '[' || value[len(value)-1] == ' ':
		return s.level(undecorated(value), syslog)
	case isDigit(value[0]):
		return s.levelOfNumber(value, syslog)
	case len(value) == 1 || len(value) == 2 && isDigit(value[1]):
		return LevelOfLetter(value[0])
	case s == letterScale:
		return entry.NoLevel
	}
	if s == otelScale {
		value = bytes.TrimPrefix(value, []byte("SEVERITY_NUMBER_"))
	}
	if len(value) > 0 && isDigit(value[len(value)-1]) {
		return levelWithOffset(value)
	}
	return LevelOfWord(value)
}

// levelWithOffset continues slog's steps of four to either side: DEBUG-1 is trace, and ERROR+4 is fatal.
func levelWithOffset(value []byte) entry.Level {
	const step = 4
	level, sign := LevelOfWord(value), bytes.IndexAny(value, "+-")
	offset, err := strconv.ParseInt(string(value[max(sign, 0):]), 10, 32)
	if level == entry.NoLevel || err != nil {
		return level
	}
	return entry.Level(min(max(int64(level)*step+offset, int64(entry.Trace)*step)/step, int64(entry.Fatal)))
}

// undecorated drops the padding, brackets and colours that a console format puts before a level.
func undecorated(value []byte) []byte {
	for len(value) > 0 && (value[0] <= ' ' || value[0] == '[') {
		if value[0] == '\x1b' {
			_, value, _ = bytes.Cut(value, []byte("m"))
		} else {
			value = value[1:]
		}
	}
	return bytes.TrimRight(value, " ")
}

func (s scale) levelOfNumber(value []byte, syslog bool) entry.Level {
	if len(value) > 3 || !allDigits(value) {
		return entry.NoLevel
	}
	n := 0
	for _, b := range value {
		n = n*10 + int(b-'0')
	}
	switch {
	case s == otelScale && n >= 1 && n <= 24:
		return entry.Trace + entry.Level((n-1)/4)
	case s == pythonScale && n > 0:
		return min(entry.Trace+entry.Level(n/10), entry.Fatal)
	case n <= 7 && (syslog || s == syslogScale || s == anyScale):
		return LevelOfPriority(n)
	case s != tensScale && s != anyScale:
		return entry.NoLevel
	case n >= 10 && n < 70:
		return entry.Trace + entry.Level(n/10-1)
	case n >= 100 && n <= 600:
		return min(entry.Debug+entry.Level(n/100-1), entry.Fatal)
	}
	return entry.NoLevel
}

// LevelOfPriority reads syslog's priority, whose last three bits are its severity.
func LevelOfPriority(n int) entry.Level {
	return [...]entry.Level{entry.Fatal, entry.Fatal, entry.Fatal, entry.Error, entry.Warn, entry.Info, entry.Info, entry.Debug}[n&7]
}

// LevelOfLetter reads a level's initial.
func LevelOfLetter(letter byte) entry.Level {
	// One letter for each level, from trace to fatal.
	return entry.Level(bytes.IndexByte([]byte("tdiwef"), letter|0x20) + 1)
}

// LevelOfWord reads the letters that begin text, so that slog's INFO+2 and PostgreSQL's DEBUG1 count.
func LevelOfWord(text []byte) entry.Level {
	var lower [len("informational") + 1]byte
	n := 0
	for ; n < len(text) && n < len(lower) && isLetter(text[n]); n++ {
		lower[n] = text[n] | 0x20
	}
	switch string(lower[:n]) {
	case "trace", "trc", "verbose", "vrb", "silly", "finer", "finest":
		return entry.Trace
	case "debug", "dbg", "dbug", "fine":
		return entry.Debug
	case "info", "inf", "information", "informational", "notice", "note", "log", "http", "success":
		return entry.Info
	case "warn", "warning", "wrn", "deprecation":
		return entry.Warn
	case "error", "err", "eror", "severe", "fail", "exception":
		return entry.Error
	case "fatal", "ftl", "critical", "crit", "alert", "emerg", "emergency", "panic", "dpanic":
		return entry.Fatal
	}
	return entry.NoLevel
}

// LevelOfText finds a level among the first words of plain text, where it is evidently one:
// in capitals, in brackets, after "level=", or first and before a colon.
func LevelOfText(text []byte) entry.Level {
	const maxBytes, maxWords = 96, 6
	text = text[:min(len(text), maxBytes)]
	if len(text) > len("I0210 ") && text[5] == ' ' && text[0] < 'a' && allDigits(text[1:5]) {
		return LevelOfLetter(text[0]) // klog
	}
	for at, words := 0, 0; at < len(text) && words < maxWords; at++ {
		if text[at] == '\x1b' {
			at += max(0, bytes.IndexByte(text[at:], 'm')) // a colour
			continue
		}
		start := at
		for at < len(text) && isLetter(text[at]) {
			at++
		}
		if at-start < len("inf") {
			continue
		}
		words++
		if level := LevelOfWord(text[start:at]); level != entry.NoLevel && evident(text[:start], text[start:at], text[at:]) {
			return level
		}
	}
	return entry.NoLevel
}

func evident(before, word, after []byte) bool {
	next := byte(' ')
	if len(after) > 0 {
		next = after[0]
	}
	switch {
	case bytes.EqualFold(word, []byte("http")), next == '_', next == '/', bytes.HasSuffix(before, []byte("_")), bytes.HasSuffix(before, []byte("/")):
		return false
	case word[len(word)-1] < 'a', len(before) == 0 && next == ':':
		return true
	case next == ']':
		return bytes.HasSuffix(before, []byte("[")) || bytes.HasSuffix(before, []byte(":"))
	}
	return bytes.HasSuffix(before, []byte("level=")) || bytes.HasSuffix(before, []byte("\t")) && next == '\t'
}
