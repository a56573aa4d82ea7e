package block_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/syntax"
)

// BenchmarkPack splits and packs the lines of the file that SHARDLOG_BENCH_LOG names, on one core.
func BenchmarkPack(b *testing.B) {
	text, err := os.ReadFile(os.Getenv("SHARDLOG_BENCH_LOG"))
	if err != nil {
		b.Skip("SHARDLOG_BENCH_LOG names no file")
	}
	b.SetBytes(int64(len(text)))
	parser := syntax.NewParser(syntax.Options{})
	var builder block.Builder
	for b.Loop() {
		var meta block.Meta
		var size int64
		for line := range bytes.Lines(text) {
			r, err := parser.Parse(bytes.TrimSuffix(line, []byte("\n")))
			if err != nil {
				b.Fatal(err)
			}
			if builder.Full() {
				size += builder.Pack().Size
			}
			meta.ID, meta.Nanos, meta.Level = meta.ID+1, r.Nanos, r.Level
			builder.Add(&r.Record, &meta)
		}
		b.ReportMetric(float64(size+builder.Pack().Size), "packed-bytes")
	}
}
