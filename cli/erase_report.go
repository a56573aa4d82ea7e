package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/charmbracelet/x/ansi"

	"github.com/shardlog/shardlog/cli/internal/tempstore"
	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/retention"
	"github.com/shardlog/shardlog/tui/format"
)

// erasureJSON is what delete, anonymize, redact and retention run print with --json.
type erasureJSON struct {
	engine.Tally
	DryRun bool `json:"dryRun"`
	engine.Findings
	People    []engine.Person    `json:"people,omitempty"`
	Samples   []engine.Sample    `json:"samples,omitempty"`
	MayRemain []engine.Remainder `json:"mayRemain,omitempty"`
	Months    []engine.MonthPlan `json:"months"`
	Reasons   []retention.Reason `json:"reasons,omitempty"`
	Notes     []string           `json:"notes,omitempty"`
	Receipt   engine.Receipt     `json:"receipt,omitzero"`
	Receipts  []engine.Receipt   `json:"receipts,omitempty"` // where there are several
}

// reportPlan ends a dry run, whose result is its plan.
func (a *app) reportPlan(plan retention.Plan, planErr error, preview func(io.Writer)) error {
	result := erasureJSON{
		Tally: plan.Tally, DryRun: true, Findings: plan.Findings, People: plan.People, Samples: plan.Samples,
		Months: plan.Months, Reasons: plan.Reasons, Notes: plan.AllNotes(),
	}
	err := a.report(result, planErr, preview)
	if a.json {
		a.printNotes(plan)
	}
	a.notef("This was a dry run: nothing was changed.")
	return err
}

// applyPlan carries a plan out, and says what happened and what is left.
func (a *app) applyPlan(ctx context.Context, eraser engine.Eraser, plan retention.Plan) error {
	bar := a.newProgress("Erasing")
	outcome, err := plan.Apply(ctx, eraser, bar.update)
	bar.clear()
	if outcome.ID != "" {
		a.purgeOutside(context.WithoutCancel(ctx), plan.Traces())
	}
	if failed(err) {
		if outcome.ID != "" {
			a.notef("%s", outcome.Headline()) // it was committed before the failure
		}
		return err
	}

	result := erasureJSON{
		Tally: outcome.Tally, Findings: outcome.Findings, MayRemain: outcome.MayRemain,
		Months: plan.Months, Reasons: plan.Reasons, Notes: plan.AllNotes(),
	}
	if len(outcome.Receipts) > 0 {
		result.Receipt = outcome.Receipts[0]
	}
	if len(outcome.Receipts) > 1 {
		result.Receipts = outcome.Receipts
	}
	err = a.report(result, err, func(w io.Writer) {
		if plan.ReceiptEach {
			a.printUsers(w, outcome.Findings.Users)
		}
		fmt.Fprintln(w, outcome.Headline())
	})
	if outcome.ID != "" {
		a.printLines(a.stderr, outcome.Details())
	}
	return err
}

// purgeOutside follows an erasure to what the screen keeps outside every store: the history of
// the files that it has browsed, and the temporary stores of screens that were killed.
func (a *app) purgeOutside(ctx context.Context, traces *engine.Traces) {
	history, err := openHistory(false)
	if history != nil && !traces.Empty() {
		err = history.Purge(ctx, traces.In)
	}
	if err := errors.Join(err, tempstore.Sweep()); err != nil {
		a.warnf("the screen's history or a temporary store may still hold what was erased: %v", err)
	}
}

// printPlan lists a plan by instance and month, and then its details.
func (a *app) printPlan(w io.Writer, plan retention.Plan) {
	t := a.newTable("INSTANCE", "MONTH", "ENTRIES", ">SHARDS TO DROP", ">TO REWRITE")
	add := func(instance, month string, n engine.Tally) {
		t.add(instance, month, retention.Prospect(n), showCount(int64(n.ShardsDropped)), showCount(int64(n.ShardsRewritten)))
	}
	for _, m := range plan.Months {
		add(retention.On(m.Origin, m.Instance), m.Month, m.Tally)
	}
	if len(plan.Months) > 1 {
		add("total", "", plan.Tally)
	}
	if plan.Empty() {
		fmt.Fprintln(w, "No entry is affected.")
	} else {
		t.print(w)
	}
	a.printLines(w, plan.Details())
}

func (a *app) printUsers(w io.Writer, users []engine.UserTally) {
	t := a.newTable("USER", "ENTRIES", "RECEIPT")
	for _, u := range users {
		t.add(u.User, retention.Effect(engine.Tally{Deleted: u.Deleted, Anonymized: u.Anonymized, Redacted: u.Redacted}), u.Receipt)
	}
	t.print(w)
}

func (a *app) printLines(w io.Writer, lines []retention.Line) {
	for _, line := range lines {
		text := format.Printable(line.Text)
		if width := terminalWidth(a.stderr); line.Excerpt && width > 0 {
			text = ansi.Truncate(text, width, "…")
		}
		fmt.Fprintln(w, text)
	}
}

func (a *app) printNotes(plan retention.Plan) {
	for _, note := range plan.AllNotes() {
		a.notef("%s", note)
	}
}
