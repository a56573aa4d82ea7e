package column

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode/utf8"
)

// Narrow searches the whole blob at once, and tests only the values that may hold the needle.
func (p *plain) Narrow(marks Marks, probe *Probe) {
	if !probe.paysToSearch(marks) {
		p.narrowEach(p, marks, probe)
		return
	}
	joined, passing := p.unpack(), p.decoder.NoMarks(p.count)
	// testWhere tests each value in which index finds something. Value i begins at start.
	testWhere := func(index func(text []byte) int) {
		for i, start := 0, 0; ; i++ {
			gap := index(joined[start:])
			if gap < 0 {
				return
			}
			skipped := joined[start : start+gap]
			end := start + gap + bytes.IndexByte(joined[start+gap:], '\n')
			i, start = i+bytes.Count(skipped, []byte{'\n'}), start+bytes.LastIndexByte(skipped, '\n')+1
			if marks[i] == 1 && passing[i] == 0 && probe.Match(p.kind.Decode(&p.decoder.decoded, joined[start:end])) {
				passing[i] = 1
			}
			start = end + 1
		}
	}
	if strings.ContainsFunc(probe.Needle, func(r rune) bool { return r >= utf8.RuneSelf }) {
		testWhere(indexBeyondASCII)
	} else {
		testWhere(func(text []byte) int { return indexAnyCase(text, probe.Needle) })
	}
	for _, disguise := range disguisesOf(probe.Needle) {
		testWhere(func(text []byte) int { return bytes.Index(text, []byte(disguise)) })
	}
	copy(marks, passing)
}

// paysToSearch reports that finding the needle in all of a column's text beats testing each marked value.
func (p *Probe) paysToSearch(marks Marks) bool { return p.Needle != "" && marks.Count() > len(marks)/8 }

// disguisesOf returns texts of which a value has at least one, if it holds the needle only once it is
// decoded and its letter case is folded.
func disguisesOf(needle string) []string {
	disguises := []string{`\u`}
	for _, folds := range [...]struct{ from, to string }{
		{"\u212a", "k"}, {"\u0130", "i"}, {"ß", "s"}, {"\u1e9e", "s"}, {"\u017f", "s"},
		{"\xef\xac", "filst"}, // the start of the ligatures
	} {
		if strings.ContainsAny(needle, folds.to) {
			disguises = append(disguises, folds.from)
		}
	}
	if strings.ContainsFunc(needle, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' || r == '/' }) {
		disguises[0] = `\`
	}
	return disguises
}

// indexAnyCase finds an ASCII needle in either letter case, and now and then something like it.
// It looks for three of the needle's bytes, at eight places at a time, and then compares only
// the needle's start: in a text of one letter, comparing all of it would take quadratic time.
func indexAnyCase(text []byte, needle string) int {
	const caseBit, compared = 0x20, 64
	middle, last := len(needle)/2, len(needle)-1
	spread := func(at int) uint64 { return ones * uint64(needle[at]|caseBit) }
	word := func(at int) uint64 { return binary.LittleEndian.Uint64(text[at:at+8]) | ones*caseBit }
	holds := func(at int) bool {
		for i, b := range text[at:][:min(len(needle), compared)] {
			if b|caseBit != needle[i]|caseBit {
				return false
			}
		}
		return true
	}
	a, b, c, at := spread(0), spread(middle), spread(last), 0
	for ; at+last+8 <= len(text); at += 8 {
		differ := (word(at) ^ a) | (word(at+middle) ^ b) | (word(at+last) ^ c)
		for found := (differ - ones) &^ differ & highs; found != 0; found &= found - 1 {
			if place := at + bits.TrailingZeros64(found)/8; holds(place) {
				return place
			}
		}
	}
	for ; at+last < len(text); at++ {
		if holds(at) {
			return at
		}
	}
	return -1
}

func indexBeyondASCII(text []byte) int {
	at := 0
	for at+8 <= len(text) && binary.LittleEndian.Uint64(text[at:])&highs == 0 {
		at += 8
	}
	for ; at < len(text); at++ {
		if text[at] >= utf8.RuneSelf {
			return at
		}
	}
	return -1
}
