package mention

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"hash"
	"unicode/utf8"

	"github.com/shardlog/shardlog/engine/internal/edit"
	"github.com/shardlog/shardlog/engine/query/freetext"
)

// digestBytes is how much of an HMAC is kept.
const digestBytes = 16

// Hashed is a person as a store remembers them after their erasure. With the key, it
// recognises their identifiers in a text, but it cannot spell them.
type Hashed struct {
	Owner     []byte           `json:"owner,omitempty"` // the digest of their id; a secret has none
	Spellings []HashedSpelling `json:"spellings,omitempty"`
	// ByWords has a person without spellings looked for by the hash of every word that could be an id, which is slow.
	ByWords bool `json:"byWords,omitempty"`
}

// HashedSpelling is one way to write an identifier, as keyed hashes.
type HashedSpelling struct {
	Digest   []byte `json:"d"`
	Anchor   uint32 `json:"a"`
	Offset   int    `json:"o,omitempty"`
	Length   int    `json:"l"`
	Strength uint8  `json:"s,omitempty"`
}

// Digest returns the keyed hash of a text.
func Digest(key, text []byte) []byte { return appendDigest(nil, newMAC(key), text) }

func newMAC(key []byte) hash.Hash { return hmac.New(sha256.New, key) }

func appendDigest(dst []byte, mac hash.Hash, text []byte) []byte {
	mac.Reset()
	mac.Write(text)
	return mac.Sum(dst)[:len(dst)+digestBytes]
}

// Hash returns the person as keyed hashes.
func (p Person) Hash(key []byte) Hashed {
	return Hashed{Owner: Digest(key, []byte(OwnerText(p.ID))), Spellings: hashSpellings(key, p.spellings())}
}

// HashSecret returns a secret as keyed hashes.
func HashSecret(key []byte, secret string) Hashed {
	return Hashed{Spellings: hashSpellings(key, secretSpellings(secret))}
}

func hashSpellings(key []byte, spellings []spelling) (hashed []HashedSpelling) {
	x, mac := newIndex(key), newMAC(key)
	for _, spelled := range spellings {
		text := []byte(spelled.compared())
		anchor, f, ok := x.frameOf(spelled)
		if spelled.strength == inside {
			anchor, f.offset, ok = shortened(x.windowHash(text)), 0, true
		}
		if ok && spelled.strength != shared {
			hashed = append(hashed, HashedSpelling{appendDigest(nil, mac, text), anchor, f.offset, f.length, uint8(f.strength)})
		}
	}
	return hashed
}

// AddHashed puts a person in the set who is known only by hashes under a key, which is not empty.
func (s *Set) AddHashed(key []byte, h Hashed) {
	x := s.index(key)
	addPerson(x.owners, string(h.Owner), s.count)
	if len(h.Spellings) == 0 {
		x.ownersUnanchored = true
		s.note("", 1)
	}
	if h.ByWords {
		if x.byWords == nil {
			x.byWords = map[string][]int{}
		}
		addPerson(x.byWords, string(h.Owner), s.count)
	}
	for _, spelled := range h.Spellings {
		f := frame{spelled.Offset, spelled.Length, strength(spelled.Strength)}
		switch {
		case f.strength >= strengths || f.offset < 0 || f.offset >= f.length:
			continue
		case f.strength == inside:
			x.addWindow(spelled.Anchor, f.length, string(spelled.Digest), s.count)
			s.hasFragments = true
		default:
			x.add(spelled.Anchor, f, string(spelled.Digest), s.count)
		}
		s.note("", f.length)
	}
	s.count++
}

// searchWords adds the hits of the people who are known only by the hash of their id.
func (f *Finder) searchWords(x *index, text []byte) {
	inID := func(b byte) bool { return freetext.IsAlnum(b) || isOneOf(b, "_-.@+|") || b >= utf8.RuneSelf }
	for start, end := 0, 0; start < len(text); start = end + 1 {
		end = freetext.RunEnd(text, start, inID)
		word := bytes.TrimRight(text[start:end], ".")
		if len(word) == 0 {
			continue
		}
		h := Hit{Place: edit.Place{Start: start, End: start + len(word)}, strength: strengthOf(string(word)), number: isNumber(word)}
		if h.Sure, _ = weigh(text, h); h.Sure || len(word) == len(text) {
			for _, h.Person = range x.byWords[string(f.nameIn(x, word))] {
				f.hits = append(f.hits, h)
			}
		}
	}
}
