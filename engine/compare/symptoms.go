package compare

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/query"
)

// mostNumbers is how many numbers that moved are traced, each at the cost of a scan.
const mostNumbers = 2

// traceSymptoms adds where the symptoms grew. A route that became slow, or a host that began to
// fail, has the same share of the entries as before, and stands out only among the slow or failed ones.
func (c *comparison) traceSymptoms(ctx context.Context, clues []clue) ([]clue, error) {
	for _, symptom := range symptomsOf(clues) {
		causes, err := c.trace(ctx, symptom)
		if err != nil {
			return nil, err
		}
		for _, cause := range causes {
			known := slices.IndexFunc(clues, func(other clue) bool {
				return other.Field == cause.Field && other.Value == cause.Value && !other.fell()
			})
			switch {
			case known < 0:
				clues = append(clues, cause)
			case clues[known].Among == "":
				clues[known].evidence += cause.evidence
			}
		}
	}
	return clues, nil
}

// symptomsOf returns the clearest outcome and the numbers that moved most, the clearest first. Where no outcome
// grew, the errors stand in for one, since a small part of a system can fail and hardly add to them.
func symptomsOf(clues []clue) (symptoms []clue) {
	outcomes, numbers := 0, 0
	for _, found := range slices.SortedStableFunc(slices.Values(clues), func(a, b clue) int { return cmp.Compare(b.evidence, a.evidence) }) {
		switch {
		case found.fell() || found.Count < minCount:
		case found.topic == aboutCircumstances, found.topic == aboutGauges, found.topic == aboutRareMessages:
		case found.topic == aboutNumbers:
			if numbers++; numbers <= mostNumbers {
				symptoms = append(symptoms, found)
			}
		default:
			if outcomes++; outcomes == 1 {
				symptoms = append(symptoms, found)
			}
		}
	}
	if outcomes == 0 {
		symptoms = append(symptoms, clue{Finding: Finding{Field: "level", Query: query.AtLeast(entry.Error).String()}, faint: true})
	}
	return symptoms
}

// trace returns the circumstances in which a symptom grew more than elsewhere.
func (c *comparison) trace(ctx context.Context, symptom clue) (causes []clue, _ error) {
	term, err := query.Parse(symptom.Query)
	if err != nil {
		return nil, err
	}
	s := spread{all: c.matches, now: newSide(c.matches.filter.And(term)), before: newSide(c.others.filter.And(term))}
	axes, err := c.survey(ctx, s.now)
	if err != nil {
		return nil, err
	}
	for _, a := range axes {
		if a.measure == messageForms && symptom.Field != PatternField { // a message may say where, as an access log's path does
			a.topic = aboutCircumstances
		}
	}
	axes = slices.DeleteFunc(axes, func(a *axis) bool {
		return a.topic != aboutCircumstances || a.field == symptom.Field || a.measure == messageForms && len(a.heavy) == 0
	})
	if symptom.faint { // it is mostly chance, and not worth a scan of every field
		axes = slices.DeleteFunc(axes, func(a *axis) bool { return !c.mayStandOut(a) })
	}
	if len(axes) == 0 {
		return nil, nil
	}
	if err := c.count(ctx, axes, s.now, s.before, s.all); err != nil {
		return nil, err
	}
	for _, a := range axes {
		growth, rates := s.tables(a, c.others.total)
		for _, found := range append(valueClues(a, growth), valueClues(a, rates)...) {
			before := s.before.countsOf(a)[found.Value]
			// A message that never came without the symptom is a part of it.
			isSymptom := a.measure == messageForms && before >= c.others.countsOf(a)[found.Value]
			if !found.fell() && found.topic == aboutCircumstances && !isSymptom {
				found.BaselineCount, found.Change = before, More
				found.Among, found.Query = symptom.Query, symptom.Query+" "+found.Query
				causes = append(causes, found)
			}
		}
	}
	slices.SortStableFunc(causes, func(a, b clue) int { return cmp.Compare(b.evidence, a.evidence) })
	return causes, nil
}

// mayStandOut reports whether a value is commoner in the sample of a symptom than among all the matches.
func (c *comparison) mayStandOut(a *axis) bool {
	all := c.matches.all[a.measure]
	if all == nil {
		return len(a.heavy) > 0
	}
	for value, count := range a.sampled {
		if d := test(row{pair: pair{count, all[value]}}, pair{a.sampleSize, c.matches.total}); d.rose && d.evidence >= needed(int64(len(all))) {
			return true
		}
	}
	return false
}

// A spread is the matches, those of them that have a symptom, and those that had it in the period before.
type spread struct{ all, now, before *side }

// tables returns two tests of an axis's values. Growth sets the entries that have the symptom beside those that would
// have it, had it grown alike everywhere. Rates sets them beside the other matches, which shows a small part that fails whole.
func (s spread) tables(a *axis, baselineTotal int64) (growth, rates table) {
	scale := min(float64(s.all.total)/float64(max(baselineTotal, 1)), float64(s.now.total)/float64(max(s.before.total, 1)))
	addedShare := (float64(s.now.total) - scale*float64(s.before.total)) / float64(s.all.total)
	growth.total, rates.total = pair{s.now.total, s.now.total}, pair{s.now.total, s.all.total - s.now.total}
	for value, all := range s.all.countsOf(a) {
		now, expected := s.now.countsOf(a)[value], scale*float64(s.before.countsOf(a)[value])+addedShare*float64(all)
		r := row{value: value, pair: pair{now, int64(math.Ceil(expected))}}
		d := test(r, growth.total)
		growth.rows = append(growth.rows, r)
		rates.rows = append(rates.rows, row{value: value, pair: pair{now, max(all-now, 0)}, asBefore: !d.rose || d.evidence < faintEvidence})
	}
	return growth, rates
}
