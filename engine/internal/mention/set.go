package mention

import (
	"bytes"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/query/freetext"
)

// Set is the people or secrets to look for, numbered from 0 as they are added. The zero value is empty.
// Once it is filled, any number of finders may share it.
type Set struct {
	indexes   []*index
	fragments []fragment
	count     int
	shortest  int
	texts     []string // of the spellings, up to fewNeedles and one
	outlines  map[string]bool

	hasFragments bool // in the clear or hashed
}

// fewNeedles is how many texts a column can search for in the time that it takes to read all its words.
const fewNeedles = 4

// NewSet returns the set of some people.
func NewSet(people ...Person) *Set {
	s := new(Set)
	for _, p := range people {
		s.Add(p)
	}
	return s
}

// SetOfUsers returns the set of the people with these ids.
func SetOfUsers(ids []string) *Set {
	s := new(Set)
	for _, id := range ids {
		s.Add(Person{ID: id})
	}
	return s
}

// Len returns how many people and secrets there are.
func (s *Set) Len() int { return s.count }

// Add puts a person in the set.
func (s *Set) Add(p Person) {
	x := s.index(nil)
	addPerson(x.owners, OwnerText(p.ID), s.count)
	if start, end := anchorOf([]byte(p.ID)); start == end {
		x.ownersUnanchored = true
		s.note("", len(p.ID))
	}
	for _, spelled := range p.spellings() {
		s.addSpelling(spelled)
	}
	s.count++
}

// AddSecret puts a value in the set that counts wherever it stands, whatever it looks like.
func (s *Set) AddSecret(secret string) {
	for _, spelled := range secretSpellings(secret) {
		if spelled.strength != inside {
			s.addSpelling(spelled)
			continue
		}
		s.fragments, s.hasFragments = append(s.fragments, fragment{[]byte(spelled.compared()), s.count}), true
		s.note(spelled.text, len(spelled.text))
	}
	s.count++
}

// AddWord puts a text in the set that is a doubtful hit wherever it stands between the ends of words.
func (s *Set) AddWord(text string) {
	s.addSpelling(spelling{text, shared})
	s.count++
}

func (s *Set) addSpelling(spelled spelling) {
	x := s.index(nil)
	if anchor, f, ok := x.frameOf(spelled); ok {
		x.add(anchor, f, spelled.compared(), s.count)
		if spelled.strength != lookalike && spelled.strength != namesake {
			s.note(spelled.text, len(spelled.text))
		}
	}
}

// frameOf fails for mere punctuation, such as the "-" that means nobody.
func (x *index) frameOf(spelled spelling) (anchor uint32, f frame, ok bool) {
	text := []byte(spelled.text)
	start, end := anchorOf(text)
	return x.hashOf(text[start:end]), frame{start, len(text), spelled.strength}, start < end
}

// compared returns a spelling as a text must be to equal it.
func (s spelling) compared() string {
	if s.strength == short || s.strength == namesake {
		return s.text
	}
	return folded(s.text)
}

// OwnerText folds an id that is the same person's in any letter case. Bob and bob may be two people.
func OwnerText(id string) string {
	if strengthOf(id) == distinct {
		return folded(id)
	}
	return id
}

func (s *Set) index(key []byte) *index {
	for _, x := range s.indexes {
		if bytes.Equal(x.key, key) {
			return x
		}
	}
	s.indexes = append(s.indexes, newIndex(key))
	return s.indexes[len(s.indexes)-1]
}

// note keeps what Needles and Shortest need to know of a spelling, whose text is "" if it is unknown.
func (s *Set) note(text string, length int) {
	if s.outlines == nil {
		s.outlines, s.shortest = map[string]bool{}, math.MaxInt
	}
	s.shortest = min(s.shortest, length)
	if text = strings.ToLower(text); len(s.texts) <= fewNeedles && !slices.Contains(s.texts, text) {
		s.texts = append(s.texts, text)
	}
	if len(s.outlines) <= fewNeedles {
		s.outlines[outlineOf(text)] = true
	}
}

// outlineOf returns a part of a spelling that others of its form have too: u_ of u_1042.
func outlineOf(text string) (longest string) {
	if strings.Contains(text, "@") {
		return "@"
	}
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < 0x80 && freetext.IsHex(byte(r)) }) {
		if len(run) > len(longest) {
			longest = run
		}
	}
	return longest
}

// Shortest returns the length in bytes below which a text names nobody.
func (s *Set) Shortest() int { return s.shortest }

// Needles returns a few texts, in lower case, of which every value that names somebody has one,
// unless it has an escape. It is nil when there are no such few.
func (s *Set) Needles() []string {
	// A column of numbers is quick to search for one number, but not for several in turn.
	numbers := slices.DeleteFunc(slices.Clone(s.texts), func(text string) bool { return digitsOf(text) != text })
	switch {
	case len(s.texts) <= fewNeedles && len(numbers) <= 1 && !slices.Contains(s.texts, ""):
		return s.texts
	case len(s.outlines) <= fewNeedles && !s.outlines[""]:
		return slices.Sorted(maps.Keys(s.outlines))
	}
	return nil
}

// ByWord reports that a text is a candidate only if one of its parts between spaces is.
func (s *Set) ByWord() bool {
	return !slices.ContainsFunc(s.fragments, func(f fragment) bool { return bytes.ContainsAny(f.text, " \n") }) &&
		!slices.ContainsFunc(s.indexes, func(x *index) bool { return x.windows != nil })
}
