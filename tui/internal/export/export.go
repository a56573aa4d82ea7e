// Package export takes a view out of the screen: its matches as a file, or itself as a command line.
package export

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/retention"
	"github.com/shardlog/shardlog/tui/format"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

type dialog struct {
	env     pane.Env
	request engine.Request
	columns []string
	rows    bool // the query ends in stats

	input   pane.Input
	total   pane.Read[int64]
	job     pane.Job
	meter   pane.Meter
	problem error
}

// Open asks for a file, and writes every match of the request to it, or every row that its stages make. CSV also gets the columns.
func Open(env pane.Env, request engine.Request, columns []string) {
	rows, ending := pane.Scope{Filter: request.Filter}.MakesRows(), ".ndjson"
	if rows {
		ending = ".csv"
	}
	env.Open(&dialog{env: env, request: request, columns: columns, rows: rows, input: pane.Propose(Name(env, "shardlog", ending), "a new file")})
}

// fieldsWith returns the fields of a list that has these columns added, or nil if it has none.
func fieldsWith(columns []string) []string {
	if len(columns) == 0 {
		return nil
	}
	return append(append([]string{"time", "level", "user"}, columns...), "message")
}

// kind returns the format that the file's name asks for.
func (d *dialog) kind() format.Kind {
	kind := kindOf(strings.TrimSpace(d.input.Text()))
	if d.rows && kind != format.CSV {
		return format.NDJSON
	}
	return kind
}

func (d *dialog) start() {
	path, err := resolve(strings.TrimSpace(d.input.Text()))
	if d.problem = err; err != nil {
		return
	}
	options := format.Options{Kind: d.kind(), Zone: d.env.Zone, Added: pane.Scope{Filter: d.request.Filter}.Pipeline().Extracted()}
	if options.Kind == format.CSV {
		options.Fields = fieldsWith(slices.Concat(d.columns, options.Added))
	}
	env, request, rows, progress := d.env, d.request, d.rows, d.meter.Watch(d.env.Runner)
	d.job.Start(env.Runner, func(ctx context.Context) pane.Reply {
		var written int64
		err := fill(path, func(file io.Writer) (err error) {
			if rows {
				written, err = writeRows(ctx, env, request, format.NewWriter(file, options))
			} else {
				request.LinesOnly = options.LinesOnly()
				written, err = writeEntries(ctx, env.Staged(), request, format.NewWriter(file, options), progress)
			}
			return err
		})
		return func() {
			if !pane.Usable(err) {
				d.problem = err
				return
			}
			d.env.Close()
			done := "Exported " + draw.Entries(written) + " to " + path
			if rows {
				done = "Exported " + draw.Counted(written, "row", "rows") + " to " + path
			}
			if d.env.Notify(done); err != nil {
				d.env.Fail(fmt.Errorf("%s, but not all: %w", done, err))
			}
		}
	})
}

func (d *dialog) Sync(draw.Size) {
	if d.rows {
		return
	}
	source, filter := d.env.Staged(), d.request.Filter
	d.total.Want(d.env, "count", func(ctx context.Context) (int64, error) { return engine.Count(ctx, source, filter) })
}

func (d *dialog) Stop() {
	d.total.Stop()
	d.job.Stop()
}

func (d *dialog) Actions() []pane.Action {
	return []pane.Action{
		pane.Act("Export", d.start, "enter").Hinted("export").When(!d.job.Busy()),
		pane.Act("Cancel", d.env.Close, "esc").Hinted("cancel"),
	}
}

func (d *dialog) Type(key tea.KeyMsg) {
	if !d.job.Busy() && d.input.Type(key) {
		d.problem = nil
	}
}

func (d *dialog) Draw(screen []draw.Line, size draw.Size) {
	width, endings := draw.DialogWidth(size, 72), ".ndjson .csv .txt .log"
	if d.rows {
		endings = ".csv .ndjson"
	}
	lines := append(draw.Paragraph(draw.Strong, "Export "+retention.Scope(d.request.Filter, d.env.Zone), width), nil,
		draw.Fact("File", d.input.View(width-12, !d.job.Busy())),
		draw.Fact("Format", draw.Text(draw.Plain, string(d.kind())).
			Add(draw.Muted, "  by the ending: "+endings)))
	switch {
	case d.job.Busy():
		lines = append(lines, nil, draw.Progress(d.meter.Done, max(d.total.Value, d.meter.Done+1), width))
	case d.problem != nil:
		lines = append(append(lines, nil), draw.Paragraph(draw.Danger, d.problem.Error(), width)...)
	}
	box := draw.Panel("Export", true)
	if d.total.Ready && d.total.Err == nil {
		box.Note = draw.Text(draw.Plain, draw.Entries(d.total.Value))
	}
	box.Dialog(screen, size, width, lines)
}
