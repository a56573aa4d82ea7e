// Package multiline scans the records whose fields are spread over several lines: those of
// java.util.logging and of .NET's console, and the objects that Node prints.
package multiline

import (
	"bytes"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/draft"
	"github.com/shardlog/shardlog/engine/syntax/internal/role"
	"github.com/shardlog/shardlog/engine/syntax/internal/sentence"
)

// maxValues bounds the fields of one record. One that has more is read as a line and its further lines.
const maxValues = 10_000

// Scan reads a record of several lines. Where it returns false, the draft must be begun again.
func Scan(d *draft.Draft, text []byte) bool {
	switch {
	case draft.Has(text, 0, "{\n"):
		return nodeObject(d, text)
	case draft.Has(text, 0, exportedPrefix):
		return dotnetExport(d, text)
	}
	return javaRecord(d, text) || dotnetRecord(d, text)
}

func lineEnd(text []byte, at int) int {
	if length := bytes.IndexByte(text[at:], '\n'); length >= 0 {
		return at + length
	}
	return len(text)
}

// messageAndRest adds the rest of a line as the message, and the lines after it as the record's further lines.
func messageAndRest(d *draft.Draft, text []byte, at int) {
	end := lineEnd(text, at)
	sentence.Message(d, text[:end], at)
	if end < len(text) {
		d.Field(record.ContinuationPath, end+1, len(text))
	}
}

// IsJavaHeader reports whether a line starts as the first of java.util.logging's two does, with "Feb 10, 2026 ".
func IsJavaHeader(line []byte) bool {
	return draft.Peek(line, len("Feb 10")) == ',' && draft.LettersEnd(line, 0) == len("Feb") &&
		draft.DigitsEnd(line, len("Feb 10, ")) == len("Feb 10, 2026")
}

// JavaLevel reads the "SEVERE: " with which the second of those lines starts, and returns the length of its word or 0.
func JavaLevel(line []byte) (level entry.Level, length int) {
	word := line[:draft.LettersEnd(line, 0)]
	if !draft.Has(line, len(word), ": ") {
		return entry.NoLevel, 0
	}
	switch string(word) {
	case "SEVERE", "WARNING", "INFO", "FINE", "FINER", "FINEST":
		return role.LevelOfWord(word), len(word)
	case "CONFIG":
		return entry.Debug, len(word)
	}
	return entry.NoLevel, 0
}

// javaRecord reads "Feb 10, 2026 8:00:00 AM shop.Cart add" and "WARNING: slow". If it returns false, it has added nothing.
func javaRecord(d *draft.Draft, text []byte) bool {
	if !IsJavaHeader(text) {
		return false
	}
	second := min(lineEnd(text, 0)+1, len(text))
	stamp, timeEnd := d.Times.At(text[:second-1])
	level, length := JavaLevel(text[second:])
	if timeEnd == 0 || length == 0 {
		return false
	}
	d.Time(stamp, 0, timeEnd)
	if caller := draft.BlanksEnd(text, timeEnd); caller < second-1 {
		d.Field("caller", caller, second-1)
	}
	d.Roles.Level, d.Facts.Level = d.Text(draft.LevelLabel, second, second+length), level
	messageAndRest(d, text, second+length+len(": "))
	return true
}
