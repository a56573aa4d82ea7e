package checkpoint

import (
	"math"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
)

// findStored asks the store about the records that lie in no whole segment. Each entry is used once.
func (s *survey) findStored(m *match, landmarks []landmark, mayBeShared func(i int) bool) error {
	isOpen := func(i int) bool { return !m.shared[i] && mayBeShared(i) }
	var asked []int
	for i := range s.lines {
		if isOpen(i) {
			asked = append(asked, i)
		}
	}
	if len(asked) == 0 {
		return nil
	}
	for n, l := range landmarks {
		from, to := 0, len(s.lines) // two landmarks either way
		if n >= 2 {
			from = landmarks[n-2].here
		}
		if n+2 < len(landmarks) {
			to = landmarks[n+2].here
		}
		if slices.Contains(m.shared[from:to], false) {
			asked = append(asked, l.here)
		}
	}
	stored, err := s.countStored(m.known, asked)
	if err != nil {
		return err
	}
	for _, l := range landmarks {
		m.shared[l.here] = true
	}
	s.findDeleted(m, landmarks, stored)
	for i, hash := range s.lines {
		if m.shared[i] && stored[hash] > 0 {
			stored[hash]--
		}
	}
	for i, hash := range s.lines {
		if isOpen(i) && stored[hash] > 0 {
			stored[hash]--
			m.shared[i] = true
		}
	}
	return nil
}

// countStored says how often each of some records is among a known file's entries.
func (s *survey) countStored(c *checkpoint, records []int) (map[uint64]int, error) {
	const leeway = int64(time.Hour) // a time without a zone may have been read as the other of two
	stored := make(map[uint64]int, len(records))
	s.set.store.Settle()
	h := c.holdings
	var oldest, newest int64 = math.MaxInt64, math.MinInt64
	for _, i := range records {
		stored[s.lines[i]] = 0
		// A time outside the known file's may lack its year, which the import took from the file.
		if s.dated[i] && s.times[i] >= h.oldest && s.times[i] <= h.newest {
			oldest, newest = min(oldest, s.times[i]-leeway), max(newest, s.times[i]+leeway)
		} else {
			oldest, newest = math.MinInt64, math.MaxInt64
		}
	}
	if oldest, newest = max(oldest, h.oldest), min(newest, h.newest); oldest > newest {
		return stored, nil
	}
	return stored, s.set.store.Lines(oldest, newest, func(source string, line []byte) {
		hash := xxhash.Sum64(line)
		if _, asked := stored[hash]; asked && h.hasSource(source) {
			stored[hash]++
		}
	})
}

// findDeleted marks the stretches that were deleted as a whole, as retention does. Such a stretch has not grown,
// and the store holds none of it, not even the landmarks at its ends, which it is known to have held.
// The records just outside belong to it while they are missing too, and dated among the known file's.
func (s *survey) findDeleted(m *match, landmarks []landmark, stored map[uint64]int) {
	isStored := func(hash uint64) bool { return stored[hash] > 0 }
	isSound := func(n int) bool { // the stretch that ends at that landmark has not grown
		from := landmark{-1, -1}
		to := landmark{len(s.lines), int(m.known.records)}
		if n > 0 {
			from = landmarks[n-1]
		}
		if n < len(landmarks) {
			to = landmarks[n]
		}
		return to.here-from.here <= to.there-from.there
	}
	h := m.known.holdings
	spread := func(from, step int) {
		for i := from + step; i >= 0 && i < len(s.lines) && !m.shared[i] && !isStored(s.lines[i]); i += step {
			if !s.dated[i] || s.times[i] < h.oldest || s.times[i] > h.newest {
				return
			}
			m.shared[i] = true
		}
	}
	var deleted []int
	for n := 1; n < len(landmarks); n++ {
		from, to := landmarks[n-1].here, landmarks[n].here
		_, wasAsked := stored[s.lines[from]]
		_, wasAskedToo := stored[s.lines[to]]
		if wasAsked && wasAskedToo && isSound(n) && !slices.ContainsFunc(s.lines[from:to+1], isStored) {
			deleted = append(deleted, n)
			for i := from; i <= to; i++ {
				m.shared[i] = true
			}
		}
	}
	for _, n := range deleted {
		if isSound(n - 1) {
			spread(landmarks[n-1].here, -1)
		}
		if isSound(n + 1) {
			spread(landmarks[n].here, +1)
		}
	}
}
