// Package changes is the dialog that answers "what changed?": what sets the matches
// apart from the period before them or from the other entries, most telling first.
package changes

import (
	"context"
	"strconv"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/shardlog/shardlog/engine/compare"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

const findings = 100

// question is one way to split the entries into those of interest and a baseline.
type question struct {
	scope   pane.Scope
	against compare.Baseline
}

type dialog struct {
	env       pane.Env
	questions []question
	asked     int
	result    pane.Read[compare.Result]
	cursor    pane.Cursor
	closed    bool
	entered   bool // Enter was typed ahead of the findings
}

// Open compares the screen's matches: those of a time range with the period before, and any with the rest of the
// entries. The function that it returns adds the histogram's step at the cursor, once that is known, as a last resort.
func Open(env pane.Env) (addStep func(since, until time.Time)) {
	scope := env.Scope().Matches()
	d := &dialog{env: env}
	if !scope.Since.IsZero() {
		d.questions = append(d.questions, question{scope, compare.Previous})
	}
	if compare.HasRest(scope.Filter) {
		d.questions = append(d.questions, question{scope, compare.Rest})
	}
	env.Open(d)
	return func(since, until time.Time) {
		if step := scope.Between(since, until); step.Timed() && step.Range() != scope.Range() {
			d.questions = append(d.questions, question{step, compare.Previous})
		}
		switch {
		case d.closed:
		case len(d.questions) == 0:
			env.Close()
			env.Notify("There are no entries to compare")
		default:
			d.Sync(draw.Size{})
		}
	}
}

func (d *dialog) Sync(draw.Size) {
	if len(d.questions) == 0 {
		return
	}
	env, q := d.env, d.questions[d.asked]
	d.result.Want(env, strconv.Itoa(d.asked), func(ctx context.Context) (compare.Result, error) {
		return compare.Run(ctx, env.Source, q.scope.Filter, compare.Options{Against: q.against, Limit: findings, Now: env.Now()})
	})
	d.cursor.Move(0, len(d.findings()))
	if d.entered && d.result.Ready {
		d.entered = false
		d.browse()
	}
}

func (d *dialog) findings() []compare.Finding {
	if !d.result.Ready {
		return nil
	}
	return d.result.Value.Findings
}

func (d *dialog) Stop() {
	d.closed = true
	d.result.Stop()
}

func (*dialog) Type(tea.KeyMsg) {}

func (d *dialog) Actions() []pane.Action {
	next := func() { d.asked, d.cursor = (d.asked+1)%len(d.questions), pane.Cursor{} }
	return append([]pane.Action{
		pane.Act("Filter for this", func() { d.entered = true }, "enter", "+").Hinted("filter"),
		pane.Act("Filter against this", d.exclude, "-").Hinted("exclude"),
		pane.Act("Compare in another way", next, "tab").Hinted("other baseline").When(len(d.questions) > 1),
		pane.Act("Close", d.env.Close, "esc", "q", "=").Hinted("close"),
	}, d.cursor.Actions(len(d.findings()))...)
}

// browse shows a finding's entries. Those of one that has gone are in the baseline.
func (d *dialog) browse() {
	if len(d.findings()) == 0 {
		return
	}
	q, result, finding := d.questions[d.asked], d.result.Value, d.findings()[d.cursor.Index]
	scope := q.scope
	switch {
	case finding.Count > 0:
	case q.against == compare.Previous:
		scope = scope.Between(result.BaselineSince, result.BaselineUntil)
	case scope.Between(time.Time{}, time.Time{}).IsZero(): // the rest lies outside the period
		scope = pane.Scope{}
	default:
		scope = pane.Scope{}.Between(scope.Since, scope.Until)
	}
	d.env.Close()
	d.env.Browse(scope.And(pane.Term(finding.Query)))
}

func (d *dialog) exclude() {
	if len(d.findings()) > 0 {
		scope := d.questions[d.asked].scope.Without(pane.Term(d.findings()[d.cursor.Index].Query))
		d.env.Close()
		d.env.Browse(scope)
	}
}
