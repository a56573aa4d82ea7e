// Package marks is the list of the marked entries with their notes, which can be handed over as a timeline.
package marks

import (
	"context"
	"fmt"
	"strings"
	"sync"

	tea "github.com/charmbracelet/bubbletea"
	"golang.org/x/sync/errgroup"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/export"
	"github.com/shardlog/shardlog/tui/internal/pane"
	"github.com/shardlog/shardlog/tui/internal/picker"
	"github.com/shardlog/shardlog/tui/internal/recall"
)

type dialog struct {
	env    pane.Env
	memory *recall.Memory
	goTo   func(entry.Cursor)

	marks    []recall.Mark
	excerpts pane.Read[map[entry.Cursor]excerpt]
	cursor   pane.Cursor
	waiting  func() // a key that needs the excerpts, and came before them
}

// Open lists the marks, oldest first. GoTo shows an entry in the logs.
func Open(env pane.Env, memory *recall.Memory, goTo func(entry.Cursor)) {
	env.Open(&dialog{env: env, memory: memory, goTo: goTo})
}

// AskNote marks an entry with a note, or edits the note that it has.
func AskNote(env pane.Env, memory *recall.Memory, place entry.Cursor) {
	save := func(note string) func() {
		return func() {
			if err := memory.Mark(recall.Mark{Place: place, Note: note}); err != nil {
				env.Fail(err)
			} else if note != "" && !memory.KeepsMarks() {
				env.Notify("This store keeps no marks, so quitting prints them as a timeline")
			}
		}
	}
	note, _ := memory.Note(place)
	picker.Open(env, picker.Options{
		Title: "Note", Placeholder: "what happened here", Text: note, TypedFirst: true,
		Items: []picker.Item{{Label: "Mark it without a note", Pick: save("")}},
		Typed: func(text string) (picker.Item, error) {
			return picker.Item{Label: "Mark it with this note", Pick: save(text)}, nil
		},
	})
}

func (d *dialog) Sync(draw.Size) {
	d.marks = d.memory.Marks()
	d.cursor.Move(0, len(d.marks))
	source, places := d.env.Source, recall.Places(d.marks)
	d.excerpts.Want(d.env, fmt.Sprint(places), func(ctx context.Context) (map[entry.Cursor]excerpt, error) {
		return readExcerpts(ctx, source, places)
	})
	if do := d.waiting; do != nil && d.excerpts.Ready && d.excerpts.Err == nil {
		d.waiting = nil
		do()
	}
}

// readExcerpts reads a few entries at a time, since each may cost a round trip.
func readExcerpts(ctx context.Context, source engine.Source, places []entry.Cursor) (map[entry.Cursor]excerpt, error) {
	excerpts, errs := map[entry.Cursor]excerpt{}, make([]error, len(places))
	var mu sync.Mutex
	var reads errgroup.Group
	reads.SetLimit(8)
	for i, place := range places {
		reads.Go(func() error {
			e, found, err := pane.EntryAt(ctx, source, place)
			mu.Lock()
			defer mu.Unlock()
			switch errs[i] = err; {
			case found:
				excerpts[place] = excerptOf(e)
			case err != nil:
				excerpts[place] = excerpt{absence: "This entry could not be read."}
			default:
				excerpts[place] = excerpt{absence: "This entry is no longer in the store."}
			}
			return nil
		})
	}
	_ = reads.Wait() // the errors are in errs, where a partial one does not stop the others
	return excerpts, engine.JoinErrors(errs...)
}

func (d *dialog) Stop()         { d.excerpts.Stop() }
func (*dialog) Type(tea.KeyMsg) {}

func (d *dialog) Actions() []pane.Action {
	closing := pane.Act("Close", d.env.Close, "esc", "q", "'").Hinted("close")
	if len(d.marks) == 0 {
		return []pane.Action{closing}
	}
	place := d.marks[d.cursor.Index].Place
	onceRead := func(do func()) func() { return func() { d.waiting = do } }
	return append([]pane.Action{
		pane.Act("Go to this entry", d.browse, "enter").Hinted("go"),
		pane.Act("Edit the note", func() { AskNote(d.env, d.memory, place) }, "N").Hinted("note"),
		pane.Act("Remove the mark", func() { d.memory.Unmark(place) }, "m").Hinted("unmark"),
		pane.Act("Copy the timeline", onceRead(func() { d.env.Copy("the timeline, as Markdown", d.timeline()) }), "y").Hinted("copy timeline"),
		pane.Act("Save the timeline", onceRead(d.askFile), "S").Hinted("save"),
		closing,
	}, d.cursor.Actions(len(d.marks))...)
}

func (d *dialog) browse() {
	d.env.Close()
	d.goTo(d.marks[d.cursor.Index].Place)
}

func (d *dialog) timeline() string { return markdown(d.marks, d.excerpts.Value, d.env.Zone) }

func (d *dialog) askFile() {
	env, text := d.env, d.timeline()
	picker.Open(env, picker.Options{
		Title: "Save the timeline", Placeholder: "a new file", Text: export.Name(env, "timeline", ".md"),
		Typed: func(name string) (picker.Item, error) {
			return picker.Item{Label: "Save as " + name, Pick: func() { export.Text(env, "the timeline", name, text) }}, nil
		},
	})
}

func (d *dialog) Draw(screen []draw.Line, size draw.Size) {
	list := draw.Size{Width: draw.DialogWidth(size, 130) + 2, Height: min(max(len(d.marks), 5), size.Height-4)}
	box := draw.Panel("Marks", true)
	rows := draw.Notice(list, draw.Strong, "Nothing is marked", "m marks an entry, and N gives it a note.")
	if len(d.marks) > 0 {
		rows = d.cursor.View(list, pane.Rows{Count: len(d.marks), Focused: true, Open: d.browse, Row: d.row})
		box.Status = d.cursor.Position(len(d.marks))
	}
	draw.Float(screen, size, box.Around(rows, draw.Size{Width: list.Width + 2, Height: list.Height + 2}))
}

func (d *dialog) row(i int) draw.Line {
	mark := d.marks[i]
	e := d.excerpts.Value[mark.Place]
	line := draw.Text(draw.Muted, draw.Moment(timeOf(mark), d.env.Zone)+" ").
		Join(draw.Text(draw.OfLevel(e.level), strings.ToUpper(e.level.String())).Fit(6))
	if mark.Note != "" {
		line = line.Add(draw.Caution, mark.Note+"  ")
	}
	return line.Add(draw.Muted, e.absence).Add(draw.Plain, e.headline)
}
