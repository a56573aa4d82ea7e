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
	// plainHeaderBytes is the size up to which a header is not compressed: every scan reads it.
	plainHeaderBytes = 2000
)

// Packed is a block that is ready to be stored.
type Packed struct {
	Info
	Data  []byte
	Users []uint32 // the distinct UserHash of its entries
}

// packer is the working memory of Pack.
type packer struct {
	encoder     column.Encoder
	users       userSet
	header      wire.Writer
	body, piece wire.Writer
	values      [][]byte
	times       []int64
	ints        []uint64
}

var packers = sync.Pool{New: func() any { return new(packer) }}

// pendingColumn is the slots whose values make one column.
type pendingColumn struct {
	record.Slot
	runs []pendingRun
}

type pendingRun struct {
	group *pendingGroup
	slot  int
}

// Pack encodes the builder's entries, of which there is at least one, and resets it.
func (b *Builder) Pack() Packed {
	p := packers.Get().(*packer)
	defer packers.Put(p)
	defer b.Reset()
	p.header, p.body = p.header[:0], p.body[:0]

	l := layOut(b.groups)
	p.header.Len(len(l.columns))
	for i := range l.columns {
		p.writeColumn(&l.columns[i])
	}
	p.header = append(p.header, l.write()...)
	p.encoder.Text(&p.piece, l.gaps, 0)
	p.endPiece()
	p.writeTimes(l.groups, b.info.MinNanos)
	p.writeIDs(l.groups, b.info.MinID)

	var header wire.Writer
	p.encoder.Text(&header, p.header, plainHeaderBytes)
	prefix := binary.LittleEndian.AppendUint32(nil, uint32(len(header)))
	prefix = binary.LittleEndian.AppendUint32(prefix, checksum(header))
	packed := Packed{Info: b.info, Data: slices.Concat(prefix, header, p.body), Users: p.usersOf(b)}
	packed.Size = int64(len(packed.Data))
	clear(p.values[:cap(p.values)])
	return packed
}

func (p *packer) writeColumn(c *pendingColumn) {
	p.values = p.values[:0]
	for _, run := range c.runs {
		p.values = run.group.values(p.values, run.slot)
	}
	var times []int64
	if first := c.runs[0]; int32(first.slot) == first.group.Time {
		p.times = p.times[:0]
		for _, run := range c.runs {
			p.times = append(p.times, run.group.nanos...)
		}
		times = p.times
	}
	summary := p.encoder.Column(&p.piece, p.values, times)
	p.header.Text(c.Path)
	p.header.Byte(byte(c.Kind))
	p.header.Uint(uint64(summary.Alphabet))
	p.header.Len(summary.Longest)
	p.endPiece()
	p.piece = append(p.piece, summary.Filter...)
	p.endPiece()
}

// writeTimes stores times in the largest unit that loses nothing.
func (p *packer) writeTimes(groups []*pendingGroup, least int64) {
	p.ints = p.ints[:0]
	unit := uint64(1e9)
	for _, g := range groups {
		for _, nanos := range g.nanos {
			distance := uint64(nanos - least)
			for distance%unit != 0 {
				unit /= 10
			}
			p.ints = append(p.ints, distance)
		}
	}
	for i := range p.ints {
		p.ints[i] /= unit
	}
	p.piece.Uint(unit)
	p.encoder.Ints(&p.piece, p.ints)
	p.endPiece()
}

func (p *packer) writeIDs(groups []*pendingGroup, least uint64) {
	p.ints = p.ints[:0]
	for _, g := range groups {
		for _, id := range g.ids {
			p.ints = append(p.ints, id-least)
		}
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

func (p *packer) usersOf(b *Builder) []uint32 {
	var scratch []byte
	for _, g := range b.groups {
		if g.User == record.NoSlot {
			continue
		}
		p.values = g.values(p.values[:0], int(g.User))
		for _, raw := range p.values {
			p.users.add(UserHash(g.shape.Slots[g.User].Kind.Decode(&scratch, raw)))
		}
	}
	return p.users.take()
}

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

func checksum(data []byte) uint32 { return crc32.Checksum(data, castagnoli()) }
