package query

import (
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
// Only a store can tell, by having the field or not.
func (n *Node) couldBeText() bool {
	return n.Op == Match && n.Field.Role == Key && (n.Test.kind == exact || n.Test.kind == wildcard)
}

// Spellings returns those of the query's tests of a key that could as well be text, as they were typed.
func (n *Node) Spellings(path string) (spellings []string) {
	n.walk(true, func(leaf *Node, _ bool) {
		if leaf.Field.Path == path {
			spellings = append(spellings, leaf.spellings...)
		}
	})
	return spellings
}

// OrText returns the query with its tests of these keys widened to also find their own spelling in any value.
func (n *Node) OrText(paths []string) *Node {
	if len(n.spellings) > 0 && slices.Contains(paths, n.Field.Path) {
		either := []*Node{n}
		for _, spelling := range n.spellings {
			either = append(either, match(Field{Role: AnyValue}, substringTest(spelling)))
		}
		return join(Or, either)
	}
	widened := *n
	widened.Children = make([]*Node, len(n.Children))
	for i, child := range n.Children {
		widened.Children[i] = child.OrText(paths)
	}
	return &widened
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
		advice = op + " compares plain numbers; for times, use --since and --until"
	default:
		return ""
	}
	return fmt.Sprintf("%q is read as text: %s", word, advice)
}
