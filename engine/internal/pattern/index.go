package pattern

import (
	"slices"
	"strings"
)

// index finds all the templates that a form fits, without trying each. It is a tree with a word on each edge.
// Its nodes are numbers, and the root is 0.
type index struct {
	plain     map[string][]int    // the templates without a variable, which are most of those of free text, by their texts
	constant  map[edge]int32      // by the whole word
	variable  map[edge][]globEdge // by the text before the word's first variable
	prefixes  map[int32][]int     // the lengths of those texts, for each node that has any
	templates map[int32][]int     // that end at a node
	nodes     int32
}

type edge struct {
	from int32
	text string
}

type globEdge struct {
	word glob
	to   int32
}

func newIndex(texts []string) *index {
	x := &index{
		plain:    make(map[string][]int, len(texts)),
		constant: map[edge]int32{}, variable: map[edge][]globEdge{}, prefixes: map[int32][]int{}, templates: map[int32][]int{},
	}
	for i, text := range texts {
		if !strings.Contains(text, Variable) {
			form := tidy(string(Append(nil, []byte(text))))
			x.plain[form] = append(x.plain[form], i)
			continue
		}
		var node int32
		for _, word := range Compile(text).words {
			node = x.child(node, word)
		}
		x.templates[node] = append(x.templates[node], i)
	}
	return x
}

// child returns the node that a word leads to, and adds it if need be.
func (x *index) child(node int32, word glob) int32 {
	key := edge{node, word[0]}
	if len(word) == 1 {
		if x.constant[key] == 0 {
			x.nodes++
			x.constant[key] = x.nodes
		}
		return x.constant[key]
	}
	for _, known := range x.variable[key] {
		if slices.Equal(known.word, word) {
			return known.to
		}
	}
	if !slices.Contains(x.prefixes[node], len(word[0])) {
		x.prefixes[node] = append(x.prefixes[node], len(word[0]))
	}
	x.nodes++
	x.variable[key] = append(x.variable[key], globEdge{word, x.nodes})
	return x.nodes
}

// appendFitting appends the templates that a form fits.
func (x *index) appendFitting(found []int, form string) []int {
	return x.appendBelow(append(found, x.plain[tidy(form)]...), 0, form)
}

// appendBelow appends the templates below a node that the remaining words of a form fit.
func (x *index) appendBelow(found []int, node int32, words string) []int {
	word, rest, _ := strings.Cut(strings.TrimLeft(words, " "), " ")
	if word == "" {
		return append(found, x.templates[node]...)
	}
	if next, ok := x.constant[edge{node, word}]; ok {
		found = x.appendBelow(found, next, rest)
	}
	for _, length := range x.prefixes[node] {
		if length > len(word) {
			continue
		}
		for _, next := range x.variable[edge{node, word[:length]}] {
			if next.word.fits(word, 0, nil) {
				found = x.appendBelow(found, next.to, rest)
			}
		}
	}
	return found
}
