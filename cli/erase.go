package cli

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/remote"
	"github.com/shardlog/shardlog/importer"
	"github.com/shardlog/shardlog/retention"
)

const eraseHelp = `

It shows its plan and asks first. That plan is then applied, in one commit with a receipt.

It exits 2 and changes nothing on: no filter without --all; an empty value; an id with a
space or CR at its edge; a field that no entry has; --level (write level:debug); the unit m
(write min or mo); no terminal without --yes; --read-only. It exits 3 if a damaged shard might
hold a match. With --json: {deleted, anonymized, redacted, dryRun, remainingMentions,
remainingEntries, doubtful, users, people, shardsDropped, shardsRewritten, months, receipt}.`

func (a *app) deleteCommand() *cobra.Command {
	f := new(eraseFlags)
	cmd := a.erasing(retention.Delete, f, &cobra.Command{
		Use:   "delete [QUERY]",
		Short: "Erase people or entries from every file of the store",
		Long: `Erase the entries that match, by user, by time, by query, or any mix. Afterwards no
file of the store holds them. Source files and backups are untouched.

With --user it erases the person: their entries go, and their id and the e-mail addresses,
phone numbers, names and sessions that are theirs alone are redacted in all other entries.
No later import stores their past again. The query user:ID takes just their entries.` + eraseHelp,
		Example: `  shardlog delete --user u_000194 --dry-run
  shardlog delete --users-from requests.txt --reference T-1742
  shardlog delete --store /mnt/backup --replay ~/.local/share/shardlog
  shardlog delete --since 2026-02 --until 2026-03 --yes
  shardlog delete level:debug --until 7d`,
	})
	cmd.Flags().BoolVar(&f.mentions, "mentions", false, "with --user: delete the entries that name them, and not just redact those")
	cmd.Flags().Var((*singleFlag)(&f.replay), "replay", "repeat the erasures of people and secrets that this other `STORE` has recorded")
	cmd.MarkFlagsMutuallyExclusive("replay", "all")
	return cmd
}

func (a *app) anonymizeCommand() *cobra.Command {
	f := new(eraseFlags)
	cmd := a.erasing(retention.Anonymize, f, &cobra.Command{
		Use:     "anonymize [QUERY]",
		Aliases: []string{"anonymise"},
		Short:   "Keep entries, without what identifies a person",
		Long: `Rewrite the entries that match so that they stay valid and countable but name nobody:
users, names, card numbers, tokens and passwords are replaced, addresses are cut to /24 and
/48, e-mail addresses are masked, and locations are cut to the country. There is no way back.
With --user their identifiers are also redacted in other entries, which otherwise stay as they are.` + eraseHelp,
		Example: `  shardlog anonymize --user u_000194
  shardlog anonymize --until 30d --yes`,
	})
	cmd.Flags().BoolVar(&f.mentions, "mentions", false, "what --user does in any case")
	cmd.Flag("mentions").Hidden = true
	return cmd
}

// consent is the flags of every command that erases.
type consent struct {
	dryRun, yes bool
	reference   string
}

func (c *consent) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&c.dryRun, "dry-run", false, "show the plan, and change nothing")
	flags.BoolVarP(&c.yes, "yes", "y", false, "do not ask")
	flags.Var((*singleFlag)(&c.reference), "reference", "`TEXT` for the receipt, such as a ticket's number")
}

// eraseFlags are those of delete and anonymize.
type eraseFlags struct {
	*filterFlags
	consent
	mentions, all     bool
	usersFrom, replay string
}

func (a *app) erasing(action retention.Action, f *eraseFlags, cmd *cobra.Command) *cobra.Command {
	f.filterFlags = a.addFilterFlags(cmd)
	f.addFlags(cmd)
	flags := cmd.Flags()
	flags.Var((*singleFlag)(&f.usersFrom), "users-from", "the users in `FILE`, one to a line, with a receipt for each; - is standard input")
	flags.BoolVar(&f.all, "all", false, "with no filter: every entry")
	flags.Lookup("level").Hidden = true // it is only there to be refused
	flags.Lookup("since").Usage = strings.Replace(flags.Lookup("since").Usage, "15m", "15min", 1)
	cmd.ValidArgsFunction = a.completeArguments(nil)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		request, err := a.eraseRequest(cmd.Context(), action, f, args)
		if err != nil {
			return err
		}
		return a.runErase(cmd.Context(), request, f.consent)
	}
	return cmd
}

func (a *app) eraseRequest(ctx context.Context, action retention.Action, f *eraseFlags, args []string) (r retention.Request, err error) {
	if slices.ContainsFunc(args, func(arg string) bool { return strings.TrimSpace(arg) == "" }) {
		return r, usagef("the query is empty: is a variable unset?")
	}
	for _, typed := range []string{f.since, f.until} {
		if err := retention.CheckTyped(typed); typed != "" && err != nil {
			return r, err
		}
	}
	r = retention.Request{Action: action, All: f.all, ReceiptEach: f.usersFrom != "", Replay: f.replay != ""}
	if r.Filter, err = a.filter(f.filterFlags, args); err != nil {
		return r, err
	}
	r.Filter.Mentions = f.mentions
	if f.usersFrom != "" {
		users, err := a.readList("--users-from", f.usersFrom)
		if r.Filter.Users = append(r.Filter.Users, users...); err != nil {
			return r, err
		}
	}
	if r.Replay {
		if r.Tombstones, err = a.tombstonesOf(ctx, f.replay); err != nil {
			return r, fmt.Errorf("--replay: %w", err)
		}
	}
	return r, nil
}

// tombstonesOf reads the erasures that a store has recorded, wherever it is.
func (a *app) tombstonesOf(ctx context.Context, name string) ([]engine.Tombstone, error) {
	source, err := a.openMember(name, "")
	if err != nil {
		return nil, err
	}
	if host, ok := source.(*remote.Store); ok {
		defer host.Close()
	}
	eraser, ok := source.(engine.Eraser)
	if !ok {
		return nil, usagef("%s records no erasures", shownStore(name))
	}
	return eraser.Tombstones(ctx)
}

// readList returns the lines of a file that are not blank, however an editor or a spreadsheet saved it.
func (a *app) readList(flag, path string) (lines []string, err error) {
	file := a.stdin
	if path != importer.Stdin {
		if file, err = os.Open(path); err != nil {
			return nil, usagef("%s: %w", flag, err)
		}
		defer file.Close()
	}
	text, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, usagef("%s: %w", flag, err)
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, usagef("%s: %s is not text; save it as UTF-8", flag, importer.Name(path))
	}
	for line := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 {
		return nil, usagef("%s: %s is empty", flag, importer.Name(path))
	}
	return lines, nil
}

func (a *app) runErase(ctx context.Context, request retention.Request, c consent) error {
	eraser, err := a.openEraser(ctx)
	if err != nil {
		return err
	}
	request.Reference = c.reference
	plan, planErr := retention.Prepare(ctx, eraser, request)
	if failed(planErr) {
		return planErr
	}
	if name := request.Filter.Instance; plan.Empty() && name != "" {
		// A mistyped instance would otherwise pass for a job well done.
		if state, err := eraser.State(ctx); err == nil && len(state.Instances) > 0 && !slices.Contains(state.Instances, name) {
			a.warnf("the store has no instance %q; it has: %s", name, strings.Join(state.Instances, ", "))
		}
	}
	preview := func(w io.Writer) {
		fmt.Fprintf(w, "%s.\n", request.Describe(a.zone))
		a.printPlan(w, plan)
	}
	if c.dryRun {
		return a.reportPlan(plan, planErr, preview)
	}
	if !c.yes && !isTerminal(a.stdin) {
		return usagef("there is no terminal to ask on: pass --yes to go ahead, or --dry-run to see the plan")
	}
	if c.yes {
		// Nobody is there to weigh the examples, and a job's log should not keep them.
		plan.Samples = nil
	}
	if !c.yes || !a.json {
		preview(a.stderr)
	} else {
		a.printLines(a.stderr, plan.Unmatched())
		a.printNotes(plan)
	}
	if planErr != nil {
		a.warnf("%v", planErr)
	}
	// Even with no entry to take, a person's past is refused from now on.
	if !c.yes && (!plan.Empty() || len(plan.AllNotes())+len(plan.People)+len(plan.Replay) > 0) {
		if err := a.confirm(ctx, string(request.Action)); err != nil {
			return err
		}
	}
	return a.applyPlan(ctx, eraser, plan)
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
