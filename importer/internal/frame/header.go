package frame

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax"
)

const (
	maxHeaderLine  = 10 // a table's header is looked for in so many of a text's first lines
	maxHeaderBytes = 1 << 20
	sampleRows     = 3 // must bear out a header that names no role
)

// A header is the row that names a table's columns.
type header struct {
	table  *syntax.Table
	text   string
	offset int64
}

// newHeader takes a line for a header. The delimiter is 0 unless the text or the user has named it.
func newHeader(line []byte, offset int64, delimiter byte) (h *header, likely bool) {
	if table := directiveTable(line); table != nil {
		return &header{table, string(line), offset}, true
	}
	table, likely := syntax.ReadHeader(line)
	if delimiter != 0 && delimiter != table.Delimiter() {
		r := csv.NewReader(bytes.NewReader(line))
		r.Comma, r.LazyQuotes = rune(delimiter), true
		names, _ := r.Read() // the columns that it cannot name go by their numbers
		table = syntax.NewTable(names, delimiter)
	}
	return &header{table, string(line), offset}, likely
}

// directiveTable reads the comment in which Zeek and the W3C's format, which IIS writes, name their columns. Otherwise it returns nil.
func directiveTable(line []byte) *syntax.Table {
	for _, opening := range [...]string{"#fields\t", "#Fields: "} {
		if hasPrefix(line, opening) {
			return syntax.NewTable(strings.Fields(string(line[len(opening):])), opening[len(opening)-1])
		}
	}
	return nil
}

// spaced reports a space after a delimiter, which sentences have and spreadsheets do not write.
func (h *header) spaced() bool { return strings.Contains(h.text, string(h.table.Delimiter())+" ") }

func (f *Framer) seeksTable() bool {
	return f.tables && f.header == nil && f.lines < maxHeaderLine && f.framing <= inLines && f.fragment == 0
}

// openTable consumes a header at pos, with the empty rows and the separator line above it.
// Any other line there, such as a title, is a record, and the search goes on after it.
func (f *Framer) openTable() (outcome, bool) {
	var delimiter byte
	if f.options.Syntax.Syntax == "tsv" {
		delimiter = '\t'
	}
	declared := f.options.Syntax.IsTable()
	for at, n := 0, 0; n < maxHeaderLine; n++ {
		if f.have(at+1) && (f.buf[f.pos+at] == '{' || f.buf[f.pos+at] == '[' && !declared) {
			break // a document may be one endless line
		}
		s, result := f.lineAt(at, maxHeaderBytes)
		if result == awaited && f.end == Growing {
			f.holding = at > 0
			return starved, true
		}
		if result != present || hasPrefix(f.text(s), byteOrderMark) {
			break
		}
		line := f.text(s)
		at = s.next
		if named, ok := separatorLine(line); ok {
			delimiter, declared = named, true
			continue
		}
		if isEmptyRow(line) {
			continue
		}
		h, likely := newHeader(line, f.offset()+int64(s.start), delimiter)
		if isPadded(line) || !likely && (hasPrefix(line, "#") || !declared) || !declared && startsEvent(line) {
			break
		}
		if !declared && directiveTable(line) == nil {
			if step := f.judgeHeader(h, at); step != found {
				return step, step == starved
			}
		}
		return f.enterTable(h, s)
	}
	return skipped, false
}

func (f *Framer) enterTable(h *header, s span) (outcome, bool) {
	f.header, f.framing = h, inLines
	f.skip(s.next)
	return skipped, true
}

// separatorLine reads Excel's "sep=;".
func separatorLine(line []byte) (delimiter byte, ok bool) {
	named, ok := bytes.CutPrefix(bytes.Trim(line, `"`), []byte("sep="))
	if !ok || len(named) != 1 || strings.IndexByte(",;\t|", named[0]) < 0 {
		return 0, false
	}
	return named[0], true
}

func isEmptyRow(line []byte) bool { return len(bytes.TrimLeft(line, ",;\t|\" ")) == 0 }

// isPadded reports one cell that a spreadsheet has filled up to the table's width.
func isPadded(line []byte) bool {
	cell := bytes.TrimRight(line, ",;\t")
	if len(cell) == len(line) {
		return false
	}
	cells, _ := syntax.NewTable(nil, line[len(line)-1]).Cells(cell)
	return cells == 1
}

// judgeHeader asks the rows from pos+at on whether a line that looks like a header is one, and returns
// found if so. A sentence with commas looks like one too, and must not be dropped.
func (f *Framer) judgeHeader(h *header, at int) outcome {
	names, spaced := h.table.Names(), h.spaced()
	words := !slices.ContainsFunc(names, func(name string) bool { return strings.Count(name, " ") > min(len(names)-2, 2) })
	rows := 0
	for skips := 0; rows < sampleRows && skips < maxHeaderLine; {
		s, result := f.rowAt(h.table, at)
		if result == awaited && (f.end == Growing || f.end == Paused && rows == 0 && words && !spaced) {
			f.holding = f.end == Growing
			return starved
		}
		if result != present {
			break
		}
		row := f.text(s)
		if at = s.next; isEmptyRow(row) || string(row) == h.text {
			skips++
			continue
		}
		cells, _ := h.table.Cells(row)
		asHeader, likely := syntax.ReadHeader(row)
		switch {
		case cells < 2, spaced && (cells != len(names) || cells < 3), sharesName(names, asHeader.Names()):
			return skipped
		case f.playsRole(h.table, row):
			return found
		case cells != len(names), spaced, !words, likely && h.text[0] != '"':
			return skipped
		}
		rows++
	}
	if rows > 0 || !spaced && words && f.playsRole(h.table, []byte(h.text)) {
		return found
	}
	return skipped
}

// sharesName reports a cell that repeats the one above it, which therefore is no name.
func sharesName(names, cells []string) bool {
	for i := range min(len(names), len(cells)) {
		if names[i] == cells[i] && !strings.HasPrefix(names[i], "column") {
			return true
		}
	}
	return false
}

// playsRole reports that some column is a row's time, level, message, user or client.
func (f *Framer) playsRole(t *syntax.Table, row []byte) bool {
	r, err := f.parser().ParseRow(t, row)
	return err == nil && (r.Roles != record.NoRoles() || r.UnreadTime != record.NoSlot)
}
