package block

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/shardlog/shardlog/engine/internal/column"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/wire"
)

// Rows is a set of a block's rows. It lives as long as its block.
type Rows = column.Marks

// Block is an open block. It reads and unpacks only the pieces that it is asked about,
// so it serves one goroutine at a time.
type Block struct {
	Info
	Origin string // what queries of that role see; its opener may set it

	instance string
	source   io.ReaderAt
	whole    []byte // all of source, once that has been worth reading
	decoder  column.Decoder

	columns []storedColumn
	layout
	times  []int64
	ids    []uint64
	shapes shapeCache

	layoutPiece, timePiece, idPiece piece
}

// piece is a part of a block that is read and verified on its own.
type piece struct {
	data         []byte // nil until it is read, unless it is inline
	offset, size int
	sum          uint32
}

type storedColumn struct {
	path          []byte
	kind          record.Kind
	flags         columnFlags
	count         int
	summary       column.Summary
	piece, filter piece
	rows          piece // the row of each value, where the layout is costly
	runs          []run // nil until indexRuns
	open          column.Column
}

var blocks = sync.Pool{New: func() any { return new(Block) }}

// Open reads a block's header. instance is what its entries belong to.
func Open(source io.ReaderAt, info Info, instance string) (_ *Block, err error) {
	defer column.Catch(&err)
	b := blocks.Get().(*Block)
	b.Info, b.source, b.instance = info, source, instance

	start := b.read(0, int(min(info.Size, prefixBytes+plainBytes)))
	size, sum := int(binary.LittleEndian.Uint32(start)), binary.LittleEndian.Uint32(start[4:])
	header := start[prefixBytes:]
	if size > len(header) {
		header = b.read(prefixBytes, size)
	}
	verify(header[:size], sum)
	b.readHeader(wire.NewReader(b.decoder.Text(wire.NewReader(header[:size]))), prefixBytes+size)
	return b, nil
}

const (
	maxValues        = 1 << 24 // more than a block of legal lines can hold: a value takes two bytes
	leastColumnBytes = 6       // in the header
)

// readHeader undoes Pack. offset is where the pieces that are not inline start.
func (b *Block) readHeader(r *wire.Reader, offset int) {
	readPiece := func(p *piece) {
		if p.offset, p.size = offset, r.Below(int(b.Size)+inlineBytes); p.size <= inlineBytes {
			p.data = r.Take(p.size)
		} else {
			p.sum, offset = r.Fixed32(), offset+p.size
		}
	}
	count, values := r.Below(len(r.Rest())/leastColumnBytes+1), 0
	b.columns = slices.Grow(b.columns, count)[:count]
	for i := range b.columns {
		c := &b.columns[i]
		c.path, c.kind, c.flags = r.Bytes(), record.Kind(r.Below(record.Kinds)), columnFlags(r.Byte())
		c.count = r.Below(maxValues - values)
		values += c.count
		if readPiece(&c.piece); c.count < summarizedValues {
			c.summary = column.Unsummarized()
			continue
		}
		c.summary.Alphabet, c.summary.Longest, c.summary.Word = column.Alphabet(r.Fixed64()), int(r.Uint()), int(r.Uint())
		readPiece(&c.filter)
		readPiece(&c.rows)
	}
	readPiece(&b.layoutPiece)
	readPiece(&b.timePiece)
	readPiece(&b.idPiece)
	if r.Err() != nil || int64(offset) != b.Size || uint64(b.Count) > maxValues {
		panic(wire.ErrMalformed)
	}
}

// Close recycles the block's memory, and with it every Rows and slice that it returned.
func (b *Block) Close() {
	b.decoder.Reset()
	clear(b.columns)
	*b = Block{decoder: b.decoder, columns: b.columns[:0], layout: b.emptied()}
	blocks.Put(b)
}

func (b *Block) read(offset, size int) []byte {
	if int64(offset+size) > b.Size {
		panic(wire.ErrMalformed)
	}
	if b.whole != nil {
		return b.whole[offset : offset+size]
	}
	data := b.decoder.Bytes(size)
	if n, err := b.source.ReadAt(data, int64(offset)); n < size {
		panic(err)
	}
	return data
}

// readWhole trades many small reads for one.
func (b *Block) readWhole() {
	if b.whole == nil {
		b.whole = b.read(0, int(b.Size))
	}
}

func (b *Block) load(p *piece) []byte {
	if p.data == nil && p.size > 0 {
		data := b.read(p.offset, p.size)
		verify(data, p.sum)
		p.data = data
	}
	return p.data
}

func (b *Block) column(c *storedColumn) column.Column {
	if c.open == nil {
		c.open = b.decoder.Column(wire.NewReader(b.load(&c.piece)), c.count, c.kind, func() []int64 { return b.timesOf(c) })
	}
	return c.open
}

// timesOf returns the time of each value's row.
func (b *Block) timesOf(c *storedColumn) []int64 {
	rows, times := b.loadTimes(), b.decoder.Times(c.count)
	for r := range b.runsOf(c, query.Field{}) {
		copy(times[r.value:], rows[r.row:r.row+r.count])
	}
	return times
}

func (b *Block) loadTimes() []int64 {
	if b.times == nil {
		r := wire.NewReader(b.load(&b.timePiece))
		unit, times := r.Uint(), b.decoder.Times(int(b.Count))
		for i, distance := range b.decoder.Ints(r, len(times)) {
			times[i] = b.MinNanos + int64(distance*unit)
		}
		b.times = times
	}
	return b.times
}

func (b *Block) loadIDs() []uint64 {
	if b.ids == nil {
		b.ids = b.decoder.Ints(wire.NewReader(b.load(&b.idPiece)), int(b.Count))
		for i := range b.ids {
			b.ids[i] += b.MinID
		}
	}
	return b.ids
}

var errChecksum = errors.New("a block fails its checksum")

func verify(data []byte, sum uint32) {
	if checksum(data) != sum {
		panic(errChecksum)
	}
}
