package column

import (
	"bytes"
	"math/bits"
	"slices"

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
	codes      ints
	starts     []uint32 // of each value among the codes, and one more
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
	if !e.codeWords(values, total/16) {
		return false
	}
	start := len(*w)
	if e.writeProse(w, e.lengths, e.codes, e.words.values, summary); len(*w)-start > budget {
		*w, summary.Word = (*w)[:start], summary.Longest
		return false
	}
	return true
}

func (e *Encoder) writeProse(w *wire.Writer, lengths, codes []uint64, vocabulary [][]byte, summary *Summary) {
	w.Byte(proseEncoding)
	w.Len(len(codes))
	w.Len(len(vocabulary))
	e.Ints(w, lengths)
	e.Ints(w, codes)
	e.lines(w, vocabulary)
	summary.Alphabet = alphabetOf(append(e.text, ' '))
	summary.Word = len(slices.MaxFunc(vocabulary, func(a, b []byte) int { return len(a) - len(b) }))
}

// codeWords cuts the values at each space, and fails when more than limit words differ.
func (e *Encoder) codeWords(values [][]byte, limit int) bool {
	limit = min(limit, 1<<16) // two planes
	e.words.reset(limit)
	e.codes, e.lengths = e.codes[:0], e.lengths[:0]
	for _, v := range values {
		before := len(e.codes)
		for start, end := 0, 0; start <= len(v); start = end + 1 {
			end = start + wordLength(v[start:])
			code, found := e.words.find(v[start:end])
			if !found {
				if code >= limit {
					return false
				}
				e.words.add(v[start:end])
			}
			e.codes = append(e.codes, uint64(code))
		}
		e.lengths = append(e.lengths, uint64(len(e.codes)-before))
	}
	return true
}

// wordLength returns where the first space is, or the length of text.
func wordLength(text []byte) int {
	low, high := wordsAt(text)
	n := bits.TrailingZeros64(bytesEqual(low, ' '))
	n += bits.TrailingZeros64(bytesEqual(high, ' ')) * (n / 64)
	if n /= 8; n < keyBytes {
		return min(n, len(text))
	}
	word, _, _ := bytes.Cut(text, []byte{' '})
	return len(word)
}

func openProse(r *wire.Reader, shared common) *prose {
	c := &prose{common: shared}
	words := r.Below(maxWords)
	c.vocabulary.common = common{c.decoder, c.kind, r.Below(words + 1)}
	c.lengths, c.codes = c.decoder.openInts(r, c.count), c.decoder.openInts(r, words)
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
	from, to := c.span(i)
	for at := from; at < to; at++ {
		dst = append(c.vocabulary.Append(dst, int(c.codes.at(at))), ' ')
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
