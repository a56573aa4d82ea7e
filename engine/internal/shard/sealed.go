package shard

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/kv"
)

// Sealed returns the contents of a sealed shard of at most MaxBlocks, and completes its label.
func Sealed(label *Label, blocks []block.Packed) []kv.Pair {
	pairs := userIndexPairs(blocks)
	infos := make([]block.Info, len(blocks))
	for number, b := range blocks {
		infos[number] = b.Info
		pairs = append(pairs, kv.Pair{Key: blockKey(number), Value: frameOf(label.ID, b.Info), Rest: b.Data})
	}
	return append(pairs, metaPair(label, infos))
}

func blockKey(number int) string { return fmt.Sprintf("block:%03d", number) }

func (r *Reader) packedBlock(number int) (*block.Block, error) {
	info := r.Blocks[number]
	value, err := r.table.Section(blockKey(number), frameBytes+info.Size)
	if err != nil {
		return nil, err
	}
	return block.Open(io.NewSectionReader(value, frameBytes, info.Size), info, r.Instance)
}

// Verify rebuilds every entry, and checks the indexes against them.
func (r *Reader) Verify() error {
	indexed, err := r.UsersByBlock()
	if err != nil {
		return err
	}
	for number := range r.Blocks {
		b, err := r.Block(number)
		if err != nil {
			return err
		}
		users, err := b.Verify()
		b.Close()
		if err != nil {
			return err
		}
		if !r.Active && !slices.Equal(users, indexed[number]) {
			return errors.New("its user index differs from its entries")
		}
	}
	return nil
}

// A frame goes before each block and repeats its line of the index, so that the block
// can be found in a file whose index is lost. Its checksum covers the shard's random id,
// so no text in a log can pass for one.
const (
	frameMagic = "SLB1"
	frameBytes = 64
)

type frame struct {
	block.Extent
	Size int64
}

func frameOf(shardID string, info block.Info) []byte {
	data, _ := binary.Append([]byte(frameMagic), binary.LittleEndian, frame{info.Extent, info.Size}) // of fixed size
	return binary.LittleEndian.AppendUint32(data, uint32(xxhash.Sum64(slices.Concat(data, []byte(shardID)))))
}

// framedBlocks yields the blocks in the bytes of a table whose headers are sound.
func framedBlocks(wreck []byte, label *Label, shift uint64) iter.Seq[*block.Block] {
	return func(yield func(*block.Block) bool) {
		for {
			at := bytes.Index(wreck, []byte(frameMagic))
			if at < 0 || len(wreck) < at+frameBytes {
				return
			}
			found, rest := wreck[at:at+frameBytes], wreck[at+frameBytes:]
			wreck = wreck[at+len(frameMagic):]
			var f frame
			_, _ = binary.Decode(found[len(frameMagic):], binary.LittleEndian, &f) // the size was checked
			info := block.Info{Extent: f.Extent, Size: f.Size}
			if !bytes.Equal(found, frameOf(label.ID, info)) {
				continue
			}
			info.Shift(shift)
			if b, err := block.Open(bytes.NewReader(rest), info, label.Instance); err == nil && !yield(b) {
				return
			}
		}
	}
}
