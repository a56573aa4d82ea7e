package block

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"sync"

	"github.com/shardlog/shardlog/engine/budget"
	"github.com/shardlog/shardlog/engine/internal/column"
	"github.com/shardlog/shardlog/engine/wire"
)

const (
	prefixBytes = 8 // the header's size and checksum

	// inlineBytes is the size up to which a piece lives in the header, where it
	// needs no read or checksum of its own, and is compressed with its neighbours.
	inlineBytes = 100
	// summarizedValues is how many values a column needs for its summary to be smaller than they are.
	summarizedValues = 4
	// plainBytes is the size up to which a header or a layout is not compressed: most scans read both.
	plainBytes = 2000
)

// Packed is a block that is ready to be stored.
type Packed struct {
	Info
	Data  []byte
	Users []uint32 // the distinct UserHash of its entries
}

// packer is the working memory of Pack and Without.
type packer struct {
	arrangement
	gathering
	encoder     column.Encoder
	users       userSet
	header      wire.Writer
	body, piece wire.Writer

	times, ids []uint64 // of each row, as distances from the block's least
	valueRows  []uint64 // the row of each value, column after column
	valueTimes []int64
}

var packers = sync.Pool{New: func() any { return new(packer) }}

// Pack encodes the builder's entries, of which there is at least one, and resets it.
func (b *Builder) Pack() Packed { return b.pack(false) }

// Open turns the builder's entries into a block in memory, at a fraction of Pack's cost, and resets it.
func (b *Builder) Open(instance string) (*Block, error) {
	packed := b.pack(true)
	return Open(bytes.NewReader(packed.Data), packed.Info, instance)
}

func (b *Builder) pack(hasty bool) Packed {
	p := packers.Get().(*packer)
	if b.info.RawBytes <= budget.Ordinary { // each core would otherwise keep the memory that a giant line took
		defer packers.Put(p)
	}
	p.encoder.Hasty = hasty
	defer func() { p.encoder.Hasty = false }()
	defer b.Reset()
	p.arrange(b)
	p.times, p.ids = slices.Grow(p.times[:0], len(b.rows))[:len(b.rows)], slices.Grow(p.ids[:0], len(b.rows))[:len(b.rows)]
	for i := range b.rows {
		row := &b.rows[i]
		p.times[row.place], p.ids[row.place] = uint64(row.nanos-b.info.MinNanos), row.id-b.info.MinID
	}
	p.placeValues()
	p.gather(b)
	return p.assemble(b.info, func(c *arrangedColumn) column.Summary {
		if c.hasNewline {
			return p.encoder.Multiline(&p.piece, p.valuesOf(c))
		}
		var times []int64
		if c.isTime {
			times = p.valueTimes[:0]
			for _, row := range p.valueRows[c.start:][:c.count] {
				times = append(times, b.info.MinNanos+int64(p.times[row]))
			}
			p.valueTimes = times
		}
		return p.encoder.Column(&p.piece, p.valuesOf(c), times)
	})
}

// placeValues lays the columns end to end, and notes each value's row where that is needed.
func (p *packer) placeValues() {
	total := int32(0)
	for i := range p.columns {
		p.columns[i].start, total = total, total+p.columns[i].count
	}
	p.valueRows = slices.Grow(p.valueRows[:0], int(total))[:total]
	p.places = p.places[:0]
	p.eachRun(func(g *arrangedGroup, column, place int32) {
		p.places = append(p.places, place)
		if c := &p.columns[column]; c.isTime || p.listsRows(c) {
			for at := range g.to - g.from {
				p.valueRows[place+at] = uint64(g.from + at)
			}
		}
	})
}

// listsRows reports whether a column says which row each of its values is in. That spares a
// search the layout, and is worth its bytes when the layout is large and the column common.
func (p *packer) listsRows(c *arrangedColumn) bool {
	const manyGroups, manyValues = 256, 16
	everyRowOnce := c.rows == c.count && c.rows == p.groups[len(p.groups)-1].to
	return len(p.groups) >= manyGroups && c.count >= manyValues && !everyRowOnce
}

// assemble writes the arranged block. encode puts a column into p.piece.
func (p *packer) assemble(info Info, encode func(*arrangedColumn) column.Summary) Packed {
	p.header, p.body = p.header[:0], p.body[:0]
	p.header.Len(len(p.columns))
	for i := range p.columns {
		p.writeColumn(&p.columns[i], encode(&p.columns[i]))
	}
	p.spelling = p.spelling[:0]
	p.write(&p.spelling)
	p.encoder.Text(&p.piece, p.spelling, plainBytes)
	p.endPiece()
	p.writeTimes()
	p.encoder.Ints(&p.piece, p.ids)
	p.endPiece()

	var header wire.Writer
	p.encoder.Text(&header, p.header, plainBytes)
	prefix := binary.LittleEndian.AppendUint32(nil, uint32(len(header)))
	prefix = binary.LittleEndian.AppendUint32(prefix, checksum(header))
	packed := Packed{Info: info, Data: slices.Concat(prefix, header, p.body), Users: p.users.take()}
	packed.Size = int64(len(packed.Data))
	return packed
}

func (p *packer) writeColumn(c *arrangedColumn, summary column.Summary) {
	p.header.Text(c.Path)
	p.header.Byte(byte(c.Kind))
	p.header.Byte(byte(c.flags()))
	p.header.Len(int(c.count))
	if p.endPiece(); c.count < summarizedValues {
		return
	}
	p.header.Fixed64(uint64(summary.Alphabet))
	p.header.Len(summary.Longest)
	p.header.Len(summary.Word)
	p.piece = append(p.piece, summary.Filter...)
	p.endPiece()
	if p.listsRows(c) {
		p.encoder.Ints(&p.piece, p.valueRows[c.start:][:c.count])
	}
	p.endPiece()
}

// writeTimes stores times in the largest unit that loses nothing.
func (p *packer) writeTimes() {
	unit := uint64(1e9)
	for _, distance := range p.times {
		for unit > 1 && distance%unit != 0 {
			unit /= 10
		}
	}
	for i := 0; unit > 1 && i < len(p.times); i++ {
		p.times[i] /= unit
	}
	p.piece.Uint(unit)
	p.encoder.Ints(&p.piece, p.times)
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
