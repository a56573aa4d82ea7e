package compare

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// A topic is what kind of thing a finding tells.
type topic uint8

const (
	aboutCircumstances topic = iota // where and for whom: a host, a version, a route, a client
	aboutMessages                   // a pattern
	aboutNewMessages
	aboutRareMessages // new, and too few to be a symptom: a deploy, a changed setting
	aboutVariants     // one form of a pattern
	aboutNumbers
	aboutOutcome // a level, a status, an error's kind, a place in the code, or that a field is there at all
	topics
)

// weight is how much a topic's best finding counts, and how much each further one keeps of the one before.
// One failure shows in the level, the status, the message and the stack at once, always with more
// evidence than its cause has. Without these weights it would fill the first rows by itself.
func (t topic) weight() (first, further float64) {
	switch t {
	case aboutCircumstances:
		return 1, 0.8
	case aboutOutcome:
		return 0.55, 0.6
	case aboutNewMessages, aboutRareMessages:
		return 0.9, 0.7
	default:
		return 0.75, 0.55
	}
}

// seemsSameAs reports whether two clues about different fields have so nearly the same counts that they are likely the same entries.
func (c clue) seemsSameAs(other clue) bool {
	apart := math.Abs(float64(c.Count-other.Count)) + math.Abs(float64(c.BaselineCount-other.BaselineCount))
	return c.Field != other.Field && c.Count+c.BaselineCount >= 10 && apart <= 0.02*float64(c.Count+c.BaselineCount)
}

// rank orders clues by the logarithm of their evidence, weighted so that the first rows tell different things.
func rank(clues []clue, limit int) []Finding {
	const (
		fallen   = 0.7  // what a fall counts beside a rise
		novel    = 0.75 // what a new pattern counts at least, beside the best clue
		repeated = 0.6  // what another name for the same entries counts
	)
	strongest := float64(minEvidence)
	for _, c := range clues {
		strongest = max(strongest, c.evidence)
	}
	type ranked struct {
		clue
		score float64
	}
	all := make([]ranked, len(clues))
	for i, c := range clues {
		if all[i] = (ranked{c, max(math.Log1p(c.evidence), novel*c.novelty*math.Log1p(strongest))}); c.fell() {
			all[i].score *= fallen
		}
	}
	byScore := func(a, b ranked) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.Count+b.BaselineCount, a.Count+a.BaselineCount), strings.Compare(a.Query, b.Query))
	}
	slices.SortFunc(all, byScore)
	seen := map[string]bool{} // two ways to count one field can find the same thing
	all = slices.DeleteFunc(all, func(c ranked) bool {
		again := seen[c.Query]
		seen[c.Query] = true
		return again
	})
	var earlier [topics]float64
	for i, c := range all {
		first, further := c.topic.weight()
		all[i].score *= first * math.Pow(further, earlier[c.topic])
		earlier[c.topic]++
	}
	slices.SortFunc(all, byScore)
	for i, c := range all {
		if c.topic != aboutCircumstances && slices.ContainsFunc(all[:min(i, maxPatterns)], func(above ranked) bool { return above.seemsSameAs(c.clue) }) {
			all[i].score *= repeated
		}
	}
	slices.SortFunc(all, byScore)
	if limit > 0 {
		all = all[:min(limit, len(all))]
	}
	findings := make([]Finding, len(all))
	for i, c := range all {
		findings[i] = c.Finding
	}
	return findings
}
