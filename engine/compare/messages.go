package compare

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/pattern"
	"github.com/shardlog/shardlog/engine/query"
)

const (
	// rareMessages is the most entries of a new pattern that is taken for an event, such as a deploy, and not for a symptom.
	rareMessages = 9
	// minMissed is how many entries a pattern would have had at its old rate, for its absence to be told.
	minMissed = 8
)

// patternClues groups the forms of both sides together, so that a pattern is the same on each.
func (c *comparison) patternClues(forms table) (clues []clue) {
	texts := make([]string, len(forms.rows))
	for i, form := range forms.rows {
		texts[i] = form.value
	}
	patterns, t := pattern.Group(texts), table{total: forms.total, unlisted: true, overTime: forms.overTime}
	for i, p := range patterns {
		var variants table
		for _, form := range p.Forms {
			variants.rows, variants.total = append(variants.rows, forms.rows[form]), variants.total.plus(forms.rows[form].pair)
		}
		t.rows = append(t.rows, row{value: p.Text, index: i, pair: variants.total})
		if len(p.Forms) == 1 {
			continue
		}
		// The word that varies in a pattern, such as a host's name, may be all that changed.
		for _, d := range variants.differences(1, true) {
			clues = append(clues, clue{Finding: d.finding(PatternField, d.value, query.Like(pattern.Example(d.value))), topic: aboutVariants, evidence: d.evidence})
		}
	}

	novelty := t.novelty()
	for _, d := range t.changedPatterns() {
		p := patterns[d.index]
		found := clue{Finding: d.finding(PatternField, p.Text, query.Like(p.Example, p.Except...)), topic: aboutMessages, evidence: d.evidence}
		switch {
		case found.Change != New || !t.overTime:
		case found.Count > rareMessages:
			found.topic, found.novelty = aboutNewMessages, 1
		default:
			found.topic, found.novelty = aboutRareMessages, novelty
		}
		clues = append(clues, found)
	}
	return clues
}

// changedPatterns returns the patterns that pass their test. Between two periods it adds all
// that are new or gone, since one new line can be the cause, and so can a job that no longer runs.
func (t table) changedPatterns() []difference {
	changed := t.differences(maxPatterns, false)
	passed := slices.Clone(changed)
	growth := min(float64(t.total.matches)/float64(max(t.total.baseline, 1)), 1)
	for _, r := range t.rows {
		newOrGone := r.baseline == 0 || r.matches == 0 && growth*float64(r.baseline) >= minMissed
		if (t.overTime && newOrGone || t.total.matches == 0) && !slices.ContainsFunc(passed, func(d difference) bool { return d.index == r.index }) {
			changed = append(changed, test(r, t.total))
		}
	}
	return changed
}

// novelty says how much a rare new pattern means, from 1 down to 0. That depends on how many
// are to be expected anyway, which the baseline's one-off patterns tell (Good and Turing).
func (t table) novelty() float64 {
	oneOffs := 0.0
	for _, r := range t.rows {
		if r.baseline == 1 {
			oneOffs++
		}
	}
	return 1 / (1 + math.Log1p(oneOffs*float64(t.total.matches)/float64(max(t.total.baseline, 1))))
}

// weighByTime ranks the rare new patterns by when they first appeared, since a cause comes before its effects.
// One that came shortly before a flood of new messages is no chance one-off, however many of those the log has.
func (c *comparison) weighByTime(ctx context.Context, clues []clue) error {
	const mostPatterns, step = 40, 0.01
	var rare []*clue
	var flood *clue
	for i := range clues {
		switch found := &clues[i]; {
		case found.topic == aboutRareMessages:
			rare = append(rare, found)
		case found.topic == aboutNewMessages && (flood == nil || found.Count > flood.Count):
			flood = found
		}
	}
	if len(rare) == 0 || len(rare) > mostPatterns {
		return nil
	}
	entries, err := c.earliest(ctx, len(rare)*rareMessages, rare...)
	var onset []entry.Entry
	if flood != nil && err == nil {
		onset, err = c.earliest(ctx, 1, flood)
	}
	shortly := c.matches.filter.Since.Sub(c.others.filter.Since) / 10
	for _, found := range rare {
		template := pattern.Compile(found.Value)
		first := slices.IndexFunc(entries, func(e entry.Entry) bool { return template.Match([]byte(e.Message)) })
		if first < 0 {
			continue
		}
		if len(onset) > 0 {
			if lead := onset[0].Time().Sub(entries[first].Time()); 0 <= lead && lead <= shortly {
				found.novelty = 1
			}
		}
		found.novelty *= 1 - step*float64(first)/rareMessages
	}
	return err
}

// earliest returns the time and the start of the message of the first matches that have one of some patterns.
func (c *comparison) earliest(ctx context.Context, limit int, patterns ...*clue) ([]entry.Entry, error) {
	terms := make([]*query.Node, len(patterns))
	for i, found := range patterns {
		var err error
		if terms[i], err = query.Parse(found.Query); err != nil {
			return nil, err
		}
	}
	const messageBytes = 16 << 10 // far more than a pattern covers
	var entries []entry.Entry
	r := engine.Request{Filter: c.matches.filter.And(query.Any(terms...)), OldestFirst: true, Limit: limit}
	err := c.eachEntry(ctx, r, func(e entry.Entry) {
		entries = append(entries, entry.Entry{Nanos: e.Nanos, Message: strings.Clone(e.Message[:min(len(e.Message), messageBytes)])})
	})
	return entries, err
}
