package mention

import (
	"bytes"
	"hash"
	"hash/maphash"
	"slices"

	"github.com/shardlog/shardlog/engine/internal/edit"
	"github.com/shardlog/shardlog/engine/query/freetext"
	"github.com/shardlog/shardlog/engine/record"
)

// Hit is a place that has one of a person's identifiers.
type Hit struct {
	edit.Place
	Person int
	// Sure says that the place names the person. Otherwise it is doubtful: the same number or word may mean something else.
	Sure bool

	strength strength
	number   bool // the identifier is all digits
	bare     bool // and it stands as a number in JSON that a text holds
}

// Finder searches for the people of a set. It serves one goroutine.
type Finder struct {
	set    *Set
	hits   []Hit
	layers [1 + freetext.MaxLayers]freetext.Layer
	macs   map[*index]hash.Hash
	keys   map[*record.Shape][]Hit

	innocent []uint64 // the hashes of some values
	seed     maphash.Seed

	ignoreDots bool // they part the keys of a path, and join nothing

	decoded, folded, digest []byte
}

// Finder returns a new finder.
func (s *Set) Finder() *Finder { return &Finder{set: s} }

// Set returns what the finder looks for.
func (f *Finder) Set() *Set { return f.set }

// Owners returns the people whose id a user's is.
func (f *Finder) Owners(user []byte) (people []int) {
	for _, x := range f.set.indexes {
		if !x.ownersUnanchored {
			if _, _, frames := x.nextAnchor(user, 0); frames == nil {
				continue
			}
		}
		found := x.owners[string(f.nameIn(x, user))]
		if f.folded = appendFolded(f.folded[:0], user); !bytes.Equal(f.folded, user) && strengthOf(string(user)) == distinct {
			found = append(slices.Clip(found), x.owners[string(f.nameIn(x, f.folded))]...)
		}
		if people == nil {
			people = slices.Clip(found)
		} else {
			people = append(people, found...)
		}
	}
	return people
}

// nameIn returns what an index knows a text by.
func (f *Finder) nameIn(x *index, text []byte) []byte {
	if x.key == nil {
		return text
	}
	if f.macs[x] == nil {
		if f.macs == nil {
			f.macs = map[*index]hash.Hash{}
		}
		f.macs[x] = newMAC(x.key)
	}
	f.digest = appendDigest(f.digest[:0], f.macs[x], text)
	return f.digest
}

// Candidate reports whether a text may have an identifier, as it stands or under its escapes.
// It looks at each word alone, so it can be asked about the words of a vocabulary.
func (f *Finder) Candidate(text []byte) bool {
	return f.anyLayer(text, 0, func(l *freetext.Layer) bool { return f.hasAnchor(l.Text) })
}

func (f *Finder) hasAnchor(text []byte) bool {
	for _, x := range f.set.indexes {
		if _, _, frames := x.nextAnchor(text, 0); frames != nil || x.byWords != nil {
			return true
		}
	}
	return len(f.appendFragments(nil, text)) > 0
}

// anyLayer shows a text as it is and then under each level of its escapes, from the level first on, until visit is content.
func (f *Finder) anyLayer(text []byte, first int, visit func(*freetext.Layer) bool) bool {
	f.layers[0].Text = text
	for depth := 0; ; depth++ {
		l := &f.layers[depth]
		last := depth == freetext.MaxLayers || !freetext.HasLeader(l.Text) || !f.layers[depth+1].Unescape(l)
		if (depth >= first || last) && visit(l) {
			return true
		}
		if last {
			return false
		}
	}
}

// Text returns the hits in a text that belongs to no field. They are valid until the next search.
func (f *Finder) Text(text []byte) []Hit {
	f.hits = f.hits[:0]
	f.search(text, edit.Place{}, 0)
	return f.hits
}

// search adds the hits in one text of a record, and returns them.
func (f *Finder) search(text []byte, in edit.Place, firstLayer int) []Hit {
	if len(text) < f.set.shortest {
		return nil
	}
	from := len(f.hits)
	f.anyLayer(text, firstLayer, func(l *freetext.Layer) bool {
		before := len(f.hits)
		f.searchLayer(l.Text)
		for i := before; i < len(f.hits); i++ {
			h := &f.hits[i]
			h.Place = edit.Place{Part: in.Part, Index: in.Index, Start: l.Origin(h.Start), End: l.Origin(h.End)}
		}
		return false
	})
	if len(f.hits) > from {
		f.hits = f.hits[:from+len(settle(f.hits[from:]))]
	}
	return f.hits[from:]
}

func (f *Finder) searchLayer(text []byte) {
	for _, x := range f.set.indexes {
		if x.byWords != nil {
			f.searchWords(x, text)
		}
		for word, next, frames := x.nextAnchor(text, 0); frames != nil; word, next, frames = x.nextAnchor(text, next) {
			for _, around := range frames {
				f.compare(x, text, word-around.offset, around)
			}
		}
	}
	f.hits = f.appendFragments(f.hits, text)
}

// compare adds a hit for each person whose spelling fills a frame.
func (f *Finder) compare(x *index, text []byte, start int, around frame) {
	end := start + around.length
	if start < 0 || end > len(text) || splitsWord(text, start) && !mayBeGlued(text, start, around) || splitsWord(text, end) {
		return
	}
	name := text[start:end]
	if around.strength != short {
		f.folded = appendFolded(f.folded[:0], name)
		name = f.folded
	}
	people := x.named[around.strength][string(f.nameIn(x, name))]
	if len(people) == 0 || around.strength == ambiguous && x.named[namesake] != nil && x.named[namesake][string(f.nameIn(x, text[start:end]))] != nil {
		return
	}
	h := Hit{Place: edit.Place{Start: start, End: end}, strength: around.strength, number: isNumber(text[start:end])}
	if h.number {
		beforeSpace := freetext.RunStart(text, start, func(b byte) bool { return b == ' ' })
		h.bare = bytes.HasSuffix(text[:beforeSpace], []byte(`":`))
	}
	var counts bool
	if h.Sure, counts = weigh(text, h); f.ignoreDots && h.strength == distinct {
		h.Sure = true
	} else if !counts {
		return
	}
	for _, h.Person = range people {
		f.hits = append(f.hits, h)
	}
}

// mayBeGlued reports whether an identifier counts although a word runs into it, as in userU_1042 and id3f2504e0-….
func mayBeGlued(text []byte, start int, around frame) bool {
	const unlikelyBytes = 32
	if around.strength != distinct || bytes.IndexByte(text[start:start+around.length], '@') >= 0 {
		return false
	}
	return text[start-1]-'a' < 26 && text[start]-'A' < 26 || around.length >= unlikelyBytes
}

// weigh judges a hit by the text around it. One that does not count is plainly something else.
func weigh(text []byte, h Hit) (sure, counts bool) {
	switch h.strength {
	case lookalike, shared:
		return false, true
	case distinct:
		if bytes.IndexByte(text[h.Start:h.End], '@') > 0 {
			return weighEmail(text, h)
		}
		return true, !h.number || !freetext.IsOtherNumber(text, h.Start, h.End)
	case short:
		alone := !joinedBefore(text, h.Start, "_-.:") && !joinedAfter(text, h.End, "_-.:") && freetext.At(text, h.Start-1) != '%'
		return alone || followsPerson(text, h), true
	}
	if h.number && freetext.IsOtherNumber(text, h.Start, h.End) && !followsPerson(text, h) {
		return false, false
	}
	return followsPerson(text, h), true
}

// weighEmail spares jo.ann@example.com and ann@example.com.au, of which neither is ann@example.com.
func weighEmail(text []byte, h Hit) (sure, counts bool) {
	rest := text[h.End:]
	rest = rest[:freetext.RunEnd(rest, 0, func(b byte) bool { return freetext.IsAlnum(b) || b == '.' || b == '-' })]
	rest = bytes.TrimRight(rest, ".-")
	// A domain ends in a dot and letters.
	ending := rest[max(bytes.LastIndexByte(rest, '.'), 0):]
	if freetext.At(ending, 0) == '.' && freetext.IsLetter(freetext.At(ending, 1)) && !hasFileEnding(ending) {
		return false, ending[1]-'A' < 26 // it may be the next sentence
	}
	inFileName := len(rest) > 0 || joinedAfter(text, h.End, "_")
	switch {
	case followsPerson(text, h), inFileName && joinedBefore(text, h.Start, "_-"):
		return true, true
	case joinedBefore(text, h.Start, "'"):
		// An apostrophe is a quote, as in b'ann@example.com', but for names such as o'brien.
		return freetext.At(text, h.End) == '\'' || !isOneOf(text[h.Start-2]|freetext.CaseBit, "od"), true
	}
	return !joinedBefore(text, h.Start, ".-_+"), !joinedBefore(text, h.Start, ".-")
}

func hasFileEnding(text []byte) bool {
	return freetext.At(text, 0) == '.' && freetext.IsAmong(text[1:freetext.RunEnd(text, 1, freetext.IsAlnum)],
		"pdf", "csv", "json", "txt", "log", "html", "xml", "png", "jpg", "gz", "tar", "eml", "tmp", "bak", "zip", "xlsx", "docx", "jpeg")
}

// settle sorts the hits of one text. It drops the lookalikes with what lies inside them, and the repeats of several layers.
func settle(hits []Hit) []Hit {
	slices.SortStableFunc(hits, func(a, b Hit) int {
		switch {
		case a.Start != b.Start:
			return a.Start - b.Start
		case a.End != b.End:
			return b.End - a.End
		}
		return a.Person - b.Person
	})
	kept, hidden := hits[:0], edit.Place{}
	for _, h := range hits {
		switch last := len(kept) - 1; {
		case h.strength == lookalike:
			if h.End > hidden.End {
				hidden = h.Place
			}
		case h.End <= hidden.End && h.Place != hidden:
		case last >= 0 && kept[last].Place == h.Place && kept[last].Person == h.Person:
			kept[last].Sure = kept[last].Sure || h.Sure
		default:
			kept = append(kept, h)
		}
	}
	return kept
}
