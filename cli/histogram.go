package cli

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/when"
	"github.com/shardlog/shardlog/tui/format"
)

const (
	histogramRows  = 40 // at most, when the step is left to choose
	maxSeriesWidth = 12
)

var seriesStyles = [...]format.Style{format.Cyan, format.Yellow, format.Magenta, format.Green, format.Blue, format.Red}

func (a *app) histogramCommand() *cobra.Command {
	var step, by string
	cmd := a.reading(&cobra.Command{
		Use:   "histogram [QUERY]",
		Short: "Count the matching entries over time",
		Long: `Count the matching entries over time, empty steps too. Days and months are those
of --tz. The table has columns for the six commonest values of --by.
With --json: [{start, count, by: {value: count}}], with every value.`,
		Example: `  shardlog histogram --level error --since 24h
  shardlog histogram --step 1d --by level
  shardlog histogram 'http.status:>=500' --since 1h --step 5m --by service`,
	}, nil, func(ctx context.Context, s *selection, _ []string) (err error) {
		options := engine.HistogramOptions{Buckets: histogramRows, By: by, Zone: a.zone}
		if step != "" {
			if options.Step, err = when.ParseStep(step); err != nil {
				return usagef("--step: %w", err)
			}
		}
		histogram, err := engine.HistogramOf(ctx, s.store, s.filter, options)
		matched := slices.ContainsFunc(histogram.Buckets, func(b engine.Bucket) bool { return b.Count > 0 })
		err = a.report(histogram.Buckets, err, func(w io.Writer) { a.printHistogram(w, histogram, by) })
		return a.explain(ctx, s, err, matched, by)
	})
	cmd.Flags().StringVar(&step, "step", "", "the `WIDTH` of a step, such as 5m, 1h, 1d or 1w (default a round one)")
	cmd.Flags().StringVar(&by, "by", "", "split each step by the values of this `FIELD`")
	return cmd
}

func (a *app) printHistogram(w io.Writer, h engine.Histogram, by string) {
	if len(h.Buckets) == 0 {
		return
	}
	series := commonestSeries(h.Buckets, by)
	headings, styles := []string{"TIME", ">COUNT"}, make([]format.Style, len(series))
	for i, value := range series {
		headings = append(headings, ">"+ansi.Truncate(format.Printable(showValue(value)), maxSeriesWidth, "…"))
		styles[i] = valueStyle(by, value, seriesStyles[i])
	}
	t := a.newTable(headings...)
	for i, style := range styles {
		t.paint(2+i, style) // the headings are the legend
	}
	restStyle := format.Cyan
	if len(series) > 0 {
		restStyle = format.Faint
	}
	layout := stepLayout(h.Step)
	for _, bucket := range h.Buckets {
		cells := []string{bucket.Start.In(a.zone).Format(layout), showCount(bucket.Count)}
		var segments []segment
		rest := bucket.Count
		for i, value := range series {
			cells = append(cells, showCount(bucket.By[value]))
			share := min(bucket.By[value], rest) // an entry with an array counts for several values
			segments, rest = append(segments, segment{share, styles[i]}), rest-share
		}
		t.add(cells...)
		for i, cell := range cells {
			if cell == "0" {
				t.paint(i, format.Faint)
			}
		}
		t.bar(append(segments, segment{rest, restStyle})...)
	}
	t.print(w)
}

// commonestSeries picks the values that get a column: commonest first, but levels worst first.
func commonestSeries(buckets []engine.Bucket, by string) []string {
	totals := map[string]int64{}
	for _, bucket := range buckets {
		for value, count := range bucket.By {
			totals[value] += count
		}
	}
	if by == "level" {
		for value := range totals {
			if level, err := entry.ParseLevel(value); err == nil {
				totals[value] = int64(level)
			}
		}
	}
	var series []string
	for value, total := range totals {
		at := len(series)
		for at > 0 && cmp.Or(cmp.Compare(totals[series[at-1]], total), cmp.Compare(value, series[at-1])) < 0 {
			at--
		}
		if at < len(seriesStyles) {
			series = slices.Insert(series[:min(len(series), len(seriesStyles)-1)], at, value)
		}
	}
	return series
}

// stepLayout spells a step's start no more finely than steps differ.
func stepLayout(step when.Step) string {
	switch {
	case step.Months > 0:
		return "2006-01"
	case step.Days > 0:
		return time.DateOnly
	case step.Fixed%time.Minute == 0:
		return "2006-01-02 15:04"
	case step.Fixed%time.Second == 0:
		return time.DateTime
	default:
		return time.DateTime + ".000"
	}
}
