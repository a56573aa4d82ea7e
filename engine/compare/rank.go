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
	aboutGauges  // a number that wanders, such as the size of a heap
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
	case aboutOutcome, aboutGauges:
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

// What a clue counts beside another with the same evidence.
const (
	fallenWeight   = 0.7  // of a fall, beside a rise
	novelWeight    = 0.75 // the least of a new pattern, beside the best clue
	repeatedWeight = 0.6  // of another name for the same entries
	choiceWeight   = 0.02 // added as a field has more values: a route says more than its method does
)

// ownScore is the logarithm of a clue's evidence, weighted by nothing but the strongest evidence of any.
func (c clue) ownScore(strongest float64) float64 {
	score := max(math.Log1p(c.evidence), novelWeight*c.novelty*math.Log1p(strongest))
	if c.fell() {
		score *= fallenWeight
	}
	return score * (1 + choiceWeight*math.Log1p(float64(c.choices)))
}

func byScore(a, b clue) int {
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.Count+b.BaselineCount, a.Count+a.BaselineCount),
		cmp.Compare(len(b.Value), len(a.Value)), strings.Compare(a.Query, b.Query))
}

// rank orders clues by their scores, which it lowers so that the first rows tell different things.
func rank(clues []clue, limit int) []Finding {
	strongest := float64(minEvidence)
	for _, c := range clues {
		strongest = max(strongest, c.evidence)
	}
	for i, c := range clues {
		clues[i].score = c.ownScore(strongest)
	}
	slices.SortFunc(clues, byScore)
	seen := map[string]bool{} // two ways to count one field can find the same thing
	clues = slices.DeleteFunc(clues, func(c clue) bool {
		again := seen[c.Query]
		seen[c.Query] = true
		return again
	})
	lowerLaterOfEachTopic(clues)
	lowerRepeats(clues)
	if limit > 0 {
		clues = clues[:min(limit, len(clues))]
	}
	findings := make([]Finding, len(clues))
	for i, c := range clues {
		findings[i] = c.Finding
	}
	return findings
}

func lowerLaterOfEachTopic(sorted []clue) {
	var earlier [topics]float64
	for i, c := range sorted {
		first, further := c.topic.weight()
		sorted[i].score *= first * math.Pow(further, earlier[c.topic])
		earlier[c.topic]++
	}
	slices.SortFunc(sorted, byScore)
}

// lowerRepeats spares circumstances that grew, since either of two that coincide may be the cause.
func lowerRepeats(sorted []clue) {
	for i, c := range sorted {
		if (c.topic != aboutCircumstances || c.Among != "") && slices.ContainsFunc(sorted[:min(i, maxPatterns)], c.seemsSameAs) {
			sorted[i].score *= repeatedWeight
		}
	}
	slices.SortFunc(sorted, byScore)
}
