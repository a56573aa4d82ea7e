package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/shardlog/shardlog/engine/cluster"
)

func (a *app) shipCommand() *cobra.Command {
	var o cluster.ShipOptions
	cmd := &cobra.Command{
		Use:   "ship URL",
		Short: "Send a VictoriaLogs cluster the entries that it has not had yet",
		Long: `Send each of the store's entries to a VictoriaLogs server or cluster, once. It can be stopped
at any moment, and waits out an outage. What was erased on the cluster is not sent again.
Read the cluster with --store URL.

Credentials come from the URL, from SHARDLOG_CLUSTER_USER and SHARDLOG_CLUSTER_PASSWORD, or
from SHARDLOG_CLUSTER_TOKEN. A tenant is named as in URL?AccountID=12&ProjectID=3.

It exits 3 if the cluster dropped entries, as it does those outside its retention; they stay
in the store. With --json: {shipped, suppressed, dropped, doubled, drops}.`,
		Example: `  shardlog ship http://logs.internal:9428
  shardlog ship --follow 'https://logs.example.com?AccountID=12'`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.ship(cmd.Context(), args[0], o) },
	}
	cmd.Flags().BoolVarP(&o.Follow, "follow", "f", false, "go on with new entries until interrupted")
	cmd.Flags().BoolVar(&o.Recheck, "recheck", false, "compare every entry with the cluster, and send those that it has lost or dropped")
	return cmd
}

func (a *app) ship(ctx context.Context, address string, o cluster.ShipOptions) error {
	to, err := a.openCluster(address, "")
	if err != nil {
		return err
	}
	from, err := a.openStore()
	if err != nil {
		return err
	}
	o.Host, _ = os.Hostname() // without one, the entries have no origin
	bar := a.newProgress("Shipping")
	o.Progress = bar.update
	o.Retrying = func(err error, wait time.Duration) {
		bar.clear()
		a.warnf("%v; trying again in %v", err, wait)
	}
	o.Dropped = func(d cluster.Drop) {
		bar.clear()
		a.warnf("the cluster dropped %s, dated from %s to %s", entryCount(d.Count), d.From.In(a.zone).Format(time.RFC3339), d.To.In(a.zone).Format(time.RFC3339))
	}
	result, err := to.Ship(ctx, from, o)
	if bar.clear(); o.Follow && errors.Is(err, context.Canceled) {
		err = nil // that is how following ends
	}
	switch {
	case err != nil:
	case result.Dropped > 0:
		err = partialf("the cluster dropped %s. The store still has them: see to the cluster's -retentionPeriod, -futureRetention "+
			"and -insert.maxLineSizeBytes, and then ship with --recheck", entryCount(result.Dropped))
	case result.Doubled > 0:
		err = partialf("the cluster has %s twice, and did not delete the copies; start it with -delete.enable, and ship with --recheck", entryCount(result.Doubled))
	}
	return a.report(result, err, func(w io.Writer) {
		fmt.Fprintf(w, "Shipped %s to %s.\n", entryCount(result.Shipped), shownStore(address))
		if result.Suppressed > 0 {
			fmt.Fprintf(w, "Held back %s, because of erasures on the cluster.\n", entryCount(result.Suppressed))
		}
	})
}

func entryCount(n int64) string { return showCount(n) + " " + plural(n, "entry", "entries") }
