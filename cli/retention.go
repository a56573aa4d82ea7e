package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/retention"
)

func (a *app) retentionCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "retention",
		Short: "Set, show, clear and run the rules for how long entries stay",
		Long: `Rules are kept in the store, one for each --instance and --where. Nothing is deleted
until they are run: by 'retention run', or hourly by 'import --follow'.

A rule yields to one that narrows it, so the default yields to any other. Of the
rules that still match an entry, the one with the longest period wins.`,
		Example: `  shardlog retention set --keep 90d --anonymize-after 30d
  shardlog retention run --dry-run`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.showRules() },
	}
	cmd.AddCommand(a.retentionSetCommand(), a.retentionShowCommand(), a.retentionClearCommand(), a.retentionRunCommand())
	return cmd
}

func addRuleKeyFlags(cmd *cobra.Command, key *retention.Key) {
	cmd.Flags().SortFlags = false
	cmd.Flags().Var((*singleFlag)(&key.Instance), "instance", "the rule for the instance with this `NAME`")
	cmd.Flags().Var((*singleFlag)(&key.Where), "where", "the rule for the entries that match this `QUERY`")
}

func (a *app) retentionSetCommand() *cobra.Command {
	var key retention.Key
	cmd := &cobra.Command{
		Use:   "set",
		Short: "Create a rule, or change some of its limits",
		Long: `Create a rule, or change the limits that you name and leave its others. With no limit,
the rule keeps entries for 30 days. A limit of "off" takes it out of the rule.
With --json: the rule, as for 'retention show'.`,
		Example: `  shardlog retention set --keep 90d --anonymize-after 30d --max-size 20GB
  shardlog retention set --where level:debug --keep 7d
  shardlog retention set --instance billing --keep forever`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.setRule(cmd, key) },
	}
	cmd.Flags().String("keep", "", "delete entries older than this `PERIOD`: 90d, 6mo, 1y, forever")
	cmd.Flags().String("anonymize-after", "", "anonymize entries older than this `PERIOD`")
	cmd.Flags().String("max-size", "", "delete the oldest entries past this `SIZE` on disk, whatever --keep says: 20GB")
	addRuleKeyFlags(cmd, &key)
	return cmd
}

// ruleEdit returns the change that the flags ask for, or nil if they name no limit.
func ruleEdit(cmd *cobra.Command) (func(*retention.Rule), error) {
	keep, keepErr := parsedFlag(cmd, "keep", retention.ParsePeriod)
	after, afterErr := parsedFlag(cmd, "anonymize-after", retention.ParsePeriod)
	size, sizeErr := parsedFlag(cmd, "max-size", retention.ParseSize)
	if err := cmp.Or(keepErr, afterErr, sizeErr); err != nil || keep == nil && after == nil && size == nil {
		return nil, err
	}
	return func(r *retention.Rule) {
		r.Keep = *cmp.Or(keep, &r.Keep)
		r.AnonymizeAfter = *cmp.Or(after, &r.AnonymizeAfter)
		r.MaxSize = *cmp.Or(size, &r.MaxSize)
	}, nil
}

// parsedFlag returns nil for a flag that was not given.
func parsedFlag[T any](cmd *cobra.Command, name string, parse func(string) (T, error)) (*T, error) {
	if !cmd.Flags().Changed(name) {
		return nil, nil
	}
	value, err := parse(cmd.Flag(name).Value.String())
	if err != nil {
		return nil, fmt.Errorf("--%s: %w", name, err)
	}
	return &value, nil
}

func (a *app) setRule(cmd *cobra.Command, key retention.Key) error {
	edit, err := ruleEdit(cmd)
	if err != nil {
		return err
	}
	store, err := a.openStore()
	if errors.Is(err, engine.ErrNoStore) {
		if err = retention.CheckFirst(key, edit); err == nil {
			store, err = a.createStore()
		}
	}
	if err != nil {
		return err
	}
	rule, err := retention.Set(cmd.Context(), store, key, edit)
	if err != nil {
		return err
	}
	a.warnOfInstance(store, key.Instance) // a rule that was meant to keep its entries would leave them to the default
	defer a.notef("Nothing is deleted until the rules are run; 'shardlog retention run --dry-run' shows what is due.")
	return a.report(newRuleJSON(rule), nil, func(w io.Writer) { fmt.Fprintln(w, rule) })
}

// ruleJSON spells periods as the flags do.
type ruleJSON struct {
	retention.Key
	Keep           string `json:"keep,omitempty"`
	AnonymizeAfter string `json:"anonymizeAfter,omitempty"`
	MaxSize        int64  `json:"maxSize,omitempty"`
}

func newRuleJSON(r retention.Rule) ruleJSON {
	spell := func(period time.Duration) string {
		if period == 0 {
			return ""
		}
		return retention.FormatPeriod(period)
	}
	return ruleJSON{r.Key, spell(r.Keep), spell(r.AnonymizeAfter), r.MaxSize}
}

func (a *app) retentionShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "show",
		Short:   "List the rules",
		Long:    "List the rules. With --json: [{instance?, where?, keep?, anonymizeAfter?, maxSize?}].",
		Example: "  shardlog retention show",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.showRules() },
	}
}

func (a *app) showRules() error {
	store, err := a.openStore()
	if err != nil {
		return err
	}
	rules, err := retention.Rules(store)
	if err == nil && len(rules) == 0 {
		a.notef("There are no rules, so entries stay for ever; 'shardlog retention set' makes one.")
	}
	result := make([]ruleJSON, len(rules))
	for i, rule := range rules {
		result[i] = newRuleJSON(rule)
	}
	return a.report(result, err, func(w io.Writer) {
		for _, rule := range rules {
			fmt.Fprintln(w, rule)
		}
	})
}

func (a *app) retentionClearCommand() *cobra.Command {
	var key retention.Key
	var all bool
	cmd := &cobra.Command{
		Use:   "clear",
		Short: "Remove a rule",
		Long: `Remove the rule for an --instance and --where; with neither, the default rule.
Its entries then fall to the rules that remain. With --json: those, as for 'retention show'.`,
		Example: `  shardlog retention clear --where level:debug
  shardlog retention clear --all`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.clearRules(cmd.Context(), key, all) },
	}
	addRuleKeyFlags(cmd, &key)
	cmd.Flags().BoolVar(&all, "all", false, "every rule")
	cmd.MarkFlagsMutuallyExclusive("all", "instance")
	cmd.MarkFlagsMutuallyExclusive("all", "where")
	return cmd
}

func (a *app) clearRules(ctx context.Context, key retention.Key, all bool) error {
	store, err := a.openStore()
	if err != nil {
		return err
	}
	found := true
	if all {
		err = retention.ClearAll(ctx, store)
	} else {
		found, err = retention.Clear(ctx, store, key)
	}
	if err != nil {
		return err
	}
	if !found {
		a.warnf("there is no such rule (%s)", key)
	}
	return a.showRules()
}

func (a *app) retentionRunCommand() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Delete and anonymize what the rules find due",
		Long: `Delete and anonymize what the rules find due, in one commit with a receipt. It does not
ask, so that a timer can run it. A run that finds nothing due changes nothing.
With --json: {deleted, anonymized, dryRun, months, reasons, notes, receipt}.`,
		Example: `  shardlog retention run --dry-run
  shardlog retention run`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.runRetention(cmd.Context(), dryRun) },
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show what is due and why, and change nothing")
	cmd.Flags().BoolP("yes", "y", false, "accepted for symmetry with delete")
	cmd.Flag("yes").Hidden = true
	return cmd
}

func (a *app) runRetention(ctx context.Context, dryRun bool) error {
	if a.readOnly && !dryRun {
		return engine.ErrReadOnly
	}
	store, err := a.openStore()
	if err != nil {
		return err
	}
	plan, planErr := retention.PrepareRun(ctx, store)
	if failed(planErr) {
		return planErr
	}
	if dryRun {
		return a.reportPlan(plan, planErr, func(w io.Writer) {
			a.printReasons(w, plan)
			a.printPlan(w, plan)
		})
	}
	if !a.json {
		a.printReasons(a.stderr, plan)
	}
	a.printNotes(plan)
	return cmp.Or(a.applyPlan(ctx, store, plan), planErr)
}

func (a *app) printReasons(w io.Writer, plan retention.Plan) {
	if plan.Empty() {
		return
	}
	t := a.newTable("ACTION", ">ENTRIES", "INSTANCE", "FROM BEFORE", "REASON", "RULE")
	for _, r := range plan.Reasons {
		t.add(string(r.Action), showCount(r.Count), cmp.Or(r.Instance, "all"), a.showTime(r.Before), r.Why, r.Rule)
	}
	t.print(w)
	fmt.Fprintln(w)
}
