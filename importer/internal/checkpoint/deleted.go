package checkpoint

import (
	"cmp"
	"math"
	"slices"
)

// A record that the store lacks is either new or was deleted. Nothing of a deleted entry remains, so where
// the outline is too coarse to tell, the two are told apart by what is lacking: in a stretch, in a sum, or in the ids.

// findDeletedStretches finds the stretches between landmarks that were deleted as a whole, as retention does. Such a
// stretch has not grown, and the store holds none of it, not even the landmarks at its ends, which it is known to have held.
// The records just outside belong to it while they are missing too, and dated among the known file's.
func (l *lookup) findDeletedStretches() {
	var deleted []int
	for n := 1; n < len(l.landmarks); n++ {
		from, to := l.landmarks[n-1].here, l.landmarks[n].here+1
		if l.wasAsked(from, to) && !l.hasGrown(n) && !slices.ContainsFunc(l.lines[from:to], l.isStored) {
			deleted = append(deleted, n)
			for i := from; i < to; i++ {
				l.shared[i] = true
			}
		}
	}
	spread := func(from, step int) {
		for i := from + step; i >= 0 && i < len(l.lines); i += step {
			if l.shared[i] || l.isStored(l.lines[i]) || !l.isDatedAmongKnown(i) {
				return
			}
			l.shared[i] = true
		}
	}
	for _, n := range deleted {
		if !l.hasGrown(n - 1) {
			spread(l.landmarks[n-1].here, -1)
		}
		if !l.hasGrown(n + 1) {
			spread(l.landmarks[n].here, +1)
		}
	}
}

func (l *lookup) wasAsked(from, to int) bool { return !slices.Contains(l.asked[from:to], false) }

// hasGrown reports whether the stretch that ends at a landmark has more records than it had in the known file.
func (l *lookup) hasGrown(n int) bool {
	from, to := landmark{-1, -1}, landmark{len(l.lines), int(l.known.records)}
	if n > 0 {
		from = l.landmarks[n-1]
	}
	if n < len(l.landmarks) {
		to = l.landmarks[n]
	}
	return to.here-from.here > to.there-from.there
}

// findDeletedBySum finds the records that complete the sums of the outline, together with the entries that are left.
func (l *lookup) findDeletedBySum() {
	o := l.known.outline
	from, afterID := landmark{-1, -1}, int64(0)
	stretch := func(to landmark, beforeID int64) {
		var sum uint32
		for _, s := range o.segments[(int64(from.there)+1)/o.step : (int64(to.there)+o.step)/o.step] {
			sum += s.sum
		}
		entries := l.entriesBetween(afterID, beforeID)
		for _, e := range entries {
			sum -= e.hash
		}
		if deleted := to.there - from.there - len(entries); deleted > 0 && l.wasAsked(from.here+1, to.here+1) {
			l.findSummands(from.here+1, to.here+1, deleted, sum)
		}
	}
	for _, to := range l.storedLandmarks() {
		stretch(to, l.idOf(to)+1)
		from, afterID = to, l.idOf(to)
	}
	if last := int(o.records) - 1; from.there < last {
		stretch(landmark{len(l.lines) - 1, last}, math.MaxInt64)
	}
}

// findSummands looks among some records for so many missing ones that have a sum. The other
// missing ones, which are new, must lie together, since trying more would find a sum by chance.
func (l *lookup) findSummands(from, to, count int, sum uint32) {
	var missing []int
	sums := []uint32{0} // of the hashes of the missing records before each
	for i := from; i < to; i++ {
		if !l.isStored(l.lines[i]) {
			missing, sums = append(missing, i), append(sums, sums[len(missing)]+uint32(l.hashes[i]))
		}
	}
	for start, end := 0, len(missing)-count; end >= start && end <= len(missing); start, end = start+1, end+1 {
		if sums[len(missing)]-(sums[end]-sums[start]) == sum {
			for _, i := range slices.Delete(missing, start, end) {
				l.shared[i] = true
			}
			return
		}
	}
}

// A pin is a place in the surveyed file, with the id that the known file's record at that place was given.
type pin struct {
	here int
	id   int64
}

// findDeletedByID finds single deleted records by the gaps in the ids. That holds where the known file's records
// were numbered one after another, which shows in two stored landmarks being as far apart in ids as in records.
func (l *lookup) findDeletedByID() {
	stored := l.storedLandmarks()
	for n := 1; n < len(stored); n++ {
		a, b := stored[n-1], stored[n]
		firstID := l.idOf(a) - int64(a.there)
		if l.idOf(b) != firstID+int64(b.there) {
			continue
		}
		from, to := pin{a.here, l.idOf(a)}, pin{b.here, l.idOf(b)}
		l.findGaps(from, to)
		if n == 1 {
			l.findGaps(pin{-1, firstID - 1}, from)
		}
		if n == len(stored)-1 {
			end := pin{len(l.lines), firstID + l.known.records}
			if last := l.landmarks[len(l.landmarks)-1]; int64(last.there) == l.known.records-1 {
				end.here = last.here + 1
			}
			l.findGaps(to, end)
		}
	}
}

// findGaps looks between each two stored records of a stretch, unless the stretch has been put in another order.
func (l *lookup) findGaps(from, to pin) {
	if !l.wasAsked(from.here+1, to.here) {
		return
	}
	pins := []pin{from}
	for i := from.here + 1; i < to.here; i++ {
		if line := l.byLine[l.lines[i]]; line.count == 1 {
			pins = append(pins, pin{i, line.id})
		}
	}
	pins = append(pins, to)
	if !slices.IsSortedFunc(pins, func(a, b pin) int { return cmp.Compare(a.id, b.id) }) {
		return
	}
	for n := 1; n < len(pins); n++ {
		if pins[n].here > pins[n-1].here+1 && pins[n].id > pins[n-1].id+1 {
			l.fillGap(pins[n-1], pins[n])
		}
	}
}

// fillGap takes the missing records between two pins for deleted, if there is an unused id for each.
func (l *lookup) fillGap(from, to pin) {
	between := l.entriesBetween(from.id, to.id) // they are repeats, or the edit has changed or removed their lines
	unusedIDs := int(to.id-from.id-1) - len(between)
	if unusedIDs == 0 {
		return
	}
	times := make(map[int64]bool, len(between))
	for _, e := range between {
		times[e.nanos] = true
	}
	// A changed line stays in its place, and as a rule keeps its time.
	mayBeChanged := func(i int) bool {
		if int64(to.here-from.here) == to.id-from.id {
			_, isInUse := slices.BinarySearchFunc(between, from.id+int64(i-from.here), compareID)
			return isInUse
		}
		return len(between) > 0 && (!l.dated[i] || times[l.times[i]])
	}
	// At an end of the file, lines may have been cut off and others added.
	isOpenEnded := from.here < 0 && l.hashes[0] != l.known.outline.first || to.here == len(l.lines) && l.hashes[to.here-1] != l.known.last
	mayBeOld := func(i int) bool {
		if h := l.known.holdings; isOpenEnded {
			return l.dated[i] && l.times[i] > h.oldest && l.times[i] < h.newest
		}
		return l.isDatedAmongKnown(i) || !l.dated[i] && !l.known.dated
	}
	var missing []int
	for i := from.here + 1; i < to.here; i++ {
		if !l.isStored(l.lines[i]) && (l.shared[i] || mayBeOld(i) && !mayBeChanged(i)) {
			missing = append(missing, i)
		}
	}
	if len(missing) <= unusedIDs {
		for _, i := range missing {
			l.shared[i] = true
		}
	}
}
