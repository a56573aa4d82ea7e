package query

import (
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/shardlog/shardlog/engine/entry"
)

// String returns text that [Parse] reads as a query with the same matches. Only a test
// of mentions has no spelling: it is shown as a search for its ids.
func (n *Node) String() string {
	if n.Op == And && len(n.Children) == 0 && !n.blank {
		return ""
	}
	text, _ := n.print()
	return text
}

// print also returns the loosest operator that stands outside parentheses: Or, And, or else Match.
func (n *Node) print() (text string, loosest Op) {
	switch {
	case n.Op == Match:
		return n.printMatch()
	case n.Op == Not:
		return "NOT " + n.Children[0].printUnder(Not), Match
	case len(n.Children) == 1:
		return n.Children[0].print()
	case len(n.Children) == 0 && n.Op == And:
		return "*", Match
	case len(n.Children) == 0:
		return "NOT *", Match
	case n.Op == Or && slices.ContainsFunc(n.Children, (*Node).lacksSpelling):
		// Parse would join what they become with the other alternatives.
		children := make([]*Node, len(n.Children))
		for i, child := range n.Children {
			children[i] = child.spelledOut()
		}
		return Any(children...).print()
	}
	terms := make([]string, len(n.Children))
	for i, child := range n.Children {
		terms[i] = child.printUnder(n.Op)
	}
	if n.Op == Or {
		return strings.Join(terms, " OR "), Or
	}
	return strings.Join(terms, " "), And
}

func (n *Node) printUnder(op Op) string {
	text, loosest := n.print()
	if loosest == Or && op != Or || loosest == And && op == Not {
		return "(" + text + ")"
	}
	return text
}

func (n *Node) printMatch() (text string, loosest Op) {
	switch {
	case n.word != "" && standsAlone(n.word):
		return n.word, Match
	case n.OrText == nil:
		return n.printTest(), Match
	case n.lacksSpelling():
		return n.spelledOut().print()
	case len(n.OrText) > 1:
		return strings.Join(n.OrText, " OR "), Or
	}
	return n.OrText[0], Match
}

// lacksSpelling reports a test that also matches as text, and cannot be written as it was typed.
func (n *Node) lacksSpelling() bool {
	return slices.ContainsFunc(n.OrText, func(text string) bool { return !standsAlone(text) })
}

// spelledOut returns such a test as two: of the field, and of the text where the field is lacking.
func (n *Node) spelledOut() *Node {
	if !n.lacksSpelling() {
		return n
	}
	return Any(n.FieldsOnly(), All(Lacks(n.Field), n.AsText()))
}

// standsAlone reports whether a term means what it did wherever it is put. One that opens a parenthesis does not.
func standsAlone(term string) bool {
	node, err := Parse("( " + term + " )")
	return err == nil && (node.word == term || slices.Equal(node.OrText, []string{term}))
}

func (n *Node) printTest() string {
	t, name, op := n.Test, n.Field.String(), ":"
	var value string
	switch t.kind {
	case Exact:
		if bound, found := n.levelBound(); found {
			return "level:" + bound
		} else if len(t.texts) == 0 {
			return "NOT *"
		}
		values := make([]string, len(t.texts))
		for i, text := range t.texts {
			values[i] = printValue(text)
		}
		value = strings.Join(values, " OR ")
	case Wildcard:
		if last := len(t.texts) - 1; (name == "" || n.Field.Role == Message) && t.texts[0]+t.texts[last] == "" {
			return strings.TrimPrefix(name+":"+printQuotedRuns(t.texts[1:last]), ":")
		}
		if value = strings.Join(t.texts, "*"); !isPlain(strings.Join(t.texts, "")) {
			value = printQuotedRuns(t.texts)
		}
	case Mention:
		return "(" + (&Node{OrText: t.texts}).AsText().String() + ")"
	case Comparison:
		value = t.order.String() + t.texts[0]
	case Network:
		value = t.texts[0]
	case Likeness:
		value = "~~" + strconv.Quote(t.texts[0])
	case Regex:
		value = "~" + quoteRegex(t.texts[0])
	case Presence:
		value = "*"
	}
	if name == "" {
		return value
	}
	if n.Field.Role == Message && (t.kind == Exact || t.kind == Wildcard || t.kind == Network) {
		op = "="
	}
	// In parentheses, a value is never taken for pasted text.
	if t.kind == Exact && len(t.texts) > 1 || n.couldBeText() && name[0] != '"' || isPasted(name, op+value) {
		value = "(" + value + ")"
	}
	return name + op + value
}

// levelBound returns the comparison, such as >=warn, that passes just the levels of an exact test.
func (n *Node) levelBound() (bound string, found bool) {
	if n.Field.Role != Level || len(n.Test.texts) == 1 {
		return "", false
	}
	if len(n.Test.texts) == 0 {
		return ">fatal", true
	}
	for _, op := range []string{">=", "<="} {
		for level := entry.Trace; level <= entry.Fatal; level++ {
			if slices.Equal(levelsFrom(op, level).texts, n.Test.texts) {
				return op + level.String(), true
			}
		}
	}
	return "", false
}

func printValue(text string) string {
	if isPlain(text) {
		return text
	}
	return strconv.Quote(text)
}

// isPlain reports whether text needs no quotes as a value, not even in a set.
func isPlain(text string) bool {
	return text != "" && text[0] != '-' && !strings.ContainsFunc(text, needsQuotes) && !isPrefix(text) &&
		!slices.Contains([]string{"AND", "OR", "NOT"}, text)
}

func printQuotedRuns(runs []string) string {
	quoted := []string{`""`}
	for i, run := range runs {
		quoted = append(quoted[:i], strconv.Quote(run))
	}
	return strings.Join(quoted, "*")
}

// quoteRegex leaves the escapes to RE2. An expression that holds a bare quote is first spelled afresh.
func quoteRegex(expression string) string {
	quoted := `"` + expression + `"`
	if tree, err := syntax.Parse(expression, syntax.Perl); err == nil && quotedLength(quoted) != len(quoted) {
		return `"` + strings.ReplaceAll(tree.String(), `"`, `\"`) + `"`
	}
	return quoted
}
