package mention

import (
	"slices"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/shardlog/shardlog/engine/query/freetext"
)

// anchorBits is the width of an anchor's hash. It is too short to identify anyone.
const anchorBits = 24

// frame says where a spelling lies around its anchor.
type frame struct {
	offset, length int // from the spelling's start to the anchor's, and of the spelling
	strength
}

// index is the part of a set whose hashes have one key. Without a key it holds the texts themselves.
type index struct {
	key     []byte
	seed    uint64
	filter  []uint64 // a bit for each anchor, modulo its size
	frames  map[uint32][]frame
	windows []*window

	named  [strengths]map[string][]int // the people that a spelling names
	owners map[string][]int            // the people that a user's id is
	// ownersUnanchored says that some owners have no spelling, so that an id without an anchor may be one.
	ownersUnanchored bool
	// byWords are the people who are known by their id alone, and are looked for in every word that could be one.
	byWords map[string][]int
}

func newIndex(key []byte) *index {
	return &index{key: key, seed: xxhash.Sum64(key), filter: make([]uint64, 8), frames: map[uint32][]frame{}, owners: map[string][]int{}}
}

func (x *index) add(anchor uint32, f frame, name string, person int) {
	x.name(f.strength, name, person)
	if f.strength == namesake {
		return // it is looked up where the id itself is found
	}
	if !slices.Contains(x.frames[anchor], f) {
		x.frames[anchor] = append(x.frames[anchor], f)
	}
	// With four words of the filter for each anchor, few other words get past it.
	const wordsPerAnchor, mostWords = 4, 1 << anchorBits / 64
	if len(x.filter) < min(len(x.frames)*wordsPerAnchor, mostWords) {
		x.filter = make([]uint64, 2*len(x.filter))
		for known := range x.frames {
			x.mark(known)
		}
	}
	x.mark(anchor)
}

func (x *index) name(s strength, name string, person int) {
	if x.named[s] == nil {
		x.named[s] = map[string][]int{}
	}
	addPerson(x.named[s], name, person)
}

func addPerson(people map[string][]int, name string, person int) {
	if !slices.Contains(people[name], person) {
		people[name] = append(people[name], person)
	}
}

func (x *index) mark(anchor uint32) { x.filter[int(anchor/64)&(len(x.filter)-1)] |= 1 << (anchor % 64) }

func (x *index) mayHave(anchor uint32) bool {
	return x.filter[int(anchor/64)&(len(x.filter)-1)]&(1<<(anchor%64)) != 0
}

// The hash of a word is part of the storage format.

func hashByte(hash uint64, b byte) uint64 { return hash*33 + uint64(b) }

func finish(hash uint64) uint32 { return uint32(hash * 0x9e3779b97f4a7c15 >> (64 - anchorBits)) }

func (x *index) hashOf(word []byte) uint32 {
	var room [64]byte
	hash := x.seed
	for _, b := range appendFolded(room[:0], word) {
		hash = hashByte(hash, b)
	}
	return finish(hash)
}

// asciiWord has the lower case of each ASCII letter and digit, and 0 for every other byte.
var asciiWord = func() (table [256]byte) {
	for b := range byte(utf8.RuneSelf) {
		if freetext.IsAlnum(b) {
			table[b] = b | freetext.CaseBit
		}
	}
	return table
}()

// nextAnchor returns the first word at or after from that is an anchor, and its frames.
// They are nil when there is none. This loop is nearly all the cost of a search.
func (x *index) nextAnchor(text []byte, from int) (start, end int, frames []frame) {
	for end = from; end < len(text); end++ {
		hash := x.seed
		for start = end; end < len(text) && asciiWord[text[end]] != 0; end++ {
			hash = hashByte(hash, asciiWord[text[end]])
		}
		anchor, beyondASCII := finish(hash), end < len(text) && text[end] >= utf8.RuneSelf
		if beyondASCII {
			start, end = nextWord(text, start)
			anchor = x.hashOf(text[start:end])
		}
		if x.mayHave(anchor) && start < end {
			if frames = x.frames[anchor]; frames != nil {
				return start, end, frames
			}
		}
		if beyondASCII {
			end-- // the next word may start right here
		}
	}
	return 0, 0, nil
}
