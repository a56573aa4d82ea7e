// Package column packs the values of one field, and searches and counts them
// without unpacking more than it must. Every value reads back byte for byte.
//
// A column takes one of six encodings: clock, dictionary, template, prose, plain or paged.
// Values that hold newlines are escaped first (multiline.go).
// All of them come down to streams of integers (ints.go, word_codes.go) and blobs of bytes (blob.go).
//
// Decoding trusts its input, which the caller has checksummed. It panics on malformed
// bytes, so every caller defers [Catch].
package column

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"

	"github.com/klauspost/compress/huff0"
	"github.com/klauspost/compress/zstd"

	"github.com/shardlog/shardlog/engine/budget"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/wire"
)

// The first byte of a column.
const (
	plainEncoding = iota
	dictionaryEncoding
	templateEncoding
	clockEncoding
	proseEncoding
	pagedEncoding
	multilineEncoding
	rankedProseEncoding
)

// Column is a field's values in one block. It unpacks lazily, so it serves one goroutine at a time.
type Column interface {
	// Append appends value i as its line spells it.
	Append(dst []byte, i int) []byte
	// Narrow unmarks the values that fail the probe.
	Narrow(marks Marks, probe *Probe)
	// Numbers returns each value as a number, which is NaN where it is none.
	Numbers() []float64
	// Encoding names how the column is packed.
	Encoding() string

	tally(marks Marks, counter *Counter)
	// keep packs the marked values alone, and sets the summary's alphabet. See [Encoder.Keep].
	keep(e *Encoder, w *wire.Writer, marks Marks, summary *Summary)
}

// Encoder packs columns, and keeps its working memory between them. The zero value is ready.
type Encoder struct {
	// Hasty leaves every column as plain, uncompressed text: for a block that is read at once and not stored.
	Hasty bool

	zstd      *zstd.Encoder
	huffman   huff0.Scratch
	distinct  interner
	templates templateEncoder
	words     proseEncoder
	values    [][]byte
	codes     []uint64
	deltas    []uint64
	plane     []byte
	text      []byte
	packed    []byte
}

// Column appends the packed form of values, which hold no newline. times is nil, or
// the time of each value's entry when the values may spell just that.
// It reads up to 16 bytes of a value's spare capacity, so nothing may write there meanwhile.
func (e *Encoder) Column(w *wire.Writer, values [][]byte, times []int64) Summary {
	longest, total := 0, 0
	for _, v := range values {
		longest, total = max(longest, len(v)), total+len(v)
	}
	summary := Summary{Longest: longest, Word: longest}
	if e.Hasty {
		w.Byte(plainEncoding)
		e.lines(w, values)
		return Unsummarized()
	}
	if times == nil {
		e.byRepetition(w, values, total, &summary)
	} else if !e.clock(w, values, times, &summary) {
		e.byRepetition(w, values, total, &summary)
		summary.Filter = nil // nobody looks a time up as an id
	}
	return summary
}

// byRepetition chooses between a dictionary and packing the values one by one.
func (e *Encoder) byRepetition(w *wire.Writer, values [][]byte, totalBytes int, summary *Summary) {
	// Only a giant line makes so much, and the other encodings work in many times its size.
	if totalBytes > budget.Ordinary {
		e.plain(w, values, summary)
		return
	}
	// Short values that vary, such as ids and numbers, are smaller and quicker as
	// templates than as codes into a large dictionary.
	const shortBytes, smallDictionary = 24, 256
	limit := len(values) * 2 / 3
	short := totalBytes < shortBytes*len(values) && limit > smallDictionary
	if short && (e.dictionary(w, values, smallDictionary, summary) || e.template(w, values, summary)) {
		return
	}
	if !e.dictionary(w, values, limit, summary) {
		e.oneByOne(w, values, !short, summary)
	}
}

// oneByOne packs values that seldom repeat.
func (e *Encoder) oneByOne(w *wire.Writer, values [][]byte, tryTemplate bool, summary *Summary) {
	if (!tryTemplate || !e.template(w, values, summary)) && !e.prose(w, values, summary) {
		e.plain(w, values, summary)
	}
}

// Decoder unpacks columns into memory that it recycles. The zero value is ready.
type Decoder struct {
	// Sparse says that few of the values will be asked for, so that it does not pay to unpack the others. Reset clears it.
	Sparse bool

	forms   slab[form]
	slots   slab[slot]
	planes  slab[[]byte]
	bytes   slab[byte]
	words   slab[uint64]
	indexes slab[uint32]
	floats  slab[float64]
	times   slab[int64]
	huffman *huff0.Scratch
	holders smallHolders
	raw     []byte
	decoded []byte
}

// Reset ends the life of all that the decoder has returned.
func (d *Decoder) Reset() {
	d.Sparse = false
	d.forms.reset()
	d.slots.reset()
	d.planes.reset()
	d.bytes.reset()
	d.words.reset()
	d.indexes.reset()
	d.floats.reset()
	d.times.reset()
}

// Bytes lends n bytes of any content until Reset.
func (d *Decoder) Bytes(n int) []byte { return d.bytes.take(n) }

// Times lends n integers of any content until Reset.
func (d *Decoder) Times(n int) []int64 { return d.times.take(n) }

// Column opens a packed column of count values. times returns what the encoder was given.
func (d *Decoder) Column(r *wire.Reader, count int, kind record.Kind, times func() []int64) Column {
	shared := common{d, kind, count}
	var c Column
	switch encoding := r.Byte(); encoding {
	case plainEncoding:
		c = &plain{common: shared, blob: readBlob(r)}
	case multilineEncoding:
		c = &multiline{common: shared, escaped: d.Column(r, count, record.Text, nil)}
	case pagedEncoding:
		c = openPaged(r, shared)
	case dictionaryEncoding:
		c = openDictionary(r, shared)
	case templateEncoding:
		c = openTemplate(r, shared)
	case proseEncoding, rankedProseEncoding:
		c = openProse(r, shared, encoding == rankedProseEncoding)
	case clockEncoding:
		c = &clock{common: shared, layout: readLayout(r), load: times}
	default:
		r.Fail()
	}
	must(r.Err())
	return c
}

// common is what every encoding knows of its column.
type common struct {
	decoder *Decoder
	kind    record.Kind
	count   int
}

// text returns value i with its escapes decoded. It is valid until the next call.
func (c *common) text(column Column, i int) []byte {
	d := c.decoder
	d.raw = column.Append(d.raw[:0], i)
	return c.kind.Decode(&d.decoded, d.raw)
}

// narrowEach, numberOf and tallyEach spell values out one by one, for want of a shortcut.

func (c *common) narrowEach(column Column, marks Marks, probe *Probe) {
	for i := range marks.All() {
		if !probe.Match(c.text(column, i)) {
			marks[i] = 0
		}
	}
}

func (c *common) numberOf(column Column, i int) float64 {
	if number, ok := query.Number(c.text(column, i)); ok {
		return number
	}
	return math.NaN()
}

func (c *common) numbersOfEach(column Column) []float64 {
	numbers := c.decoder.floats.take(c.count)
	for i := range numbers {
		numbers[i] = c.numberOf(column, i)
	}
	return numbers
}

func (c *common) tallyEach(column Column, marks Marks, counter *Counter) {
	for i := range marks.All() {
		counter.Add(c.text(column, i), 1)
	}
}

// ErrDefect marks a panic on bytes whose checksum held. That is no damage, and no repair may act on it.
var ErrDefect = errors.New("shardlog has met a defect of its own, and the store is not damaged; please report this")

// Catch is deferred to turn a failed read into an error. Decoding runs in tight loops,
// several calls deep and on demand, so it fails by panicking with an error.
func Catch(err *error) {
	failure := recover()
	if failure == nil {
		return
	}
	cause, deliberate := failure.(error)
	if _, crashed := failure.(runtime.Error); crashed || !deliberate {
		cause = fmt.Errorf("%w: %v\n%s", ErrDefect, failure, debug.Stack())
	}
	*err = cause
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
