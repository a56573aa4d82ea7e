package block

import (
	"slices"

	"github.com/shardlog/shardlog/engine/column"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/wire"
)

// maxValues is more than a block of legal lines can hold: a value takes two bytes.
const maxValues = 1 << 25

// readHeader undoes Pack. offset is where the pieces that are not inline start.
func (b *Block) readHeader(r *wire.Reader, offset int) {
	readPiece := func() piece {
		p := piece{offset: offset, size: r.Below(int(b.Size) + inlineBytes)}
		if p.size <= inlineBytes {
			p.data = r.Take(p.size)
		} else {
			p.sum, offset = r.Fixed32(), offset+p.size
		}
		return p
	}
	for range r.Count() {
		b.columns = append(b.columns, storedColumn{
			path:    r.Bytes(),
			kind:    record.Kind(r.Below(int(record.Wrapped) + 1)),
			summary: column.Summary{Alphabet: column.Alphabet(r.Uint()), Longest: int(r.Uint())},
			piece:   readPiece(),
			filter:  readPiece(),
		})
	}
	sources := make([]string, r.Count())
	for i := range sources {
		sources[i] = r.Text()
	}
	for range r.Count() {
		shape := storedShape{json: r.Bool(), columns: b.takeNumbers(r.Count())}
		for slot := range shape.columns {
			shape.columns[slot] = int32(r.Below(len(b.columns)))
		}
		b.shapes = append(b.shapes, shape)
	}
	b.readGroups(r, sources)
	b.gapPiece, b.timePiece, b.idPiece = readPiece(), readPiece(), readPiece()
	if r.Err() != nil || int64(offset) != b.Size {
		panic(wire.ErrMalformed)
	}
}

func (b *Block) readGroups(r *wire.Reader, sources []string) {
	rows, values := 0, 0
	for range r.Count() {
		count := r.Below(maxValues)
		g := group{from: rows, to: rows + count, shape: r.Below(len(b.shapes))}
		columns := b.shapes[g.shape].columns
		g.Source, g.Roles, g.Anonymized = sources[r.Below(len(sources))], ReadRoles(r, len(columns)), r.Bool()
		if rows, values = g.to, values+count*len(columns); count == 0 || max(rows, values) > maxValues {
			panic(wire.ErrMalformed)
		}
		g.starts = b.takeNumbers(len(columns))
		for slot, number := range columns {
			c := &b.columns[number]
			g.starts[slot] = int32(c.count)
			c.count += count
			c.runCount++
		}
		b.groups = append(b.groups, g)
	}
	if int64(rows) != b.Count {
		panic(wire.ErrMalformed)
	}
}

func (b *Block) takeNumbers(n int) []int32 {
	start := len(b.numbers)
	b.numbers = slices.Grow(b.numbers, n)[:start+n]
	return b.numbers[start:]
}

// indexRuns gives each column its runs.
func (b *Block) indexRuns() {
	if len(b.runs) > 0 {
		return
	}
	total := 0
	for i := range b.columns {
		total += b.columns[i].runCount
	}
	b.runs = slices.Grow(b.runs, total)[:total]
	free := b.runs
	for i := range b.columns {
		c := &b.columns[i]
		c.runs, free = free[:0:c.runCount], free[c.runCount:]
	}
	for i := range b.groups {
		g := &b.groups[i]
		for slot, number := range b.shapes[g.shape].columns {
			b.columns[number].runs = append(b.columns[number].runs, run{g, int32(slot)})
		}
	}
}

func (b *Block) loadGaps() {
	if b.shapes[0].gaps != nil {
		return
	}
	r := wire.NewReader(b.decoder.Text(wire.NewReader(b.load(&b.gapPiece))))
	all := make([][]byte, 0, len(b.numbers)+len(b.shapes))
	for i := range b.shapes {
		start := len(all)
		for range len(b.shapes[i].columns) + 1 {
			all = append(all, r.Bytes())
		}
		b.shapes[i].gaps = all[start:]
	}
	if err := r.Err(); err != nil {
		panic(err)
	}
}
