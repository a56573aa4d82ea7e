package syntax

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/shardlog/shardlog/engine/record"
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

func TestTheOrderOfJournaldsKeysMakesNoShapes(t *testing.T) {
	members := []string{
		`"__REALTIME_TIMESTAMP":"1770710400000000"`, `"PRIORITY":"3"`, `"_PID":"7"`, `"EMPTY":""`, `"LARGE":null`, `"NONE":[]`,
		`"TWICE":["a,\"b","c"]`, `"_CMDLINE":[104,10]`, `"A":"\",\"B\":"`,
	}
	messages := []string{`"é"`, `[27,104,105]`, `"{\"msg\":\"m\",\"user\":\"ann\"}"`, `"{\"id\":1,\"a\":[\"\",\"\"]}"`}
	sortedFields := func(r *record.Record) []record.Field {
		return slices.SortedFunc(slices.Values(r.Fields()), func(a, b record.Field) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Value, b.Value)) })
	}
	rapid.Check(t, func(t *rapid.T) {
		all := append(slices.Clone(members), `"MESSAGE":`+rapid.SampledFrom(messages).Draw(t, "message"))
		parser, shapes, orders := NewParser(Options{}), map[*record.Shape]bool{}, map[string]bool{}
		for range 10 {
			line := "{" + strings.Join(rapid.Permutation(all).Draw(t, "order"), ",") + "}"
			r, err := parser.Parse([]byte(line))
			if err != nil {
				t.Fatal(err)
			}
			if !orders[line] {
				shapes[r.Shape], orders[line] = true, true
			}
			want, _ := NewParser(Options{}).Parse([]byte(line + " "))
			joined := record.Join(r.Shape, r.Roles, func(dst []byte, slot int) []byte { return append(dst, r.Raw(slot)...) })
			for _, got := range []*record.Record{&r.Record, &joined} {
				if string(got.Line) != line || !slices.Equal(sortedFields(got), sortedFields(&want.Record)) || r.Nanos != want.Nanos ||
					!bytes.Equal(got.Raw(int(got.Roles.Message)), want.Raw(int(want.Roles.Message))) {
					t.Fatalf("%s gives %s with %v", line, got.Line, got.Fields())
				}
			}
		}
		if len(shapes) != 1 {
			t.Fatalf("%d orders have %d shapes", len(orders), len(shapes))
		}
	})
}
