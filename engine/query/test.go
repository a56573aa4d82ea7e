package query

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unsafe"

	"github.com/shardlog/shardlog/engine/internal/mention"
	"github.com/shardlog/shardlog/engine/internal/pattern"
	"github.com/shardlog/shardlog/engine/record"
)

// Kind says how a test decides.
type Kind uint8

// The kinds of test, each with its [Test.Operands].
const (
	Exact      Kind = iota // the values that pass, sorted
	Wildcard               // the runs of text between the stars, of which the first and the last may be empty
	Mention                // the ids
	Comparison             // the bound
	Network                // the prefix
	Likeness               // the example
	Regex                  // the expression
	Presence               // none

	wordList    // see [Node.Batched]
	networkList // the same
)

// Test decides whether one value passes. It is safe for concurrent use.
//
// Match is the definition. The other methods tell an evaluator what it may assume, so that it can call Match less.
type Test struct {
	kind   Kind
	texts  []string // the operands
	folded []string // of a wildcard: its runs, with letter case folded
	needle string
	order  order
	bound  float64
	prefix netip.Prefix
	regex  *regexp.Regexp

	template *pattern.Template // of texts[0]
	people   *mention.Set

	// Of a list:
	choices  []*Test
	words    *wordIndex
	networks []netip.Prefix
}

func exactTest(values ...string) *Test {
	t := &Test{kind: Exact, texts: append([]string{}, values...)}
	slices.Sort(t.texts)
	if t.texts = slices.Compact(t.texts); len(t.texts) == 1 {
		t.needle = fold(t.texts[0])
	}
	return t
}

// Match reports whether a value, with its escapes decoded, passes. It does not allocate.
func (t *Test) Match(value []byte) bool {
	text := view(value)
	switch t.kind {
	case Exact:
		_, found := slices.BinarySearch(t.texts, text)
		return found
	case Wildcard:
		return t.matchWildcard(value)
	case Mention:
		return false
	case Comparison:
		return t.matchComparison(value)
	case Network:
		return text == t.texts[0] || t.matchNetwork(value)
	case Likeness:
		return t.matchLikeness(value)
	case wordList:
		return t.matchWords(value)
	case networkList:
		return t.matchNetworks(value)
	case Regex:
		return t.regex.Match(value)
	default:
		return true
	}
}

// Kind returns how the test decides.
func (t *Test) Kind() Kind { return t.kind }

// Operands returns what the test holds a value against; see [Kind]. The caller must not change them.
func (t *Test) Operands() []string { return t.texts }

// Exact returns the only values that pass, sorted, or nil where they cannot be listed.
func (t *Test) Exact() []string {
	if t.kind != Exact {
		return nil
	}
	return t.texts
}

// Needle returns text that every passing value contains once its letter case is folded, or "".
// It is sufficient when containing it is the whole test.
func (t *Test) Needle() (folded string, sufficient bool) {
	return t.needle, t.needle != "" && t.kind == Wildcard && len(t.texts) == 3 && t.texts[0] == "" && t.texts[2] == ""
}

// Numeric reports whether the test is a comparison, which [Test.Interval] can answer.
func (t *Test) Numeric() bool { return t.kind == Comparison }

// Presence reports whether the test is `f:*`, which every value passes.
// The evaluator then skips JSON null, and also looks at the keys under f.
func (t *Test) Presence() bool { return t.kind == Presence }

func (t *Test) matchNetwork(value []byte) bool {
	address, ok := addressOf(value)
	return ok && (t.prefix.Contains(address) || t.prefix.Contains(address.Unmap()))
}

func addressOf(value []byte) (netip.Addr, bool) {
	// The parser allocates its errors, so keep from it what is plainly no address.
	text, _, _ := strings.Cut(view(record.Address(value)), "%")
	if strings.Count(text, ".") != 3 && strings.Count(text, ":") < 2 || strings.Trim(text, "0123456789abcdefABCDEF.:") != "" {
		return netip.Addr{}, false
	}
	address, err := netip.ParseAddr(text)
	return address, err == nil
}

// view reads bytes as a string without copying them. The string must not outlive the call that made it.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
