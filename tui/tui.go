// Package tui is shardlog's screen. This package is only its root: it owns the scope
// that the views share, routes keys, and frames whatever a view or a dialog draws.
//
//	key, click -> action of the top dialog, else of the view, else of the root
//	then       -> Sync: each pane starts the reads that it now needs, and cancels stale ones
//	reply      -> applied on the update loop, unless it was cancelled; then Sync again
//	commit     -> noticed by polling the store's state; then Sync again
package tui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/export"
	"github.com/shardlog/shardlog/tui/internal/marks"
	"github.com/shardlog/shardlog/tui/internal/pane"
	"github.com/shardlog/shardlog/tui/internal/recall"
)

// Options say what the screen opens on.
type Options struct {
	// Source is what the screen reads. It offers erasing, shards and the rest where the source is capable of them.
	Source    engine.Source
	Filter    engine.Filter
	Zone      *time.Location // nil is the machine's
	PageSize  int            // 0 is engine.DefaultPageSize
	Temporary bool           // the store goes away on exit, so nothing offers to change it
	Title     string         // names the store in the header

	// Flags make a command read the same entries, such as --store=DIR, or --file=PATH for each file.
	Flags []Flag
	// History outlives a temporary store. The zero History lasts until the screen closes.
	History History

	// Load fills a temporary store in the background. It may be nil. Its error is
	// shown at once, and returned when the screen closes. Run cancels it, and waits for it.
	Load func(ctx context.Context, report func(Loading)) error
}

// Flag is a flag of the command line, without its dashes.
type Flag = export.Flag

// History is where past queries and saved views go when the store cannot keep them.
type History = recall.Shared

// Loading is how far Options.Load has come.
type Loading struct {
	Status   string
	Warning  string // of something that was read all the same
	CaughtUp bool   // what the files held at the start is read, and what comes now is new
}

const pollInterval = 100 * time.Millisecond

// Run shows the screen until the user quits or ctx ends. By then all its own work has stopped.
func Run(ctx context.Context, o Options) error {
	work, stop := context.WithCancel(ctx)
	defer stop()
	runner := pane.NewRunner(work)
	app, err := newApp(o, runner, os.Stdout, draw.NewPainter(os.Getenv("NO_COLOR") == ""))
	if err != nil {
		return err
	}
	app.watch()
	_, err = tea.NewProgram(app, tea.WithContext(ctx), tea.WithoutSignalHandler(),
		tea.WithAltScreen(), tea.WithMouseCellMotion()).Run()
	stop()
	runner.Wait()
	err = errors.Join(err, app.printNotes(ctx))
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return errors.Join(err, app.loadErr)
}

// printNotes leaves on the terminal the notes that the store does not keep.
func (a *app) printNotes(ctx context.Context) error {
	_, err := io.WriteString(a.terminal, marks.Parting(ctx, a.env, a.memory))
	return err
}

// watch polls the source, and wakes the screen only when something has changed or a read is to be tried again.
func (a *app) watch() {
	source, runner, last := a.env.Source, a.env.Runner, a.state.Generation
	runner.Go(func(ctx context.Context) pane.Reply {
		for lastErr := "unknown"; pane.Sleep(ctx, pollInterval); {
			state, err := source.State(ctx)
			if fmt.Sprint(err) != lastErr || pane.Usable(err) && state.Generation != last {
				runner.Post(func() { a.observe(state, err) })
			}
			if lastErr = fmt.Sprint(err); pane.Usable(err) {
				last = state.Generation
			} else {
				pane.Sleep(ctx, retryInterval)
			}
		}
		return func() {}
	})
	runner.Go(func(ctx context.Context) pane.Reply {
		for pane.Sleep(ctx, retryInterval) {
			if a.retrying.Load() {
				runner.Post(a.retry)
			}
		}
		return func() {}
	})
}

// load runs Options.Load.
func (a *app) load(load func(context.Context, func(Loading)) error) {
	runner := a.env.Runner
	a.loading = "reading…"
	a.logs.Filling(true)
	runner.Go(func(ctx context.Context) pane.Reply {
		err := load(ctx, func(l Loading) {
			runner.Post(func() {
				a.loading = l.Status
				if l.Warning != "" {
					a.Notify(l.Warning)
				}
				if l.CaughtUp {
					a.logs.CaughtUp()
				}
			})
		})
		return func() {
			a.loading, a.loadErr = "", err
			a.logs.Filling(false)
			a.Changed()
			if err != nil {
				a.Fail(err)
			}
		}
	})
}
