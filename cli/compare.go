package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/shardlog/shardlog/engine/compare"
	"github.com/shardlog/shardlog/tui/format"
)

func (a *app) compareCommand() *cobra.Command {
	o := compare.Options{Limit: 20}
	cmd := a.reading(&cobra.Command{
		Use:        "compare [QUERY]",
		Short:      "Show what sets the matching entries apart",
		SuggestFor: []string{"diff", "why"},
		Long: `Show what sets the matching entries apart, the most telling first: patterns that
are new, gone or more frequent, the values of fields, and numbers that moved.

With --since the baseline is the equal period before, and otherwise it is the
entries that do not match. QUERY may have the stages extract and where.

With --json: [{field, value, count, baselineCount, query, change, among}], where
field is "pattern" for messages, and query selects what was counted.`,
		Example: `  shardlog compare --since 15m
  shardlog compare level:error
  shardlog compare 'durationMs:>500' --since 1h --against rest`,
	}, nil, func(ctx context.Context, s *selection, _ []string) error {
		o.Now = a.now
		result, err := compare.Run(ctx, s.store, s.filter, o)
		err = a.report(result.Findings, err, func(w io.Writer) { a.printComparison(w, result) })
		return a.explain(ctx, s, err, result.Count > 0)
	})
	cmd.Flags().StringVar((*string)(&o.Against), "against", "", "the `BASELINE`: previous or rest")
	addLimitFlag(cmd, &o.Limit, "list at most this many findings; 0 is all")
	return cmd
}

func (a *app) printComparison(w io.Writer, r compare.Result) {
	baseline := "the other " + showCount(r.BaselineCount)
	if r.Against == compare.Previous {
		baseline = fmt.Sprintf("%s from %s to %s", showCount(r.BaselineCount), a.showTime(r.BaselineSince), a.showTime(r.BaselineUntil))
	}
	fmt.Fprintf(w, "%s against %s.\n", counted(r.Count, "match", "matches"), baseline)
	if len(r.Findings) == 0 {
		if r.Count > 0 && r.BaselineCount > 0 {
			fmt.Fprintln(w, "Nothing sets them apart by more than chance would.")
		}
		return
	}
	t := a.newTable("CHANGE", ">MATCHES", ">", ">BASELINE", ">", "FIELD", "VALUE")
	for _, f := range r.Findings {
		value := showValue(f.Value)
		if f.Among != "" {
			value += "  (among " + f.Among + ")"
		}
		t.add(string(f.Change), showCount(f.Count), showShare(f.Count, r.Count), showCount(f.BaselineCount), showShare(f.BaselineCount, r.BaselineCount), f.Field, value)
		if t.paint(0, format.Yellow); f.Change == compare.Gone || f.Change == compare.Less || f.Change == compare.Lower {
			t.paint(0, format.Cyan)
		}
		t.paint(2, format.Faint)
		t.paint(4, format.Faint)
	}
	fmt.Fprintln(w)
	t.print(w)
}

// showShare spells a part of a whole as a percentage, and never rounds something down to nothing.
func showShare(part, whole int64) string {
	switch percent := 100 * float64(part) / float64(max(whole, 1)); {
	case part == 0:
		return ""
	case percent < 0.1:
		return "<0.1%"
	case percent < 10:
		return fmt.Sprintf("%.1f%%", percent)
	default:
		return fmt.Sprintf("%.0f%%", percent)
	}
}
