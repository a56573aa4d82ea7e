// Package export takes a view out of the screen: its matches as a file, or itself as a command line.
package export

import (
	"context"
	"fmt"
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

	input   pane.Input
	total   pane.Read[int64]
	job     pane.Job
	meter   pane.Meter
	problem error
}

// Open asks for a file, and writes every match of the request to it. CSV also gets the columns.
func Open(env pane.Env, request engine.Request, columns []string) {
	env.Open(&dialog{env: env, request: request, columns: columns, input: pane.Propose(Name(env, "shardlog", ".ndjson"), "a new file")})
}

// fieldsWith returns the fields of a list that has these columns added, or nil if it has none.
func fieldsWith(columns []string) []string {
	if len(columns) == 0 {
		return nil
	}
	return append(append([]string{"time", "level", "user"}, columns...), "message")
}

func (d *dialog) start() {
	path, err := resolve(strings.TrimSpace(d.input.Text()))
	if d.problem = err; err != nil {
		return
	}
	options := format.Options{Kind: kindOf(path), Zone: d.env.Zone}
	if options.Kind == format.CSV {
		options.Fields = fieldsWith(d.columns)
	}
	source, request, progress := d.env.Staged(), d.request, d.meter.Watch(d.env.Runner)
	d.job.Start(d.env.Runner, func(ctx context.Context) pane.Reply {
		written, err := write(ctx, source, request, path, options, progress)
		return func() {
			if !pane.Usable(err) {
				d.problem = err
				return
			}
			d.env.Close()
			done := "Exported " + draw.Entries(written) + " to " + path
			if d.env.Notify(done); err != nil {
				d.env.Fail(fmt.Errorf("%s, but not all: %w", done, err))
			}
		}
	})
}

func (d *dialog) Sync(draw.Size) {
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
	width := draw.DialogWidth(size, 72)
	lines := append(draw.Paragraph(draw.Strong, "Export "+retention.Scope(d.request.Filter, d.env.Zone), width), nil,
		draw.Fact("File", d.input.View(width-12, !d.job.Busy())),
		draw.Fact("Format", draw.Text(draw.Plain, string(kindOf(strings.TrimSpace(d.input.Text())))).
			Add(draw.Muted, "  by the ending: .ndjson .csv .txt .log")))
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
