package engine_test

import (
	"os"
	"testing"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/when"
)

// BenchmarkSummaries runs on the store that SHARDLOG_BENCH_STORE names.
func BenchmarkSummaries(b *testing.B) {
	dir := os.Getenv("SHARDLOG_BENCH_STORE")
	if dir == "" {
		b.Skip("set SHARDLOG_BENCH_STORE to a store")
	}
	store, err := engine.Open(dir, engine.Options{ReadOnly: true})
	if err != nil {
		b.Fatal(err)
	}
	ctx, all := b.Context(), engine.Filter{}
	daily := engine.HistogramOptions{Step: when.Step{Days: 1}, By: "level"}
	for name, run := range map[string]func() error{
		"top":       func() error { _, err := engine.Top(ctx, store, all, "user", 10); return err },
		"histogram": func() error { _, err := engine.HistogramOf(ctx, store, all, daily); return err },
		"stats":     func() error { _, err := engine.StatsOf(ctx, store, all, "durationMs", "user"); return err },
		"patterns":  func() error { _, err := engine.Patterns(ctx, store, all, 50); return err },
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := run(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
