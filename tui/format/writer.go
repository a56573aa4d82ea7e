// Package format writes entries as text, NDJSON, raw lines or CSV, and keeps
// a log's contents from acting on the terminal or spreadsheet that shows them.
package format

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"time"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/query"
)

// Kind is an output format.
type Kind string

// The formats.
const (
	Text   Kind = "text"   // aligned, for people
	NDJSON Kind = "ndjson" // a JSON line as it was stored, and an object made of any other
	Raw    Kind = "raw"    // the stored line
	CSV    Kind = "csv"
)

// ParseKind reads the name of a format.
func ParseKind(name string) (Kind, error) {
	switch kind := Kind(name); kind {
	case Text, NDJSON, Raw, CSV:
		return kind, nil
	default:
		return "", fmt.Errorf("unknown format %q; use text, ndjson, raw or csv", name)
	}
}

// Options say how entries are written. The zero value writes NDJSON.
type Options struct {
	Kind     Kind
	Fields   []string       // only these, named as for [Value]; Raw ignores them
	Zone     *time.Location // of the times in Text and CSV; nil is UTC
	Terminal bool           // make every format safe to show, as Text always is
	Palette  Palette        // for Text
	Width    int            // at which Text wraps; 0 is one line to an entry
	Added    []string       // fields that stages have added to the entries, which NDJSON adds to their objects
	Query    *query.Node    // whose matches Text highlights; may be nil
}

// LinesOnly reports whether writing needs no role of an entry but its time and level,
// so that the read can skip the others.
func (o Options) LinesOnly() bool {
	return o.Kind == Raw || o.Kind != Text && o.Kind != CSV && len(o.Fields)+len(o.Added) == 0
}

// bufferBytes is what a pipe holds.
const bufferBytes = 64 << 10

// Writer writes entries through a buffer. Call Flush at the end.
type Writer struct {
	options Options
	out     *bufio.Writer
	line    []byte // reused from entry to entry

	csv *csv.Writer // nil until the header is written

	rows     []row // of Text, held back
	rowBytes int
	widths   []int // of Text's columns so far
}

// NewWriter returns a Writer that writes to w.
func NewWriter(w io.Writer, o Options) *Writer {
	if o.Zone == nil {
		o.Zone = time.UTC
	}
	return &Writer{options: o, out: bufio.NewWriterSize(w, bufferBytes)}
}

// Write writes one entry.
func (w *Writer) Write(e entry.Entry) error {
	switch w.options.Kind {
	case CSV:
		return w.writeCSV(e)
	case Text:
		return w.writeText(e, false)
	case Raw:
		if w.options.Terminal {
			return w.writeLine([]byte(Printable(string(e.Line))))
		}
		return w.writeLine(e.Line)
	default:
		return w.writeJSON(e)
	}
}

// Flush writes what the buffer holds.
func (w *Writer) Flush() error {
	var err error
	switch w.options.Kind {
	case CSV:
		err = w.startCSV()
	case Text:
		err = w.writeRows()
	}
	return cmp.Or(err, w.out.Flush())
}

func (w *Writer) writeLine(line []byte) error {
	if _, err := w.out.Write(line); err != nil {
		return err
	}
	return w.out.WriteByte('\n')
}
