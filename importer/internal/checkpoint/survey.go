package checkpoint

import (
	"cmp"
	"io"
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/shardlog/shardlog/importer/internal/frame"
)

// leastLookAhead is how much of a file's new text is searched for known records before any of it is taken.
const leastLookAhead = 128 << 10

// findings say which of a file's next records the instance holds.
type findings struct {
	hashes []uint64
	known  []bool // may be shorter
}

// isKnown also compares the hash, since the file may have changed after it was surveyed.
func (f *findings) isKnown(hash uint64) bool {
	return len(f.known) > 0 && f.known[0] && f.hashes[0] == hash
}

func (f *findings) advance() {
	if len(f.hashes) <= 1 {
		*f = findings{}
		return
	}
	f.hashes, f.known = f.hashes[1:], f.known[min(1, len(f.known)):]
}

// A survey looks for known records in a file, from some position on.
type survey struct {
	*Reader
	from     frame.Position
	hashes   []uint64
	complete bool // hashes reach the end of the file
	torn     bool // the last record is unfinished
	// keptItsStart says that the file has the dated first record of the one that it replaces.
	// That is the only sign of an edit which takes every other line, and so every anchor.
	keptItsStart bool

	suspects map[*checkpoint]int // how many anchors of each known file were met

	weights []weight // nil until they are needed
	times   []int64  // of the records that are dated
	dated   []bool
	lines   []uint64 // the hashes of the records as the store would hold them
}

// lookAhead surveys the text that no checkpoint covers, if its start holds any sign of a known file.
func (r *Reader) lookAhead() error {
	if r.kin.Again || len(r.set.groups)+len(r.set.format1) == 0 || r.text.Direct && r.at.Offset == r.kin.Size {
		return nil
	}
	r.watching = true
	s := r.newSurvey(r.at.Position)
	reconstructed, err := r.reconstructFormat1()
	if err != nil {
		return err
	}
	for _, c := range reconstructed {
		s.suspects[c] = 0
	}
	replay := replayBuffers.Get().(*replayBuffer)
	replay.text, replay.overflowed = replay.text[:0], false
	if err := s.scan(io.TeeReader(r.text, replay), len(reconstructed) > 0); err != nil {
		return err
	}
	if replay.overflowed {
		r.text, err = r.set.openTextAt(r.kin.File, s.from.Offset)
	} else {
		r.text.unread, r.text.replay = append(replay.text, r.text.unread...), replay
	}
	return cmp.Or(err, s.conclude())
}

// surveyRest surveys the text from the reader's position on, where a known file seems to have been joined on.
func (r *Reader) surveyRest() error {
	s := r.newSurvey(r.Position())
	t, err := r.set.openTextAt(r.kin.File, s.from.Offset)
	if err == nil {
		err = s.scan(t, true)
	}
	r.watching = false
	return cmp.Or(err, s.conclude())
}

func (r *Reader) startsKnownFile(hash uint64) bool {
	return slices.ContainsFunc(r.set.anchors.firsts[hash], r.mayOverlap)
}

// mayOverlap rules out the text that the reader has already passed, since a log may repeat itself.
func (r *Reader) mayOverlap(c *checkpoint) bool {
	return c != r.at && !c.partial && (!c.isRelativeOf(r.at) || c.records > r.at.records)
}

func (r *Reader) newSurvey(from frame.Position) *survey {
	s := &survey{Reader: r, from: from, suspects: map[*checkpoint]int{}}
	k := r.kin
	kin := []*checkpoint{k.overwritten, r.set.atPath(k.path)}
	for _, path := range k.originals {
		kin = append(kin, r.set.atPath(path))
	}
	for _, c := range r.set.groups[r.at.group] {
		if c.isRelativeOf(r.at) || k.isNamedAfter(c) {
			kin = append(kin, c)
		}
	}
	for _, c := range kin {
		if c != nil && r.mayOverlap(c) {
			s.suspects[c] = 0
		}
	}
	return s
}

// scan hashes the records, and stops early unless it meets a good reason to go on.
func (s *survey) scan(text io.Reader, toTheEnd bool) (err error) {
	var index *anchorIndex
	var size int64
	meet := func(isExact bool, known ...*checkpoint) {
		for _, c := range known {
			if s.mayOverlap(c) {
				s.suspects[c]++
				toTheEnd = toTheEnd || isExact || s.suspects[c] > 2
			}
		}
	}
	s.complete, err = s.each(text, s.from, func(record *frame.Record) bool {
		if index == nil {
			index = s.set.index()
		}
		hash := xxhash.Sum64(record.Text)
		if len(s.hashes) == 0 && slices.ContainsFunc(index.firsts[hash], s.kin.replaces) {
			s.keptItsStart = s.set.options.Parse(record).Dated
			toTheEnd = toTheEnd || s.keptItsStart
		}
		meet(len(s.hashes) > 0, index.firsts[hash]...) // many logs start with the same line
		meet(true, index.lasts[hash]...)
		if c := index.inner[uint32(hash)]; c != nil {
			meet(false, c)
		}
		s.hashes, s.torn = append(s.hashes, hash), record.Torn
		size += int64(len(record.Text)) + 1
		return toTheEnd || size < max(leastLookAhead, 6*index.widestGap)
	})
	return err
}

// weigh reads the records again for their times, which costs more than hashing them.
func (s *survey) weigh() error {
	if s.weights != nil {
		return nil
	}
	t, err := s.set.openTextAt(s.kin.File, s.from.Offset)
	if err != nil {
		return err
	}
	s.weights, s.times = make([]weight, len(s.hashes)), make([]int64, len(s.hashes))
	s.lines, s.dated = make([]uint64, len(s.hashes)), make([]bool, len(s.hashes))
	var scale scale
	i := 0
	_, err = s.each(t, s.from, func(record *frame.Record) bool {
		parsed := s.set.options.Parse(record)
		s.weights[i], s.times[i], s.lines[i] = scale.weigh(s.hashes[i], parsed), parsed.Nanos, xxhash.Sum64(parsed.Line)
		s.dated[i] = parsed.Dated
		i++
		return i < len(s.hashes)
	})
	return err
}

// conclude tells the reader which records to pass over.
func (s *survey) conclude() error {
	s.ahead = findings{hashes: s.hashes}
	if !s.complete || len(s.hashes) == 0 {
		return nil
	}
	s.watching = false
	// The longest come first, since they often leave nothing for their own copies to explain.
	suspects := slices.SortedFunc(maps.Keys(s.suspects), func(a, b *checkpoint) int {
		return cmp.Or(cmp.Compare(b.records, a.records), compareSeen(b, a))
	})
	var unproven []*match
	for _, c := range suspects {
		m, err := s.compare(c)
		switch {
		case err != nil:
			return err
		case m == nil:
		case c.isRelativeOf(s.at) || s.kin.provesOverlap(m):
			s.skip(m)
		case int64(m.count) == c.records:
			unproven = append(unproven, m)
		}
	}
	for _, m := range s.joined(unproven) {
		s.skip(m)
	}
	return nil
}

// joined returns the short known files that lie whole and end to end with another known one.
// Any one of them might be there by chance, but two different ones in a row are a concatenation.
func (s *survey) joined(contained []*match) []*match {
	if s.isMergedFrom(contained) {
		return contained
	}
	whole := slices.DeleteFunc(contained, func(m *match) bool { return !m.isWhole })
	followsCopy := s.at.records > 0 && s.at.identity != s.kin.Identity // the file starts with another known one
	isKnown := func(i int) bool {
		return i < 0 && followsCopy || i >= 0 && i < len(s.ahead.known) && s.ahead.known[i]
	}
	return slices.DeleteFunc(slices.Clone(whole), func(m *match) bool {
		end := m.start + m.count
		return !isKnown(m.start-1) && !isKnown(end) && !slices.ContainsFunc(whole, func(other *match) bool {
			return other.start == end || other.start+other.count == m.start
		})
	})
}

// isMergedFrom reports whether several known files, however their records are mixed,
// make up most of this one and are together more than chance could give.
func (s *survey) isMergedFrom(contained []*match) bool {
	if len(contained) < 2 {
		return false
	}
	explained := make([]bool, len(s.hashes))
	var together weight
	files, count := 0, 0
	for _, m := range contained {
		if explained[m.start] {
			continue // it is a copy of another of them
		}
		for i, shared := range m.shared {
			explained[i] = explained[i] || shared
		}
		files, count, together = files+1, count+m.count, min(together+m.weight, proof)
	}
	return files >= 2 && together >= proof && 4*count >= 3*len(s.hashes)
}

func (s *survey) skip(m *match) {
	if s.ahead.known == nil {
		s.ahead.known = make([]bool, len(s.hashes))
		s.at.partial = s.at.records == 0 && m.head == len(s.hashes) && !m.isWhole
	}
	for i, shared := range m.shared {
		s.ahead.known[i] = s.ahead.known[i] || shared
	}
	s.inherited = append(s.inherited, m.known.holdings)
}
