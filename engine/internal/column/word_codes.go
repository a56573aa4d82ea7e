package column

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"

	"github.com/shardlog/shardlog/engine/wire"
)

// wordCodes is the words of a text, as their numbers in its vocabulary.
type wordCodes interface {
	// between returns the codes from one place to another. They are valid until the next call.
	between(from, to int) []uint64
	// placesOf yields where the codes that wanted marks are, as one or more ordered lists.
	placesOf(wanted Marks) iter.Seq[iter.Seq[int]]
}

// evenCodes spends the same on every word. It serves the vocabularies that are too large for rankedCodes.
type evenCodes struct {
	ints
	picked []uint64
}

func (s *evenCodes) between(from, to int) []uint64 {
	if s.values != nil {
		return s.values[from:to]
	}
	s.picked = s.picked[:0]
	for i := from; i < to; i++ {
		s.picked = append(s.picked, s.at(i))
	}
	return s.picked
}

// rankedCodes spends least on the commonest words, which come first in the vocabulary.
// The others follow in the order in which the text first has them.
//
// Each word has a head. That is the code itself of a common word, or firstUse, or else the
// high bits of a code whose low byte is the next of the tails.
type rankedCodes struct {
	decoder      *Decoder
	common       uint64 // how many words are
	packed       [2]blob
	heads, tails []byte
	picks        int
	picked, all  []uint64
	before       []uint32 // for each stretch of heads, how many first uses and how many tails come before it
}

const (
	firstUse  = 0x7f // the head of a word that is not common, the first time; lesser heads are codes
	hasTail   = 0x80
	maxRanked = hasTail << 8 // words in a vocabulary
)

// ranker is the working memory for writing rankedCodes.
type ranker struct {
	counts, numbers []uint32 // by a word's old code
	order           []uint32 // the old code of each word, by its new one
	heads, tails    []byte
}

// rank numbers anew the words that codes has, of a vocabulary of so many, and returns how many are common.
func (r *ranker) rank(codes []uint32, words int) (common int) {
	const unseen = ^uint32(0)
	r.chooseCommon(codes, words)
	numbers := slices.Grow(r.numbers[:0], words)[:words]
	for code := range numbers {
		numbers[code] = unseen
	}
	for number, code := range r.order {
		numbers[code] = uint32(number)
	}
	common = len(r.order)
	heads, tails := slices.Grow(r.heads[:0], len(codes))[:len(codes)], slices.Grow(r.tails[:0], len(codes))[:len(codes)]
	tailed := 0
	for i, code := range codes {
		number := numbers[code]
		if number == unseen {
			heads[i], numbers[code], r.order = firstUse, uint32(len(r.order)), append(r.order, code)
			continue
		}
		// Whether a word is common cannot be foreseen, so this does not branch on it.
		head, tail := number, 0
		if number >= firstUse {
			head, tail = hasTail|number>>8, 1
		}
		heads[i], tails[tailed] = byte(head), byte(number)
		tailed += tail
	}
	r.numbers, r.heads, r.tails = numbers, heads, tails[:tailed]
	return common
}

// chooseCommon starts the order with the words that a sample has most often.
func (r *ranker) chooseCommon(codes []uint32, words int) {
	const samples, often = 1 << 13, 3
	r.counts, r.order = append(r.counts[:0], make([]uint32, words)...), r.order[:0]
	for i := 0; i < len(codes); i += len(codes)/samples + 1 {
		code := codes[i]
		if r.counts[code]++; r.counts[code] == often {
			r.order = append(r.order, code)
		}
	}
	slices.SortFunc(r.order, func(a, b uint32) int { return int(r.counts[b]) - int(r.counts[a]) })
	r.order = r.order[:min(len(r.order), firstUse)]
}

func (d *Decoder) openRanked(r *wire.Reader) *rankedCodes {
	return &rankedCodes{decoder: d, common: uint64(r.Below(firstUse + 1)), packed: [...]blob{readBlob(r), readBlob(r)}}
}

func (s *rankedCodes) unpack() {
	if s.heads == nil {
		s.heads, s.tails = s.decoder.unpack(s.packed[0]), s.decoder.unpack(s.packed[1])
	}
}

// between counts its way to a few places, until that has been asked often enough to decode them all.
func (s *rankedCodes) between(from, to int) []uint64 {
	const fewPicks = 200
	if s.all != nil {
		return s.all[from:to]
	}
	s.unpack()
	if s.picks++; s.picks > fewPicks && !s.decoder.Sparse || to-from > len(s.heads)/2 {
		s.all = s.decoder.words.take(len(s.heads))
		decodeRanked(s.all, s.heads, s.tails, s.common)
		return s.all[from:to]
	}
	s.picked = slices.Grow(s.picked[:0], to-from)[:to-from]
	used, tailed := s.countBefore(from)
	decodeRanked(s.picked, s.heads[from:to], s.tails[tailed:], s.common+uint64(used))
	return s.picked
}

// countBefore returns how many first uses and how many tails come before a place. It counts each stretch once.
func (s *rankedCodes) countBefore(place int) (used, tailed int) {
	const stretch = 512
	if s.before == nil {
		s.before = s.decoder.indexes.zeros(2 * (len(s.heads)/stretch + 1))[:2]
	}
	for n := min(len(s.before)/2-1, place/stretch); ; n++ {
		heads := s.heads[n*stretch : min((n+1)*stretch, place)]
		used, tailed = int(s.before[2*n])+bytes.Count(heads, []byte{firstUse}), int(s.before[2*n+1])+countTails(heads)
		if len(heads) < stretch {
			return used, tailed
		}
		s.before = append(s.before, uint32(used), uint32(tailed))
	}
}

// decodeRanked fills codes. next is the code of the first word that has not been used.
// The loop has no branch that depends on the words.
func decodeRanked(codes []uint64, heads, tails []byte, next uint64) {
	if len(tails) == 0 {
		tails = []byte{0}
	}
	tailed, last := 0, len(tails)-1
	for i, head := range heads[:len(codes)] {
		code, used := uint64(head), uint64(0)
		long := code&^hasTail<<8 | uint64(tails[min(tailed, last)])
		if head >= hasTail {
			code = long
		}
		if head == firstUse {
			code, used = next, 1
		}
		codes[i], next, tailed = code, next+used, tailed+int(head/hasTail)
	}
}

func countTails(heads []byte) (count int) {
	for ; len(heads) >= 8; heads = heads[8:] {
		count += bits.OnesCount64(binary.LittleEndian.Uint64(heads) & highs)
	}
	for _, head := range heads {
		count += int(head / hasTail)
	}
	return count
}

func (s *rankedCodes) placesOf(wanted Marks) iter.Seq[iter.Seq[int]] {
	const few = 3
	return func(yield func(iter.Seq[int]) bool) {
		if !wanted.Any() {
			return
		}
		if s.unpack(); wanted.Count() > few {
			yield(s.marksOf(wanted).All())
			return
		}
		for code := range wanted.All() {
			if !yield(s.places(uint64(code))) {
				return
			}
		}
	}
}

// marksOf returns the places whose codes are wanted. It does not decode them, but looks
// each head up together with the next tail, whether or not that is its own.
func (s *rankedCodes) marksOf(wanted Marks) Marks {
	table := (*[1 << 16]byte)(s.decoder.NoMarks(1 << 16))
	for code := range wanted[:min(len(wanted), firstUse)].All() {
		fill(table[code<<8:][:1<<8], 1)
	}
	copy(table[hasTail<<8:], wanted)
	marks, tails, tailed := s.decoder.Bytes(len(s.heads)), s.decoder.Bytes(len(s.tails)+1), 0
	copy(tails, s.tails)
	for i, head := range s.heads[:len(marks)] {
		marks[i] = table[uint16(head)<<8|uint16(tails[tailed])]
		tailed += int(head / hasTail)
	}
	at, passed := 0, 0 // first uses
	for rare := range wanted[s.common:].All() {
		at += indexNth(s.heads[at:], firstUse, rare-passed)
		marks[at], passed = 1, rare
	}
	return marks
}

// places yields, in order, where a word is. It looks for its head, and decodes nothing else.
func (s *rankedCodes) places(code uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		at, head := 0, byte(code)
		if code >= s.common {
			at = indexNth(s.heads, firstUse, int(code-s.common))
			if !yield(at) {
				return
			}
		}
		if code >= firstUse {
			head = hasTail | byte(code>>8)
		}
		for counted, tailed := 0, 0; ; at++ {
			gap := bytes.IndexByte(s.heads[at:], head)
			if gap < 0 {
				return
			}
			if at += gap; head >= hasTail {
				counted, tailed = at, tailed+countTails(s.heads[counted:at])
			}
			if (head < hasTail || s.tails[tailed] == byte(code)) && !yield(at) {
				return
			}
		}
	}
}

// indexNth returns where b is after so many others, of which text has enough.
func indexNth(text []byte, b byte, others int) (at int) {
	const stride, few = 512, 8
	for ; others > few && at+stride < len(text); at += stride {
		passed := bytes.Count(text[at:at+stride], []byte{b})
		if passed > others {
			break
		}
		others -= passed
	}
	for range others {
		at += bytes.IndexByte(text[at:], b) + 1
	}
	return at + bytes.IndexByte(text[at:], b)
}
