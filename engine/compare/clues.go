package compare

import (
	"context"
	"slices"
	"strings"
)

// The most findings of one field, and of messages.
const maxPerField, maxPatterns = 3, 25

// A clue is a finding with what its rank depends on.
type clue struct {
	Finding
	topic    topic
	evidence float64 // see [difference]
	novelty  float64 // of a new pattern: from 1, where it cannot be a one-off message, down to 0
	score    float64 // set by rank
	choices  int     // how many values its field has
	faint    bool    // it failed its test and is not listed, though it may be clear in a part of the entries
}

func (c *comparison) findClues(ctx context.Context) ([]clue, error) {
	axes, err := c.survey(ctx, c.matches)
	if err != nil {
		return nil, err
	}
	if c.against == Rest { // that the matches pass their own query is no news
		axes = slices.DeleteFunc(axes, func(a *axis) bool { return a.measure != messageForms && a.isNamedIn(c.conditions) })
	} else if axes, err = c.addFormerFields(ctx, axes); err != nil {
		return nil, err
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
		words := c.conditions.Values()
		return slices.DeleteFunc(clues, func(found clue) bool { return found.faint || found.fell() || found.repeats(words) }), nil
	}
	// What hardly changed in number lost its share only because the rest grew.
	clues = slices.DeleteFunc(clues, func(found clue) bool {
		return found.fell() && minOddsRatio*float64(found.Count) > float64(found.BaselineCount)
	})
	if err := c.weighByTime(ctx, clues); err != nil {
		return nil, err
	}
	clues, err = c.traceSymptoms(ctx, clues)
	return slices.DeleteFunc(clues, func(found clue) bool { return found.faint }), err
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
			clues = append(clues, clue{Finding: d.finding(name, d.value, a.term(d.value)), topic: a.topic, evidence: d.evidence, choices: len(t.rows)})
		}
	}
	return clues
}

func numberClues(a *axis, t table) []clue {
	d := t.shift()
	if d.evidence < faintEvidence/2 {
		return nil
	}
	bound, change := ">="+d.value, Higher
	if !d.rose {
		bound, change = "<"+d.value, Lower
	}
	f := d.finding(a.field, bound, a.field+":"+bound)
	f.Change = change
	found := clue{Finding: f, topic: aboutNumbers, evidence: d.evidence, faint: d.evidence < needed(int64(len(t.rows)))}
	if a.topic == aboutGauges { // its readings are no independent trials, so the test overrates them
		found.topic, found.evidence = aboutGauges, min(d.evidence, minEvidence)
	}
	return []clue{found}
}
