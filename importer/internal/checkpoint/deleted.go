package checkpoint

import (
	"cmp"
	"slices"
)

// A record that the store lacks is either new or was deleted. Nothing of a deleted entry remains, so where
// the outline is too coarse to tell, the two are told apart by the room that the deleted ones have left.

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

// A pin is a place in the surveyed file, with the id that the known file's record at that place was given.
type pin struct {
	here int
	id   int64
}

// findDeletedByID finds single deleted records by the gaps in the ids. That holds where the known file's records
// were numbered one after another, which shows in two stored landmarks being as far apart in ids as in records.
func (l *lookup) findDeletedByID() {
	stored := slices.DeleteFunc(slices.Clone(l.landmarks), func(at landmark) bool { return l.byLine[l.lines[at.here]].count != 1 })
	idOf := func(at landmark) int64 { return l.byLine[l.lines[at.here]].id }
	for n := 1; n < len(stored); n++ {
		a, b := stored[n-1], stored[n]
		firstID := idOf(a) - int64(a.there)
		if idOf(b) != firstID+int64(b.there) {
			continue
		}
		from, to := pin{a.here, idOf(a)}, pin{b.here, idOf(b)}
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
	compareID := func(e storedEntry, id int64) int { return cmp.Compare(e.id, id) }
	start, _ := slices.BinarySearchFunc(l.entries, from.id+1, compareID)
	end, _ := slices.BinarySearchFunc(l.entries, to.id, compareID)
	between := l.entries[start:end] // they are repeats, or the edit has changed or removed their lines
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
