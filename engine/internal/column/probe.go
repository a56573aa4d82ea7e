package column

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"slices"
	"strings"
	"unicode"
)

// Probe is a test of values. Match decides; the rest are facts about Match that let
// a column skip work, and may be left out.
type Probe struct {
	Match      func(decoded []byte) bool
	Exact      []string // just these values pass
	Needle     string   // every value that passes holds this, once its letter case is folded
	Sufficient bool     // and every value that holds it passes
	ByWord     bool     // a value passes just when one of its parts between spaces does

	Numeric     bool // a number under 2^53 passes just when it is within these
	Least, Most float64

	words wordList
}

// wordList describes the needles of a probe that passes a value if it holds any one of them.
type wordList struct {
	alphabets []Alphabet
	noDigits  bool // nor any control character, in any of them
}

// SetNeedles says that a value passes just when it holds one of some needles, once its letter case is folded.
func (p *Probe) SetNeedles(needles []string) {
	var all Alphabet
	controls := false
	p.words.alphabets = make([]Alphabet, len(needles))
	for i, needle := range needles {
		p.words.alphabets[i] = symbolsOf(needle)
		all |= p.words.alphabets[i]
		controls = controls || p.words.alphabets[i]&otherASCII != 0 && strings.ContainsFunc(needle, unicode.IsControl)
	}
	p.words.noDigits, p.ByWord = !controls && all&symbolsOf(decimalDigitSet) == 0, !controls && all&symbolsOf(" ") == 0
}

// Summary is what can be known of a column without reading it.
type Summary struct {
	Alphabet Alphabet
	Longest  int
	Word     int    // no stretch between spaces is longer
	Filter   Filter // nil unless the values look like ids

	oldFilter Filter // for Keep: the one that the column had
}

// Unsummarized returns the summary that rules nothing out.
func Unsummarized() Summary {
	return Summary{Alphabet: anyAlphabet, Longest: math.MaxInt, Word: math.MaxInt}
}

// MayPass reports whether some value could pass, going by the alphabet and the length.
func (s *Summary) MayPass(probe *Probe) bool {
	alphabet := s.Alphabet
	if alphabet&beyondASCII != 0 {
		alphabet |= symbolsOf("flst") // what ß, the long s and the ligatures fold to
	}
	fits := func(text string) bool {
		needed := symbolsOf(text)
		// Decoding and folding may lengthen a character, but never one that ends up as ASCII.
		short := needed&beyondASCII != 0 || len(text) <= s.Word || len(text) <= s.Longest && len(longestWord(text)) <= s.Word
		return short && needed&^alphabet == 0
	}
	if probe.words.alphabets != nil {
		return slices.ContainsFunc(probe.words.alphabets, func(needed Alphabet) bool { return needed&^alphabet == 0 })
	}
	if probe.Exact != nil {
		return slices.ContainsFunc(probe.Exact, fits)
	}
	return fits(probe.Needle)
}

func longestWord(text string) string { return longestOf(strings.SplitSeq(text, " ")) }

func longestOf(texts iter.Seq[string]) (longest string) {
	for text := range texts {
		if len(text) > len(longest) {
			longest = text
		}
	}
	return longest
}

// Wholes returns what a value must equal, but for letter case, in order to pass.
// It is nil when the probe could pass other values.
func (s *Summary) Wholes(probe *Probe) []string {
	if probe.Exact == nil && len(probe.Needle) == s.Longest {
		return []string{probe.Needle}
	}
	return probe.Exact
}

// Alphabet is a superset of the characters in some decoded values, in either letter case.
type Alphabet uint64

const (
	anyAlphabet  = ^Alphabet(0)
	otherASCII   = Alphabet(1) << 62
	beyondASCII  = Alphabet(1) << 63
	namedSymbols = "abcdefghijklmnopqrstuvwxyz0123456789 !\"#$%&'()*+,-./:;<=>?@[\\_" // a bit each
)

var symbolBits = func() (table [256]Alphabet) {
	for b := range table {
		table[b] = otherASCII << (b >> 7)
	}
	for bit, b := range []byte(namedSymbols) {
		table[b] = 1 << bit
		if b-'a' < 26 {
			table[b-'a'+'A'] = 1 << bit
		}
	}
	return table
}()

// alphabetOf takes values as lines spell them.
func alphabetOf(raw []byte) Alphabet {
	if bytes.Contains(raw, []byte(`\u`)) {
		return anyAlphabet
	}
	var a Alphabet
	for ; len(raw) >= 4; raw = raw[4:] {
		a |= symbolBits[raw[0]] | symbolBits[raw[1]] | symbolBits[raw[2]] | symbolBits[raw[3]]
	}
	for _, b := range raw {
		a |= symbolBits[b]
	}
	if a&beyondASCII != 0 {
		a |= symbolsOf("ki") // the Kelvin sign and the dotted capital I, in lower case
	}
	return a | otherASCII // what the other escapes spell
}

// Covers reports whether the alphabet may hold every character of text.
func (a Alphabet) Covers(text string) bool { return symbolsOf(text)&^a == 0 }

func symbolsOf(text string) (symbols Alphabet) {
	for i := range len(text) {
		symbols |= symbolBits[text[i]]
	}
	return symbols
}

// Within reports whether the alphabet has no letter, digit or common symbol beyond those of text.
func (a Alphabet) Within(text string) bool { return a&^alphabetOf([]byte(text)) == 0 }

// Filter is a Bloom filter of a column's values, blind to letter case.
// All the bits of one value lie in one 64-bit word.
type Filter []byte

// The bits of a filter for each value. A lookup reads every block's filter, and the values
// of the blocks that pass it in vain, so a column that is cheap to search has a smaller one.
const (
	textFilterBits     = 12 // about 1% pass in vain
	templateFilterBits = 8  // about 3%
)

const minIDBytes = 16

// addFilter gives many long values of about one length a filter: they are ids, and get looked up.
func (s *Summary) addFilter(values [][]byte, bitsPerValue int) {
	const manyValues, lengthSlack = 64, 4
	if len(values) < manyValues || s.Alphabet&(beyondASCII|symbolsOf(`\ `)) != 0 {
		return
	}
	shortest := max(minIDBytes, s.Longest-lengthSlack)
	if slices.ContainsFunc(values, func(v []byte) bool { return len(v) < shortest }) {
		return
	}
	s.Filter = make(Filter, len(values)*bitsPerValue/64*8)
	for _, v := range values {
		word, pattern := s.Filter.place(v)
		binary.LittleEndian.PutUint64(word, binary.LittleEndian.Uint64(word)|pattern)
	}
}

// MayHold reports whether the column could hold a value.
func (f Filter) MayHold(value string) bool {
	if len(value) < minIDBytes {
		return false
	}
	word, pattern := f.place([]byte(value))
	return binary.LittleEndian.Uint64(word)&pattern == pattern
}

func (f Filter) place(value []byte) (word []byte, pattern uint64) {
	const lowerCase, multiplier = 0x2020202020202020, 0x9e3779b97f4a7c15
	hash := uint64(len(value))
	for at := 0; at < len(value); at += 8 {
		high, low := bits.Mul64(hash^(binary.LittleEndian.Uint64(value[min(at, len(value)-8):])|lowerCase), multiplier)
		hash = high ^ low
	}
	index, _ := bits.Mul64(hash, uint64(len(f)/8))
	return f[8*index:], 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63) | 1<<(hash>>18&63) | 1<<(hash>>24&63)
}
