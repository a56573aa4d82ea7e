package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/tui/format"
)

func (a *app) countCommand() *cobra.Command {
	var checkpoint string
	cmd := a.reading(&cobra.Command{
		Use:   "count [QUERY]",
		Short: "Count the matching entries",
		Long:  "Count the matching entries. With --json: {count}.",
		Example: `  shardlog count --level error --since today
  shardlog count 'durationMs:>=250 service:orders'
  shardlog count timeout --file app.log
  shardlog count --level error --checkpoint errors.seen --exit-code`,
	}, nil, func(ctx context.Context, s *selection, _ []string) error {
		return a.sinceCheckpoint(ctx, checkpoint, s, func() error {
			count, err := engine.Count(ctx, s.store, s.filter)
			err = a.report(map[string]int64{"count": count}, err, func(w io.Writer) { fmt.Fprintln(w, count) })
			if s.matched = count > 0; !failed(err) {
				a.warnOfTypos(ctx, s, s.matched)
			}
			return err
		})
	})
	addCheckpointFlag(cmd, &checkpoint)
	return cmd
}

func (a *app) topCommand() *cobra.Command {
	limit := 10
	cmd := a.reading(&cobra.Command{
		Use:   "top FIELD [QUERY]",
		Short: "List the commonest values of a field",
		Long:  "List the commonest values of a field, with exact counts.\nWith --json: [{value, count}].",
		Example: `  shardlog top user --level error --since 24h
  shardlog top http.path 'http.status:>=500' --limit 20`,
	}, []string{fieldOperand}, func(ctx context.Context, s *selection, args []string) error {
		field := args[0]
		values, err := engine.Top(ctx, s.store, s.filter, field, cmp.Or(limit, math.MaxInt32))
		err = a.report(values, err, func(w io.Writer) { a.printCounts(w, field, values) })
		return a.explain(ctx, s, err, len(values) > 0, unlessFound(values, field))
	})
	addLimitFlag(cmd, &limit, "list at most this many values; 0 is all")
	return cmd
}

func (a *app) fieldsCommand() *cobra.Command {
	return a.reading(&cobra.Command{
		Use:   "fields [QUERY]",
		Short: "List the fields of the matching entries",
		Long:  "List the fields of the matching entries, and how many have each.\nWith --json: [{name, count}].",
		Example: `  shardlog fields
  shardlog fields service:billing --since 7d`,
	}, nil, func(ctx context.Context, s *selection, _ []string) error {
		fields, err := engine.Fields(ctx, s.store, s.filter)
		err = a.report(fields, err, func(w io.Writer) {
			counts := make([]engine.ValueCount, len(fields))
			for i, field := range fields {
				counts[i] = engine.ValueCount{Value: field.Name, Count: field.Count}
			}
			a.printCounts(w, "field", counts)
		})
		return a.explain(ctx, s, err, len(fields) > 0)
	})
}

// unlessFound returns a field that yielded no rows, and so may be mistyped. Otherwise it returns "".
func unlessFound[Row any](rows []Row, field string) string {
	if len(rows) > 0 {
		return ""
	}
	return field
}

// printCounts prints a table of a field's values, with bars. No values make no table.
func (a *app) printCounts(w io.Writer, field string, counts []engine.ValueCount) {
	if len(counts) == 0 {
		return
	}
	t := a.newTable(">COUNT", strings.ToUpper(field))
	for _, c := range counts {
		t.add(showCount(c.Count), showValue(c.Value))
		t.bar(segment{c.Count, valueStyle(field, c.Value, format.Cyan)})
	}
	t.print(w)
}

// showValue makes the empty value visible.
func showValue(value string) string { return cmp.Or(value, `""`) }

// valueStyle gives a level its own colour, and any other value the usual one.
func valueStyle(field, value string, usual format.Style) format.Style {
	if level, err := entry.ParseLevel(value); field == "level" && err == nil {
		return format.LevelStyle(level)
	}
	return usual
}
