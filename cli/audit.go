package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/retention"
	"github.com/shardlog/shardlog/tui/format"
)

func (a *app) auditCommand() *cobra.Command {
	var user string
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "List the receipts of erasures and retention runs",
		Long: `List receipts, newest first. Each was committed with its change, and none names anybody:
user ids are kept as keyed hashes, which --user can look up, and a query's keys and values are masked.
With --json: [{id, time, operator, action, reference, scope, userHashes, linked, deleted, anonymized,
redacted, shardsDropped, shardsRewritten, remainingMentions, remainingEntries, doubtful, shards,
incomplete, previous, hash}]. 'shardlog verify' checks their chain.`,
		Example: `  shardlog audit
  shardlog audit --user u_000194 --json > receipt.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			store, err := a.openEraser(cmd.Context())
			if err != nil {
				return err
			}
			receipts, err := store.Receipts(user)
			if err == nil && len(receipts) == 0 {
				a.hintf("No receipts.")
			}
			return a.report(receipts, err, func(w io.Writer) { a.printReceipts(w, receipts) })
		},
	}
	cmd.Flags().Var((*singleFlag)(&user), "user", "only receipts that cover the user with exactly this `ID`")
	return cmd
}

// printReceipts gives each receipt a paragraph, since a table would cut its scope short.
func (a *app) printReceipts(w io.Writer, receipts []engine.Receipt) {
	colours := palette(a.stdout)
	for i, r := range receipts {
		if i > 0 {
			fmt.Fprintln(w)
		}
		fmt.Fprintln(w, colours.Paint(format.Cyan, format.Printable(r.Action)))
		for _, fact := range retention.Facts(r, a.zone) {
			fmt.Fprintf(w, "  %-11s %s\n", fact.Label, format.Printable(fact.Text))
		}
	}
}
