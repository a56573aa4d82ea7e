package format

import (
	"encoding/csv"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/shardlog/shardlog/engine/entry"
)

// startCSV writes the header, once. Even no entries have one.
func (w *Writer) startCSV() error {
	if w.csv != nil {
		return nil
	}
	w.csv = csv.NewWriter(w.out) // which takes the buffer as its own
	if len(w.options.Fields) > 0 {
		return w.writeCells(append([]string(nil), w.options.Fields...))
	}
	return w.writeCells([]string{"timestamp", "instance", "level", "user", "ip", "message", "record"})
}

func (w *Writer) writeCSV(e entry.Entry) error {
	if err := w.startCSV(); err != nil {
		return err
	}
	if len(w.options.Fields) > 0 {
		return w.writeCells(w.pickedCells(e))
	}
	timestamp := e.Time().In(w.options.Zone).Format(time.RFC3339Nano)
	return w.writeCells([]string{timestamp, e.Instance, e.Level.String(), e.User, e.IP, e.Message, string(e.Line)})
}

func (w *Writer) pickedCells(e entry.Entry) []string {
	p := newPicker(e, w.options.Zone)
	cells := make([]string, len(w.options.Fields))
	for i, name := range w.options.Fields {
		cells[i], _ = p.text(name)
	}
	return cells
}

func (w *Writer) writeCells(cells []string) error {
	for i, cell := range cells {
		if cell = defuse(cell); w.options.Terminal {
			cell = Printable(cell)
		}
		cells[i] = cell
	}
	if len(cells) == 1 && cells[0] == "" {
		return w.writeLine([]byte(`""`)) // readers skip the blank line that encoding/csv would write
	}
	return w.csv.Write(cells)
}

// defuse puts an apostrophe before all that a spreadsheet would run. One that expects semicolons or
// tabs between cells sees no quotes around ours, and so starts a cell after each of those and each line end.
func defuse(cell string) string {
	var safe strings.Builder
	done := 0
	for start := 0; start < len(cell); {
		end := len(cell)
		if length := strings.IndexAny(cell[start:], ";\t\r\n"); length >= 0 {
			end = start + length
		}
		if isFormula(cell[start:end]) || start == 0 && isFormula(cell) {
			safe.WriteString(cell[done:start])
			safe.WriteByte('\'')
			done = start
		}
		start = end + 1
	}
	if safe.Len() == 0 {
		return cell
	}
	return safe.String() + cell[done:]
}

// isFormula reports whether a spreadsheet would run a cell. A signed number is only a number.
func isFormula(cell string) bool {
	cell = strings.TrimLeft(cell, " \t\r\n\"\u3000")
	if first, _ := utf8.DecodeRuneInString(cell); !strings.ContainsRune("=+-@＝＋－＠", first) {
		return false
	}
	_, err := strconv.ParseFloat(cell, 64)
	return err != nil || strings.Trim(cell, "+-.0123456789eE") != "" // such as -Inf
}
