package query

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// Text out of a log may look like a field's test, and a mistyped test like text. This file tells them apart.

// isPasted reports whether a word that starts like a condition is really text out of a log.
func isPasted(name, after string) bool {
	op := operator(after)
	value := after[len(op):]
	switch {
	case value == "": // Error: boom
		return true
	case comparison(op) != "": // List<String>
		_, isNumber := Number([]byte(strings.Trim(value, `"`)))
		return !isNumber && ParseField(name).Role != Level
	case op != ":":
		return false
	case strings.HasPrefix(value, "//"): // https://example.com
		return true
	case len(name) == 1 && value[0] == '\\': // C:\Users
		return true
	case len(name) == 4 && isNetwork(name+after) || isHardwareAddress(name+after): // fe80::1
		return true
	}
	return value[0] == ':' && !isNetwork(value) // std::vector, but not ip:::1
}

func isNetwork(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil || isPrefix(text)
}

func isPrefix(text string) bool {
	_, err := netip.ParsePrefix(text)
	return err == nil
}

func isHardwareAddress(text string) bool {
	const colons = 5
	return strings.Count(text, ":") >= colons && strings.Trim(text, "0123456789abcdefABCDEF:") == ""
}

// couldBeText reports whether a condition could as well be text, as main.go:91 and retries=3 could.
func (n *Node) couldBeText() bool {
	return n.Op == Match && n.Field.Role == Key && (n.Test.kind == Exact || n.Test.kind == Wildcard)
}

// Spellings returns those of the query's tests of a key that could as well be text, as they were typed.
func (n *Node) Spellings(path string) (spellings []string) {
	n.walk(true, func(leaf *Node, _ bool) {
		if leaf.Field.Path == path {
			spellings = append(spellings, leaf.OrText...)
		}
	})
	return spellings
}

// AsText returns the search that a Match node makes of an entry which lacks its key; see [Node.OrText].
func (n *Node) AsText() *Node {
	if n.asText != nil {
		return n.asText
	}
	phrases := make([]*Node, len(n.OrText))
	for i, text := range n.OrText {
		phrases[i] = Phrase(text)
	}
	return Any(phrases...)
}

// FieldsOnly returns the query with tests of keys that never match as text.
func (n *Node) FieldsOnly() *Node {
	return n.Rewrite(func(leaf *Node) *Node {
		strict := *leaf
		strict.OrText = nil
		return &strict
	})
}

// Hint says what may have been meant by a query that finds nothing, or is "".
func (n *Node) Hint() (hint string) {
	n.walk(true, func(leaf *Node, _ bool) { hint = cmp.Or(hint, leaf.doubt, leaf.hint) })
	return hint
}

// hintOf describes unquoted text that other languages read as syntax, for [Node.Hint]. A word has the field AnyValue.
func hintOf(field Field, text string) string {
	choices := strings.FieldsFunc(text, func(r rune) bool { return r == '|' })
	switch name := field.String(); {
	case len(text) == len("5xx") && isDigits(text[:1]) && strings.EqualFold(text[1:], "xx"):
		return fmt.Sprintf("%q is read as it stands: for that class of codes, write %s:%c*", text, cmp.Or(name, "status"), text[0])
	case !strings.Contains(text, "|") || len(choices) == 0:
		return ""
	case len(choices) == 1 || slices.Contains(stageNames[:], choices[len(choices)-1]):
		return fmt.Sprintf("%q is read as text: the bar before a stage has a space on each side", text)
	case name == "":
		return fmt.Sprintf("%q is read as text: for either, write %s", text, strings.Join(choices, " OR "))
	default:
		return fmt.Sprintf("%q is read as one value: for either, write %s:(%s)", text, name, strings.Join(choices, " OR "))
	}
}

// Doubt describes the first word that is searched for as text, although it looks meant as
// syntax. It is "" if there is none. Under NOT, such a word matches nearly everything.
func (n *Node) Doubt() (doubt string) {
	n.walk(true, func(leaf *Node, _ bool) {
		if doubt == "" {
			doubt = leaf.doubt
		}
	})
	return doubt
}

// doubtOf describes a word, which starts with name, for [Node.Doubt].
func doubtOf(word, name string) string {
	var advice string
	after := word[len(name):]
	switch op := operator(after); {
	case slices.Contains([]string{"and", "or", "not", "&&", "||"}, strings.ToLower(word)):
		advice = "the operators are AND, OR and NOT"
	case op != "" && op == after, name == "" && op != "" && op != ":":
		advice = "a field's test has no spaces, as in status:500 or took>250"
	case comparison(op) != "":
		advice = op + " compares plain numbers, and durations such as 250ms; for times, use --since and --until"
	default:
		return ""
	}
	return fmt.Sprintf("%q is read as text: %s", word, advice)
}
