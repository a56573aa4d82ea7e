package aggregate

import (
	"slices"
	"sort"
	"time"

	"github.com/shardlog/shardlog/engine/internal/block"
)

// grouper is the working memory for sorting a block's rows into groups. The rows start as one set,
// and each key divides the sets by its codes. So a key is spelled and hashed once for each set.
type grouper struct {
	rows   []uint32 // in order; a row is there once for each set that it is in
	groups []uint32 // beside rows: the set's number, and in the end that of its group
	keys   []division

	underlying block.Codes // of the field that a key is derived from
	numbers    []uint32
	starts     []uint32
	queues     []numberQueue // by group
	edges      []int64
	step       stepOfTime // the last that was looked up
	stepOf     Key

	key    []byte
	prefix int // of key, for [Partial.addValue]
	form   []byte
}

// division is the sets that the keys so far make.
type division struct {
	codes block.Codes
	sets  []set
}

// set is the rows of one of the previous key's sets that have a code.
type set struct{ parent, code uint32 }

const (
	maxCombinations = 1 << 22 // of a block's rows and their values; no one array has so many that differ
	maxBlockBytes   = 1 << 29 // of the groups, before the block is over and they can be spilled
)

// groupRows counts the rows into their groups, and leaves in the grouper which those are.
func (p *Partial) groupRows(b *block.Block, rows block.Rows) error {
	g := &p.grouper
	g.rows = slices.Grow(g.rows[:0], len(rows)+1)[:len(rows)+1]
	count := 0
	for row, mark := range rows {
		g.rows[count] = uint32(row)
		count += int(mark)
	}
	g.rows, g.groups = g.rows[:count], append(g.groups[:0], make([]uint32, count)...)
	if g.keys == nil {
		g.keys = make([]division, len(p.Keys))
	}
	sets := 1
	for i, key := range p.Keys {
		d := &g.keys[i]
		if err := p.encodeKey(&d.codes, i, b, rows); err != nil {
			return err
		}
		if d.codes.Next == nil {
			g.divide(d, sets, key.Optional)
		} else if !g.multiply(d, key.Optional) {
			p.err = ErrTooManyCombinations
			return nil
		}
		sets = len(d.sets)
	}

	g.numbers = append(g.numbers[:0], make([]uint32, sets)...)
	for _, set := range g.groups {
		g.numbers[set]++
	}
	for set, count := range g.numbers {
		g.key = g.appendKey(g.key[:0], len(g.keys)-1, uint32(set))
		if g.numbers[set] = uint32(p.add(g.key, int64(count))); len(p.text) > maxBlockBytes {
			p.err = ErrTooManyCombinations
			return nil
		}
	}
	for i := 0; !p.countsOnly() && i < len(g.groups); i++ {
		g.groups[i] = g.numbers[g.groups[i]]
	}
	return nil
}

func (p *Partial) encodeKey(codes *block.Codes, i int, b *block.Block, rows block.Rows) error {
	switch g := &p.grouper; p.Keys[i].Kind {
	case Time:
		return g.encodeTimes(codes, p.Keys[i], b)
	case FieldName:
		return b.EncodePaths(codes, rows)
	case Pattern, Variable, Magnitude:
		return p.encodeDerived(codes, i, b, rows)
	default:
		return b.Encode(codes, p.keyFields[i], rows)
	}
}

// divide parts the sets by a key of which a row has at most one value.
func (g *grouper) divide(d *division, parents int, optional bool) {
	const mostPairs = 1 << 16 // beyond it, few rows would share a set
	size, ofRow, sets := d.codes.Size(), d.codes.OfRow, d.sets[:0]
	shared := parents*size <= mostPairs
	if shared {
		g.numbers = append(g.numbers[:0], make([]uint32, parents*size)...)
	}
	rows, groups, known, kept := g.rows, g.groups[:len(g.rows)], g.numbers, 0
	for i, row := range rows {
		parent, code := groups[i], ofRow[row]
		if code == 0 && !optional {
			continue
		}
		var number uint32 // the set's, plus one
		if shared {
			number = known[int(parent)*size+int(code)]
		}
		if number == 0 {
			sets = append(sets, set{parent, code})
			if number = uint32(len(sets)); shared {
				known[int(parent)*size+int(code)] = number
			}
		}
		rows[kept], groups[kept] = row, number-1
		kept++
	}
	d.sets, g.rows, g.groups = sets, rows[:kept], groups[:kept]
}

// multiply puts each row into a set for each of its values, and reports whether there was room.
func (g *grouper) multiply(d *division, optional bool) bool {
	lengths, total := make([]int, len(d.codes.Next)), 0 // of the chain from each code, which leads to lower ones
	for code := 1; code < len(lengths); code++ {
		lengths[code] = lengths[d.codes.Next[code]] + 1
	}
	for _, row := range g.rows {
		total += max(lengths[d.codes.OfRow[row]], 1)
	}
	if total > maxCombinations {
		return false
	}
	rows := make([]uint32, 0, total)
	d.sets = slices.Grow(d.sets[:0], total)
	for i, row := range g.rows {
		code := d.codes.OfRow[row]
		for more := code != 0 || optional; more; more = code != 0 {
			rows, d.sets = append(rows, row), append(d.sets, set{g.groups[i], code})
			code = d.codes.Next[code]
		}
	}
	g.rows, g.groups = rows, g.groups[:0]
	for number := range rows {
		g.groups = append(g.groups, uint32(number))
	}
	return true
}

// appendKey spells the key of one of the sets that the keys up to last make.
func (g *grouper) appendKey(key []byte, last int, number uint32) []byte {
	d := &g.keys[last]
	s := d.sets[number]
	if last > 0 {
		key = g.appendKey(key, last-1, s.parent)
	}
	if s.code == 0 {
		return appendNoValue(key)
	}
	return appendValue(key, d.codes.Value(s.code))
}

// startsByRow returns where each of so many rows starts in g.rows, and where the last ends.
func (g *grouper) startsByRow(rows int) []uint32 {
	g.starts = append(g.starts[:0], make([]uint32, rows+1)...)
	for _, row := range g.rows {
		g.starts[row+1]++
	}
	sum := uint32(0)
	for row, count := range g.starts {
		sum += count
		g.starts[row] = sum
	}
	return g.starts
}

// stepOfTime is from its start to just before its end.
type stepOfTime struct{ start, end int64 }

func (g *grouper) stepAt(key Key, nanos int64) stepOfTime {
	if nanos < g.step.start || nanos >= g.step.end || key != g.stepOf {
		t, epoch := time.Unix(0, nanos).In(key.Zone.location()), time.Unix(0, 0)
		g.step, g.stepOf = stepOfTime{int64(key.Step.Floor(t).Sub(epoch)), int64(key.Step.Next(t).Sub(epoch))}, key
	}
	return g.step
}

func (g *grouper) withinOneStep(key Key, extent *block.Extent) bool {
	return extent.MaxNanos < g.stepAt(key, extent.MinNanos).end
}

// listSteps sets the edges to those of at most so many steps from a block's first entry on, and reports whether they reach its last.
func (g *grouper) listSteps(key Key, extent *block.Extent, most int) bool {
	g.edges = append(g.edges[:0], g.stepAt(key, extent.MinNanos).start)
	for nanos := extent.MinNanos; len(g.edges) <= most; {
		nanos = g.stepAt(key, nanos).end
		if g.edges = append(g.edges, nanos); nanos > extent.MaxNanos {
			return true
		}
	}
	return false
}

// encodeTimes gives each of the grouper's rows the code of its step.
func (g *grouper) encodeTimes(codes *block.Codes, key Key, b *block.Block) error {
	codes.Reset(int(b.Count))
	if g.withinOneStep(key, &b.Extent) {
		code := codes.New(timeValue(g.step.start))
		for _, row := range g.rows {
			codes.OfRow[row] = code
		}
		return nil
	}
	times, err := b.Times()
	if err != nil {
		return err
	}
	// The code of a step is its place among the edges. They are worth listing while they are fewer than the rows.
	g.listSteps(key, &b.Extent, len(g.rows)/2)
	edges := g.edges
	for _, start := range edges[:len(edges)-1] {
		codes.New(timeValue(start))
	}
	code := 1
	for _, row := range g.rows {
		nanos := times[row]
		if nanos >= edges[len(edges)-1] {
			codes.OfRow[row] = codes.New(timeValue(g.stepAt(key, nanos).start))
			continue
		}
		if nanos < edges[code-1] || nanos >= edges[code] {
			code = sort.Search(len(edges), func(i int) bool { return nanos < edges[i] })
		}
		codes.OfRow[row] = uint32(code)
	}
	return nil
}
