package pattern

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// maxExceptions keeps the query of a pattern short. A pattern that needs more says too little, and is split up.
const maxExceptions = 32

// Pattern is a group of forms.
type Pattern struct {
	Text  string // with <*> for what varies
	Forms []int  // indexes into the forms that were grouped

	// Of all the forms that were grouped, the pattern's own are exactly those
	// that fit the [Template] of Example and that of none of Except.
	Example string
	Except  []string
}

// Group puts each of some distinct forms into one pattern. The patterns are sorted by their texts,
// and do not depend on the order of the forms.
func Group(forms []string) []Pattern {
	texts := proposeTemplates(forms)
	// A form may fit several templates. It belongs to the one with the most constant text.
	slices.SortFunc(texts, func(a, b string) int {
		if order := cmp.Compare(constantBytes(b), constantBytes(a)); order != 0 {
			return order
		}
		return strings.Compare(a, b)
	})
	texts = slices.Compact(texts)
	index := newIndex(texts)
	members, overlaps := make([][]int, len(texts)), map[int]map[int]bool{}
	var fitting, strays []int
	for i, form := range forms {
		if fitting = index.appendFitting(fitting[:0], 0, form); len(fitting) == 0 {
			strays = append(strays, i)
			continue
		}
		owner := slices.Min(fitting)
		members[owner] = append(members[owner], i)
		for _, other := range fitting {
			if other == owner {
				continue
			}
			if overlaps[other] == nil {
				overlaps[other] = map[int]bool{}
			}
			overlaps[other][owner] = true
		}
	}

	patterns := make([]Pattern, 0, len(texts)+len(strays))
	for i, text := range texts {
		if len(members[i]) == 0 {
			continue
		}
		if len(overlaps[i]) > maxExceptions && !slices.ContainsFunc(members[i], func(form int) bool { return !hasExample(forms[form]) }) {
			strays = append(strays, members[i]...)
			continue
		}
		p := Pattern{Text: text, Forms: members[i], Example: text}
		for _, other := range slices.Sorted(maps.Keys(overlaps[i])) {
			p.Except = append(p.Except, texts[other])
		}
		patterns = append(patterns, p)
	}
	patterns = appendEachAlone(patterns, forms, strays)
	slices.SortFunc(patterns, func(a, b Pattern) int {
		if order := strings.Compare(a.Text, b.Text); order != 0 {
			return order
		}
		return strings.Compare(a.Example, b.Example)
	})
	return patterns
}

func constantBytes(text string) int { return len(text) - len(Variable)*strings.Count(text, Variable) }

// appendEachAlone makes a pattern of each of the chosen forms. Those that differ only in their spaces share one.
func appendEachAlone(patterns []Pattern, forms []string, chosen []int) []Pattern {
	places := make(map[string]int, len(chosen))
	for i, form := range chosen {
		text := forms[form]
		if strings.Contains(text, "  ") || strings.Trim(text, " ") != text {
			text = strings.Join(words(text), " ")
		}
		if at, seen := places[text]; seen {
			patterns[at].Forms = append(patterns[at].Forms, form)
			continue
		}
		places[text], patterns = len(patterns), append(patterns, Pattern{Text: text, Forms: chosen[i : i+1 : i+1], Example: Example(text)})
	}
	return patterns
}

// Example returns a message of a form. Its template fits that form and no other.
func Example(form string) string { return strings.ReplaceAll(form, Variable, "0") }

// hasExample is false for the odd form whose message had a <*> of its own next to a word.
func hasExample(form string) bool {
	return !strings.Contains(form, Variable) || string(Append(nil, []byte(Example(form)))) == form
}
