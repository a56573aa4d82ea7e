package checkpoint

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
)

// A lookup is what the store holds of a known file, around the places where a surveyed file differs from it.
type lookup struct {
	*survey
	*match
	landmarks []landmark

	asked   []bool                // for each record of the survey
	byLine  map[uint64]storedLine // by the hashes of the records that were asked about
	entries []storedEntry         // all of the known file's from the time of those records, by id
}

type storedLine struct {
	count int
	id    int64 // of any one of them
}

type storedEntry struct {
	id, nanos int64
	hash      uint32 // of its line
}

// findStored asks the store about the records that lie in no whole segment. Each entry is used once.
func (s *survey) findStored(m *match, landmarks []landmark, mayBeShared func(i int) bool) error {
	l := &lookup{survey: s, match: m, landmarks: landmarks, asked: make([]bool, len(s.lines))}
	if !l.choose(mayBeShared) {
		return nil
	}
	if err := l.ask(); err != nil {
		return err
	}
	for _, at := range landmarks {
		m.shared[at.here] = true
	}
	l.findDeletedStretches()
	l.findDeletedBySum()
	l.findDeletedByID()
	used := map[uint64]int{}
	for i, hash := range s.lines {
		if m.shared[i] && l.isStored(hash) {
			used[hash]++
		}
	}
	for i, hash := range s.lines {
		if !m.shared[i] && mayBeShared(i) && used[hash] < l.byLine[hash].count {
			used[hash]++
			m.shared[i] = true
		}
	}
	return nil
}

// choose picks the records that are in doubt, and their surroundings. It reports whether there are any.
func (l *lookup) choose(mayBeShared func(i int) bool) bool {
	const reach = 16 // landmarks either way, so that some are left after a large delete
	next, done := 0, 0
	for i, shared := range l.shared {
		for next < len(l.landmarks) && l.landmarks[next].here < i {
			next++
		}
		if shared || !mayBeShared(i) {
			continue
		}
		from, to := 0, len(l.asked)
		if next >= reach {
			from = l.landmarks[next-reach].here
		}
		if next+reach < len(l.landmarks) {
			to = l.landmarks[next+reach].here + 1
		}
		for done = max(done, from); done < to; done++ {
			l.asked[done] = true
		}
	}
	return done > 0
}

func (l *lookup) ask() error {
	const leeway = int64(time.Hour) // a time without a zone may have been read as the other of two
	l.set.store.Settle()
	l.byLine = map[uint64]storedLine{}
	var oldest, newest int64 = math.MaxInt64, math.MinInt64
	for i, hash := range l.lines {
		if !l.asked[i] {
			continue
		}
		l.byLine[hash] = storedLine{}
		// A time outside the known file's may lack its year, which the import took from the file.
		if l.isDatedAmongKnown(i) {
			oldest, newest = min(oldest, l.times[i]-leeway), max(newest, l.times[i]+leeway)
		} else if !l.shared[i] {
			oldest, newest = math.MinInt64, math.MaxInt64
		}
	}
	h := l.known.holdings
	if oldest, newest = max(oldest, h.oldest), min(newest, h.newest); oldest > newest {
		return nil
	}
	for e, err := range l.set.store.Entries(AnySource, oldest, newest) {
		if err != nil {
			return err
		}
		if !h.hasSource(e.Source) {
			continue
		}
		hash := xxhash.Sum64(e.Line)
		l.entries = append(l.entries, storedEntry{int64(e.ID), e.Nanos, uint32(hash)})
		if line, asked := l.byLine[hash]; asked {
			l.byLine[hash] = storedLine{line.count + 1, int64(e.ID)}
		}
	}
	slices.SortFunc(l.entries, func(a, b storedEntry) int { return cmp.Compare(a.id, b.id) })
	return nil
}

// storedLandmarks returns the landmarks that the store holds once, and so have an id.
func (l *lookup) storedLandmarks() []landmark {
	return slices.DeleteFunc(slices.Clone(l.landmarks), func(at landmark) bool { return l.byLine[l.lines[at.here]].count != 1 })
}

func (l *lookup) idOf(at landmark) int64 { return l.byLine[l.lines[at.here]].id }

// entriesBetween leaves out the entries that have the two ids themselves.
func (l *lookup) entriesBetween(after, before int64) []storedEntry {
	start, _ := slices.BinarySearchFunc(l.entries, after+1, compareID)
	end, _ := slices.BinarySearchFunc(l.entries, before, compareID)
	return l.entries[start:max(start, end)]
}

func compareID(e storedEntry, id int64) int { return cmp.Compare(e.id, id) }

func (l *lookup) isStored(line uint64) bool { return l.byLine[line].count > 0 }

func (l *lookup) isDatedAmongKnown(i int) bool {
	return l.dated[i] && l.times[i] >= l.known.holdings.oldest && l.times[i] <= l.known.holdings.newest
}
