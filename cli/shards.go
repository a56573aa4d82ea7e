package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/tui/format"
)

func (a *app) shardsCommand() *cobra.Command {
	var instance string
	cmd := &cobra.Command{
		Use:   "shards [ID]",
		Short: "List the registries and their shards, or inspect one shard",
		Long: `List the registries, one for each instance and UTC month, and their shards.
With --json: [{name, activeShardId, shards: [...]}].

With a shard's id or full name, show its columns, commonest users and blocks.`,
		Example: `  shardlog shards
  shardlog shards --instance audit --json
  shardlog shards k3v9x2m7q1w8e5r4`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeShards,
		RunE: func(cmd *cobra.Command, args []string) error {
			source, err := a.openSource(cmd.Context())
			if err != nil {
				return err
			}
			store, ok := source.(engine.Inspector)
			if !ok {
				return usagef("shards belong to one store; name one folder or host")
			}
			if len(args) == 1 {
				shard, err := store.Shard(cmd.Context(), args[0])
				if err != nil && shard.ID == "" {
					return err
				}
				return a.report(shard, err, func(w io.Writer) { a.printShard(w, shard) })
			}
			registries, err := store.Registries()
			registries = slices.DeleteFunc(registries, func(r engine.Registry) bool { return instance != "" && r.Instance != instance })
			return a.report(registries, err, func(w io.Writer) { a.printRegistries(w, registries) })
		},
	}
	cmd.Flags().Var((*singleFlag)(&instance), "instance", "list only the instance with this `NAME`")
	return cmd
}

func (a *app) printRegistries(w io.Writer, registries []engine.Registry) {
	if len(registries) == 0 {
		a.hintf("There are no shards. 'shardlog import FILE' makes some.")
		return
	}
	const withinMonth = "01-02 15:04"
	t := a.newTable("REGISTRY / SHARD", "STATUS", ">ENTRIES", ">SIZE", ">RATIO", "FROM", "TO")
	addSum := func(name string, shards []engine.ShardInfo) {
		var sum engine.ShardInfo
		for _, s := range shards {
			sum.Count, sum.Bytes, sum.RawBytes = sum.Count+s.Count, sum.Bytes+s.Bytes, sum.RawBytes+s.RawBytes
		}
		t.add(name, "", showCount(sum.Count), showBytes(sum.Bytes), showRatio(sum))
		for column := range 5 {
			t.paint(column, format.Bold)
		}
	}
	var all []engine.ShardInfo
	for _, registry := range registries {
		addSum(registry.Name, registry.Shards)
		all = append(all, registry.Shards...)
		for _, s := range registry.Shards {
			t.add("  "+s.ID, s.Status, showCount(s.Count), showBytes(s.Bytes), showRatio(s),
				time.UnixMilli(s.MinTimestampMs).In(a.zone).Format(withinMonth),
				time.UnixMilli(s.MaxTimestampMs).In(a.zone).Format(withinMonth))
			if s.ID == registry.ActiveShardID {
				t.paint(1, format.Green)
			}
		}
	}
	addSum(counted(int64(len(all)), "shard", "shards"), all)
	t.print(w)
}

// showRatio says how many times smaller a shard is than its lines.
func showRatio(s engine.ShardInfo) string {
	return fmt.Sprintf("%.1fx", float64(s.RawBytes)/float64(cmp.Or(s.Bytes, 1)))
}

func (a *app) printShard(w io.Writer, s engine.ShardDetail) {
	a.printFacts(w, []fact{
		{"Shard", s.Name},
		{"Status", s.Status},
		{"Entries", showCount(s.Count)},
		{"Size", fmt.Sprintf("%s for %s of lines (%s)", showBytes(s.Bytes), showBytes(s.RawBytes), showRatio(s.ShardInfo))},
		{"From", a.showTime(time.UnixMilli(s.MinTimestampMs))},
		{"To", a.showTime(time.UnixMilli(s.MaxTimestampMs))},
		{"Created", a.showTime(s.CreatedAt)},
		{"Last write", a.showTime(s.LastWriteAt)},
	})
	if len(s.Columns) > 0 {
		t := a.newTable("COLUMN", "ENCODING", ">VALUES", ">SIZE")
		for _, column := range s.Columns {
			t.add(showValue(column.Name), column.Encoding, showCount(column.Values), showBytes(column.Bytes))
			t.bar(segment{column.Bytes, format.Cyan})
		}
		fmt.Fprintln(w)
		t.print(w)
	}
	a.printSection(w, "user", s.TopUsers)
	if len(s.Blocks) > 0 {
		t := a.newTable(">BLOCK", "FROM", "TO", ">ENTRIES", ">SIZE")
		for i, block := range s.Blocks {
			t.add(showCount(int64(i+1)), a.showTime(block.From), a.showTime(block.To), showCount(block.Count), showBytes(block.Bytes))
		}
		fmt.Fprintln(w)
		t.print(w)
	}
}
