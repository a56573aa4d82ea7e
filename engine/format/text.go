package format

import (
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/record"
)

const (
	textTime       = "2006-01-02 15:04:05.000"
	columnGap      = "  "
	maxColumnWidth = 40   // a longer value pushes only its own row aside
	alignedRows    = 1000 // held back, to size the columns
	minWrapWidth   = 70   // with less room under the message, rows go on at the margin
	marginIndent   = 4
)

// row is a line of Text, already printable and painted.
type row struct {
	cells  []string // aligned, but for the last
	extras []string // follow the last cell, and wrap under it
}

// WriteContext writes an entry that is not a match but lies next to one. Text shows it faintly.
func (w *Writer) WriteContext(e entry.Entry) error {
	if w.options.Kind == Text {
		return w.writeText(e, true)
	}
	return w.Write(e)
}

// WriteGap marks that entries were left out here. Only Text shows it.
func (w *Writer) WriteGap() {
	if w.options.Kind == Text {
		w.rows = append(w.rows, row{cells: []string{w.options.Palette.Paint(Faint, "--")}})
	}
}

func (w *Writer) writeText(e entry.Entry, faint bool) error {
	p := painter{options: &w.options, faint: faint}
	var r row
	if len(w.options.Fields) > 0 {
		r.cells = w.pickedCells(e)
		for i, name := range w.options.Fields {
			style := Plain
			if name == "level" {
				style = LevelStyle(e.Level)
			}
			r.cells[i] = p.value(style, r.cells[i])
		}
	} else {
		r.cells = []string{
			p.paint(Faint, e.Time().In(w.options.Zone).Format(textTime)),
			p.paint(LevelStyle(e.Level), strings.ToUpper(e.Level.String())),
			p.value(Cyan, e.User),
			p.value(Bold, strings.TrimRight(e.Message, "\r\n")),
		}
		for _, f := range Extras(e) {
			r.extras = append(r.extras, p.paint(Faint, Printable(f.Path)+"=")+p.field(f))
		}
	}
	w.rows = append(w.rows, r)
	if w.rowBytes += len(e.Line); len(w.rows) < alignedRows && w.rowBytes < 16*bufferBytes {
		return nil
	}
	return w.writeRows()
}

// writeRows writes the rows that were held back. Columns widen as needed, and never narrow.
func (w *Writer) writeRows() error {
	rows := w.rows
	w.rows, w.rowBytes = w.rows[:0], 0
	for _, r := range rows {
		for i, cell := range r.cells[:len(r.cells)-1] {
			if i == len(w.widths) {
				w.widths = append(w.widths, 0)
			}
			w.widths[i] = max(w.widths[i], min(ansi.StringWidth(cell), maxColumnWidth))
		}
	}
	for _, r := range rows {
		w.line = w.appendRow(w.line[:0], r)
		if err := w.writeLine(w.line); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) appendRow(line []byte, r row) []byte {
	last := len(r.cells) - 1
	indent, owed := 0, 0 // spaces are owed until something follows them
	for i, cell := range r.cells {
		if cell != "" {
			line = append(append(line, strings.Repeat(" ", owed)...), cell...)
			owed = 0
		}
		if i < last && w.widths[i] > 0 {
			owed += max(w.widths[i]-ansi.StringWidth(cell), 0) + len(columnGap)
			indent += w.widths[i] + len(columnGap)
		}
	}
	if r.cells[last] != "" {
		owed = len(columnGap)
	}
	width, column := w.options.Width, 0
	if width > 0 {
		column = ansi.StringWidth(string(line))
	}
	if width-indent < minWrapWidth {
		indent = marginIndent
	}
	for _, extra := range r.extras {
		if width > 0 {
			if column += owed + ansi.StringWidth(extra); column > width {
				line, owed, column = append(line, '\n'), indent, indent+ansi.StringWidth(extra)
			}
		}
		line = append(append(line, strings.Repeat(" ", owed)...), extra...)
		owed = 1
	}
	return line
}

// painter colours the parts of one row.
type painter struct {
	options *Options
	faint   bool
}

func (p painter) paint(style Style, text string) string {
	if p.faint {
		style = Faint
	}
	return p.options.Palette.Paint(style, text)
}

// value paints a log's text, with the query's matches highlighted.
func (p painter) value(style Style, text string) string {
	if p.options.Query == nil || !bool(p.options.Palette) || p.faint {
		return p.paint(style, Printable(text))
	}
	var out strings.Builder
	done := 0
	for _, match := range p.options.Query.Highlights(text) {
		out.WriteString(p.paint(style, Printable(text[done:match[0]])))
		out.WriteString(p.paint(highlight, Printable(text[match[0]:match[1]])))
		done = match[1]
	}
	return out.String() + p.paint(style, Printable(text[done:]))
}

// field paints a value that follows its key, in quotes where its end would be unclear.
func (p painter) field(f record.Field) string {
	if f.Value == "" || strings.ContainsAny(f.Value, ` "`) {
		return p.value(Plain, strconv.Quote(f.Value))
	}
	return p.value(Plain, f.Value)
}
