package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/tui/format"
)

func (a *app) checkCommand() *cobra.Command {
	var repair bool
	cmd := &cobra.Command{
		Use:   "check [SHARD]",
		Short: "Verify every byte of the store, or repair it",
		Long: `Verify every checksum, count, bound and index of the store, or of one shard.
Damage is named, with the times that it covers, and the exit code is 3.

--repair rebuilds a lost or damaged registry from the shards, and keeps the sound
blocks of a damaged shard. It exits 3 if entries were lost, and says how many.
With --json: {shards, entries, bytes, damaged, strays, lost, actions}.`,
		Example: `  shardlog check
  shardlog check --repair`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeShards,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !repair {
				return a.runCheck(cmd.Context(), strings.Join(args, ""))
			}
			if len(args) > 0 {
				return usagef("--repair works on the whole store; leave the shard out")
			}
			return a.runRepair(cmd.Context())
		},
	}
	cmd.Flags().BoolVar(&repair, "repair", false, "salvage what is sound, and drop what is not")
	return cmd
}

func (a *app) runCheck(ctx context.Context, shard string) error {
	store, err := a.openStore()
	if err != nil {
		return err
	}
	bar := a.newProgress("Checking")
	report, err := store.Check(ctx, shard, bar.update)
	bar.clear()
	if err == nil && len(report.Damaged) > 0 {
		err = partialf("%s damaged; restore a backup, or salvage the rest with 'shardlog check --repair'",
			counted(int64(len(report.Damaged)), "shard is", "shards are"))
	}
	return a.report(report, err, func(w io.Writer) { a.printCheck(w, report) })
}

func (a *app) runRepair(ctx context.Context) error {
	if a.readOnly {
		return engine.ErrReadOnly
	}
	dir, err := a.storeDir()
	if err != nil {
		return err
	}
	bar := a.newProgress("Repairing")
	report, err := engine.Repair(ctx, dir, bar.update)
	bar.clear()
	if err == nil && report.Lost > 0 {
		err = partialf("the store is sound again, but %s lost", counted(report.Lost, "entry is", "entries are"))
	}
	return a.report(report, err, func(w io.Writer) { a.printCheck(w, report) })
}

func (a *app) printCheck(w io.Writer, r engine.Report) {
	colours := palette(a.stdout)
	for _, d := range r.Damaged {
		what := format.Printable(d.Shard)
		if !d.From.IsZero() { // the registry, the ledger and the cache cover no time
			what += fmt.Sprintf(", from %s to %s", a.showTime(d.From), a.showTime(d.To))
		}
		fmt.Fprintf(w, "%s %s: %s\n", colours.Paint(format.Red, "Damaged:"), what, format.Printable(d.Problem))
	}
	for _, stray := range r.Strays {
		fmt.Fprintln(w, colours.Paint(format.Yellow, "Not in the registry:"), format.Printable(stray))
	}
	for _, action := range r.Actions {
		fmt.Fprintln(w, format.Printable(action))
	}
	if r.ReceiptsLost {
		fmt.Fprintln(w, colours.Paint(format.Yellow, "Receipts may be lost:"), "the ledger was lost or damaged; 'shardlog verify' says more.")
	}
	verdict := "."
	if len(r.Damaged) == 0 && len(r.Actions) == 0 && !r.ReceiptsLost {
		verdict = ": " + colours.Paint(format.Green, "no damage") + "."
	}
	fmt.Fprintf(w, "Checked %s in %s (%s)%s\n",
		counted(r.Entries, "entry", "entries"), counted(int64(r.Shards), "shard", "shards"), showBytes(r.Bytes), verdict)
}

func (a *app) compactCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "compact",
		Short: "Merge small shards, and sort those that overlap",
		Long: `Merge small shards, and sort those whose blocks overlap in time. Imports merge as
they go, so this is seldom needed. Others can read and write meanwhile.
With --json: {shardsBefore, shardsAfter, bytesBefore, bytesAfter}.`,
		Example: "  shardlog compact",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			store, err := a.openStore()
			if err != nil {
				return err
			}
			bar := a.newProgress("Compacting")
			c, err := store.Compact(cmd.Context(), bar.update)
			bar.clear()
			return a.report(c, err, func(w io.Writer) {
				fmt.Fprintf(w, "Compacted %s (%s) into %s (%s).\n", counted(int64(c.ShardsBefore), "shard", "shards"),
					showBytes(c.BytesBefore), showCount(int64(c.ShardsAfter)), showBytes(c.BytesAfter))
			})
		},
	}
}

// backupJSON is what backup --json prints.
type backupJSON struct {
	Dir     string `json:"dir"`
	Entries int64  `json:"entries"`
	Bytes   int64  `json:"bytes"`
}

func (a *app) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup DIR",
		Short: "Make a consistent copy that opens as a store",
		Long: `Copy the store, as it is at one moment, into a new or empty folder. Others can read
and write meanwhile. To restore it, use the copy as the store.

A later delete does not reach the copy. With --json: {dir, entries, bytes}.`,
		Example: `  shardlog backup /mnt/backup/shardlog-2026-03-01
  shardlog check --store /mnt/backup/shardlog-2026-03-01`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return usagef("backup needs one DIR to copy the store to")
			}
			return nil
		},
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE:              func(cmd *cobra.Command, args []string) error { return a.runBackup(cmd.Context(), args[0]) },
	}
}

func (a *app) runBackup(ctx context.Context, dir string) error {
	store, err := a.openStore()
	if err != nil {
		return err
	}
	bar := a.newProgress("Copying")
	backupErr := store.Backup(ctx, dir, bar.update)
	bar.clear()
	if failed(backupErr) {
		return backupErr
	}
	backup, err := engine.Open(dir, engine.Options{ReadOnly: true})
	if err != nil {
		return err
	}
	state, err := backup.State(ctx)
	if err != nil {
		return err
	}
	return a.report(backupJSON{dir, state.Count, state.Bytes}, backupErr, func(w io.Writer) {
		fmt.Fprintf(w, "Copied %s (%s) to %s.\n", counted(state.Count, "entry", "entries"), showBytes(state.Bytes), format.Printable(dir))
	})
}
