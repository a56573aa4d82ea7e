package engine_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/shardlog/shardlog/engine"
)

// sample is a line as encoding/json reads it: the plain model of searches and summaries.
type sample struct {
	line   string
	time   time.Time
	values []sampleValue
	roles  map[string]string
}

type sampleValue struct {
	path, text string
	null       bool
}

func readSample(t *testing.T, line string) sample {
	t.Helper()
	s := sample{line: line, roles: map[string]string{"instance": engine.DefaultInstance}}
	var object map[string]any
	decoder := json.NewDecoder(strings.NewReader(line))
	decoder.UseNumber()
	if err := decoder.Decode(&object); err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	s.flatten("", object)
	slices.SortStableFunc(s.values, func(a, b sampleValue) int { return strings.Compare(a.path, b.path) })
	for role, key := range map[string]string{"user": "userId", "level": "level", "message": "msg", "ip": "clientIp"} {
		if value := object[key]; value != nil {
			s.roles[role] = fmt.Sprint(value)
		}
	}
	if host, _, err := net.SplitHostPort(s.roles["ip"]); err == nil {
		s.roles["ip"] = host
	}
	if level, found := s.roles["level"]; found {
		s.roles["level"] = strings.ToLower(level)
	}
	s.time, _ = time.Parse(time.RFC3339, fmt.Sprint(object["time"]))
	return s
}

func (s *sample) flatten(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			s.flatten(strings.TrimPrefix(path+"."+key, "."), child)
		}
	case []any:
		for _, child := range value {
			s.flatten(path, child)
		}
	case nil:
		s.values = append(s.values, sampleValue{path, "null", true})
	default:
		s.values = append(s.values, sampleValue{path, fmt.Sprint(value), false})
	}
}

// field returns the values of a role or a path, and for "" every value.
func (s *sample) field(name string) (texts []string) {
	if slices.Contains([]string{"user", "level", "message", "ip", "instance"}, name) {
		if text, found := s.roles[name]; found {
			return []string{text}
		}
		return nil
	}
	for _, v := range s.values {
		if name == "" || v.path == strings.TrimPrefix(name, ".") {
			texts = append(texts, v.text)
		}
	}
	return texts
}

// sampler writes lines whose fields suit each of the column encodings.
type sampler struct {
	*rand.Rand
	at time.Time
}

func (g *sampler) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *sampler) uuid() string {
	return fmt.Sprintf("%08x-%04x-4%03x-%04x-%012x", g.Uint32(), g.IntN(1<<16), g.IntN(1<<12), g.IntN(1<<16), g.Int64N(1<<48))
}

func (g *sampler) prose() string {
	words := make([]string, 1+g.IntN(8))
	for i := range words {
		words[i] = g.oneOf("Timeout", "cache", "GRÖßE", "naïve", "日本語", "🙂", "a/b", `say "hi"`, `C:\temp`, "x\ty", "two\nlines",
			"\u212aelvin", "İz", "<b>", "50%", "*", "facade", "u_0007", "end.")
	}
	return strings.Join(words, " ")
}

// quote spells a string as one producer or another would.
func (g *sampler) quote(text string) string {
	quoted, _ := json.Marshal(text)
	if g.IntN(3) > 0 {
		return string(quoted)
	}
	var ascii strings.Builder
	for _, unit := range utf16.Encode(bytes.Runes(quoted)) {
		switch {
		case unit == '/':
			ascii.WriteString(`\/`)
		case unit > 127:
			fmt.Fprintf(&ascii, `\u%04x`, unit)
		default:
			ascii.WriteByte(byte(unit))
		}
	}
	return ascii.String()
}

func (g *sampler) message() string {
	return g.oneOf(
		"request completed",
		fmt.Sprintf("slow query took %d ms", g.IntN(5000)),
		fmt.Sprintf("Retry %d of %d for job %s", g.IntN(5), g.IntN(20), g.uuid()),
		fmt.Sprintf("locked u_%04d at %02d:%02d (%.2f%%)", g.IntN(300), g.IntN(24), g.IntN(60), 100*g.Float64()),
		fmt.Sprintf("caf%c opened table %d", 0xe8+g.IntN(2), g.IntN(9000)),
		fmt.Sprintf("commit %x by ann%d@example.com", g.Uint64(), g.IntN(50)),
	)
}

func (g *sampler) line() string {
	g.at = g.at.Add(time.Duration(g.IntN(600_000)-60_000) * time.Millisecond)
	pairs := []string{`"time":"` + g.at.Format("2006-01-02T15:04:05.000Z") + `"`}
	add := func(percent int, key, format string, args ...any) {
		if g.IntN(100) < percent {
			pairs = append(pairs, `"`+key+`":`+fmt.Sprintf(format, args...))
		}
	}
	add(90, "level", "%q", g.oneOf("debug", "info", "info", "WARN", "error", "fatal"))
	add(95, "msg", "%s", g.quote(g.message()))
	add(80, "userId", `"u_%04d"`, g.IntN(1+g.IntN(900)))
	add(70, "clientIp", "%q", g.oneOf(
		fmt.Sprintf("10.%d.%d.%d", g.IntN(3), g.IntN(256), g.IntN(256)),
		fmt.Sprintf("10.1.0.%d:%d", g.IntN(4), 1024+g.IntN(60000)),
		fmt.Sprintf("[2001:db8:%x::%x]:443", g.IntN(3), g.IntN(1<<16))))
	add(100, "trace", "%q", g.uuid())
	add(100, "took", "%.*f", g.IntN(4), 300*g.NormFloat64())
	add(90, "big", "%d", 1<<53-400+g.Int64N(800))
	add(90, "web", `{"code":%s,"route":%s}`, g.oneOf("200", "404", `"503"`, "5e2", "null", "true", `"n/a"`, `""`),
		g.quote(fmt.Sprintf("/api/v%d/%s/%0*d", g.IntN(3), g.oneOf("Cart", "orders"), g.IntN(6), g.IntN(2000))))
	add(10, "web.code", "%d", 200+g.IntN(2))
	add(60, "note", "%s", g.quote(g.prose()))
	add(40, "category", "%q", g.oneOf("auth", "Auth", "billing"))
	add(30, "tags", "%s", g.oneOf(`[]`, `["a"]`, `["a", "b", "a"]`, `[1,["b",2.50],null]`, `[{"k":7},{"k":"7"},{}]`, `null`))
	return "{" + strings.Join(pairs, ",") + "}"
}

// corpus is the same lines as a model, in active shards, and in packed blocks.
type corpus struct {
	samples []sample // newest first
	stores  map[string]*engine.Store
}

func newCorpus(t *testing.T, seed uint64, size int) corpus {
	t.Helper()
	// The lines cross a month's end and the day on which Europe's clocks change.
	g := sampler{rand.New(rand.NewPCG(seed, 0)), time.Date(2026, 3, 27, 0, 0, 0, 0, time.UTC)}
	var c corpus
	lines := make([]string, size)
	for i := range lines {
		lines[i] = g.line()
		c.samples = append(c.samples, readSample(t, lines[i]))
	}
	slices.SortStableFunc(c.samples, func(a, b sample) int { return a.time.Compare(b.time) })
	slices.Reverse(c.samples)

	active, packed := storeOfLines(t, lines[:min(size, 10)]...), storeOfLines(t, lines...)
	for chunk := range slices.Chunk(lines[min(size, 10):], 60) {
		appendTexts(t, active, chunk)
	}
	if _, err := packed.Compact(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	c.stores = map[string]*engine.Store{"active": active, "packed": packed}
	return c
}

func storeOfLines(t *testing.T, lines ...string) *engine.Store {
	t.Helper()
	store, err := engine.Open(t.TempDir(), engine.Options{Create: true})
	if err != nil {
		t.Fatal(err)
	}
	appendTexts(t, store, lines)
	return store
}

func appendTexts(t *testing.T, store *engine.Store, lines []string) {
	t.Helper()
	raw := make([][]byte, len(lines))
	for i, line := range lines {
		raw[i] = []byte(line)
	}
	if err := store.Append(t.Context(), engine.DefaultInstance, raw...); err != nil {
		t.Fatal(err)
	}
}
