package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shardlog/shardlog/retention"
)

const eraseHelp = `

It shows its plan and asks first. Exactly that plan is then applied, in one commit
with a receipt; entries imported meanwhile are left alone.

It exits 2 and changes nothing on: no filter without --all; an empty value; a field
that no entry has; --level (write level:debug); the unit m (write min or mo); no
terminal without --yes; --read-only. It exits 3 if a damaged shard might hold a match.
With --json: {deleted, anonymized, dryRun, remainingMentions, remainingEntries,
shardsDropped, shardsRewritten, months, receipt}.`

func (a *app) deleteCommand() *cobra.Command {
	return a.erasing(retention.Delete, &cobra.Command{
		Use:   "delete [QUERY]",
		Short: "Erase entries from every file of the store",
		Long: `Erase the entries that match, by user, by time, by query, or any mix. Afterwards no
file of the store holds them, and importing the same file again does not bring them
back. Source files and backups are untouched.` + eraseHelp,
		Example: `  shardlog delete --user u_000194 --dry-run
  shardlog delete --user u_000194 --mentions
  shardlog delete --since 2026-02 --until 2026-03 --yes
  shardlog delete level:debug --until 7d`,
	})
}

func (a *app) anonymizeCommand() *cobra.Command {
	return a.erasing(retention.Anonymize, &cobra.Command{
		Use:     "anonymize [QUERY]",
		Aliases: []string{"anonymise"},
		Short:   "Keep entries, without what identifies a person",
		Long: `Rewrite the entries that match so that they stay valid and countable but name nobody:
the user is replaced wherever the line has it, addresses are cut to /24 and /48, e-mail
addresses are masked, and locations are cut to the country. There is no way back.
Entries that are anonymized already are skipped, unless --mentions finds the id in them.` + eraseHelp,
		Example: `  shardlog anonymize --user u_000194
  shardlog anonymize --until 30d --yes`,
	})
}

// eraseFlags are those of delete and anonymize.
type eraseFlags struct {
	*filterFlags
	dryRun, yes, mentions, all bool
}

func (a *app) erasing(action retention.Action, cmd *cobra.Command) *cobra.Command {
	f := eraseFlags{filterFlags: a.addFilterFlags(cmd)}
	flags := cmd.Flags()
	flags.BoolVar(&f.mentions, "mentions", false, "with --user: also other entries that have the id as a whole word")
	flags.BoolVar(&f.all, "all", false, "with no filter: every entry")
	flags.BoolVar(&f.dryRun, "dry-run", false, "show the plan, and change nothing")
	flags.BoolVarP(&f.yes, "yes", "y", false, "do not ask")
	flags.Lookup("level").Hidden = true // it is only there to be refused
	flags.Lookup("since").Usage = strings.Replace(flags.Lookup("since").Usage, "15m", "15min", 1)
	cmd.ValidArgsFunction = a.completeArguments(nil)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		request, err := a.eraseRequest(action, f, args)
		if err != nil {
			return err
		}
		return a.runErase(cmd.Context(), request, f)
	}
	return cmd
}

func (a *app) eraseRequest(action retention.Action, f eraseFlags, args []string) (retention.Request, error) {
	if slices.ContainsFunc(args, func(arg string) bool { return strings.TrimSpace(arg) == "" }) {
		return retention.Request{}, usagef("the query is empty: is a variable unset?")
	}
	for _, typed := range []string{f.since, f.until} {
		if err := retention.CheckTyped(typed); typed != "" && err != nil {
			return retention.Request{}, err
		}
	}
	filter, err := a.filter(f.filterFlags, args)
	filter.Mentions = f.mentions
	return retention.Request{Action: action, Filter: filter, All: f.all}, err
}

func (a *app) runErase(ctx context.Context, request retention.Request, f eraseFlags) error {
	store, err := a.openStore()
	if err != nil {
		return err
	}
	plan, planErr := retention.Prepare(ctx, store, request)
	if failed(planErr) {
		return planErr
	}
	if plan.Empty() {
		// A mistyped instance would otherwise pass for a job well done.
		a.warnOfInstance(store, request.Filter.Instance)
	}
	preview := func(w io.Writer) {
		fmt.Fprintf(w, "%s %s.\n", capitalized(string(request.Action)), retention.Scope(request.Filter, a.zone))
		a.printPlan(w, plan)
	}
	if f.dryRun {
		return a.reportPlan(plan, planErr, preview)
	}
	if !f.yes && !isTerminal(a.stdin) {
		return usagef("there is no terminal to ask on: pass --yes to go ahead, or --dry-run to see the plan")
	}
	if !f.yes || !a.json {
		preview(a.stderr)
	}
	a.printNotes(plan)
	if !f.yes && (!plan.Empty() || len(plan.Notes) > 0) {
		if planErr != nil {
			a.warnf("%v", planErr)
		}
		if err := a.confirm(ctx, string(request.Action)); err != nil {
			return err
		}
	}
	return a.applyPlan(ctx, store, plan)
}

// confirm wants the word typed out, or yes: a stray key is not enough.
func (a *app) confirm(ctx context.Context, word string) error {
	fmt.Fprintf(a.stderr, "This cannot be undone. Type %s to go ahead: ", word)
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.stdin).ReadString('\n') // a failed read confirms nothing
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		fmt.Fprintln(a.stderr)
		return ctx.Err()
	case typed := <-answer:
		if typed != word && typed != "yes" {
			return usagef("not confirmed; nothing was changed")
		}
		return nil
	}
}
