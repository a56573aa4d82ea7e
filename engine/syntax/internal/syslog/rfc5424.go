package syslog

import (
	"bytes"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/draft"
)

const (
	maxNameBytes = 64 // twice what the RFC allows
	maxParams    = 1000
)

// header5424 reads all from the time to the structured data, and returns where the message begins.
// A dash stands for a missing part.
func header5424(d *draft.Draft, line []byte, at int) (int, bool) {
	for _, name := range [...]string{draft.TimeLabel, "host", "app", "pid", "msgid"} {
		end := draft.WordEnd(line, at)
		switch {
		case end == at || end == len(line):
			return 0, false
		case string(line[at:end]) == "-":
		case name != draft.TimeLabel:
			d.Field(name, at, end)
		default:
			stamp := d.Times.Value(line[at:end])
			if !stamp.Found() && !draft.IsDigit(line[at]) {
				return 0, false
			}
			d.Time(stamp, at, end)
		}
		at = end + 1
	}
	if draft.Peek(line, at) == '-' && draft.WordEnd(line, at) == at+1 {
		at++
	} else {
		for params := 0; params < maxParams; {
			end, count := element(nil, line, at)
			if end < 0 { // Heroku leaves the structured data out, and what is malformed is the message
				break
			}
			element(d, line, at)
			at, params = end, params+count+1
		}
	}
	if draft.Peek(line, at) == ' ' {
		at++
	}
	if draft.Has(line, at, "\uFEFF") {
		at += len("\uFEFF")
	}
	return at, true
}

// element measures [id name="value" …], or returns -1. Unless d is nil, it adds the parameters.
func element(d *draft.Draft, line []byte, start int) (end, params int) {
	at := nameEnd(line, start+1)
	if draft.Peek(line, start) != '[' || at == start+1 {
		return -1, 0
	}
	for ; draft.Peek(line, at) == ' ' && params < maxParams; params++ {
		equals := nameEnd(line, at+1)
		if equals == at+1 || !draft.Has(line, equals, `="`) {
			return -1, 0
		}
		quote := draft.QuoteEnd(line, equals+len(`="`))
		if quote < 0 {
			return -1, 0
		}
		if d != nil {
			param(d, line, draft.Span(at+1, equals), equals+len(`="`), quote)
		}
		at = quote + 1
	}
	if draft.Peek(line, at) != ']' {
		return -1, 0
	}
	return at + 1, params
}

func nameEnd(line []byte, start int) int {
	at := start
	for at < min(len(line), start+maxNameBytes) && line[at] > ' ' && line[at] != '=' && line[at] != ']' && line[at] != '"' {
		at++
	}
	return at
}

func param(d *draft.Draft, line []byte, key record.Span, start, end int) {
	prefix := ""
	switch string(line[key.Start:key.End]) {
	case "host", "app", "pid", "msgid", "facility":
		prefix = "data."
	}
	raw := line[start:end]
	if bytes.IndexByte(raw, '\\') < 0 {
		d.Add(prefix, key, record.Bare, start, end)
		return
	}
	d.Text(draft.RawLabel, start, end)
	d.Spell(prefix, key, func(dst []byte) []byte {
		for i := 0; i < len(raw); i++ {
			if next := draft.Peek(raw, i+1); raw[i] == '\\' && (next == '"' || next == '\\' || next == ']') {
				i++
			}
			dst = append(dst, raw[i])
		}
		return dst
	})
}
