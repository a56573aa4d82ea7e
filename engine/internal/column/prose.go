package column

import (
	"bytes"
	"math/bits"

	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/wire"
)

// prose is free text: sentences that seldom repeat, made of words that do. It is stored as
// a vocabulary, the code of each word, and each value's length in words. A search reads the
// vocabulary, which is a small part of the text, and one value is rebuilt without the rest.
type prose struct {
	common
	vocabulary plain
	lengths    ints
	codes      wordCodes
	words      int      // in all the values
	starts     []uint32 // of each value among the codes, and one more
}

// proseEncoder is the working memory for packing a column as words.
type proseEncoder struct {
	ranker
	vocabulary interner
	codes      []uint32
	lengths    []uint64
	ranked     [][]byte // the vocabulary as it is stored
}

// prose gives up, having written nothing, when zstd would do much better: it also
// finds whole phrases that recur.
func (e *Encoder) prose(w *wire.Writer, values [][]byte, summary *Summary) bool {
	const sampleBytes, leastBytes, leastWords = 16 << 10, 64 << 10, 4
	total, sampled := 0, 0
	e.text = e.text[:0]
	for _, v := range values {
		if total += len(v) + 1; len(e.text) < sampleBytes {
			e.text, sampled = append(append(e.text, v[:min(len(v), sampleBytes)]...), '\n'), sampled+1
		}
	}
	if total < leastBytes || bytes.Count(e.text, []byte{' '}) < leastWords*sampled {
		return false
	}
	budget := total * len(e.compress(e.text)) / len(e.text)
	if !e.words.codeAll(values, total/16) {
		return false
	}
	start := len(*w)
	e.writeProse(w, e.words.lengths, e.words.codes, e.words.vocabulary.values, summary)
	if len(*w)-start > budget {
		*w, summary.Word = (*w)[:start], summary.Longest
		return false
	}
	return true
}

// writeProse leaves out the words of the vocabulary that codes lacks.
func (e *Encoder) writeProse(w *wire.Writer, lengths []uint64, codes []uint32, vocabulary [][]byte, summary *Summary) {
	p := &e.words
	common := p.rank(codes, len(vocabulary))
	p.ranked, summary.Word = p.ranked[:0], 0
	for _, code := range p.order {
		p.ranked, summary.Word = append(p.ranked, vocabulary[code]), max(summary.Word, len(vocabulary[code]))
	}
	encoding := byte(rankedProseEncoding)
	if len(p.ranked) > maxRanked {
		encoding = proseEncoding
	}
	w.Byte(encoding)
	w.Len(len(codes))
	w.Len(len(p.ranked))
	e.Ints(w, lengths)
	if encoding == rankedProseEncoding {
		w.Len(common)
		e.symbols(w, p.heads)
		e.symbols(w, p.tails)
	} else {
		e.codes = e.codes[:0]
		for _, code := range codes {
			e.codes = append(e.codes, uint64(p.numbers[code]))
		}
		e.Ints(w, e.codes)
	}
	e.lines(w, p.ranked)
	summary.Alphabet = alphabetOf(append(e.text, ' '))
}

// codeAll cuts the values at each space, and fails when more than limit words differ.
func (p *proseEncoder) codeAll(values [][]byte, limit int) bool {
	limit = min(limit, 1<<16) // two planes
	p.vocabulary.reset(limit)
	p.codes, p.lengths = p.codes[:0], p.lengths[:0]
	for _, v := range values {
		before := len(p.codes)
		if p.codes = p.vocabulary.appendWords(p.codes, v, limit); len(p.vocabulary.values) > limit {
			return false
		}
		p.lengths = append(p.lengths, uint64(len(p.codes)-before))
	}
	return true
}

// appendWords appends the number of each word of a text. It stops once more than limit words differ.
func (t *interner) appendWords(codes []uint32, text []byte, limit int) []uint32 {
	start := 0
	for window := 0; window <= len(text) && len(t.values) <= limit; window += 64 {
		for ends := wordEnds(text, window); ends != 0; ends &= ends - 1 {
			end := window + bits.TrailingZeros64(ends)
			word := text[start:end]
			low, high := wordsAt(word)
			k := shortKey(low, high, len(word))
			held := t.table[t.home(k)]
			if t.keys[held] != k || len(word) >= keyBytes {
				held = t.number(word) + 1
			}
			codes, start = append(codes, held-1), end+1
		}
	}
	return codes
}

// wordEnds has a bit for each of 64 places from one on that is a space or the end of the text.
// With these in hand, no word has to wait for the length of the one before.
func wordEnds(text []byte, from int) (ends uint64) {
	const gather = 0x0002040810204081 // moves the high bit of each byte into the last
	rest := len(text) - from
	for at := 0; at < min(rest, 64); at += 8 {
		ends |= bytesEqual(wordAt(text, from+at), ' ') * gather >> 56 << (at & 63)
	}
	if rest < 64 {
		ends = ends&(1<<rest-1) | 1<<rest
	}
	return ends
}

func openProse(r *wire.Reader, shared common, ranked bool) *prose {
	c := &prose{common: shared, words: r.Below(maxWords)}
	c.vocabulary.common = common{c.decoder, c.kind, r.Below(c.words + 1)}
	c.lengths = c.decoder.openInts(r, c.count)
	if ranked {
		c.codes = c.decoder.openRanked(r)
	} else {
		c.codes = &evenCodes{ints: c.decoder.openInts(r, c.words)}
	}
	c.vocabulary.blob = readBlob(r)
	return c
}

// maxWords is more than a block of legal lines can hold.
const maxWords = 1 << 25

// span returns where value i is among the codes.
func (c *prose) span(i int) (from, to int) {
	if c.starts == nil {
		starts, sum := c.decoder.indexes.take(c.count+1), uint32(0)
		for i, length := range c.lengths.all() {
			starts[i], sum = sum, sum+uint32(length)
		}
		starts[c.count], c.starts = sum, starts
	}
	return int(c.starts[i]), int(c.starts[i+1])
}

func (c *prose) Append(dst []byte, i int) []byte {
	for _, code := range c.codes.between(c.span(i)) {
		word := c.vocabulary.value(int(code))
		if start := len(dst); len(word) < keyBytes && cap(word) >= keyBytes && cap(dst)-start >= keyBytes {
			// A move of a fixed size spares a call, and a wrong guess at the word's length.
			*(*[keyBytes]byte)(dst[start : start+keyBytes]) = [keyBytes]byte(word[:keyBytes])
			dst = append(dst[:start+len(word)], ' ')
		} else {
			dst = append(append(dst, word...), ' ')
		}
	}
	return dst[:len(dst)-1]
}

// Narrow looks for the needle's longest word in the vocabulary.
func (c *prose) Narrow(marks Marks, probe *Probe) {
	if probe.ByWord {
		c.keepHolders(marks, probe)
		return
	}
	word := longestWord(probe.Needle)
	if needle, folded := []byte(word), []byte{}; word != "" {
		c.keepHolders(marks, &Probe{Needle: word, Match: func(v []byte) bool {
			folded = query.AppendFolded(folded[:0], v)
			return bytes.Contains(folded, needle)
		}})
	}
	if word == "" || word != probe.Needle || !probe.Sufficient {
		c.narrowEach(c, marks, probe)
	}
}

// keepHolders unmarks the values that have no word which passes a probe.
func (c *prose) keepHolders(marks Marks, ofWords *Probe) {
	holding := c.decoder.AllMarks(c.vocabulary.count)
	c.vocabulary.Narrow(holding, ofWords)
	holders := c.decoder.NoMarks(c.count)
	for places := range c.codes.placesOf(holding) {
		c.span(0)
		i := 0
		for place := range places {
			for int(c.starts[i+1]) <= place {
				i++
			}
			holders[i] = 1
		}
	}
	marks.Keep(holders)
}

func (c *prose) Numbers() []float64 { return c.numbersOfEach(c) }

func (c *prose) Encoding() string { return "words" }

func (c *prose) tally(marks Marks, counter *Counter) { c.tallyEach(c, marks, counter) }
