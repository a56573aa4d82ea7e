package aggregate

import (
	"slices"
	"sort"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/query"
)

// A block knows how many entries it has of each level, and keeps those of one level together.
// So counts by level and by time, which the screen asks for all the time, need no column.

// goesByLevel reports whether the keys are at most a time, and then the level.
func (p *plan) goesByLevel() bool {
	for i, key := range p.Keys {
		if (key.Kind != Time || i > 0) && (key.Kind != Value || p.keyFields[i].Role != query.Level) {
			return false
		}
	}
	return true
}

// AddLevels takes a block's matches from their counts by level, and reports whether that was enough to go by.
func (p *Partial) AddLevels(extent *block.Extent, counts *[entry.Levels]int64) bool {
	stepped := len(p.Keys) > 0 && p.Keys[0].Kind == Time
	if !p.measuresNoField() || len(p.stages) > 0 || !p.goesByLevel() || stepped && !p.grouper.withinOneStep(p.Keys[0], extent) {
		return false
	}
	for level, count := range counts {
		p.addLevel(p.grouper.step.start, entry.Level(level), count)
	}
	p.fit()
	return true
}

// countSteps counts a block's rows into the steps whose edges the grouper has listed.
func (p *Partial) countSteps(b *block.Block, rows block.Rows) error {
	edges := p.grouper.edges
	if len(edges) == 2 {
		for s := range b.Stretches() {
			p.addLevel(edges[0], s.Level, int64(rows[s.From:s.To].Count()))
		}
		return nil
	}
	times, err := b.Times()
	if err != nil {
		return err
	}
	counts := make([]int64, len(edges)-1)
	for s := range b.Stretches() {
		countInSteps(counts, edges, times[s.From:s.To], rows[s.From:s.To])
		for step, count := range counts {
			p.addLevel(edges[step], s.Level, count)
		}
		clear(counts)
	}
	return nil
}

// countInSteps takes the rows in runs that lie in one step, as most adjacent rows do.
func countInSteps(counts, edges, times []int64, rows block.Rows) {
	for at := 0; at < len(times); {
		if rows[at] == 0 {
			at++
			continue
		}
		first := times[at]
		step := sort.Search(len(counts)-1, func(i int) bool { return first < edges[i+1] })
		start, length, count := edges[step], uint64(edges[step+1]-edges[step]), int64(1)
		for at++; at < len(times) && uint64(times[at]-start) < length; at++ {
			count += int64(rows[at])
		}
		counts[step] += count
	}
}

// addLevel counts entries of one level, in the step that starts then.
func (p *Partial) addLevel(start int64, level entry.Level, count int64) {
	if count == 0 { // as most are, so spare them the allocation
		return
	}
	var name []byte
	if level != entry.NoLevel {
		name = []byte(level.String())
	}
	p.AddGroup(start, slices.Repeat([][]byte{name}, len(p.Keys)), count)
}
