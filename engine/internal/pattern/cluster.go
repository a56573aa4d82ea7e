package pattern

import (
	"encoding/binary"
	"slices"
	"strings"
)

// A cluster is forms that seem to come from one line of code.
type cluster struct {
	words    []string // which every one of the forms fits
	outlines []int32  // of the words, by their numbers in the vocabulary
	hash     uint64   // the sum of hashAt over the outlines, so that one of them can be taken out
	constant int      // how many of the outlines are constant
	joined   bool     // it has more than one form
}

// vocabulary numbers the outlines of words. Number 0 is a bare variable.
type vocabulary struct {
	byWord, byOutline map[string]int32
	outlines          []outlineFacts
}

type outlineFacts struct{ constant, outcome bool }

func (v *vocabulary) number(word string) int32 {
	number, known := v.byWord[word]
	if known {
		return number
	}
	text := outline(word)
	if number, known = v.byOutline[text]; !known {
		number = int32(len(v.outlines))
		v.byOutline[text], v.outlines = number, append(v.outlines, outlineFacts{isConstant(text), tellsOutcome(text)})
	}
	v.byWord[word] = number
	return number
}

// manyForms is more than a program has lines that log. So many are free text, of which few will join.
const manyForms = 10_000

// proposeTemplates clusters forms, and returns the text of each cluster. Of many forms,
// it leaves out those that joined no other: making a template of each would take most of the time.
func proposeTemplates(forms []string) (texts []string) {
	v := &vocabulary{byWord: map[string]int32{}, byOutline: map[string]int32{}}
	v.number(Variable)
	byLength, byOutlines := map[int][]*cluster{}, map[string]*cluster{}
	var key []byte
	many := len(forms) > manyForms
	if many {
		forms = v.mayJoin(forms)
	}
	for _, form := range slices.Sorted(slices.Values(forms)) {
		c := &cluster{words: words(form)}
		c.outlines, key = make([]int32, len(c.words)), key[:0]
		for i, word := range c.words {
			c.outlines[i] = v.number(word)
			c.hash += hashAt(i, c.outlines[i])
			if v.outlines[c.outlines[i]].constant {
				c.constant++
			}
			key = binary.AppendUvarint(key, uint64(c.outlines[i]))
		}
		if c.constant == 0 && isConstant(form) { // a bare path, as an access log's message is, would become one <*>
			texts = append(texts, strings.Join(c.words, " "))
			continue
		}
		if same := byOutlines[string(key)]; same != nil {
			same.absorb(c)
			continue
		}
		byOutlines[string(key)], byLength[len(c.words)] = c, append(byLength[len(c.words)], c)
	}
	for length, clusters := range byLength {
		// One join can bring about another, where two words of a message vary. A few rounds find nearly all.
		for before, round := 0, 0; len(clusters) != before && len(clusters) > 1 && round < 4; round++ {
			before = len(clusters)
			for place := length - 1; place >= 0; place-- {
				clusters = v.joinAt(clusters, place)
			}
		}
		for _, c := range clusters {
			if text := strings.Join(c.words, " "); c.joined || !many || !hasExample(text) {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

// mayJoin returns the forms that share half of their outlines with another, as two that differ in one word do.
func (v *vocabulary) mayJoin(forms []string) (kept []string) {
	halves, seen := make([][2]uint64, len(forms)), make(map[uint64]int32, 2*len(forms))
	var outlines []int32
	for i, form := range forms {
		outlines = outlines[:0]
		for word := range strings.SplitSeq(form, " ") {
			if word != "" {
				outlines = append(outlines, v.number(word))
			}
		}
		halves[i] = [2]uint64{uint64(len(outlines)), ^uint64(len(outlines))}
		for place, outline := range outlines {
			halves[i][place%2] += hashAt(place, outline)
		}
		seen[halves[i][0]]++
		seen[halves[i][1]]++
	}
	for i, form := range forms {
		if seen[halves[i][0]] > 1 || seen[halves[i][1]] > 1 || !hasExample(form) {
			kept = append(kept, form)
		}
	}
	return kept
}

func words(form string) []string {
	return slices.DeleteFunc(strings.Split(form, " "), func(word string) bool { return word == "" })
}

func hashAt(place int, outline int32) uint64 {
	const odd = 0x9e3779b97f4a7c15
	h := (uint64(place)<<32 | uint64(outline) + 1) * odd
	h = (h ^ h>>32) * odd
	return h ^ h>>29
}

func (c *cluster) absorb(other *cluster) {
	c.joined = true
	for i, word := range other.words {
		c.words[i] = generalize(c.words[i], word)
	}
}

// joinAt joins the clusters that differ only in the word at one place, where that word evidently varies.
// Two hashes that collide could only make a worse pattern, never a wrong count.
func (v *vocabulary) joinAt(clusters []*cluster, place int) []*cluster {
	first, alike := make(map[uint64]*cluster, len(clusters)), map[*cluster][]*cluster{}
	for _, c := range clusters {
		rest := c.hash - hashAt(place, c.outlines[place])
		if leader := first[rest]; leader != nil {
			alike[leader] = append(alike[leader], c)
		} else {
			first[rest] = c
		}
	}
	for leader, others := range alike {
		v.join(append([]*cluster{leader}, others...), place)
	}
	return slices.DeleteFunc(clusters, func(c *cluster) bool { return c.words == nil })
}

// join makes one of clusters that are alike but for one place, if that varies. It empties those that it absorbs.
func (v *vocabulary) join(alike []*cluster, place int) {
	const manyValues = 12 // among as many, a word that looks like an outcome is one more value
	facts := func(c *cluster) outlineFacts { return v.outlines[c.outlines[place]] }
	context := alike[0].constant
	if facts(alike[0]).constant {
		context--
	}
	values := slices.DeleteFunc(slices.Clone(alike), func(c *cluster) bool { return facts(c).outcome })
	if !varies(len(values), context, place, slices.ContainsFunc(values, func(c *cluster) bool { return !facts(c).constant })) {
		return
	}
	if len(values) >= manyValues {
		values = alike
	}
	leader := values[0]
	for _, other := range values[1:] {
		leader.absorb(other)
		other.words = nil
	}
	leader.hash += hashAt(place, 0) - hashAt(place, leader.outlines[place])
	leader.outlines[place], leader.constant = 0, context
}

// varies decides whether a place holds a value, from how many different words were seen there, how many
// constant words the messages share, and whether one of those seen is a variable already. The less the
// messages share, the likelier it is that different lines of code wrote them, so the more words it takes.
func varies(different, context, place int, sawVariable bool) bool {
	needed := 3
	switch {
	case context == 0:
		return false
	case context == 1:
		needed = 20
	case context == 2:
		needed = 6
	case sawVariable:
		needed = 2
	}
	if place == 0 && !sawVariable { // the first word is mostly the subject or the verb
		needed *= 2
	}
	return different >= needed
}
