package aggregate

import (
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/shardlog/shardlog/engine/wire"
)

// Groups are spilled into partitions by a byte of their hashes, so that each partition can be
// merged alone. One that is too large for that is parted again, by the next byte.
const (
	partitions = 256
	maxDepth   = 4 // the low bytes of a hash are the index's
	chunkBytes = 16 << 10
)

// chunk is some encoded groups of one partition.
type chunk struct{ offset, size int64 }

// spill moves the table's groups to the file.
func (p *Partial) spill() {
	if p.spilled == nil {
		p.spilled = make([][]chunk, partitions)
	}
	// The table is read in its own order, since jumping about in it would miss the cache at every group.
	var pending [partitions]wire.Writer
	write := func(partition int) {
		if len(pending[partition]) > 0 && p.err == nil {
			var written chunk
			written, p.err = p.file.write(pending[partition])
			p.spilled[partition] = append(p.spilled[partition], written)
		}
		pending[partition] = pending[partition][:0]
	}
	for number := range p.groups {
		partition := int(byte(p.groups[number].hash >> (56 - 8*p.depth)))
		if p.writeGroup(&pending[partition], number); len(pending[partition]) >= chunkBytes {
			write(partition)
		}
	}
	for partition := range pending {
		write(partition)
	}
	p.reset()
}

// adoptSpilled takes the groups of a helper, which shares the file.
func (p *Partial) adoptSpilled(helper *Partial) {
	helper.spill()
	helper.release()
	if p.spilled == nil {
		p.spilled = make([][]chunk, partitions)
	}
	for partition, chunks := range helper.spilled {
		p.spilled[partition] = append(p.spilled[partition], chunks...)
	}
}

// eachGroup visits every group once, whole, until visit returns false. It reports whether it got to the end.
func (p *Partial) eachGroup(visit func(t *table, number int) bool) bool {
	if p.flushCounter(); p.spilled == nil {
		for number := range p.groups {
			if !visit(&p.table, number) {
				return false
			}
		}
		return true
	}
	p.spill()
	p.release()
	part := &Partial{table: p.table, coarsenAt: exactCells, file: p.file, depth: p.depth + 1}
	var data []byte
	for _, chunks := range p.spilled {
		part.reset()
		part.spilled = nil
		for _, c := range chunks {
			if data, part.err = p.file.read(data, c); part.err != nil || !part.readGroups(data) {
				break
			}
		}
		done := p.err == nil && part.err == nil && part.eachGroup(visit)
		if p.err = cmp.Or(p.err, part.err); !done {
			return false
		}
	}
	return true
}

// spillFile is a temporary file that several goroutines append to. It holds log text, which an
// erasure could not find there. So it has no name, and no other process could decrypt it.
type spillFile struct {
	once   sync.Once
	file   *os.File
	cipher cipher.Block
	err    error
	size   atomic.Int64
}

func (f *spillFile) create() {
	if f.file, f.err = os.CreateTemp("", "shardlog-groups-"); f.err != nil {
		return
	}
	if f.err = os.Remove(f.file.Name()); f.err != nil {
		return
	}
	key := make([]byte, 16)
	rand.Read(key)
	f.cipher, f.err = aes.NewCipher(key)
}

// write overwrites data.
func (f *spillFile) write(data []byte) (chunk, error) {
	f.once.Do(f.create)
	size := int64(len(data))
	c, err := chunk{f.size.Add(size) - size, size}, f.err
	if err == nil {
		f.crypt(data, c)
		_, err = f.file.WriteAt(data, c.offset)
	}
	return c, explainSpill(err)
}

func (f *spillFile) read(buffer []byte, c chunk) ([]byte, error) {
	data := slices.Grow(buffer[:0], int(c.size))[:c.size]
	if _, err := f.file.ReadAt(data, c.offset); err != nil {
		return nil, explainSpill(err)
	}
	f.crypt(data, c)
	return data, nil
}

// crypt encrypts or decrypts. No two chunks have the same offset, so it serves as the nonce.
func (f *spillFile) crypt(data []byte, c chunk) {
	var nonce [aes.BlockSize]byte
	binary.BigEndian.PutUint64(nonce[:], uint64(c.offset))
	cipher.NewCTR(f.cipher, nonce[:]).XORKeyStream(data, data)
}

func (f *spillFile) close() {
	if f.file != nil {
		_ = f.file.Close() // nothing in it is wanted any more
	}
}

func explainSpill(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the summary has more groups than its memory holds, and its temporary file failed (%w); set TMPDIR to a folder with room, or narrow the filter", err)
}
