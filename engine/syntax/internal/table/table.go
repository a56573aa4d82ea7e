// Package table scans the rows of CSV and TSV files, as spreadsheets save them.
package table

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/draft"
)

const maxColumns = 10_000 // the last takes the rest of a wider row

// Table is what a header says of the rows below it. It never changes, and is safe for concurrent use.
type Table struct {
	names     []string
	delimiter byte
	spaced    bool // the header has a space after each delimiter, and so such spaces are no part of a cell
}

// New returns a table. A column whose name is empty goes by its number, as in column3.
func New(names []string, delimiter byte) *Table {
	t := &Table{names: slices.Clone(names), delimiter: delimiter}
	for i, name := range names {
		if name == "" {
			t.names[i] = numbered(i)
		}
	}
	return t
}

func numbered(column int) string { return "column" + strconv.Itoa(column+1) }

// ReadHeader takes a line as a header, with the delimiter that gives the most columns. It also reports
// whether the line looks like one: several different names, none of them a number or a sentence.
func ReadHeader(line []byte) (t *Table, likely bool) {
	var names []string
	delimiter := byte(',')
	for _, candidate := range []byte{',', ';', '\t'} {
		if found := headerNames(line, candidate); len(found) > len(names) {
			names, delimiter = found, candidate
		}
	}
	t = New(names, delimiter)
	t.spaced = isSpaced(line, delimiter)
	named := slices.DeleteFunc(names, func(name string) bool { return name == "" })
	slices.Sort(named)
	return t, !slices.ContainsFunc(named, isNoName) && len(slices.Compact(named)) >= max(2, len(t.names)/2)
}

func isSpaced(header []byte, delimiter byte) bool {
	count := bytes.Count(header, []byte{delimiter})
	return count > 0 && count == bytes.Count(header, []byte{delimiter, ' '})
}

func headerNames(line []byte, delimiter byte) (names []string) {
	t := Table{delimiter: delimiter, spaced: isSpaced(line, delimiter)}
	for at := 0; at <= len(line) && len(names) < maxColumns; {
		c := t.cellAt(line, at)
		names, at = append(names, strings.TrimSpace(string(c.appendText(nil, line)))), c.next
	}
	return names
}

func isNoName(name string) bool {
	const maxBytes, maxSpaces = 128, 5
	first, _ := utf8.DecodeRuneInString(name)
	return !unicode.IsLetter(first) && !strings.ContainsRune("_@#$%", first) ||
		len(name) > maxBytes || strings.Count(name, " ") > maxSpaces || strings.ContainsAny(name, "={}\"\t") || strings.Contains(name, ": ")
}

// Names returns the columns' names. The caller must not change them.
func (t *Table) Names() []string { return t.names }

// Delimiter returns the byte between two cells.
func (t *Table) Delimiter() byte { return t.delimiter }

// Cells counts a row's cells, and reports whether the last is in quotes that are still open.
func (t *Table) Cells(row []byte) (count int, open bool) {
	for at := 0; at <= len(row); count++ {
		c := t.cellAt(row, at)
		at, open = c.next, c.open
	}
	return count, open
}

// Scan adds a row's cells.
func Scan(d *draft.Draft, t *Table, row []byte) {
	for at, column := 0, 0; at <= len(row); column++ {
		c := t.cellAt(row, at)
		if column == maxColumns {
			c = cell{start: at, end: len(row), next: len(row) + 1}
		}
		var name string
		if column < len(t.names) {
			name = t.names[column]
		} else {
			name = numbered(column)
		}
		if at = c.next; c.doubled {
			d.Text(draft.RawLabel, c.start, c.end)
			d.Spell(name, record.Span{}, func(dst []byte) []byte { return c.appendText(dst, row) })
		} else {
			d.Field(name, c.start, c.end)
		}
	}
}

// cell is where a cell's text lies, without its quotes.
type cell struct {
	start, end int
	next       int  // where the next cell begins; past the row's length after the last
	doubled    bool // it has quotes inside, each written twice
	open       bool
}

// cellAt takes a cell as it stands unless quotes enclose all of it.
func (t *Table) cellAt(row []byte, start int) cell {
	for t.spaced && draft.Peek(row, start) == ' ' {
		start++
	}
	at, delimiter := start, t.delimiter
	for doubled := false; draft.Peek(row, start) == '"'; doubled = true {
		length := bytes.IndexByte(row[at+1:], '"')
		if length < 0 {
			return cell{start: start, end: len(row), next: len(row) + 1, open: true}
		}
		if at += length + len(`""`); at == len(row) || row[at] == delimiter {
			return cell{start: start + 1, end: at - 1, next: at + 1, doubled: doubled}
		}
		if row[at] != '"' {
			break
		}
	}
	end := len(row)
	if length := bytes.IndexByte(row[at:], delimiter); length >= 0 {
		end = at + length
	}
	return cell{start: start, end: end, next: end + 1}
}

func (c cell) appendText(dst, row []byte) []byte {
	for at := c.start; at < c.end; at++ {
		if dst = append(dst, row[at]); c.doubled && row[at] == '"' {
			at++
		}
	}
	return dst
}
