package erase

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/forget"
	"github.com/shardlog/shardlog/engine/internal/mention"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/record"
)

const (
	mostSamples = 3
	mostDoubts  = 50 // fields; the rest are counted together
	everybody   = -1 // stands for all the targets, with each entry counted once
)

// counts is what a survey found in a block, a part or a store.
type counts struct {
	Tally
	remainingEntries, remainingMentions int64

	fates   map[targetFate]int64
	doubts  map[targetField]int64
	lines   map[int][]knownLine // by target
	samples []sample
}

type targetFate struct {
	target int
	fate   forget.Fate
}

type targetField struct {
	target int
	field  string
}

// knownLine is an entry that a tombstone is to know by its line. See [forget.Tombstone].
type knownLine struct {
	hash  uint64
	nanos int64
	odd   bool   // the tombstone's terms would miss it
	rule  uint32 // the tag that it keeps when it is edited
}

type sample struct {
	id uint64
	Sample
}

func (t *Tally) addEntries(other Tally) {
	t.Deleted += other.Deleted
	t.Anonymized += other.Anonymized
	t.Redacted += other.Redacted
}

func increase[K comparable](counts *map[K]int64, key K, n int64) {
	if *counts == nil {
		*counts = map[K]int64{}
	}
	(*counts)[key] += n
}

func (c *counts) count(fate forget.Fate, targets []int) {
	for _, target := range targets {
		increase(&c.fates, targetFate{target, fate}, 1)
	}
}

func (c *counts) addLines(target int, lines ...knownLine) {
	if c.lines == nil {
		c.lines = map[int][]knownLine{}
	}
	c.lines[target] = append(c.lines[target], lines...)
}

// note counts an entry that was judged by its record. The block counts the deleted as a whole.
func (c *counts) note(e *erasure, judge *forget.Judge, r *record.Record, meta *block.Meta, v forget.Verdict) {
	named := slices.DeleteFunc(v.InSource, func(target int) bool { return slices.Contains(v.Owners, target) })
	doubts := map[targetField]bool{}
	for _, h := range v.Hits {
		switch {
		case h.Sure && !slices.Contains(v.Owners, h.Person):
			named = append(named, h.Person)
		case !h.Sure && v.Fate != forget.Deleted:
			field := judge.Finder.Field(r, h)
			doubts[targetField{h.Person, field}], doubts[targetField{everybody, field}] = true, true
		}
	}
	for doubt := range doubts {
		increase(&c.doubts, doubt, 1)
	}
	switch {
	case v.Theirs && len(v.Owners) == 0:
		c.remainingEntries++
	case v.Named && v.Fate != forget.Deleted:
		c.remainingMentions++
	}
	switch v.Fate {
	case forget.Kept:
		return
	case forget.Redacted:
		c.Redacted++
	case forget.Anonymized:
		c.Anonymized++
	}
	slices.Sort(named)
	named = slices.Compact(named)
	c.count(v.Fate, v.Owners)
	if v.Fate == forget.Deleted {
		c.count(forget.Deleted, named)
	} else {
		c.count(forget.Redacted, named)
	}
	if odd := e.narrowed() || forget.Undated(r) || meta.Nanos > store.NanosOf(e.now); odd || meta.Rule != 0 && v.Fate != forget.Deleted {
		line := knownLine{forget.LineHash(e.key, r.Line), meta.Nanos, odd, meta.Rule}
		for _, target := range slices.Concat(v.Owners, named) {
			c.addLines(target, line)
		}
	}
	if len(c.samples) < mostSamples && (v.Fate != forget.Deleted || len(v.Owners) == 0) {
		before, after := r.Line, []byte(nil)
		if v.Fate != forget.Deleted {
			after = judge.Edit(r, v).Line
		}
		if bytes.Equal(before, after) {
			before, after = []byte(meta.Source), []byte(v.Source)
		}
		shown := sampleOf(before, after)
		if len(e.Secrets) > 0 {
			shown.Before = ""
		}
		c.samples = append(c.samples, sample{meta.ID, shown})
	}
}

// sampleOf cuts two lines down to where they first differ.
func sampleOf(before, after []byte) Sample {
	const lead, width = 40, 110
	same := 0
	for same < min(len(before), len(after)) && before[same] == after[same] {
		same++
	}
	excerpt := func(line []byte) string {
		start := min(max(same-lead, 0), len(line))
		end := min(start+width, len(line))
		text := strings.ToValidUTF8(string(line[start:end]), "")
		if start > 0 {
			text = "…" + text
		}
		if end < len(line) {
			text += "…"
		}
		return text
	}
	return Sample{excerpt(before), excerpt(after)}
}

func (c *counts) add(other *counts) {
	c.addEntries(other.Tally)
	c.remainingEntries += other.remainingEntries
	c.remainingMentions += other.remainingMentions
	for key, n := range other.fates {
		increase(&c.fates, key, n)
	}
	for key, n := range other.doubts {
		increase(&c.doubts, key, n)
	}
	for target, lines := range other.lines {
		c.addLines(target, lines...)
	}
	c.samples = append(c.samples, other.samples...)
	slices.SortFunc(c.samples, func(a, b sample) int { return cmp.Compare(a.id, b.id) })
	c.samples = c.samples[:min(len(c.samples), mostSamples)]
}

func (c *counts) sampled() (samples []Sample) {
	for _, s := range c.samples {
		samples = append(samples, s.Sample)
	}
	return samples
}

// findings reports on the people, who are the first targets.
func (c *counts) findings(people []mention.Person) Findings {
	doubts := map[int][]Doubt{}
	for key := range maps.Keys(c.doubts) {
		doubts[key.target] = append(doubts[key.target], Doubt{key.field, c.doubts[key]})
	}
	f := Findings{Remains: Remains{c.remainingMentions, c.remainingEntries, commonest(doubts[everybody])}}
	for i, p := range people {
		f.Users = append(f.Users, UserTally{
			User: p.ID, Deleted: c.fates[targetFate{i, forget.Deleted}], Anonymized: c.fates[targetFate{i, forget.Anonymized}],
			Redacted: c.fates[targetFate{i, forget.Redacted}], Doubtful: commonest(doubts[i]),
		})
	}
	return f
}

func commonest(doubts []Doubt) []Doubt {
	slices.SortFunc(doubts, func(a, b Doubt) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Field, b.Field)) })
	if len(doubts) <= mostDoubts {
		return doubts
	}
	rest := Doubt{Field: "(other fields)"}
	for _, d := range doubts[mostDoubts:] {
		rest.Count += d.Count
	}
	return append(doubts[:mostDoubts], rest)
}
