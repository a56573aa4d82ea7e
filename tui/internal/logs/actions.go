package logs

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/when"
	"github.com/shardlog/shardlog/tui/internal/changes"
	"github.com/shardlog/shardlog/tui/internal/details"
	"github.com/shardlog/shardlog/tui/internal/marks"
	"github.com/shardlog/shardlog/tui/internal/pane"
	"github.com/shardlog/shardlog/tui/internal/person"
	"github.com/shardlog/shardlog/tui/internal/picker"
)

// Actions lists what keys do: first in the details, if they are open.
func (m *Model) Actions() []pane.Action {
	if m.details == nil {
		return slices.Concat(m.entryActions(), m.timeActions(), m.listActions())
	}
	return slices.Concat(m.details.Actions(), []pane.Action{
		pane.Act("Next entry", func() { m.move(1) }, "J", "n").Hinted("next"),
		pane.Act("Previous entry", func() { m.move(-1) }, "K", "p"),
		pane.Act("Close the details", func() { m.details = nil }, "esc", "enter").Hinted("close"),
	}, m.entryActions(), m.timeActions())
}

func (m *Model) entryActions() []pane.Action {
	// on makes an action of the selected entry, if there is one.
	on := func(do func(item)) func() {
		return func() {
			if e, ok := m.list().selected(); ok {
				do(e)
			}
		}
	}
	seekError := func(towards direction) func() {
		return func() {
			m.follow = false
			m.list().seekError(towards)
		}
	}
	userHint, contextHint := "", ""
	if m.details != nil || !m.env.Scope().IsZero() {
		contextHint = "context"
	}
	if len(m.env.Scope().Users) > 0 {
		userHint = "user page"
	}
	return []pane.Action{
		pane.Act("Leave the context", m.leaveContext, "esc").Hinted("back").When(m.context != nil && m.details == nil),
		pane.Act("Details of this entry", m.openDetails, "enter").Hinted("details").When(m.details == nil),
		pane.Act("Context, without the filter", on(m.enterContext), "c").Hinted(contextHint),
		pane.Act("This entry's user", on(m.openUser), "U").Hinted(userHint),
		pane.Act("Next error", seekError(down), "e"),
		pane.Act("Previous error", seekError(up), "E"),
		pane.Act("Mark this entry", on(m.toggleMark), "m"),
		pane.Act("Mark it with a note", on(func(e item) { marks.AskNote(m.env, m.memory, e.Cursor()) }), "N"),
		pane.Act("Next mark", m.nextMark, "M"),
		pane.Act("List the marks, as a timeline", func() { marks.Open(m.env, m.memory, m.goToMark) }, "'"),
		pane.Act("Copy this entry", on(m.copyEntry), "y"),
	}
}

func (m *Model) timeActions() []pane.Action {
	// charted leaves an action to Sync, which runs it once the rows and the histogram are there.
	charted := func(do func()) func() { return func() { m.waiting = append(m.waiting, do) } }
	step := func(by int) func() {
		return charted(func() {
			if bucket, ok := m.timeline.Step(m.focusTime(), by); ok {
				m.goToStep(bucket.Start, bucket.End)
			}
		})
	}
	inTimeOrder := !m.list().ranked
	return []pane.Action{
		pane.Act("Earlier step of the histogram", step(-1), "[").When(inTimeOrder),
		pane.Act("Later step of the histogram", step(1), "]").When(inTimeOrder),
		pane.Act("Go to where the errors began", charted(m.goToOnset), "!").Hinted("spike").When(inTimeOrder),
		pane.Act("Zoom in around this step", charted(func() { m.timeline.ZoomIn(m.focusTime()) }), "z").Hinted("zoom"),
		pane.Act("Zoom out", charted(m.timeline.ZoomOut), "Z"),
		pane.Act("Jump to a time", m.askTime, "@").When(inTimeOrder),
	}
}

// Compare shows what sets the matches apart.
func (m *Model) Compare() {
	addStep := changes.Open(m.env)
	m.waiting = append(m.waiting, func() {
		step := m.timeline.At(m.focusTime())
		addStep(step.Start, step.End)
	})
}

func (m *Model) listActions() []pane.Action {
	pan := func(description string, by int, keys ...string) pane.Action {
		action := pane.Act(description, func() { m.table.pan = max(min(m.table.pan+by, rowBytes), 0) }, keys...)
		action.Motion = true
		return action
	}
	return append([]pane.Action{
		pane.Act("Follow new entries", m.toggleFollow, "F").Hinted("follow"),
		pane.Act("Flip the order", m.flip, "o"),
		pane.Act("Wrap long rows", func() { m.table.wrap = !m.table.wrap }, "w"),
		pane.Act("Remove the added columns", func() { m.SetColumns(nil) }).When(len(m.columns) > 0),
		pan("Scroll left", -panStep, "h", "left"),
		pan("Scroll right", panStep, "l", "right"),
	}, pane.Motions(m.list().rows, m.move, m.scroll)...)
}

func (m *Model) move(rows int) {
	m.follow, m.waiting = false, nil
	switch rows {
	case pane.End:
		m.list().goTo(target{side: down})
	case -pane.End:
		m.list().goTo(target{side: up})
	case 1, -1:
		m.list().move(rows)
	default:
		m.scroll(rows)
	}
}

// scroll moves the rows along with the cursor.
func (m *Model) scroll(rows int) {
	m.follow = false
	l := m.list()
	before := l.at
	l.move(rows)
	l.top = max(l.top+l.at-before, 0)
}

func (m *Model) goTo(t target) {
	m.follow = false
	m.list().goTo(t)
}

// focusTime is the time that the histogram marks.
func (m *Model) focusTime() time.Time {
	e, _ := m.list().selected()
	return e.Time()
}

// goToStep puts the cursor on the first row of a step of the histogram.
func (m *Model) goToStep(start, end time.Time) {
	m.leaveContext()
	if m.matches.oldestFirst {
		end = start
	}
	m.goTo(target{justBefore(end), down})
	m.matches.landOn(0)
}

// goToOnset puts the cursor on the first error of the worst spike, where its cause is most likely near.
func (m *Model) goToOnset() {
	onset := m.timeline.Onset()
	if onset == nil {
		m.env.Notify("None of the matches is an error")
		return
	}
	m.leaveContext()
	m.follow = false
	m.matches.seekErrorFrom(func(ctx context.Context) (entry.Cursor, error) {
		began, err := onset(ctx)
		return justBefore(began), err
	}, m.matches.later())
}

func (m *Model) askTime() {
	clockAlone := regexp.MustCompile(`^\d\d?:\d\d`)
	picker.Open(m.env, picker.Options{
		Title:       "Jump to a time",
		Placeholder: "09:30   2026-03-14 09:30   yesterday   2h",
		Typed: func(text string) (picker.Item, error) {
			now := m.env.Now()
			if e, ok := m.list().selected(); ok && clockAlone.MatchString(text) {
				now = e.Time() // the day that is on the screen, which is seldom today in an imported file
			}
			t, err := when.Parse(text, now, m.env.Zone)
			return picker.Item{Label: "The first entry from " + t.In(m.env.Zone).Format(time.DateTime), Pick: func() {
				m.goTo(target{justBefore(t), m.list().later()})
			}}, err
		},
	})
}

func (m *Model) openDetails() { m.details, m.follow = details.New(m.env, m.ToggleColumn), false }

func (m *Model) openUser(e item) {
	if e.User == "" {
		m.env.Notify("This entry has no user; u picks one")
		return
	}
	person.Open(m.env, e.User)
}

func (m *Model) copyEntry(e item) {
	if !e.abridged {
		m.env.Copy("the entry", string(e.Line))
		return
	}
	env := m.env
	env.Runner.Go(func(ctx context.Context) pane.Reply {
		whole, found, err := pane.EntryAt(ctx, env.Source, e.Cursor())
		return func() {
			if found {
				env.Copy("the entry", string(whole.Line))
			} else {
				env.Fail(cmp.Or(err, errors.New("this entry is no longer in the store")))
			}
		}
	})
}

func (m *Model) toggleFollow() {
	m.leaveContext()
	if m.follow = !m.follow; m.follow {
		m.matches.reopen(m.matches.newest())
	}
}

// flip keeps the cursor on its entry, unless that is merely the first.
func (m *Model) flip() {
	m.Seek(m.Place())
	m.matches.oldestFirst = !m.matches.oldestFirst
}
