package frame

import (
	"bytes"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/syntax"
)

// row takes one step through a table.
func (f *Framer) row() outcome {
	if c := f.buf[f.pos]; c == 0 || c == byteOrderMark[0] && f.have(len(byteOrderMark)) && hasPrefix(f.buf[f.pos:], byteOrderMark) {
		return f.frame()
	}
	table := f.header.table
	s, result := f.rowAt(table, 0)
	if result == awaited {
		return starved
	}
	text := f.text(s)
	if result == absent || startsObject(text) {
		return f.line()
	}
	if len(text) <= f.fragment || isEmptyRow(text) || string(text) == f.header.text {
		if s.torn {
			return starved
		}
		f.skip(s.next)
		return skipped
	}
	if h := f.nextHeader(text); h != nil && !s.torn {
		step, _ := f.enterTable(h, s)
		return step
	}
	isComment := text[0] == '#' && directiveTable([]byte(f.header.text)) != nil
	if isComment || len(table.Names()) > 1 && bytes.IndexByte(text, table.Delimiter()) < 0 {
		return f.line()
	}
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	}
	f.record = Record{Text: text, Line: f.lines + 1, Torn: s.torn, Table: table}
	if s.torn {
		f.fragment = s.next
	} else {
		f.skip(s.next)
	}
	return found
}

// nextHeader returns the header of another table, where two files were joined, or nil. A header is dropped, so a
// row of plain words must not pass for one: it repeats two known names, or has another width and one name that is known or a time's.
func (f *Framer) nextHeader(row []byte) *header {
	if directiveTable(row) != nil {
		h, _ := newHeader(row, f.offset(), 0)
		return h
	}
	first, table := bytes.TrimLeft(row, `"`), f.header.table
	if !isLetter(first[0]) {
		return nil
	}
	cells, _ := table.Cells(row)
	sameWidth := cells == len(table.Names())
	if sameWidth && !slices.ContainsFunc(table.Names(), func(name string) bool { return hasPrefix(first, name) }) {
		return nil
	}
	h, likely := newHeader(row, f.offset(), 0)
	known := 0
	for _, name := range h.table.Names() {
		if slices.Contains(table.Names(), name) || !sameWidth && slices.Contains(timeColumns, strings.ToLower(name)) {
			known++
		}
	}
	if likely && !h.spaced() && (known > 1 || known == 1 && !sameWidth) {
		return h
	}
	return nil
}

var timeColumns = []string{"time", "timestamp", "@timestamp", "ts", "date", "datetime"}

// rowAt looks for the row at pos+at, which goes on while a quoted cell does. A quote that
// is never closed, or closed in a way that does not fit the table, takes only its own line.
func (f *Framer) rowAt(t *syntax.Table, at int) (span, search) {
	first, result := f.lineAt(at, syntax.MaxLineBytes)
	if result != present || bytes.IndexByte(f.text(first), '"') < 0 {
		return first, result
	}
	row := first
	cells, open := t.Cells(f.text(first))
	for open && cells <= len(t.Names()) {
		room := min(first.end+MaxFurtherBytes, first.start+syntax.MaxLineBytes) - row.next
		s, result := f.lineAt(row.next, room)
		if result == awaited && f.end != Ended {
			return first, awaited
		}
		if result != present || f.buf[f.pos+row.next-1] != '\n' || closesInsideCell(f.text(s), t.Delimiter()) || isWholeTSVRow(t, f.text(s)) {
			return first, present
		}
		f.scratch = append(append(f.scratch[:0], '"'), f.text(s)...)
		var more int
		more, open = t.Cells(f.scratch)
		cells += more - 1
		row.end, row.next, row.torn = s.end, s.next, s.torn
	}
	if row == first || open || cells > len(t.Names())+1 {
		return first, present
	}
	return row, present
}

// isWholeTSVRow reports a line that is evidently the next row. Most programs that write tabs do not escape quotes.
func isWholeTSVRow(t *syntax.Table, line []byte) bool {
	return t.Delimiter() == '\t' && startsEvent(line) && bytes.Count(line, []byte("\t"))+1 == len(t.Names())
}

// closesInsideCell reports a line whose first quote that is not doubled is not at the end of a cell.
func closesInsideCell(line []byte, delimiter byte) bool {
	for {
		_, line, _ = bytes.Cut(line, []byte(`"`))
		if !hasPrefix(line, `"`) {
			return len(line) > 0 && line[0] != delimiter
		}
		line = line[1:]
	}
}
