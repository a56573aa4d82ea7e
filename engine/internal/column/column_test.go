package column_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/shardlog/shardlog/engine/internal/column"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/wire"
)

// makers spell values of every family that an encoding is for, and near misses.
var makers = []func(r *rand.Rand) string{
	func(r *rand.Rand) string { return []string{"GET", "POST", "", `a\nb`, `\u00c9t\u00e9`}[r.IntN(5)] },
	func(r *rand.Rand) string { return fmt.Sprint(r.IntN(2000) - 500) },
	func(r *rand.Rand) string { return fmt.Sprint(r.Uint64() >> r.IntN(64)) },
	func(r *rand.Rand) string { return fmt.Sprintf("%.*f", 1+r.IntN(17), r.NormFloat64()*1000) },
	func(r *rand.Rand) string { return fmt.Sprintf("u_%06d", r.IntN(3000)) },
	func(r *rand.Rand) string { return fmt.Sprintf("%0*d", r.IntN(24), r.IntN(1000)) },
	func(r *rand.Rand) string { return fmt.Sprintf("10.%d.%d.%d", r.IntN(3), r.IntN(256), r.IntN(256)) },
	func(r *rand.Rand) string {
		return fmt.Sprintf("%08x-%04x-%04x-%04x-%012x", r.Uint32(), r.IntN(1<<16), r.IntN(1<<16), r.IntN(1<<16), r.Uint64()>>16)
	},
	func(r *rand.Rand) string { return fmt.Sprintf("%016X%016x", r.Uint64(), r.Uint64()) },
	func(r *rand.Rand) string { return fmt.Sprintf("Trace cafe%x took %dms", r.Uint64(), r.IntN(90)) },
	func(r *rand.Rand) string { return fmt.Sprintf(`Größe %d\tin \u0041%d`, r.IntN(5000), r.IntN(9)) },
	func(r *rand.Rand) string {
		words := make([]string, r.IntN(40))
		for i := range words {
			words[i] = []string{"", "Lease", "stalled", `\"quota\"`, "\u212aelvin", `a\u0020b`, "REFUSED", "peer", "up", "snapshots"}[r.IntN(10)]
		}
		return strings.Join(words, " ")
	},
	func(r *rand.Rand) string { // a few common words among very many rare ones
		words := make([]string, r.IntN(40))
		for i := range words {
			words[i] = rareWord(r.IntN(1 + r.IntN(1+r.IntN(1+r.IntN(9000)))))
		}
		return strings.Join(words, " ")
	},
	func(r *rand.Rand) string {
		var text strings.Builder
		for range r.IntN(12) {
			text.WriteString([]string{"\n", "\n\tat ", " ", "\x7f", "Frame", "shop.Pay", fmt.Sprint(r.IntN(90))}[r.IntN(7)])
		}
		return text.String()
	},
	func(r *rand.Rand) string { return strings.Repeat(fmt.Sprint(r.IntN(100), " "), 30+r.IntN(6)) },
	func(r *rand.Rand) string { // long enough for pages, and with every way to hide a letter
		var text strings.Builder
		for range r.IntN(90) {
			text.WriteString([]string{"k", "I", "n", "u", "*", "@", "`", "/", `\/`, `\n`, `\\`, `\"`}[r.IntN(12)])
		}
		return text.String() + []string{"", "", "", `\u006b`, "\u212a", "\u0130", "É", `\u00c9`}[r.IntN(8)] + "n"
	},
	func(r *rand.Rand) string { // pages of noise
		return strings.Map(func(rune) rune { return 'G' + r.Int32N(20) }, strings.Repeat(" ", 50))
	},
	func(r *rand.Rand) string { return fmt.Sprint(1e17 + r.Int64N(9e17)) },
	func(r *rand.Rand) string {
		return string([]byte{'a' + byte(r.IntN(26)), 'a' + byte(r.IntN(26)), 'A' + byte(r.IntN(26))})
	},
}

// rareWord spells a different word for each number, of which some are longer than a key.
func rareWord(n int) string {
	word := []byte(strings.Repeat("z", n%19))
	for n = n*7919%100_003 + 1; n > 0; n /= 19 {
		word = append(word, 'g'+byte(n%19))
	}
	return string(word)
}

func pack(values []string, times []int64, kind record.Kind) (column.Column, column.Summary, *column.Decoder) {
	raw := make([][]byte, len(values))
	for i, v := range values {
		raw[i] = []byte(v)
	}
	var w wire.Writer
	var summary column.Summary
	if slices.ContainsFunc(values, func(v string) bool { return strings.Contains(v, "\n") }) {
		summary = new(column.Encoder).Multiline(&w, raw)
	} else {
		summary = new(column.Encoder).Column(&w, raw, times)
	}
	d := new(column.Decoder)
	return d.Column(wire.NewReader(w), len(values), kind, func() []int64 { return times }), summary, d
}

func TestEveryEncodingAgreesWithASlice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		mix := rapid.SliceOfN(rapid.IntRange(0, len(makers)-1), 1, 3).Draw(t, "makers")
		values := make([]string, rapid.SampledFrom([]int{1, 20, 500, 1500, 3000}).Draw(t, "count"))
		texts := make([]string, len(values))
		for i := range values {
			values[i] = makers[mix[random.IntN(len(mix))]](random)
			texts[i] = string(record.String.Decode(new([]byte), []byte(values[i])))
		}
		c, summary, d := pack(values, nil, record.String)
		if i := random.IntN(len(values)); string(c.Append(nil, i)) != values[i] { // the first few are found another way
			t.Fatalf("value %d of a fresh %s is not %q", i, c.Encoding(), values[i])
		}

		numbers, wantCounts := c.Numbers(), map[string]int64{}
		for i, want := range values {
			if got := c.Append(nil, i); string(got) != want {
				t.Fatalf("value %d of a %s is %q, want %q", i, c.Encoding(), got, want)
			}
			if number, ok := query.Number([]byte(texts[i])); ok && numbers[i] != number || !ok && !math.IsNaN(numbers[i]) {
				t.Fatalf("%q as a number is %v", want, numbers[i])
			}
			wantCounts[texts[i]]++
		}
		counts := map[string]int64{}
		counter := column.Counter{Add: func(value []byte, n int64) { counts[string(value)] += n }}
		counter.Count(c, d.AllMarks(len(values)))
		if counter.Flush(); !maps.Equal(counts, wantCounts) {
			t.Fatalf("a %s counts %v, want %v", c.Encoding(), counts, wantCounts)
		}
		for range 12 {
			compareProbe(t, c, &summary, d, texts, probeFrom(random, texts[random.IntN(len(texts))]))
		}
		compareKept(t, random, rapid.SampledFrom([]float64{0, 0.1, 0.99}).Draw(t, "kept"), c, summary, d, texts)
	})
}

func compareKept(t rapid.TB, random *rand.Rand, share float64, c column.Column, summary column.Summary, d *column.Decoder, texts []string) {
	marks := d.NoMarks(len(texts))
	marks[random.IntN(len(marks))] = 1
	var kept []string
	for i := range marks {
		if marks[i] == 1 || random.Float64() < share {
			marks[i], kept = 1, append(kept, texts[i])
		}
	}
	var w wire.Writer
	summary = new(column.Encoder).Keep(&w, c, marks, summary)
	smaller, n := d.Column(wire.NewReader(w), len(kept), record.String, nil), 0
	for i := range marks.All() {
		if got, want := smaller.Append(nil, n), c.Append(nil, i); string(got) != string(want) {
			t.Fatalf("kept value %d of a %s is %q, want %q", n, c.Encoding(), got, want)
		}
		n++
	}
	for range 4 {
		compareProbe(t, smaller, &summary, d, kept, probeFrom(random, kept[random.IntN(len(kept))]))
	}
}

// The first has the largest vocabulary whose codes are ranked, and the second one word more.
func TestAVocabularyOfAnySizeReadsBack(t *testing.T) {
	for _, size := range []int{1 << 15, 1<<15 + 1} {
		random := rand.New(rand.NewPCG(1, 0))
		values := make([]string, size)
		for i := range values {
			values[i] = rareWord(i)
			for range 6 {
				values[i] += " " + rareWord(random.IntN(1+random.IntN(min(i+1, 300))))
			}
		}
		c, summary, d := pack(values, nil, record.String)
		for i, want := range values {
			if got := c.Append(nil, i); string(got) != want || c.Encoding() != "words" {
				t.Fatalf("value %d of a %s is %q, want %q", i, c.Encoding(), got, want)
			}
		}
		compareProbe(t, c, &summary, d, values, probeFrom(random, values[size-1]))
		compareKept(t, random, 0.99, c, summary, d, values)
	}
}

func TestTheMakersReachEveryEncoding(t *testing.T) {
	seen := map[string]bool{}
	random := rand.New(rand.NewPCG(1, 0))
	for _, maker := range makers {
		values := make([]string, 1500)
		for i := range values {
			values[i] = maker(random)
		}
		c, _, _ := pack(values, nil, record.String)
		seen[c.Encoding()] = true
	}
	if got := slices.Sorted(maps.Keys(seen)); !slices.Equal(got, []string{"dictionary", "template", "text", "words"}) {
		t.Errorf("only %q are tried", got)
	}
}

func probeFrom(random *rand.Rand, text string) *column.Probe {
	if random.IntN(3) == 0 {
		return &column.Probe{Exact: []string{text}, Match: func(v []byte) bool { return string(v) == text }}
	}
	if bound, ok := query.Number([]byte(text)); ok && random.IntN(2) == 0 {
		return &column.Probe{Numeric: true, Least: bound, Most: math.Inf(1), Match: func(v []byte) bool {
			number, ok := query.Number(v)
			return ok && number >= bound
		}}
	}
	letters := []rune(folded([]byte(text)))
	if random.IntN(3) > 0 {
		letters = letters[random.IntN(len(letters)+1):]
		letters = letters[:random.IntN(len(letters)+1)]
	}
	if random.IntN(3) == 0 {
		letters = letters[max(len(letters)-1-random.IntN(3), 0):]
	}
	needle := string(letters)
	return &column.Probe{Needle: needle, Sufficient: true, Match: func(v []byte) bool { return strings.Contains(folded(v), needle) }}
}

func folded(text []byte) string { return string(query.AppendFolded(nil, text)) }

// compareProbe takes a probe that some value passes, so no summary or filter may rule it out.
func compareProbe(t rapid.TB, c column.Column, summary *column.Summary, d *column.Decoder, texts []string, probe *column.Probe) {
	if wholes := summary.Wholes(probe); !summary.MayPass(probe) || summary.Filter != nil && wholes != nil && !slices.ContainsFunc(wholes, summary.Filter.MayHold) {
		t.Fatalf("the summary of a %s rules out %+v", c.Encoding(), probe)
	}
	marks := d.AllMarks(len(texts))
	c.Narrow(marks, probe)
	for i, text := range texts {
		if (marks[i] == 1) != probe.Match([]byte(text)) {
			t.Fatalf("a %s gives %d for %q under %+v", c.Encoding(), marks[i], text, probe)
		}
	}
}

func TestTimesCostNothingInTheirUsualSpellings(t *testing.T) {
	check := func(wantEncoding string, spell func(time.Time) string) {
		t.Helper()
		var values []string
		var times []int64
		for i := range 300 {
			at := time.Date(2026, 2, 27, 23, 0, 0, 0, time.UTC).Add(time.Duration(i*i) * 3050 * time.Millisecond)
			values, times = append(values, spell(at)), append(times, at.UnixNano())
		}
		c, summary, d := pack(values, times, record.String)
		for i, want := range values {
			if got := c.Append(nil, i); string(got) != want || c.Encoding() != wantEncoding {
				t.Fatalf("%q came back from a %s as %q", want, c.Encoding(), got)
			}
		}
		rapid.Check(t, func(t *rapid.T) {
			random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
			compareProbe(t, c, &summary, d, values, probeFrom(random, values[random.IntN(len(values))]))
		})
	}
	layout := func(layout string, offset int) func(time.Time) string {
		return func(at time.Time) string { return at.In(time.FixedZone("", offset)).Format(layout) }
	}
	check("time", layout(time.RFC3339Nano, 0))
	check("time", layout("2006-01-02T15:04:05.000000Z07:00", 19800))
	check("time", layout("2006-01-02 15:04:05,000 -07", -8*3600))
	check("time", func(at time.Time) string { return fmt.Sprint(at.UnixMilli()) })
	check("time", func(at time.Time) string { return fmt.Sprint(at.UnixNano()) })
	check("time", func(at time.Time) string { return fmt.Sprintf("%d.%03d", at.Unix(), at.UnixMilli()%1000) })
	check("time", layout("02/Jan/2006:15:04:05 -0700", 3600))
	check("time", layout("Jan _2 15:04:05", 0))
	check("time", layout("0102 15:04:05.000000", -5*3600))
	check("template", layout("Jan 2, 2006 3:04:05.000 PM", 0))
}

func TestIntsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Uint64(), 1, 400).Draw(t, "values")
		if rapid.Bool().Draw(t, "sorted") {
			slices.Sort(values)
		}
		values = slices.Repeat(values, rapid.IntRange(1, 5).Draw(t, "repeats"))
		var w wire.Writer
		new(column.Encoder).Ints(&w, values)
		if got := new(column.Decoder).Ints(wire.NewReader(w), len(values)); !slices.Equal(got, values) {
			t.Fatalf("got %v", got)
		}
	})
}

func TestALongRunAmongRandomIntegersCostsNextToNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		values := make([]uint64, rapid.IntRange(6000, 9000).Draw(t, "count"))
		others := rapid.IntRange(0, 2000).Draw(t, "others")
		before := rapid.IntRange(0, others).Draw(t, "before")
		for i := range others {
			values[(len(values)-others+before+i)%len(values)] = random.Uint64N(1 << 16)
		}
		var w wire.Writer
		new(column.Encoder).Ints(&w, values)
		if got := new(column.Decoder).Ints(wire.NewReader(w), len(values)); !slices.Equal(got, values) {
			t.Fatalf("got %v", got)
		}
		if len(w) > 4*others+100 || others > 1000 && len(w) > 2*others+100 {
			t.Fatalf("%d integers beside the run take %d bytes", others, len(w))
		}
	})
}

func TestPlainTextMayHoldAnyByte(t *testing.T) {
	var values []string
	for i := range 1000 {
		values = append(values, fmt.Sprintf("\x1b[31m%d\x00\xff\\", i))
	}
	c, _, _ := pack(values, nil, record.Text)
	for i, want := range values {
		if got := c.Append(nil, i); string(got) != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}

func TestASearchSeesThroughEscapesAndLetterCase(t *testing.T) {
	check := func(needle, value string) {
		t.Helper()
		c, _, d := pack([]string{"nothing", "before " + value, "else"}, nil, record.String)
		marks := d.AllMarks(3)
		c.Narrow(marks, &column.Probe{Needle: needle, Match: func(v []byte) bool { return strings.Contains(strings.ToLower(string(v)), needle) }})
		if !slices.Equal(marks, column.Marks{0, 1, 0}) {
			t.Errorf("%q marks %v", needle, marks)
		}
	}
	check("a/b", `A\/B`)
	check(`a"b`, `a\"b`)
	check(`a\b`, `a\\b`)
	check("a\tb", `a\tb`)
	check("cab", `c\u0041b`)
	check("kelvin", "\u212aelvin")
	check("izmir", "\u0130zmir")
	check("été", "ÉTÉ")
	check(strings.Repeat("a", 100)+"b"+strings.Repeat("a", 200), strings.Repeat("A", 900)+"B"+strings.Repeat("A", 200))
	check("été", `\u00c9t\u00e9`)
}

func TestLongDecimalsCompareAsTheyParse(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	values := make([]string, 600)
	for i := range values {
		values[i] = fmt.Sprintf("%d.%018d", random.IntN(100), random.Int64N(1e18))
	}
	c, _, d := pack(values, nil, record.Literal)
	for i, value := range values {
		bound, _ := query.Number([]byte(value))
		marks := d.AllMarks(len(values))
		c.Narrow(marks, &column.Probe{Numeric: true, Least: bound, Most: bound, Match: func(v []byte) bool { return string(v) == value }})
		if marks[i] != 1 || marks.Count() != 1 || c.Encoding() != "template" {
			t.Fatalf("%s equals %d values of a %s", value, marks.Count(), c.Encoding())
		}
	}
}

func TestALongNeedleMustMatchToItsEnd(t *testing.T) {
	run := strings.Repeat("a", 100)
	needle := run + "b" + run + run
	c, _, d := pack([]string{run + run + run + run, needle, run + "c" + run + run}, nil, record.String)
	marks := d.AllMarks(3)
	c.Narrow(marks, &column.Probe{Needle: needle, Sufficient: true, Match: func(v []byte) bool { return strings.Contains(string(v), needle) }})
	if !slices.Equal(marks, column.Marks{0, 1, 0}) {
		t.Errorf("it marks %v", marks)
	}
}

func TestATimeIsFoundAtAnyDistanceFromItsEntrys(t *testing.T) {
	at := time.Date(2026, 2, 27, 23, 4, 5, 0, time.UTC)
	for _, offset := range []time.Duration{-50 * time.Hour, -time.Hour, 50 * time.Hour} {
		value := at.Add(offset).Format(time.DateTime)
		c, _, d := pack([]string{value}, []int64{at.UnixNano()}, record.String)
		marks := d.AllMarks(1)
		c.Narrow(marks, &column.Probe{Needle: value, Match: func(v []byte) bool { return string(v) == value }})
		if marks[0] != 1 || c.Encoding() != "time" {
			t.Errorf("%s is not found in a %s", value, c.Encoding())
		}
	}
}

func TestAGiantLineIsPackedInAFewTimesItsSize(t *testing.T) {
	const size = 8 << 20
	random := rand.New(rand.NewPCG(1, 0))
	fill := func(letters string, separator byte) []byte {
		text := make([]byte, size)
		for i := range text {
			if text[i] = letters[random.IntN(len(letters))]; separator != 0 && i%2 == 1 {
				text[i] = separator
			}
		}
		return text
	}
	for name, values := range map[string][][]byte{
		"noise":   {fill("ABCDEFGHIJKLMNOPQRSTUVWXYZghijklmnopqrstuvwxyz+/", 0)},
		"words":   {fill("ghijklm", ' ')},
		"numbers": slices.Collect(slices.Chunk(fill("0123456789", '.'), 32)),
	} {
		var w wire.Writer
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		new(column.Encoder).Column(&w, values, nil)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 7*size {
			t.Errorf("%s takes %d times its size", name, allocated/size)
		}
	}
}
