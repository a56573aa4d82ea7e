package syntax

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
)

func TestKeysThatNeverRepeatTakeBoundedMemory(t *testing.T) {
	s := NewParser(Options{})
	padding := strings.Repeat("k", 400)
	for i := range 100_000 { // 100 MB of shapes
		r, err := s.Parse(fmt.Appendf(nil, `{"ts":1770710400,"%d%s":1}`, i, padding))
		if err != nil || !r.HasTime {
			t.Fatalf("line %d has no time: %v", i, err)
		}
	}
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	if memory.HeapAlloc > 48<<20 {
		t.Errorf("%d bytes are kept", memory.HeapAlloc)
	}
	runtime.KeepAlive(s)
}

// BenchmarkParseJSON reads the sample log, or the file that SHARDLOG_BENCH_LOG names.
func BenchmarkParseJSON(b *testing.B) {
	text, err := os.ReadFile(cmp.Or(os.Getenv("SHARDLOG_BENCH_LOG"), "../../testdata/sample.ndjson"))
	if err != nil {
		b.Fatal(err)
	}
	lines := bytes.Split(bytes.TrimSpace(text), []byte("\n"))
	p := NewParser(Options{})
	b.SetBytes(int64(len(text) / len(lines)))
	for i := 0; b.Loop(); i++ {
		if _, err := p.Parse(lines[i%len(lines)]); err != nil {
			b.Fatal(err)
		}
	}
}
