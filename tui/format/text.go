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
		said := RowOf(e)
		r.cells = []string{
			p.paint(Faint, e.Time().In(w.options.Zone).Format(textTime)),
			p.value(Faint, e.Origin),
			p.paint(LevelStyle(e.Level), strings.ToUpper(e.Level.String())),
			p.value(Cyan, e.User),
			p.paragraph(Bold, said.Headline),
		}
		if said.FurtherLines > 0 {
			r.extras = append(r.extras, p.paint(Faint, said.FurtherLinesNote()))
		}
		for _, f := range said.Extras {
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
	f := flow{line: line}
	for i, cell := range r.cells[:last] {
		f.add(cell)
		if w.widths[i] > 0 {
			f.owed += max(w.widths[i]-ansi.StringWidth(cell), 0) + len(columnGap)
			f.indent += w.widths[i] + len(columnGap)
		}
	}
	f.wrapAt(w.options.Width)
	if r.cells[last] != "" {
		f.addWords(r.cells[last])
		f.owed = len(columnGap)
	}
	for _, extra := range r.extras {
		if f.width > 0 && (strings.Contains(extra, "\n") || !f.fits(extra)) {
			f.breakLine()
		}
		f.addWords(extra)
		f.owed = 1
	}
	return f.line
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

// value paints a log's text on one line, with the query's matches highlighted.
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

// paragraph is value for text such as a stack trace, which keeps its lines where rows wrap.
func (p painter) paragraph(style Style, text string) string {
	text = strings.TrimRight(text, "\r\n")
	if p.options.Width == 0 {
		return p.value(style, text)
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = p.value(style, strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", "  "))
	}
	return strings.Join(lines, "\n")
}

// field paints a value that follows its key, in quotes where its end would be unclear.
func (p painter) field(f record.Field) string {
	switch {
	case p.options.Width > 0 && strings.Contains(f.Value, "\n"):
		return p.paragraph(Plain, f.Value)
	case f.Value == "" || strings.ContainsAny(f.Value, ` "`):
		return p.value(Plain, strconv.Quote(f.Value))
	default:
		return p.value(Plain, f.Value)
	}
}
