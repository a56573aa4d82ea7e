package object

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/shardlog/shardlog/engine/record"
)

// sorter puts the members of journald's objects in the order of their keys. See [record.OrderSlot].
type sorter struct {
	keys     []string            // that it has met, sorted
	ranks    [4 * maxKeys]uint16 // places in keys plus one, by hash. A map would take a tenth of the import's time.
	timeRank uint16              // of the key that every line of journald's has, plus one

	members []member // as they were written
	byRank  [maxKeys]uint8
	sorted  []member
	places  []uint8
	line    []byte

	seen [1 << 10]uint64 // hashes of orders, to notice those that repeat
}

const (
	maxKeys     = 512
	journalTime = "__REALTIME_TIMESTAMP"
)

// member is a key and its value, with the comma or the brace after them.
type member struct {
	start, end uint32 // in the line as it was written
	keyEnd     uint32
	rank       uint16
}

// sort returns nil unless line is journald's, in an order that is new. One that repeats is worth a shape of its own.
func (s *sorter) sort(line []byte) []byte {
	if !s.scan(line) {
		return nil
	}
	var present [maxKeys / 64]uint64
	var hash uint64
	for i, m := range s.members {
		if present[m.rank/64]>>(m.rank%64)&1 == 1 {
			return nil
		}
		present[m.rank/64] |= 1 << (m.rank % 64)
		s.byRank[m.rank], hash = uint8(i), (hash+uint64(m.rank)+1)*0x9e3779b97f4a7c15
	}
	if rank := s.timeRank - 1; s.timeRank == 0 || present[rank/64]>>(rank%64)&1 == 0 {
		return nil
	}
	seen := &s.seen[hash>>54]
	if *seen == hash {
		return nil
	}
	*seen = hash
	s.line, s.sorted, s.places = append(s.line[:0], '{'), s.sorted[:0], slices.Grow(s.places[:0], len(s.members))[:len(s.members)]
	for word, set := range present {
		for ; set != 0; set &= set - 1 {
			i := s.byRank[word*64+bits.TrailingZeros64(set)]
			m := s.members[i]
			s.places[i], s.sorted = uint8(len(s.sorted)), append(s.sorted, m)
			s.line = append(append(s.line, line[m.start:m.end-1]...), ',')
		}
	}
	s.line[len(s.line)-1] = '}'
	return s.line
}

// scan finds the members of an object as journalctl writes it: without spaces or objects within.
func (s *sorter) scan(line []byte) bool {
	if len(line) > maxShapeBytes || line[len(line)-1] != '}' {
		return false
	}
	s.members = s.members[:0]
	known := true
	for at := len("{"); at < len(line); {
		keyEnd := plainEnd(line, at+1)
		if line[at] != '"' || !hasAt(line, keyEnd, `":`) || len(s.members) == record.MaxOrdered {
			return false
		}
		rank := *s.slotOf(line[at+1 : keyEnd])
		if rank == 0 && !isJournalKey(line[at+1:keyEnd]) {
			return false
		}
		end := flatValueEnd(line, keyEnd+len(`":`))
		if end == noValue || line[end] != ',' && end != len(line)-1 {
			return false
		}
		s.members, known = append(s.members, member{uint32(at), uint32(end + 1), uint32(keyEnd), rank - 1}), known && rank > 0
		at = end + 1
	}
	return known || s.learnKeys(line)
}

// slotOf returns where a key's rank is, or would be.
func (s *sorter) slotOf(key []byte) *uint16 {
	for at := xxhash.Sum64(key); ; at++ {
		if slot := &s.ranks[at%uint64(len(s.ranks))]; *slot == 0 || s.keys[*slot-1] == string(key) {
			return slot
		}
	}
}

func isJournalKey(key []byte) bool {
	return len(key) > 0 && len(key) <= maxPathBytes && !slices.ContainsFunc(key, func(b byte) bool { return !isJournalKeyByte(b) })
}

func isJournalKeyByte(b byte) bool { return b-'A' <= 'Z'-'A' || b == '_' || isDigit(b) }

// flatValueEnd measures a string, a literal, or an array of such. It leaves checking them to the split.
func flatValueEnd(line []byte, at int) int {
	if hasAt(line, at, `"`) {
		if end := plainEnd(line, at+1); hasAt(line, end, `",`) {
			return end + 1
		}
	}
	for depth := 0; at < len(line); {
		switch line[at] {
		case '"':
			if at = stringEnd(line, at+1); at == noValue {
				return noValue
			}
		case '[':
			depth++
		case ']':
			depth--
		case '{', ' ':
			return noValue
		case ',', '}':
			if depth == 0 {
				return at
			}
		}
		at++
	}
	return noValue
}

// learnKeys adds the keys of the members, if they are journald's, and ranks them.
func (s *sorter) learnKeys(line []byte) bool {
	keyOf := func(m member) []byte { return line[m.start+1 : m.keyEnd] }
	if !slices.ContainsFunc(s.members, func(m member) bool { return string(keyOf(m)) == journalTime }) {
		return false
	}
	if len(s.keys)+len(s.members) > maxKeys {
		s.keys = nil
	}
	for _, m := range s.members {
		s.keys = append(s.keys, string(keyOf(m)))
	}
	slices.Sort(s.keys)
	s.keys = slices.Compact(s.keys)
	clear(s.ranks[:])
	for rank, key := range s.keys {
		*s.slotOf([]byte(key)) = uint16(rank + 1)
	}
	for i, m := range s.members {
		s.members[i].rank = *s.slotOf(keyOf(m)) - 1
	}
	s.timeRank = *s.slotOf([]byte(journalTime))
	return true
}

// restore turns the split of the sorted line into one of the line as it was written.
func (s *sorter) restore(r *record.Record, line []byte) {
	member, start := 0, uint32(len("{")) // in the sorted line
	for i := range r.Spans {
		span := &r.Spans[i]
		if int(span.End) > len(line) || int(span.Start) == len(line) {
			continue
		}
		if span.Start < start { // a derived value
			member, start = 0, uint32(len("{"))
		}
		for m := s.sorted[member]; span.Start >= start+m.end-m.start; m = s.sorted[member] {
			member, start = member+1, start+m.end-m.start
		}
		by := s.sorted[member].start - start
		span.Start, span.End = span.Start+by, span.End+by
	}
	r.Line = line
}

// mayHoldBytes recognises the fields that journald writes as arrays of numbers, when they are not printable text.
func mayHoldBytes(path []byte) bool {
	if !isJournalKey(path) {
		return false
	}
	name := string(path)
	return name == "MESSAGE" || name[0] == '_' || strings.HasPrefix(name, "SYSLOG_") || strings.HasPrefix(name, "COREDUMP_")
}

// bytesEnd returns the end of the inside of an array of bytes.
func bytesEnd(line []byte, at int) int {
	skipSpace := func() {
		for at < len(line) && line[at] == ' ' {
			at++
		}
	}
	for {
		skipSpace()
		end := digitsEnd(line, at)
		if width := end - at; end == noValue || width > 3 || width > 1 && line[at] == '0' || width == 3 && string(line[at:end]) > "255" {
			return noValue
		}
		at = end
		if skipSpace(); hasAt(line, at, "]") {
			return at
		}
		if !hasAt(line, at, ",") {
			return noValue
		}
		at++
	}
}
