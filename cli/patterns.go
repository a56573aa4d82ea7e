package cli

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/shardlog/shardlog/engine"
)

func (a *app) patternsCommand() *cobra.Command {
	const valuesOfAPlace = 10
	limit, valuesOf := 50, ""
	var cmd *cobra.Command
	cmd = a.reading(&cobra.Command{
		Use:   "patterns [QUERY]",
		Short: "Group messages by their template",
		Long: `Group messages that differ only in their numbers, ids, names and the like.
With --json: [{pattern, count, query}], where query selects the group.

--values lists what one pattern's messages have in place of each <*>, ten values
for each by default. With --json: [{place, value, count, query}].`,
		Example: `  shardlog patterns --level warn --since 1h
  shardlog patterns service:orders --limit 0 --json
  shardlog patterns --values 'Invalid user <*> from <*>'
  shardlog query 'message:~~"Invalid user <*=admin> from <*>"'`,
	}, nil, func(ctx context.Context, s *selection, _ []string) error {
		if valuesOf != "" {
			if !cmd.Flags().Changed("limit") {
				limit = valuesOfAPlace
			}
			values, err := engine.PatternValues(ctx, s.store, s.filter, valuesOf, limit)
			err = a.report(values, err, func(w io.Writer) { a.printPatternValues(w, values) })
			return a.explain(ctx, s, err, len(values) > 0)
		}
		patterns, err := engine.Patterns(ctx, s.store, s.filter, limit)
		err = a.report(patterns, err, func(w io.Writer) {
			counts := make([]engine.ValueCount, len(patterns))
			for i, pattern := range patterns {
				counts[i] = engine.ValueCount{Value: pattern.Pattern, Count: pattern.Count}
			}
			a.printCounts(w, "pattern", counts)
		})
		return a.explain(ctx, s, err, len(patterns) > 0)
	})
	addLimitFlag(cmd, &limit, "list at most this many patterns; 0 is all")
	cmd.Flags().StringVar(&valuesOf, "values", "", "list the values of each <*> in this `PATTERN`")
	return cmd
}

// printPatternValues prints a table for each place.
func (a *app) printPatternValues(w io.Writer, values []engine.PatternValue) {
	for len(values) > 0 {
		place := values[0].Place
		end := slices.IndexFunc(values, func(v engine.PatternValue) bool { return v.Place != place })
		if end < 0 {
			end = len(values)
		}
		var counts []engine.ValueCount
		for _, v := range values[:end] {
			counts = append(counts, engine.ValueCount{Value: v.Value, Count: v.Count})
		}
		a.printCounts(w, fmt.Sprintf("<*> %d", place), counts)
		if values = values[end:]; len(values) > 0 {
			fmt.Fprintln(w)
		}
	}
}
