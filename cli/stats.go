package cli

import (
	"context"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/tui/format"
)

func (a *app) statsCommand() *cobra.Command {
	var by string
	cmd := a.reading(&cobra.Command{
		Use:   "stats FIELD [QUERY]",
		Short: "Describe the numbers of a field",
		Long: `Describe the numbers of a field, quoted or not. Other values are left out.
With --json: [{by, count, min, mean, p50, p95, p99, max, relativeError}].
relativeError bounds the percentiles, and is 0 when they are exact.`,
		Example: `  shardlog stats durationMs --since 1h
  shardlog stats durationMs http.method:GET --by service`,
	}, []string{fieldOperand}, func(ctx context.Context, s *selection, args []string) error {
		rows, err := engine.StatsOf(ctx, s.store, s.filter, args[0], by)
		err = a.report(rows, err, func(w io.Writer) { a.printStats(w, rows, args[0], by) })
		return a.explain(ctx, s, err, len(rows) > 0, unlessFound(rows, args[0]), by)
	})
	cmd.Flags().StringVar(&by, "by", "", "give a row to each value of this `FIELD`")
	return cmd
}

func (a *app) printStats(w io.Writer, rows []engine.Stats, field, by string) {
	if len(rows) == 0 {
		return
	}
	heading := "FIELD"
	if by != "" {
		heading = strings.ToUpper(by)
	}
	t := a.newTable(heading, ">COUNT", ">MIN", ">MEAN", ">P50", ">P95", ">P99", ">MAX")
	relativeError, smallest := 0.0, math.Inf(1)
	for _, row := range rows {
		relativeError = max(relativeError, row.RelativeError)
		if row.Mean != 0 {
			smallest = min(smallest, math.Abs(row.Mean))
		}
	}
	for _, row := range rows {
		cells := []string{field, showCount(row.Count)}
		if by != "" {
			cells[0] = showValue(row.By)
		}
		for _, number := range []float64{row.Min, row.Mean, row.P50, row.P95, row.P99, row.Max} {
			cells = append(cells, showNumber(number, smallest))
		}
		t.add(cells...)
	}
	t.print(w)
	if relativeError > 0 {
		fmt.Fprintln(w, t.palette.Paint(format.Faint, fmt.Sprintf("Percentiles are within %.2g%%; the rest is exact.", 100*relativeError)))
	}
}

// showNumber gives all the numbers of a table the same decimals: two, or enough for three digits of the smallest mean.
func showNumber(number, smallestMean float64) string {
	decimals := 2
	if smallestMean < 1 {
		decimals = 2 - int(math.Floor(math.Log10(smallestMean)))
	}
	if decimals > 9 || math.Abs(number) >= 1e15 {
		return strconv.FormatFloat(number, 'g', 6, 64)
	}
	return strconv.FormatFloat(number, 'f', decimals, 64)
}
