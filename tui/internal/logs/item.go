package logs

import (
	"bytes"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/tui/format"
	"github.com/shardlog/shardlog/tui/internal/draw"
)

// itemBytes is about the most that the list holds of one entry. It is more than a row can show.
const itemBytes = 4 * rowBytes

// item is an entry as the list holds it: in memory of its own, and abridged if it is large.
type item struct {
	entry.Entry
	abridged     bool // the details and a copy must read the entry again
	furtherLines int  // of the whole record, if it is abridged
}

// itemOf copies an entry, which may share its memory with much larger ones. The columns' fields survive abridging.
func itemOf(e entry.Entry, columns []string) item {
	whole := e.Record()
	it := item{Entry: e}
	if it.abridged = len(whole.Line)+len(whole.Extra) > itemBytes; it.abridged {
		it.furtherLines = furtherLines(format.RowOf(e))
		it.SetRecord(abridge(whole, columns))
	} else {
		whole.Line, whole.Extra, whole.Spans = bytes.Clone(whole.Line), bytes.Clone(whole.Extra), slices.Clone(whole.Spans)
		it.SetRecord(whole)
	}
	return it
}

// abridge returns a record of the start of each value: first of those that play a role or
// have a column, and then of the others for as long as there is room. Its line is not for showing.
func abridge(whole *record.Record, columns []string) *record.Record {
	const slotBytes = 64 // what a slot costs besides its text
	short := &record.Record{Split: record.Split{Shape: &record.Shape{Gaps: []string{""}, Syntax: whole.Shape.Syntax}, Roles: record.NoRoles()}}
	from, to := whole.Roles, &short.Roles
	roles := map[*int32]int32{&to.Time: from.Time, &to.Level: from.Level, &to.Message: from.Message, &to.User: from.User, &to.IP: from.IP}
	played := []int32{from.Time, from.Level, from.Message, from.User, from.IP}
	var paths []string
	for _, name := range columns {
		paths = append(paths, query.ParseField(name).Path)
	}
	room := itemBytes / 2
	var scratch []byte
	for i, slot := range whole.Shape.Slots {
		inColumn := slices.Contains(paths, slot.Path) && room > -itemBytes/2
		if room <= 0 && !inColumn && !slices.Contains(played, int32(i)) {
			continue
		}
		for role, player := range roles {
			if player == int32(i) {
				*role = int32(len(short.Spans))
			}
		}
		value := whole.Value(&scratch, i)
		start := len(short.Line)
		short.Line = append(short.Line, draw.Start(string(value[:min(len(value), rowBytes/2+1)]), rowBytes/2)...)
		if slot.Kind != record.Text && slot.Kind != record.Literal {
			slot.Kind = record.Bare
		}
		slot.Path = strings.Clone(draw.Start(slot.Path, rowBytes/2))
		short.Shape.Slots, short.Shape.Gaps = append(short.Shape.Slots, slot), append(short.Shape.Gaps, "")
		short.Spans = append(short.Spans, record.Span{Start: uint32(start), End: uint32(len(short.Line))})
		room -= len(short.Line) - start + len(slot.Path) + slotBytes
	}
	return short
}

// furtherLines counts the lines that a row leaves out: the record's, and those of a message that has several.
func furtherLines(row format.Row) int {
	return row.FurtherLines + strings.Count(strings.TrimRight(row.Headline, "\r\n"), "\n")
}
