package compare

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/internal/pattern"
	"github.com/shardlog/shardlog/engine/query"
)

// The most findings of one field, and of messages.
const maxPerField, maxPatterns = 3, 25

// A clue is a finding with what its rank depends on.
type clue struct {
	Finding
	topic    topic
	evidence float64 // see [difference]
	novelty  float64 // of a new pattern: from 1, where the baseline has no one-off messages, down to 0
}

func (c *comparison) findClues(ctx context.Context) ([]clue, error) {
	axes, err := c.survey(ctx, c.matches)
	if err != nil {
		return nil, err
	}
	terms, err := c.matches.filter.Tree()
	if err != nil {
		return nil, err
	}
	if c.against == Rest { // that the matches pass their own query is no news
		axes = slices.DeleteFunc(axes, func(a *axis) bool { return a.measure != messageForms && a.isNamedIn(terms) })
	}
	if err := c.count(ctx, axes, c.matches, c.others); err != nil {
		return nil, err
	}
	var clues []clue
	for _, a := range axes {
		switch {
		case a.measure == messageForms && !a.wide:
			clues = append(clues, c.patternClues(c.table(a))...)
		case a.by == byMagnitude:
			clues = append(clues, numberClues(a, c.table(a))...)
		default:
			clues = append(clues, valueClues(a, c.table(a))...)
		}
	}
	if c.against == Rest {
		words := terms.Values()
		return slices.DeleteFunc(clues, func(found clue) bool { return found.fell() || found.repeats(words) }), nil
	}
	// What kept its count lost its share only because the rest grew.
	clues = slices.DeleteFunc(clues, func(found clue) bool { return found.fell() && found.Count >= found.BaselineCount })
	if err := c.preferEarliest(ctx, clues); err != nil {
		return nil, err
	}
	return c.explainSymptom(ctx, clues)
}

// preferEarliest ranks the rare new patterns by when they first appeared, since a cause comes before its effects.
func (c *comparison) preferEarliest(ctx context.Context, clues []clue) error {
	const mostPatterns, mostEntries, step = 40, 1000, 0.01
	var waiting []*clue
	var terms []*query.Node
	for i := range clues {
		if clues[i].topic == aboutRareMessages {
			waiting = append(waiting, &clues[i])
		}
	}
	if len(waiting) < 2 || len(waiting) > mostPatterns {
		return nil
	}
	for _, found := range waiting {
		term, err := query.Parse(found.Query)
		if err != nil {
			return err
		}
		terms = append(terms, term)
	}
	request := engine.Request{Filter: c.matches.filter.And(query.Any(terms...)), OldestFirst: true, Limit: mostEntries}
	for e, err := range c.source.Entries(ctx, request) {
		if c.failed(err) {
			return err
		}
		still := slices.DeleteFunc(slices.Clone(waiting), func(found *clue) bool { return pattern.Compile(found.Value).Match([]byte(e.Message)) })
		if len(still) < len(waiting) {
			for _, later := range still {
				later.novelty *= 1 - step
			}
		}
		if waiting = still; len(waiting) == 0 {
			break
		}
	}
	return nil
}

// fell reports whether the matches have less of something.
func (f Finding) fell() bool { return f.Change == Less || f.Change == Gone }

// repeats reports whether a field's value is in the matches only because the query searched for it.
func (f Finding) repeats(words []string) bool {
	return f.BaselineCount == 0 && f.Field != PatternField &&
		slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(f.Value), word) })
}

func (c *comparison) baselineTotal() int64 {
	if c.against == Rest {
		return max(c.others.total-c.matches.total, 0)
	}
	return c.others.total
}

// table sets the two sides' counts of an axis beside each other.
func (c *comparison) table(a *axis) table {
	own, others := c.matches.countsOf(a), c.others.countsOf(a)
	t := table{total: pair{c.matches.total, c.baselineTotal()}, overTime: c.against == Previous}
	for value, count := range own {
		baseline := others[value]
		if c.against == Rest {
			baseline = max(baseline-count, 0)
		}
		t.rows = append(t.rows, row{value: value, pair: pair{count, baseline}})
	}
	for value, count := range others {
		if own[value] == 0 {
			t.rows = append(t.rows, row{value: value, pair: pair{0, count}})
		}
	}
	return t
}

func (d difference) finding(field, value, query string) Finding {
	f := Finding{Field: field, Value: value, Count: d.matches, BaselineCount: d.baseline, Query: query, Change: Less}
	switch {
	case d.baseline == 0:
		f.Change = New
	case d.matches == 0:
		f.Change = Gone
	case d.rose:
		f.Change = More
	}
	return f
}

func valueClues(a *axis, t table) (clues []clue) {
	name := a.field
	if a.measure == messageForms {
		name = PatternField
	}
	if a.wide {
		t.unlisted = true
	} else {
		t.addLacking()
	}
	for _, d := range t.differences(maxPerField, true) {
		switch {
		case d.lacking && !d.rose:
			d.pair, d.rose = t.total.minus(d.pair), true
			clues = append(clues, clue{Finding: d.finding(a.field, "*", a.field+":*"), topic: aboutOutcome, evidence: d.evidence})
		case !d.lacking && (!a.wide || d.rose && isHeavy(d.matches, t.total.matches)):
			clues = append(clues, clue{Finding: d.finding(name, d.value, a.term(d.value)), topic: a.topic, evidence: d.evidence})
		}
	}
	return clues
}

func numberClues(a *axis, t table) []clue {
	d, found := t.shift()
	if !found {
		return nil
	}
	bound, change := ">="+d.value, Higher
	if !d.rose {
		bound, change = "<"+d.value, Lower
	}
	f := d.finding(a.field, bound, a.field+":"+bound)
	f.Change = change
	return []clue{{Finding: f, topic: aboutNumbers, evidence: d.evidence}}
}

// patternClues groups the forms of both sides together, so that a pattern is the same on each.
func (c *comparison) patternClues(forms table) (clues []clue) {
	texts := make([]string, len(forms.rows))
	for i, form := range forms.rows {
		texts[i] = form.value
	}
	patterns, t := pattern.Group(texts), table{total: forms.total, unlisted: true, overTime: forms.overTime}
	oneOffs := 0.0
	for i, p := range patterns {
		var variants table
		for _, form := range p.Forms {
			variants.rows, variants.total = append(variants.rows, forms.rows[form]), variants.total.plus(forms.rows[form].pair)
		}
		t.rows = append(t.rows, row{value: p.Text, index: i, pair: variants.total})
		if variants.total.baseline == 1 {
			oneOffs++
		}
		if len(p.Forms) == 1 {
			continue
		}
		// The word that varies in a pattern, such as a host's name, may be all that changed.
		for _, d := range variants.differences(1, true) {
			clues = append(clues, clue{Finding: d.finding(PatternField, d.value, query.Like(pattern.Example(d.value))), topic: aboutVariants, evidence: d.evidence})
		}
	}

	evidence := map[int]difference{}
	for _, d := range t.differences(maxPatterns, false) {
		evidence[d.index] = d
	}
	// One new line can be the cause, though no test would pass it. How much it means depends on how many
	// new patterns are to be expected anyway, which the baseline's one-off patterns tell (Good and Turing).
	novelty := 1 / (1 + math.Log1p(oneOffs*float64(t.total.matches)/float64(max(t.total.baseline, 1))))
	for _, r := range t.rows {
		if _, passed := evidence[r.index]; !passed && (r.baseline == 0 && c.against == Previous || t.total.matches == 0) {
			evidence[r.index] = difference{row: r}
		}
	}
	for _, i := range slices.Sorted(maps.Keys(evidence)) {
		d, p := evidence[i], patterns[i]
		found := clue{Finding: d.finding(PatternField, p.Text, query.Like(p.Example, p.Except...)), topic: aboutMessages, evidence: d.evidence}
		if found.Change == New && c.against == Previous {
			if found.topic, found.novelty = aboutNewMessages, novelty; d.evidence == 0 {
				found.topic = aboutRareMessages
			}
		}
		clues = append(clues, found)
	}
	return clues
}

// explainSymptom adds where the clearest symptom grew. A route that became slow, or a host that began
// to fail, has the same share of the entries as before, and stands out only among the slow or failed ones.
func (c *comparison) explainSymptom(ctx context.Context, clues []clue) ([]clue, error) {
	var symptom clue
	for _, found := range clues {
		if found.topic != aboutCircumstances && !found.fell() && found.evidence > symptom.evidence {
			symptom = found
		}
	}
	if symptom.Count < minCount {
		return clues, nil
	}
	term, err := query.Parse(symptom.Query)
	if err != nil {
		return nil, err
	}
	now, before := newSide(c.matches.filter.And(term)), newSide(c.others.filter.And(term))
	axes, err := c.survey(ctx, now)
	if err != nil {
		return nil, err
	}
	axes = slices.DeleteFunc(axes, func(a *axis) bool { return a.topic != aboutCircumstances || a.field == symptom.Field })
	if err := c.count(ctx, axes, now, before, c.matches); err != nil {
		return nil, err
	}

	// If the symptom grew alike everywhere, each value has what it had, and its share of the growth.
	scale := float64(c.matches.total) / float64(max(c.others.total, 1))
	scale = min(scale, float64(now.total)/float64(max(before.total, 1)))
	growth := (float64(now.total) - scale*float64(before.total)) / float64(c.matches.total)
	for _, a := range axes {
		t := table{total: pair{now.total, now.total}}
		for value, all := range c.matches.countsOf(a) {
			expected := scale*float64(before.countsOf(a)[value]) + growth*float64(all)
			t.rows = append(t.rows, row{value: value, pair: pair{now.countsOf(a)[value], int64(math.Ceil(expected))}})
		}
		for _, found := range valueClues(a, t) {
			known := slices.IndexFunc(clues, func(other clue) bool { return other.Query == found.Query })
			switch {
			case found.fell() || found.topic != aboutCircumstances:
			case known >= 0 && !clues[known].fell():
				clues[known].evidence += found.evidence
			default:
				found.BaselineCount, found.Change = before.countsOf(a)[found.Value], More
				found.Among, found.Query = symptom.Query, symptom.Query+" "+found.Query
				clues = append(clues, found)
			}
		}
	}
	return clues, nil
}
