package column

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/wire"
)

// texts returns every text that a column stores, whether or not a value still uses it.
func texts(c Column) []byte {
	switch c := c.(type) {
	case *plain:
		return c.unpack()
	case *paged:
		var all []byte
		for n := range c.pages {
			all = append(all, c.pages[n].unpack()...)
		}
		return all
	case *dictionary:
		return texts(c.distinct)
	case *prose:
		return texts(&c.vocabulary)
	case *template:
		var all []byte
		for _, f := range c.forms {
			all = append(all, f.text...)
		}
		return all
	}
	return nil
}

func TestKeepLeavesNoTextAndNoFilterBitOfTheOthers(t *testing.T) {
	const secret = "quentin-was-here-for-a-little-while"
	random := rand.New(rand.NewPCG(1, 2))
	letters := func(n int) string {
		return string(bytes.Map(func(rune) rune { return 'g' + random.Int32N(20) }, make([]byte, n)))
	}
	vocabulary := strings.Fields("lease stalled quota refused peer snapshots volume replica")
	for encoding, value := range map[string]func() string{
		"dictionary": func() string { return vocabulary[random.IntN(8)] },
		"text":       func() string { return letters(len(secret)) },
		"template":   func() string { return fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64()) },
		"words": func() (text string) {
			for range 20 {
				text += vocabulary[random.IntN(8)] + " "
			}
			return text
		},
	} {
		values := [][]byte{[]byte(secret)}
		for range 3000 {
			values = append(values, []byte(value()))
		}
		expectNoTrace(t, encoding, values[:1000])
		expectNoTrace(t, encoding, values) // as text, these take several pages
	}
}

// expectNoTrace drops the first value.
func expectNoTrace(t *testing.T, encoding string, values [][]byte) {
	t.Helper()
	var before, after wire.Writer
	var d Decoder
	summary := new(Encoder).Column(&before, values, nil)
	c := d.Column(wire.NewReader(before), len(values), record.String, nil)
	if c.Encoding() != encoding || !bytes.Contains(texts(c), values[0]) {
		t.Fatalf("%s: packed as %s, or without the secret", encoding, c.Encoding())
	}
	marks := d.AllMarks(len(values))
	marks[0] = 0
	kept := new(Encoder).Keep(&after, c, marks, summary)
	if bytes.Contains(texts(d.Column(wire.NewReader(after), len(values)-1, record.String, nil)), []byte("quentin")) {
		t.Errorf("%s: the secret remains", encoding)
	}
	fresh := Summary{Alphabet: kept.Alphabet, Longest: kept.Longest}
	bits := textFilterBits
	if encoding == "template" {
		bits = templateFilterBits
	}
	if fresh.addFilter(values[1:], bits); summary.Filter != nil && (kept.Filter == nil || !slices.Equal(kept.Filter, fresh.Filter)) {
		t.Errorf("%s: the filter is not that of the survivors", encoding)
	}
}

func TestNumbersAreSpelledAsStrconvWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, padding := rapid.Uint64().Draw(t, "n"), rapid.IntRange(0, 3).Draw(t, "padding")
		for _, n := range []uint64{n, powersOfTen[n%20], powersOfTen[n%20] - 1} {
			decimal, hex := strconv.FormatUint(n, 10), strconv.FormatUint(n, 16)
			got := appendHex(appendDecimal(appendDecimal(nil, n, 0), n, len(decimal)+padding), n, len(hex))
			if want := decimal + strings.Repeat("0", padding) + decimal + hex; string(got) != want {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	})
}

func TestNumbersAreReadAsStrconvWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, rest := rapid.Uint64().Draw(t, "n"), rapid.SampledFrom([]string{"", "/9", ":", "`a", "g", "A", "\xb5\xe1"}).Draw(t, "rest")
		decimal, hex := strconv.FormatUint(n, 10), strconv.FormatUint(n, 16)
		if got, end := extendDecimal(0, []byte(decimal+rest), 0); got != n || end != len(decimal) {
			t.Fatalf("%q reads as %d, up to %d", decimal+rest, got, end)
		}
		if text := []byte(hex + rest); hexEnd(text, 0) != len(hex) || parseHex(text[:len(hex)]) != n {
			t.Fatalf("%q reads as %x, up to %d", text, parseHex(text[:len(hex)]), hexEnd(text, 0))
		}
	})
}

func TestKeepLeavesNoBaseOfTheOthers(t *testing.T) {
	var before, after wire.Writer
	new(Encoder).Ints(&before, []uint64{90, 17, 95, 92})
	d := new(Decoder)
	stream := d.openInts(wire.NewReader(before), 4)
	stream.keepInto(new(Encoder), &after, Marks{1, 0, 1, 1})
	if kept := d.openInts(wire.NewReader(after), 3); kept.base != 90 || fmt.Sprint(kept.all()) != "[90 95 92]" {
		t.Errorf("it keeps %v on the base %d", kept.all(), kept.base)
	}
}
