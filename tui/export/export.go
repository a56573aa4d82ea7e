// Package export takes a view out of the screen: its matches as a file, or itself as a command line.
package export

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/format"
	"github.com/shardlog/shardlog/retention"
	"github.com/shardlog/shardlog/tui/draw"
	"github.com/shardlog/shardlog/tui/pane"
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
	name := "shardlog-" + env.Store.Now().In(env.Zone).Format("20060102-150405") + ".ndjson"
	env.Open(&dialog{env: env, request: request, columns: columns, input: pane.Propose(name, "a new file")})
}

// Fields returns the fields of a list that has these columns added, or nil if it has none.
func Fields(columns []string) []string {
	if len(columns) == 0 {
		return nil
	}
	return append(append([]string{"time", "level", "user"}, columns...), "message")
}

func kindOf(path string) format.Kind {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".csv":
		return format.CSV
	case ".txt":
		return format.Text
	case ".log":
		return format.Raw
	default:
		return format.NDJSON
	}
}

func resolve(typed string) (string, error) {
	if typed == "" {
		return "", errors.New("type a name for the file")
	}
	if rest, found := strings.CutPrefix(typed, "~/"); found {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	return filepath.Abs(typed)
}

func (d *dialog) start() {
	path, err := resolve(strings.TrimSpace(d.input.Text()))
	if d.problem = err; err != nil {
		return
	}
	options := format.Options{Kind: kindOf(path), Zone: d.env.Zone}
	if options.Kind == format.CSV {
		options.Fields = Fields(d.columns)
	}
	store, request, progress := d.env.Store, d.request, d.meter.Watch(d.env.Runner)
	d.job.Start(d.env.Runner, func(ctx context.Context) pane.Reply {
		written, err := write(ctx, store, request, path, options, progress)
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

// write makes a new file that only its owner can read. If it cannot finish the file, it removes it.
func write(ctx context.Context, store *engine.Store, request engine.Request, path string, options format.Options, progress engine.Progress) (written int64, err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return 0, fmt.Errorf("%s exists and was left as it is; choose another name", path)
	} else if err != nil {
		return 0, err
	}
	request.LinesOnly = options.LinesOnly()
	writer := format.NewWriter(file, options)
	for e, readErr := range store.Entries(ctx, request) {
		if err = readErr; err == nil {
			err = writer.Write(e)
		}
		if err != nil {
			break
		}
		if written++; written%engine.MaxPageSize == 0 {
			progress(written, 0)
		}
	}
	// The export may be the only copy after the delete that follows it.
	if writeErr := errors.Join(writer.Flush(), file.Sync(), file.Close(), ctx.Err()); writeErr != nil {
		err = writeErr
	}
	if !pane.Usable(err) {
		return 0, errors.Join(err, os.Remove(path))
	}
	return written, err
}

func (d *dialog) Sync() {
	store, filter := d.env.Store, d.request.Filter
	d.total.Want(d.env, "count", func(ctx context.Context) (int64, error) { return store.Count(ctx, filter) })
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
