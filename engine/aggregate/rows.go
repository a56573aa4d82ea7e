package aggregate

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/column"
	"github.com/shardlog/shardlog/engine/internal/pattern"
)

// ErrTooManyCombinations means that keys which are long arrays would put a few entries into millions of groups.
var ErrTooManyCombinations = errors.New("the keys are arrays whose values make too many combinations; group by fewer of them")

// AddRows takes some rows of a block. Its errors are the block's; for the aggregation's own, see [Partial.Err].
func (p *Partial) AddRows(b *block.Block, rows block.Rows) error {
	if p.stopped() {
		return nil
	}
	if len(p.stages) > 0 {
		return b.After(p.stages, rows, func(rows block.Rows) error { return p.addRows(b, rows) })
	}
	return p.addRows(b, rows)
}

func (p *Partial) addRows(b *block.Block, rows block.Rows) error {
	for _, member := range p.members {
		if err := member.AddRows(b, rows); err != nil {
			return err
		}
	}
	defer p.fit()
	switch {
	case len(p.Keys) == 0:
		return p.measureAll(b, rows, p.add(nil, int64(rows.Count())))
	case p.countsOnly() && p.goesByLevel() && p.Keys[0].Kind == Time && p.grouper.listSteps(p.Keys[0], &b.Extent, len(rows)/2):
		return p.countSteps(b, rows)
	case p.countsOnly() && p.onlyLastKeyVaries(b):
		return p.countPacked(b, rows)
	}
	if err := p.groupRows(b, rows); err != nil || p.stopped() {
		return err
	}
	return p.measureGroups(b, rows)
}

func (p *Partial) onlyLastKeyVaries(b *block.Block) bool {
	last := p.Keys[len(p.Keys)-1]
	packed := last.Kind == Value || last.Kind == Pattern || last.Kind != Time && last.Kind != Variable && !last.Optional
	return packed && !slices.ContainsFunc(p.Keys[:len(p.Keys)-1], func(key Key) bool {
		return key.Kind != Time || !p.grouper.withinOneStep(key, &b.Extent)
	})
}

// countPacked lets the last key's columns count their own values, without a step for each row.
func (p *Partial) countPacked(b *block.Block, rows block.Rows) error {
	g, last := &p.grouper, len(p.Keys)-1
	defer p.flushBatch()
	g.key = g.key[:0]
	for _, key := range p.Keys[:last] {
		g.key = appendValue(g.key, timeValue(g.stepAt(key, b.MinNanos).start))
	}
	if g.prefix = len(g.key); last > 0 {
		defer p.counter.Flush()
	}
	if p.Keys[last].Optional {
		lacking, err := b.CountLacking(p.keyFields[last], rows)
		if err != nil {
			return err
		} else if lacking > 0 {
			g.key = appendNoValue(g.key)
			p.add(g.key, lacking)
		}
	}
	switch p.Keys[last].Kind {
	case FieldName:
		return b.Fields(rows, p.addValue)
	case Magnitude:
		return p.countMagnitudes(p.keyFields[last], b, rows)
	case Pattern:
		// A pattern hides every number that a column's form does, so one message can stand for its form.
		messages := column.Counter{ByForm: true, Add: func(message []byte, count int64) {
			g.form = pattern.Append(g.form[:0], message)
			p.addValue(g.form, count)
		}}
		defer messages.Flush()
		return b.CountValues(p.keyFields[last], rows, &messages)
	default:
		return b.CountValues(p.keyFields[last], rows, &p.counter)
	}
}

// measureAll adds the rows' numbers to one group.
func (p *Partial) measureAll(b *block.Block, rows block.Rows, number int) error {
	for i, s := range p.sketched {
		sketch := &p.sketchesOf(number)[i]
		add := sketch.AddToTotals
		if s.percentiles {
			add = sketch.Add
		}
		p.cells -= sketch.Cells()
		err := b.Numbers(s.field, rows, func(_ int, numbers []float64, marks block.Rows) {
			for at, x := range numbers {
				if marks[at] == 1 && !math.IsNaN(x) {
					add(x)
				}
			}
		})
		if p.cells += sketch.Cells(); err != nil {
			return err
		}
	}
	for i, r := range p.ranked {
		list, least := &p.extremesOf(number)[i], math.Inf(-1)
		if len(*list) == r.rank {
			least = (*list)[0]
			if low, high, err := b.NumberRange(r.field); err != nil {
				return err
			} else if max(low*r.sign, high*r.sign) <= least {
				continue
			}
		}
		err := b.OneNumberEach(r.field, rows, r.better, func(_ int, numbers []float64, marks block.Rows) {
			for at, x := range numbers {
				if x *= r.sign; x > least && marks[at] == 1 {
					if p.offer(number, i, x); len(*list) == r.rank {
						least = (*list)[0]
					}
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// measureGroups adds each row's numbers to the groups that groupRows has put it in.
func (p *Partial) measureGroups(b *block.Block, rows block.Rows) error {
	if p.countsOnly() {
		return nil
	}
	starts, groups := p.grouper.startsByRow(len(rows)), p.grouper.groups
	for i, s := range p.sketched {
		err := b.Numbers(s.field, rows, func(row int, numbers []float64, _ block.Rows) {
			for at, x := range numbers {
				if math.IsNaN(x) {
					continue
				}
				for _, number := range groups[starts[row+at]:starts[row+at+1]] {
					if s.percentiles {
						p.queue(number, i, x)
					} else {
						p.sketches[int(number)*len(p.sketched)+i].AddToTotals(x)
					}
				}
			}
		})
		if p.emptyQueues(i); err != nil {
			return err
		}
	}
	for i, r := range p.ranked {
		err := b.OneNumberEach(r.field, rows, r.better, func(row int, numbers []float64, _ block.Rows) {
			for at, x := range numbers {
				for _, number := range groups[starts[row+at]:starts[row+at+1]] {
					if !math.IsNaN(x) {
						p.offer(int(number), i, x*r.sign)
					}
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// The value of a time key is the start of its step, in bytes that sort as times do.

const timeBytes = 8

func timeValue(nanos int64) []byte {
	return binary.BigEndian.AppendUint64(make([]byte, 0, timeBytes), uint64(nanos)^1<<63)
}

// TimeOf returns the start of the step that the value of a Time key stands for.
func TimeOf(value []byte) time.Time {
	return time.Unix(0, int64(binary.BigEndian.Uint64(value)^1<<63)).UTC()
}
