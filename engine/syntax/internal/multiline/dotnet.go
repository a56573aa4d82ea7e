package multiline

import (
	"bytes"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/draft"
	"github.com/shardlog/shardlog/engine/syntax/internal/role"
)

// dotnetRecord reads "fail: Shop.Pay[7]", which a time may precede, and the indented message below it.
func dotnetRecord(d *draft.Draft, text []byte) bool {
	const indent = "\n      "
	header := text[:lineEnd(text, 0)]
	if draft.Peek(header, len(header)-1) != ']' || !draft.Has(text, len(header), indent) {
		return false
	}
	stamp, timeEnd := d.Times.At(header)
	level := draft.BlanksEnd(header, timeEnd)
	levelEnd := draft.LettersEnd(header, level)
	logger, event := levelEnd+len(": "), bytes.LastIndexByte(header, '[')+1
	if levelEnd-level != len("fail") || !draft.Has(header, levelEnd, ": ") || event <= logger ||
		draft.WordEnd(header, logger) != len(header) || draft.DigitsEnd(header, event) != len(header)-1 {
		return false
	}
	if timeEnd > 0 {
		d.Time(stamp, 0, timeEnd)
	}
	d.Roles.Level, d.Facts.Level = d.Text(draft.LevelLabel, level, levelEnd), role.LevelOfWord(header[level:levelEnd])
	d.Field("logger", logger, event-1)
	d.Field("eventId", event, len(header)-1)
	messageAndRest(d, text, len(header)+len(indent))
	return true
}

// exportedPrefix stands before the names of a record's own parts in the output of .NET's OpenTelemetry exporter.
const exportedPrefix = "LogRecord."

// dotnetExport reads that output. Each "name: value" is a field, and the other lines are kept as text.
func dotnetExport(d *draft.Draft, text []byte) bool {
	for at, values := 0, 0; at < len(text); values++ {
		if values == maxValues {
			return false
		}
		end := lineEnd(text, at)
		exportedLine(d, text[:end], draft.BlanksEnd(text, at))
		at = end + 1
	}
	return true
}

func exportedLine(d *draft.Draft, text []byte, start int) {
	colon := draft.WordEnd(text, start) - 1
	if colon <= start || text[colon] != ':' {
		if start < len(text) {
			d.Text(draft.RawLabel, start, len(text))
		}
		return
	}
	value := draft.BlanksEnd(text, colon+1)
	if !draft.Has(text, start, exportedPrefix) {
		name := start + bytes.LastIndexByte(text[start:colon], ':') + 1 // it may follow "[Scope.0]:"
		d.Add("attributes.", draft.Span(name, colon), record.Bare, value, len(text))
		return
	}
	name := start + len(exportedPrefix)
	slot := d.Add("", draft.Span(name, colon), record.Bare, value, len(text))
	switch string(text[name:colon]) {
	case "Severity", "LogLevel":
		d.Roles.Level, d.Facts.Level = slot, role.LevelOfWord(text[value:])
	case "FormattedMessage":
		d.Roles.Message = slot
	}
}
