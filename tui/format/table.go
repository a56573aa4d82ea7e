package format

import (
	"cmp"
	"math"
	"strconv"

	"github.com/shardlog/shardlog/engine/stage"
)

// WriteTable writes the rows of a query as CSV, or else as NDJSON, and flushes.
func (w *Writer) WriteTable(t *stage.Table) error {
	var err error
	if w.options.Kind == CSV {
		w.options.Fields = nil
		for _, column := range t.Columns {
			w.options.Fields = append(w.options.Fields, column.Name)
		}
		err = w.startCSV()
	}
	for r := 0; err == nil && r < len(t.Rows); r++ {
		err = w.writeTableRow(t.Columns, t.Rows[r])
	}
	return cmp.Or(err, w.Flush())
}

func (w *Writer) writeTableRow(columns []stage.Column, row stage.Row) error {
	if w.options.Kind == CSV {
		cells := make([]string, len(row.Cells))
		for i, cell := range row.Cells {
			cells[i] = cell.Text
		}
		return w.writeCells(cells)
	}
	w.line = AppendTableRow(w.line[:0], columns, row)
	if w.options.Terminal {
		return w.writeLine(AppendPrintableJSON(nil, w.line))
	}
	return w.writeLine(w.line)
}

// AppendTableRow appends a row as a flat JSON object. A key is a string, and what is missing is null.
func AppendTableRow(dst []byte, columns []stage.Column, row stage.Row) []byte {
	dst = append(dst, '{')
	for i, cell := range row.Cells {
		switch dst = appendKey(dst, columns[i].Name); {
		case cell.Missing:
			dst = append(dst, "null"...)
		case columns[i].Kind == stage.Number:
			dst = append(dst, cell.Text...)
		default:
			dst = appendString(dst, cell.Text)
		}
	}
	return append(dst, '}')
}

// Numbers returns how to spell the numbers of a column for people, so that they line up:
// as counts if all are whole, and otherwise with two decimals, or as many as the smallest needs.
func Numbers(rows []stage.Row, column int) func(float64) string {
	whole, smallest := true, 1.0
	for _, row := range rows {
		size := math.Abs(row.Cells[column].Number)
		if whole = whole && size == math.Trunc(size); size > 0 {
			smallest = min(smallest, size)
		}
	}
	decimals := max(2, 1-int(math.Floor(math.Log10(smallest))))
	return func(number float64) string {
		switch {
		case decimals > 9 || math.Abs(number) >= 1e15:
			return strconv.FormatFloat(number, 'g', 6, 64)
		case whole:
			return Count(int64(number))
		}
		return strconv.FormatFloat(number, 'f', decimals, 64)
	}
}
