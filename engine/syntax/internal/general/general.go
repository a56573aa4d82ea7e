// Package general scans any other text by one rule: a time and a level stand near the start,
// in either order, and the message is what follows them.
package general

import (
	"bytes"
	"strings"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/syntax/internal/draft"
	"github.com/shardlog/shardlog/engine/syntax/internal/sentence"
)

// Scan reads a line. It returns false for a plain sentence, in which there is nothing to find.
func Scan(d *draft.Draft, line []byte) bool {
	stamp, timeStart, timeEnd := d.Times.Locate(line)
	if bytes.HasSuffix(bytes.TrimSuffix(line[:timeStart], []byte(`"`)), []byte("=")) {
		timeStart, timeEnd = 0, 0 // it is a pair's value
	}
	if timeEnd > 0 && !isInHeader(line, timeStart, timeEnd) {
		d.Facts.SetTime(stamp)
		sentence.Message(d, line, 0)
		return true
	}
	level := findLevel(line[:timeStart], 0, false)
	if level.end == 0 {
		level = findLevel(line, timeEnd, timeEnd > 0)
	}
	d.Facts.Level = level.level
	at := 0
	addLevel := func() {
		context(d, line, at, level.start)
		d.Roles.Level, at = d.Text(draft.LevelLabel, level.start, level.end), level.end
	}
	if level.end > 0 && level.end <= timeStart {
		addLevel()
	}
	if timeEnd > 0 {
		context(d, line, at, timeStart)
		d.Time(stamp, timeStart, timeEnd)
		at = timeEnd
	}
	if level.end > at {
		addLevel()
	}
	if at > 0 {
		sentence.Message(d, line, messageStart(d, line, at))
		return true
	}
	// One equals sign in the middle of a sentence does not make it a record.
	found := sentence.Message(d, line, 0)
	return found.Pairs > 1 || found.EndsInPair || found.Client || found.Request || level.level != entry.NoLevel
}

// isInHeader reports whether a timestamp can be taken out of its line without breaking a sentence or a word.
func isInHeader(line []byte, start, end int) bool {
	const maxWords = 4
	words := 0
	for at := draft.BlanksEnd(line, 0); at < start; at = draft.BlanksEnd(line, draft.WordEnd(line, at)) {
		words++
	}
	next := draft.Peek(line, end)
	return words <= maxWords && !draft.IsLetter(next) && (next != '.' || !draft.IsDigit(draft.Peek(line, end+1)))
}

// context adds what stands beside the time and the level, such as a thread or a process id, without its punctuation.
func context(d *draft.Draft, line []byte, start, end int) {
	for start < end && strings.IndexByte(" \t-|:,])>\"", line[start]) >= 0 {
		start++
	}
	for start < end && strings.IndexByte(" \t-|:,.[(<\"", line[end-1]) >= 0 {
		end--
	}
	if start < end && line[start] == '[' {
		if closing := bytes.IndexByte(line[start:end], ']'); closing < 0 {
			start++
		} else if start+closing == end-1 {
			start, end = start+1, end-1
		}
	} else if start < end && line[end-1] == ']' && bytes.IndexByte(line[start:end], '[') < 0 {
		end--
	}
	if start == 0 && end == 1 && draft.IsLetter(line[0]) {
		d.Text(draft.LevelLabel, start, end) // Ruby begins with the level's initial
	} else if start < end {
		d.Field("context", start, end)
		sentence.Fields(d, line[:end], start)
	}
}

// messageStart passes over the punctuation that ends a header.
func messageStart(d *draft.Draft, line []byte, at int) int {
	const maxContextBytes = 128
	if draft.Peek(line, at) == '\t' {
		return afterColumns(d, line, at+1)
	}
	if endsInsideBrackets(line[:at]) {
		if length := bytes.IndexByte(line[at:min(len(line), at+maxContextBytes)], ']'); length >= 0 {
			context(d, line, at, at+length)
			at += length + 1
		}
	} else if b := draft.Peek(line, at); b == ')' || b == '>' || b == '"' {
		at++
	}
	if draft.Has(line, at, "::") {
		at++
	}
	if b := draft.Peek(line, at); b == ':' || b == ',' || b == '|' {
		return draft.BlanksEnd(line, at+1)
	}
	at = draft.BlanksEnd(line, at)
	for _, mark := range [...]string{"- ", "| ", ": ", "-- : ", "--- ", "-- "} {
		if draft.Peek(line, at) == mark[0] && draft.Has(line, at, mark) {
			return draft.BlanksEnd(line, at+len(mark))
		}
	}
	return at
}

func endsInsideBrackets(text []byte) bool {
	for {
		open := bytes.IndexByte(text, '[')
		if open < 0 {
			return false
		}
		length := bytes.IndexByte(text[open:], ']')
		if length < 0 {
			return true
		}
		text = text[open+length:]
	}
}

// afterColumns reads the logger and the caller that zap's console format puts between tabs before the message.
func afterColumns(d *draft.Draft, line []byte, at int) int {
	for named := false; ; named = true {
		end := draft.WordEnd(line, at)
		if end == at || draft.Peek(line, end) != '\t' {
			return at
		}
		if colon := at + bytes.LastIndexByte(line[at:end], ':'); colon > at && colon+1 < end && draft.DigitsEnd(line, colon+1) == end {
			d.Field("caller", at, end)
			return end + 1
		}
		if named {
			return at
		}
		d.Field("logger", at, end)
		at = end + 1
	}
}
