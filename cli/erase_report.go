package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/retention"
)

// erasureJSON is what delete, anonymize and retention run print with --json.
type erasureJSON struct {
	engine.Tally
	DryRun bool `json:"dryRun"`
	retention.Remains
	Months  []engine.MonthPlan `json:"months"`
	Reasons []retention.Reason `json:"reasons,omitempty"`
	Notes   []string           `json:"notes,omitempty"`
	Receipt engine.Receipt     `json:"receipt,omitzero"`
}

func plannedJSON(plan retention.Plan) erasureJSON {
	return erasureJSON{
		Tally: plan.Tally, DryRun: true, Remains: plan.Remains,
		Months: plan.Months, Reasons: plan.Reasons, Notes: plan.Notes,
	}
}

// reportPlan ends a dry run, whose result is its plan.
func (a *app) reportPlan(plan retention.Plan, planErr error, preview func(io.Writer)) error {
	err := a.report(plannedJSON(plan), planErr, preview)
	a.printNotes(plan)
	a.printRemains(plan, plan.Remains, "It would leave")
	a.notef("This was a dry run: nothing was changed.")
	return err
}

// applyPlan carries a plan out, and says what happened and what is left.
func (a *app) applyPlan(ctx context.Context, store *engine.Store, plan retention.Plan) error {
	bar := a.newProgress("Erasing")
	outcome, err := plan.Apply(ctx, store, bar.update)
	bar.clear()
	receipt := outcome.Receipt
	if failed(err) {
		if receipt.ID != "" {
			a.notef("%s", showOutcome(receipt)) // it was committed before the failure
		}
		return err
	}

	result := plannedJSON(plan)
	result.Tally, result.DryRun, result.Remains, result.Receipt = receipt.Tally, false, outcome.Remains, receipt
	err = a.report(result, err, func(w io.Writer) { fmt.Fprintln(w, showOutcome(receipt)) })
	if receipt.ID == "" {
		return err
	}
	a.printRemains(plan, outcome.Remains, "Still in the store")
	a.notef("%s", retention.Untouched)
	if receipt.Incomplete {
		a.warnf("the receipt is marked incomplete: a damaged shard may hold more; run 'shardlog check --repair', and then this again")
	}
	return err
}

// printPlan lists a plan by instance and month.
func (a *app) printPlan(w io.Writer, plan retention.Plan) {
	if plan.Empty() {
		fmt.Fprintln(w, "No entry is affected.")
		return
	}
	t := a.newTable("INSTANCE", "MONTH", ">ENTRIES", ">SHARDS TO DROP", ">TO REWRITE")
	add := func(instance, month string, n engine.Tally) {
		t.add(instance, month, showCount(n.Deleted+n.Anonymized), showCount(int64(n.ShardsDropped)), showCount(int64(n.ShardsRewritten)))
	}
	for _, m := range plan.Months {
		add(m.Instance, m.Month, m.Tally)
	}
	if len(plan.Months) > 1 {
		add("total", "", plan.Tally)
	}
	t.print(w)
}

func (a *app) printNotes(plan retention.Plan) {
	for _, note := range plan.Notes {
		a.notef("%s", note)
	}
}

func (a *app) printRemains(plan retention.Plan, r retention.Remains, left string) {
	remedy := retention.Delete
	if len(plan.Anonymize) > 0 && !plan.Anonymize[0].Mentions {
		remedy = retention.Anonymize
	}
	if r.RemainingEntries > 0 {
		a.notef("%s: %s of the same user, outside the filter.", left, counted(r.RemainingEntries, "entry", "entries"))
	}
	if r.RemainingMentions > 0 {
		a.notef("%s: %s the id; '%s --mentions' takes those too.", left,
			counted(r.RemainingMentions, "other entry that mentions", "other entries that mention"), remedy)
	}
}

// showOutcome spells "Deleted 2 entries. Receipt 5f3a.".
func showOutcome(r engine.Receipt) string {
	deleted, anonymized := counted(r.Deleted, "entry", "entries"), counted(r.Anonymized, "entry", "entries")
	switch retention.Action(r.Action) {
	case retention.Delete:
		return fmt.Sprintf("Deleted %s. Receipt %s.", deleted, r.ID)
	case retention.Anonymize:
		return fmt.Sprintf("Anonymized %s. Receipt %s.", anonymized, r.ID)
	case retention.Run:
		return fmt.Sprintf("Deleted %s and anonymized %s. Receipt %s.", deleted, anonymized, r.ID)
	}
	return "Nothing is due."
}

func capitalized(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
