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
	Rare  int64  // the messages that [Grouping.AddRare] added

	// Of all the forms that were grouped, the pattern's own are exactly those
	// that fit the [Template] of Example and that of none of Except.
	Example string
	Except  []string
}

// Group puts each of some distinct forms into one pattern. The patterns are sorted by their texts,
// and do not depend on the order of the forms.
func Group(forms []string) []Pattern { return NewGrouping(forms).Patterns() }

// Grouping is [Group] in steps, for a caller that has more forms than it can hold. It learns
// the patterns from the commonest forms, and then hears of the rare ones one at a time.
type Grouping struct {
	forms  []string
	texts  []string // of the templates. A form that fits several belongs to the first.
	index  *index
	strays []int // the forms that fit none

	// By template:
	members  [][]int
	rare     []int64
	overlaps map[int]map[int]bool // the earlier ones that took a form which fits it

	fitting []int
}

// NewGrouping learns the patterns of some distinct forms.
func NewGrouping(forms []string) *Grouping {
	texts := proposeTemplates(forms)
	slices.SortFunc(texts, func(a, b string) int {
		if order := cmp.Compare(constantBytes(b), constantBytes(a)); order != 0 {
			return order
		}
		return strings.Compare(a, b)
	})
	texts = slices.Compact(texts)
	g := &Grouping{
		forms: forms, texts: texts, index: newIndex(texts),
		members: make([][]int, len(texts)), rare: make([]int64, len(texts)), overlaps: map[int]map[int]bool{},
	}
	for i, form := range forms {
		if owner, found := g.ownerOf(form); found {
			g.members[owner] = append(g.members[owner], i)
		} else {
			g.strays = append(g.strays, i)
		}
	}
	return g
}

// AddRare counts the messages of one more form in the pattern that it fits, if there is one.
func (g *Grouping) AddRare(form []byte, count int64) {
	if owner, found := g.ownerOf(view(form)); found {
		g.rare[owner] += count
	}
}

// ownerOf returns the template that a form belongs to, and notes which others it fits.
func (g *Grouping) ownerOf(form string) (owner int, found bool) {
	if g.fitting = g.index.appendFitting(g.fitting[:0], form); len(g.fitting) == 0 {
		return 0, false
	}
	owner = slices.Min(g.fitting)
	for _, other := range g.fitting {
		if other == owner {
			continue
		}
		if g.overlaps[other] == nil {
			g.overlaps[other] = map[int]bool{}
		}
		g.overlaps[other][owner] = true
	}
	return owner, true
}

// Patterns returns the patterns, sorted by their texts.
func (g *Grouping) Patterns() []Pattern {
	patterns, strays := make([]Pattern, 0, len(g.texts)+len(g.strays)), slices.Clone(g.strays)
	lacksExample := func(form int) bool { return !hasExample(g.forms[form]) }
	for i, text := range g.texts {
		switch {
		case len(g.members[i]) == 0:
		case len(g.overlaps[i]) > maxExceptions && !slices.ContainsFunc(g.members[i], lacksExample):
			strays = append(strays, g.members[i]...)
		default:
			p := Pattern{Text: text, Forms: g.members[i], Rare: g.rare[i], Example: text}
			for _, other := range slices.Sorted(maps.Keys(g.overlaps[i])) {
				p.Except = append(p.Except, g.texts[other])
			}
			patterns = append(patterns, p)
		}
	}
	patterns = appendEachAlone(patterns, g.forms, strays)
	slices.SortFunc(patterns, func(a, b Pattern) int {
		return cmp.Or(strings.Compare(a.Text, b.Text), strings.Compare(a.Example, b.Example))
	})
	return patterns
}

func constantBytes(text string) int { return len(text) - len(Variable)*strings.Count(text, Variable) }

// appendEachAlone makes a pattern of each of the chosen forms. Those that differ only in their spaces share one.
func appendEachAlone(patterns []Pattern, forms []string, chosen []int) []Pattern {
	places := make(map[string]int, len(chosen))
	for i, form := range chosen {
		text := tidy(forms[form])
		if at, seen := places[text]; seen {
			patterns[at].Forms = append(patterns[at].Forms, form)
			continue
		}
		places[text], patterns = len(patterns), append(patterns, Pattern{Text: text, Forms: chosen[i : i+1 : i+1], Example: Example(text)})
	}
	return patterns
}

// tidy returns a form with one space between its words, and none around them.
func tidy(form string) string {
	untidy := strings.Trim(form, " ") != form
	for i := 1; i < len(form) && !untidy; i++ { // strings.Contains would stop at every space
		untidy = (form[i-1]^' ')|(form[i]^' ') == 0
	}
	if untidy {
		return strings.Join(words(form), " ")
	}
	return form
}

// Example returns a message of a form. Its template fits that form and no other.
func Example(form string) string { return strings.ReplaceAll(form, Variable, "0") }

// hasExample is false for the odd form whose message had a <*> of its own next to a word.
func hasExample(form string) bool {
	return !strings.Contains(form, Variable) || string(Append(nil, []byte(Example(form)))) == form
}
