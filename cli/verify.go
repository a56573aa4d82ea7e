package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/retention"
)

func (a *app) verifyCommand() *cobra.Command {
	var users []string
	var usersFrom, acknowledge string
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check the chain of receipts, and that the erased are gone",
		Long: `Check that no receipt is lost or changed, and search every entry for the past of all who were
erased. With --user, search for that person at any time, also by the identifiers erased with them.

It exits 5 if an entry names them, and 3 if the chain is broken or a shard is unreadable. Once a break is
accounted for, --acknowledge puts it on record in a receipt, and only a new break exits 3 again.
With --json: {receipts, head, breaks, acknowledged, searched, erased, entries, mentions, doubtful}.
Several stores have heads, by origin, in place of head.`,
		Example: `  shardlog verify --user u_000194
  shardlog verify --json | jq -r .head`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if usersFrom != "" {
				listed, err := a.readList("--users-from", usersFrom)
				if users = append(users, listed...); err != nil {
					return err
				}
			}
			if acknowledge != "" {
				if err := a.acknowledgeBreaks(cmd.Context(), acknowledge); err != nil {
					return err
				}
			}
			return a.runVerify(cmd.Context(), users)
		},
	}
	cmd.Flags().StringArrayVar(&users, "user", nil, "search for the user with this `ID` (repeatable)")
	cmd.Flags().Var((*singleFlag)(&usersFrom), "users-from", "search for the users in `FILE`, one to a line")
	cmd.Flags().Var((*singleFlag)(&acknowledge), "acknowledge", "accept the chain's breaks in a receipt with this `REFERENCE`, such as a ticket's number")
	return cmd
}

func (a *app) acknowledgeBreaks(ctx context.Context, reference string) error {
	store, err := a.openStore()
	if err == nil {
		_, err = store.AcknowledgeBreaks(ctx, reference)
	}
	return err
}

func (a *app) runVerify(ctx context.Context, users []string) error {
	if i := slices.IndexFunc(users, func(id string) bool { return id == "" || strings.TrimSpace(id) != id }); i >= 0 {
		return usagef("the user id %q is empty, or starts or ends with a space or a line end", users[i])
	}
	eraser, err := a.openEraser(ctx)
	if err != nil {
		return err
	}
	var people []engine.Person
	var linkErr error
	if len(users) > 0 {
		if people, linkErr = engine.People(ctx, eraser, users); failed(linkErr) {
			return linkErr
		}
	}
	v, err := eraser.Verify(ctx, people)
	switch err = a.report(v, engine.JoinErrors(err, linkErr), func(w io.Writer) { a.printVerification(w, v, len(users) > 0) }); {
	case failed(err):
		return err
	case len(v.Breaks) > 0:
		return partialf("the chain of receipts is broken; once that is accounted for, put it on record with verify --acknowledge REFERENCE")
	case err == nil && v.Entries+v.Mentions > 0:
		return errFound
	}
	return err
}

func (a *app) printVerification(w io.Writer, v engine.Verification, ofUsers bool) {
	var lines []retention.Line
	say := func(text string, args ...any) {
		lines = append(lines, retention.Line{Text: fmt.Sprintf(text, args...)})
	}
	for _, r := range v.Acknowledged {
		say("Acknowledged by %s on %s (%s): %s.", r.Operator, r.Time.In(a.zone).Format(time.DateOnly), r.Reference, strings.Join(r.Scope, "; "))
	}
	for _, problem := range v.Breaks {
		say("Broken: %s.", problem)
	}
	switch {
	case len(v.Breaks) > 0:
	case v.Receipts == 0:
		say("There are no receipts.")
	case len(v.Heads) > 0:
		for _, origin := range slices.Sorted(maps.Keys(v.Heads)) {
			say("%s: the chain of receipts holds. Its head is %s.", origin, v.Heads[origin])
		}
	case len(v.Acknowledged) > 0:
		say("The chain has had no break since. Its head is %s.", v.Head)
	default:
		say("The chain of %s is whole. Its head is %s.", counted(int64(v.Receipts), "receipt", "receipts"), v.Head)
	}
	whom := "the past of " + counted(int64(v.Erased), "erased person or secret", "erased people or secrets")
	if ofUsers {
		whom = "the user"
	}
	searched := counted(v.Searched, "entry", "entries")
	switch {
	case v.Entries+v.Mentions > 0:
		say("Searched %s for %s: found %s of theirs, and %s.", searched, whom, showCount(v.Entries),
			counted(v.Mentions, "other that names them", "others that name them"))
	case ofUsers || v.Erased > 0:
		say("Searched %s for %s: none names them.", searched, whom)
	}
	if len(v.Doubtful) > 0 {
		say("Doubtful, and not counted: %s.", retention.Doubts(v.Doubtful))
	}
	a.printLines(w, lines)
}
