package query

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unsafe"

	"github.com/shardlog/shardlog/engine/internal/pattern"
	"github.com/shardlog/shardlog/engine/record"
)

type kind uint8

const (
	exact    kind = iota // texts are the values, sorted
	wildcard             // texts are the lower-case runs between the stars
	mention              // texts are the ids
	compare              // texts[0] spells bound
	network              // texts[0] spells prefix
	likeness             // texts[0] is the example
	regex
	presence
)

// Test decides whether one value passes. It is safe for concurrent use.
//
// Match is the definition. The other methods tell an evaluator what it may assume, so that it can call Match less.
type Test struct {
	kind   kind
	texts  []string
	needle string
	order  order
	bound  float64
	prefix netip.Prefix
	regex  *regexp.Regexp

	template  *pattern.Template // of texts[0]
	unescaped []string          // of a mention: the run of each id that no escape hides
}

func exactTest(values ...string) *Test {
	t := &Test{kind: exact, texts: append([]string{}, values...)}
	slices.Sort(t.texts)
	if t.texts = slices.Compact(t.texts); len(t.texts) == 1 {
		t.needle = strings.ToLower(t.texts[0])
	}
	return t
}

// Match reports whether a value, with its escapes decoded, passes. Only a search for mentions may allocate.
func (t *Test) Match(value []byte) bool {
	text := view(value)
	switch t.kind {
	case exact:
		_, found := slices.BinarySearch(t.texts, text)
		return found
	case wildcard:
		return t.matchWildcard(value)
	case mention:
		return t.matchMention(value)
	case compare:
		return t.matchComparison(value)
	case network:
		return text == t.texts[0] || t.matchNetwork(value)
	case likeness:
		return t.matchLikeness(value)
	case regex:
		return t.regex.Match(value)
	default:
		return true
	}
}

// Exact returns the only values that pass, sorted, or nil where they cannot be listed.
func (t *Test) Exact() []string {
	if t.kind != exact {
		return nil
	}
	return t.texts
}

// Needle returns text that every passing value contains once it is in lower case, or "".
// It is sufficient when containing it is the whole test.
func (t *Test) Needle() (lower string, sufficient bool) {
	return t.needle, t.needle != "" && t.kind == wildcard && len(t.texts) == 3 && t.texts[0] == "" && t.texts[2] == ""
}

// Numeric reports whether the test is a comparison, which [Test.Interval] can answer.
func (t *Test) Numeric() bool { return t.kind == compare }

// Presence reports whether the test is `f:*`, which every value passes.
// The evaluator then skips JSON null, and also looks at the keys under f.
func (t *Test) Presence() bool { return t.kind == presence }

func (t *Test) matchNetwork(value []byte) bool {
	// The parser allocates its errors, so keep from it what is plainly no address.
	text, _, _ := strings.Cut(view(record.Address(value)), "%")
	if strings.Count(text, ".") != 3 && strings.Count(text, ":") < 2 || strings.Trim(text, "0123456789abcdefABCDEF.:") != "" {
		return false
	}
	address, err := netip.ParseAddr(text)
	return err == nil && (t.prefix.Contains(address) || t.prefix.Contains(address.Unmap()))
}

// view reads bytes as a string without copying them. The string must not outlive the call that made it.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
