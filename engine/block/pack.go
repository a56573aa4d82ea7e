package block

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"sync"

	"github.com/shardlog/shardlog/engine/column"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/wire"
)

const (
	prefixBytes = 8 // the header's size and checksum

	// inlineBytes is the size up to which a piece lives in the header, where it
	// needs no read or checksum of its own, and is compressed with its neighbours.
	inlineBytes = 100
	// plainBytes is the size up to which a header or a layout is not compressed: most scans read both.
	plainBytes = 2000
)

// Packed is a block that is ready to be stored.
type Packed struct {
	Info
	Data  []byte
	Users []uint32 // the distinct UserHash of its entries
}

// packer is the working memory of Pack.
type packer struct {
	arrangement
	encoder     column.Encoder
	users       userSet
	header      wire.Writer
	body, piece wire.Writer
	values      [][]byte // column after column
	times       []int64  // of the values in columns that hold times
	ints        []uint64
}

var packers = sync.Pool{New: func() any { return new(packer) }}

// Pack encodes the builder's entries, of which there is at least one, and resets it.
func (b *Builder) Pack() Packed {
	p := packers.Get().(*packer)
	defer packers.Put(p)
	defer b.Reset()
	p.header, p.body = p.header[:0], p.body[:0]

	p.arrange(b)
	p.gather(b.spans)
	p.writeColumns()
	p.spelling = p.spelling[:0]
	p.write(&p.spelling)
	p.encoder.Text(&p.piece, p.spelling, plainBytes)
	p.endPiece()
	p.writeTimes(b.info.MinNanos)
	p.writeIDs(b.info.MinID)

	var header wire.Writer
	p.encoder.Text(&header, p.header, plainBytes)
	prefix := binary.LittleEndian.AppendUint32(nil, uint32(len(header)))
	prefix = binary.LittleEndian.AppendUint32(prefix, checksum(header))
	packed := Packed{Info: b.info, Data: slices.Concat(prefix, header, p.body), Users: p.users.take()}
	packed.Size = int64(len(packed.Data))
	clear(p.values)
	clear(p.rows)
	return packed
}

// gather sorts every value into its column, and notes the users.
func (p *packer) gather(spans []record.Span) {
	free, total := make([]int32, len(p.columns)), int32(0) // the next place in each column
	for i := range p.columns {
		free[i], total = total, total+p.columns[i].count
	}
	p.values, p.times = slices.Grow(p.values[:0], int(total))[:total], slices.Grow(p.times[:0], int(total))[:total]
	var scratch []byte
	for i := range p.groups {
		g := &p.groups[i]
		rows := p.rows[g.from:g.to]
		for slot, step := range p.slots(g) {
			number := p.steps[step].column
			c, values := &p.columns[number], p.values[free[number]:][:len(rows)]
			for at, row := range rows {
				span := spans[int(row.spans)+slot]
				values[at] = row.line[span.Start:span.End]
			}
			for at := 0; c.isTime && at < len(rows); at++ {
				p.times[int(free[number])+at] = rows[at].nanos
			}
			for at := 0; int32(slot) == p.traits[g.traits].User && at < len(rows); at++ {
				p.users.add(UserHash(c.Kind.Decode(&scratch, values[at])))
			}
			free[number] += int32(len(rows))
		}
	}
}

func (p *packer) writeColumns() {
	p.header.Len(len(p.columns))
	start := int32(0)
	for i := range p.columns {
		c := &p.columns[i]
		var times []int64
		if c.isTime {
			times = p.times[start : start+c.count]
		}
		summary := p.encoder.Column(&p.piece, p.values[start:start+c.count], times)
		start += c.count
		p.header.Text(c.Path)
		p.header.Byte(byte(c.Kind))
		p.header.Byte(byte(c.flags()))
		p.header.Len(int(c.count))
		p.header.Fixed64(uint64(summary.Alphabet))
		p.header.Len(summary.Longest)
		p.endPiece()
		p.piece = append(p.piece, summary.Filter...)
		p.endPiece()
	}
}

// writeTimes stores times in the largest unit that loses nothing.
func (p *packer) writeTimes(least int64) {
	p.ints = p.ints[:0]
	unit := uint64(1e9)
	for _, row := range p.rows {
		distance := uint64(row.nanos - least)
		for unit > 1 && distance%unit != 0 {
			unit /= 10
		}
		p.ints = append(p.ints, distance)
	}
	for i := 0; unit > 1 && i < len(p.ints); i++ {
		p.ints[i] /= unit
	}
	p.piece.Uint(unit)
	p.encoder.Ints(&p.piece, p.ints)
	p.endPiece()
}

func (p *packer) writeIDs(least uint64) {
	p.ints = p.ints[:0]
	for _, row := range p.rows {
		p.ints = append(p.ints, row.id-least)
	}
	p.encoder.Ints(&p.piece, p.ints)
	p.endPiece()
}

// endPiece moves p.piece into the block.
func (p *packer) endPiece() {
	p.header.Len(len(p.piece))
	if len(p.piece) <= inlineBytes {
		p.header = append(p.header, p.piece...)
	} else {
		p.header.Fixed32(checksum(p.piece))
		p.body = append(p.body, p.piece...)
	}
	p.piece = p.piece[:0]
}

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

func checksum(data []byte) uint32 { return crc32.Checksum(data, castagnoli()) }
