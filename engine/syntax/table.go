package syntax

import (
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/table"
)

// Table is what the header of a CSV or TSV file says of the rows below it.
// It never changes, and is safe for concurrent use.
type Table = table.Table

// NewTable returns a table of the named columns.
func NewTable(names []string, delimiter byte) *Table { return table.New(names, delimiter) }

// ReadHeader takes a line as a header whose names a comma, a semicolon or a tab divides. It also reports
// whether the line looks like one: several different names, none of them a number or a sentence.
func ReadHeader(line []byte) (t *Table, likely bool) { return table.ReadHeader(line) }

// ParseRow is [Parser.Parse] for a row of a table. Newlines in it belong to its cells.
func (p *Parser) ParseRow(t *Table, row []byte) (*Parsed, error) {
	if len(row) > MaxLineBytes {
		return nil, ErrTooLong
	}
	p.parts.reset()
	p.draft.Begin(row)
	table.Scan(&p.draft, t, row)
	return p.finish(record.Table), nil
}
