package importer

import (
	"encoding/binary"
	"math/bits"
	"strconv"

	"github.com/cespare/xxhash/v2"
)

// A prefix identifies the start of a text, after decompression.
type prefix struct {
	length int64
	hash   uint64
}

// A position is the end of an entry, with what it takes to read on from there.
type position struct {
	prefix
	checks  string // a short hash of the text up to each checkpoint
	lines   int64
	entries int64
	state   string // the framer's
}

// A mark says how much of one source an instance holds. It holds no text and no name.
type mark struct {
	position
	clock
	// stops are shorter prefixes at which a file is known to have ended. They vouch only for
	// a file that ends there too: one that goes on differently merely shares a banner.
	stops []prefix
}

// clock is what a source's lines so far say about the time of the next.
type clock struct {
	timed    bool  // some line had a time of its own
	earliest int64 // that was lent to a line without one
	last     int64 // of the last line
}

// keyOf files marks under a source's first entry, so that a file is compared with few of them.
func keyOf(firstEntry []byte) string {
	return strconv.FormatUint(xxhash.Sum64(firstEntry), 36)
}

// A digest hashes a text as it goes by, and notes checkpoints. By those, a file is known to
// differ from a mark long before the mark's end, or to agree with it as far as the file goes.
type digest struct {
	hasher xxhash.Digest
	length int64
	checks string
}

// nextCheckpoint places four checkpoints in each doubling of the length.
func nextCheckpoint(length int64) int64 {
	const first = 32
	if length < first {
		return first
	}
	step := int64(1) << (bits.Len64(uint64(length)) - 3)
	return (length/step + 1) * step
}

func (d *digest) Write(text []byte) (int, error) {
	if d.length == 0 {
		d.hasher.Reset() // its zero value is not ready
	}
	for rest := text; len(rest) > 0; {
		checkpoint := nextCheckpoint(d.length)
		n := min(int64(len(rest)), checkpoint-d.length)
		_, _ = d.hasher.Write(rest[:n])
		rest, d.length = rest[n:], d.length+n
		if d.length == checkpoint {
			d.checks += string(binary.LittleEndian.AppendUint16(nil, uint16(d.sum())))
		}
	}
	return len(text), nil
}

func (d *digest) sum() uint64 { return d.hasher.Sum64() }
