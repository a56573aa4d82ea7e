package block

import (
	"github.com/shardlog/shardlog/engine/internal/column"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
)

// Codes are a field's values as small numbers, by which rows can be grouped without spelling
// a value for each. Rows with the same code have the same value; one value may have several codes.
type Codes struct {
	OfRow []uint32 // 0 for a row that has no value
	Next  []uint32 // by code, that of the row's next value, or 0; nil when no row has two

	text []byte
	ends []uint32 // by code, where its value ends in text
}

// Reset empties the codes, and keeps their memory.
func (c *Codes) Reset(rows int) {
	c.OfRow = append(c.OfRow[:0], make([]uint32, rows)...)
	c.Next, c.text, c.ends = nil, c.text[:0], append(c.ends[:0], 0)
}

// Size returns a number above every code.
func (c *Codes) Size() int { return len(c.ends) }

// Value returns the value of a code other than 0.
func (c *Codes) Value(code uint32) []byte { return c.text[c.ends[code-1]:c.ends[code]] }

// New returns a new code for a value, which it copies.
func (c *Codes) New(value []byte) uint32 {
	c.text = append(c.text, value...)
	c.ends = append(c.ends, uint32(len(c.text)))
	return uint32(len(c.ends) - 1)
}

// chain gives a row one more value.
func (c *Codes) chain(row int, value []byte) {
	if c.Next == nil {
		c.Next = []uint32{0}
	}
	c.Next = append(c.Next, c.OfRow[row])
	c.OfRow[row] = c.New(value)
}

// Encode sets codes to what [Block.Values] would visit. Rows outside the set may get codes too.
func (b *Block) Encode(codes *Codes, field query.Field, rows Rows) (err error) {
	defer column.Catch(&err)
	codes.Reset(len(rows))
	if b.mayRepeat(field) {
		return b.Values(field, rows, codes.chain)
	}
	for trait, r := range b.traitsOf(field) {
		code := codes.New([]byte(trait))
		for row := r.row; row < r.row+r.count; row++ {
			codes.OfRow[row] = code
		}
	}
	for c := range b.columnsOf(field, false) {
		b.encodeColumn(codes, c, field, rows)
	}
	return nil
}

func (b *Block) encodeColumn(codes *Codes, c *storedColumn, field query.Field, rows Rows) {
	var raw, decoded []byte
	newCode := func(values column.Column, i int) uint32 {
		raw = values.Append(raw[:0], i)
		value := c.kind.Decode(&decoded, raw)
		if field.Role == query.IP {
			value = record.Address(value)
		}
		return codes.New(value)
	}
	packed, distinct, size := column.Dictionary(b.column(c))
	known := b.decoder.Indexes(size)
	for r := range b.runsOf(c, field) {
		ofRow, marks := codes.OfRow[r.row:][:r.count], r.ofRows(rows)
		if packed == nil {
			for at := range marks.All() {
				ofRow[at] = newCode(c.open, int(r.value)+at)
			}
			continue
		}
		for at, number := range packed[r.value:][:r.count] {
			if known[number] == 0 && marks[at] == 1 {
				known[number] = newCode(distinct, int(number))
			}
			ofRow[at] = known[number]
		}
	}
}

// EncodePaths sets codes to the paths of each row's fields.
func (b *Block) EncodePaths(codes *Codes, rows Rows) (err error) {
	defer column.Catch(&err)
	codes.Reset(len(rows))
	b.loadLayout()
	for i := range b.groups {
		g := &b.groups[i]
		slots, _ := b.stepsOf(g)
		seen := map[string]bool{}
		for _, number := range slots {
			if c := &b.columns[b.steps[number].column]; c.kind != record.Text && !seen[string(c.path)] {
				seen[string(c.path)] = true
				codes.chain(int(g.from), c.path)
			}
		}
		for row := g.from; row < g.to; row++ {
			codes.OfRow[row] = codes.OfRow[g.from]
		}
	}
	return nil
}
