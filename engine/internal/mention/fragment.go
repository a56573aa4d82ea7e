package mention

import (
	"bytes"
	"slices"

	"github.com/shardlog/shardlog/engine/internal/edit"
)

// fragment is a spelling of a secret that is long enough to count inside a word too.
type fragment struct {
	text   []byte // folded
	person int
}

// secretSpellings returns the ways to write a secret.
func secretSpellings(secret string) (all []spelling) {
	const unlikelyBytes, encodedBytes = 12, 8
	s := inside
	if start, end := anchorOf([]byte(secret)); start < end && (len(secret) < unlikelyBytes || isEmail(secret)) {
		s = distinct
	}
	all = spellingsOf(secret, s)
	if len(secret) >= encodedBytes {
		for _, text := range encodingsOf(secret) {
			all = append(all, spelling{text, inside})
		}
	}
	return all
}

// A fragment that is known only by its digest has no word to be its anchor. So a window of its length
// slides over the text, and the digest is taken only where the window's rolling hash is the fragment's.

// windowBits is the width of that hash. It is short, since it must not give a part of the secret away.
const windowBits = 12

// window is the hashed fragments of one length.
type window struct {
	length int
	power  uint64 // what the byte that leaves is multiplied by
	hashes [1 << windowBits / 64]uint64
}

func (x *index) roll(hash uint64, b byte) uint64 { return (hash + uint64(b)) * (x.seed | 1) }

func (x *index) windowHash(text []byte) (hash uint64) {
	for _, b := range text {
		hash = x.roll(hash, b)
	}
	return hash
}

func shortened(hash uint64) uint32 { return finish(hash) >> (anchorBits - windowBits) }

func (x *index) addWindow(hash uint32, length int, digest string, person int) {
	x.name(inside, digest, person)
	i := slices.IndexFunc(x.windows, func(w *window) bool { return w.length == length })
	if i < 0 {
		w := &window{length: length, power: 1}
		for range length {
			w.power = x.roll(w.power, 0)
		}
		i, x.windows = len(x.windows), append(x.windows, w)
	}
	hash %= 1 << windowBits
	x.windows[i].hashes[hash/64] |= 1 << (hash % 64)
}

// appendFragments appends a hit for each fragment that a text has.
func (f *Finder) appendFragments(hits []Hit, text []byte) []Hit {
	if !f.set.hasFragments {
		return hits
	}
	add := func(start, length, person int) {
		hits = append(hits, Hit{Place: edit.Place{Start: start, End: start + length}, Person: person, Sure: true})
	}
	f.folded = appendFolded(f.folded[:0], text)
	text = f.folded
	for _, part := range f.set.fragments {
		for start := 0; ; start += len(part.text) {
			gap := bytes.Index(text[start:], part.text)
			if start += gap; gap < 0 {
				break
			}
			add(start, len(part.text), part.person)
		}
	}
	for _, x := range f.set.indexes {
		for _, w := range x.windows {
			if len(text) < w.length {
				continue
			}
			hash := x.windowHash(text[:w.length-1])
			for start, b := range text[w.length-1:] {
				hash = x.roll(hash, b)
				if h := shortened(hash); w.hashes[h/64]&(1<<(h%64)) != 0 {
					for _, person := range x.named[inside][string(f.nameIn(x, text[start:start+w.length]))] {
						add(start, w.length, person)
					}
				}
				hash -= uint64(text[start]) * w.power
			}
		}
	}
	return hits
}
