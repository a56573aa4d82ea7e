package query

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/shardlog/shardlog/engine/entry"
)

// Users matches the entries of any of these users.
func Users(ids ...string) *Node { return Equals(Field{Role: User}, ids...) }

// AtLeast matches the entries of that level or a worse one. With NoLevel it matches all.
func AtLeast(level entry.Level) *Node {
	if level == entry.NoLevel {
		return &Node{Op: And}
	}
	return match(Field{Role: Level}, levelsWhere(func(l entry.Level) bool { return l >= level }))
}

func match(field Field, test *Test) *Node { return &Node{Op: Match, Field: field, Test: test} }

// Negate matches the entries that a query does not.
func Negate(child *Node) *Node { return &Node{Op: Not, Children: []*Node{child}} }

// All matches the entries that every one of the queries does.
func All(queries ...*Node) *Node { return join(And, flatten(And, queries)) }

// Any matches the entries that some one of the queries does.
func Any(queries ...*Node) *Node {
	if len(queries) == 0 {
		return Negate(All())
	}
	return join(Or, mergeExact(flatten(Or, queries)))
}

// Equals matches the entries that have one of these values in a field.
func Equals(field Field, values ...string) *Node { return match(field, exactTest(values...)) }

// Phrase matches the entries that hold a text, in any letter case.
func Phrase(text string) *Node { return match(Field{Role: AnyValue}, substringTest(text)) }

// Has is `field:*`.
func Has(field Field) *Node { return match(field, &Test{kind: Presence}) }

// Compare matches the entries that have a number in a field which is <, <=, > or >= a finite bound.
func Compare(field Field, op string, bound float64) *Node {
	return match(field, &Test{kind: Comparison, order: orderOf(op), bound: bound, texts: []string{strconv.FormatFloat(bound, 'g', -1, 64)}})
}

func flatten(op Op, nodes []*Node) (flat []*Node) {
	for _, node := range nodes {
		if node.Op == op && !node.blank {
			flat = append(flat, node.Children...)
		} else {
			flat = append(flat, node)
		}
	}
	return flat
}

func join(op Op, children []*Node) *Node {
	if len(children) == 1 {
		return children[0]
	}
	return &Node{Op: op, Children: children}
}

// mergeExact makes one test of the alternatives that want plain values of the same field.
func mergeExact(alternatives []*Node) []*Node {
	if len(alternatives) < 2 {
		return alternatives
	}
	type sort struct {
		field  Field
		orText bool
	}
	var merged []*Node
	sets := map[sort]*Node{}
	for _, node := range alternatives {
		if node.Op != Match || node.Test.kind != Exact {
			merged = append(merged, node)
			continue
		}
		set := sets[sort{node.Field, node.OrText != nil}]
		if set == nil {
			set = Equals(node.Field)
			merged, sets[sort{node.Field, node.OrText != nil}] = append(merged, set), set
		}
		set.Test.texts, set.OrText = append(set.Test.texts, node.Test.texts...), append(set.OrText, node.OrText...)
		set.blank, set.hint = set.blank || node.blank, cmp.Or(set.hint, node.hint)
	}
	for _, set := range sets {
		set.Test = exactTest(set.Test.texts...)
	}
	return merged
}

// Rewrite returns the query with what replace returns in place of each Match node.
func (n *Node) Rewrite(replace func(leaf *Node) *Node) *Node {
	if n.Op == Match {
		return replace(n)
	}
	rewritten := *n
	rewritten.Children = make([]*Node, len(n.Children))
	for i, child := range n.Children {
		rewritten.Children[i] = child.Rewrite(replace)
	}
	return &rewritten
}

// KeyUse is a key that a query looks at.
type KeyUse struct {
	Path    string
	OrBelow bool // the keys under it will do too
}

// Reaches reports whether the values at a path are among those looked at.
func (k KeyUse) Reaches(path []byte) bool {
	rest, found := strings.CutPrefix(view(path), k.Path)
	return found && (rest == "" || k.OrBelow && rest[0] == '.')
}

// Keys returns the query's uses of keys, each once.
func (n *Node) Keys() (keys []KeyUse) {
	n.walk(true, func(leaf *Node, _ bool) {
		if key := (KeyUse{leaf.Field.Path, leaf.Test.Presence()}); leaf.Field.Role == Key && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	})
	return keys
}

// Names reports whether the query tests a field.
func (n *Node) Names(field Field) (names bool) {
	n.walk(true, func(leaf *Node, _ bool) { names = names || leaf.Field == field })
	return names
}

// Paths returns the paths of the keys that the query names, each once.
func (n *Node) Paths() (paths []string) {
	for _, key := range n.Keys() {
		if !slices.Contains(paths, key.Path) {
			paths = append(paths, key.Path)
		}
	}
	return paths
}

// Negations returns the parts of the query that stand under a NOT, as one query.
func (n *Node) Negations() *Node {
	if n.Op == Not {
		return n
	}
	all := &Node{Op: And}
	for _, child := range n.Children {
		all.Children = append(all.Children, child.Negations())
	}
	return all
}

// Values returns the texts that the query searches for, other than levels: words, and the values of fields.
func (n *Node) Values() (values []string) {
	n.walk(true, func(leaf *Node, positive bool) {
		if t := leaf.Test; positive && leaf.Field.Role != Level && t.kind == Exact {
			values = append(values, t.texts...)
		} else if positive && t.kind != Exact && t.needle != "" {
			values = append(values, t.needle)
		}
	})
	return values
}

// walk visits the Match nodes. A node is positive unless an odd number of negations stand above it.
func (n *Node) walk(positive bool, visit func(leaf *Node, positive bool)) {
	if n.Op == Match {
		visit(n, positive)
	}
	for _, child := range n.Children {
		child.walk(positive != (n.Op == Not), visit)
	}
}

// HasEmptyValue reports whether the query holds what an unset shell variable leaves behind:
// `""`, `f:""`, `f:` or a lone `*`.
func (n *Node) HasEmptyValue() bool {
	return n.blank || slices.ContainsFunc(n.Children, (*Node).HasEmptyValue)
}

// Masked returns the query with a question mark for each value and each key, either of which may name somebody.
func (n *Node) Masked() string {
	if n.Op == Match {
		return n.maskedTerm()
	}
	terms := make([]string, len(n.Children))
	for i, child := range n.Children {
		switch terms[i] = child.Masked(); {
		case len(child.Children) > 1:
			terms[i] = "(" + terms[i] + ")"
		case terms[i] == "":
			terms[i] = "*"
		}
	}
	switch n.Op {
	case Not:
		return "NOT " + terms[0]
	case Or:
		return strings.Join(terms, " OR ")
	default:
		return strings.Join(terms, " ")
	}
}

func (n *Node) maskedTerm() string {
	name := n.Field.String()
	if n.Field.Role == Key {
		name = "?"
	}
	switch {
	case name == "":
		return "?"
	case n.Test.kind == Presence:
		return name + ":*"
	case n.Test.kind == Regex:
		return name + ":~?"
	case n.Test.kind == Comparison:
		return name + ":" + n.Test.order.String() + "?"
	}
	return name + ":?"
}
