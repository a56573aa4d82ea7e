package checkpoint

import (
	"slices"
)

// A match is the records that a surveyed file shares with one known file.
type match struct {
	known  *checkpoint
	shared []bool // for each record of the survey

	surveyed   int // records
	count      int // shared
	datedCount int // shared, with a date, and no repeat
	start      int // the first that is shared
	head       int // so many start both files
	telling    int // shared after the head, and of some weight

	weight, headWeight weight
	heaviestRun        weight // of consecutive shared records, other than the head

	followsNewDate bool // some come after a dated record that is not shared

	coversFile bool // the surveyed file has no others
	isWhole    bool // they are all of the known file, in one run
	isTail     bool // they start the surveyed file and end the known one, in one run
}

// compare returns nil if a known file has nothing to add, or too little in common to look closer.
func (s *survey) compare(c *checkpoint) (*match, error) {
	o := s.set.outlineOf(c)
	anchors, landmarks := s.findAnchors(o)
	if !s.isPromising(c, o, anchors) {
		return nil, nil
	}
	isRelative := c.isRelativeOf(s.at)
	if err := s.weigh(); err != nil {
		return nil, err
	}
	m := &match{known: c, surveyed: len(s.hashes), shared: s.findSegments(o)}
	end := int(c.records)
	if isRelative {
		end -= int(s.at.records)
	} else if n := len(landmarks); n > 0 {
		end += landmarks[n-1].here - landmarks[n-1].there
	}
	// What follows the known file's end is new, even if it reads like a line that was cut out. A record
	// with a time of its own cannot have been written twice, and so may have been moved there.
	mayBeShared := func(i int) bool { return i < end || !isRelative && s.weights[i] > datedWeight }
	if o.step > 1 || o.records < c.records {
		if err := s.findStored(m, landmarks, mayBeShared); err != nil {
			return nil, err
		}
	}
	for i := range m.shared {
		m.shared[i] = m.shared[i] && mayBeShared(i) && (!isRelative || i == 0 || m.shared[i-1])
	}
	if s.measure(m, o, len(landmarks)); m.count == 0 {
		return nil, nil
	}
	return m, nil
}

// isPromising reports whether a known file is worth parsing this one for, and asking the store about.
func (s *survey) isPromising(c *checkpoint, o *outline, anchors int) bool {
	if s.ahead.known != nil && !slices.Contains(s.ahead.known, false) {
		return false
	}
	expected := min(int64(len(s.hashes)), c.records) / o.step
	hasLast := slices.Contains(s.hashes, c.last)
	if c.isRelativeOf(s.at) || s.kin.isNamedAfter(c) || s.kin.replaces(c) {
		// The records may also lie between two anchors, or after the last that was stored.
		return anchors > 0 || hasLast || s.keptItsStart || expected < 2 || o.records < c.records
	}
	return anchors > 0 && (hasLast || int64(4*anchors) >= expected)
}

// A landmark is an anchor that occurs once in a known file, with its place among the records of either file.
type landmark struct{ here, there int }

// findAnchors counts the anchors of an outline among the records that are not yet known.
// It returns those as landmarks that come in the same order in both files.
func (s *survey) findAnchors(o *outline) (count int, landmarks []landmark) {
	const repeated = -1
	segments := make(map[uint32]int, len(o.segments))
	for i, segment := range o.segments {
		if _, seen := segments[segment.anchor]; seen {
			i = repeated
		}
		segments[segment.anchor] = i
	}
	latest := -1
	for i, hash := range s.hashes {
		segment, found := segments[uint32(hash)]
		if !found {
			continue
		}
		if s.ahead.known == nil || !s.ahead.known[i] {
			count++
		}
		if segment > latest {
			landmarks, latest = append(landmarks, landmark{i, int(o.end(segment)) - 1}), segment
		}
	}
	return count, landmarks
}

// findSegments finds the records that form whole segments of an outline. Each segment is used once.
func (s *survey) findSegments(o *outline) []bool {
	type sized struct {
		segment
		records int
	}
	unused := make(map[sized]int, len(o.segments))
	sizes := []int{int(o.step), int(o.records % o.step)}
	for i, segment := range o.segments {
		unused[sized{segment, int(o.end(i) - int64(i)*o.step)}]++
	}
	shared := make([]bool, len(s.hashes))
	sums := make([]uint32, len(s.hashes)+1) // of the hashes before each record
	free := 0                               // the first record after the last segment that was found
	for i, hash := range s.hashes {
		sums[i+1] = sums[i] + uint32(hash)
		for _, size := range sizes {
			start := i + 1 - size
			if size == 0 || start < free {
				continue
			}
			if key := (sized{segment{uint32(hash), sums[i+1] - sums[start]}, size}); unused[key] > 0 {
				unused[key]--
				for free = start; free <= i; free++ {
					shared[free] = true
				}
			}
		}
	}
	return shared
}

// longestHead returns how many records may start both files: those before the end of the first segment that differs.
func (s *survey) longestHead(o *outline) int {
	if s.hashes[0] != o.first {
		return 0
	}
	step := int(o.step)
	for i, segment := range o.segments {
		end := int(o.end(i))
		if end > len(s.hashes) {
			break
		}
		var sum uint32
		for _, hash := range s.hashes[i*step : end] {
			sum += uint32(hash)
		}
		if sum != segment.sum {
			return end - 1
		}
	}
	return len(s.hashes)
}

func (s *survey) measure(m *match, o *outline, landmarks int) {
	const most = 2 * proof // more changes nothing, and might overflow
	// A log without dates may draw its lines from a few, so that any two of its files share most of them.
	// Such lines say something only if they are told apart by the outline, and come in its order.
	shared := 0
	for _, isShared := range m.shared {
		if isShared {
			shared++
		}
	}
	isInOrder := int64(2*landmarks) >= int64(shared)/o.step
	headLimit := s.longestHead(o)
	var run, beyondHead weight
	last, metNewDate := -1, false
	for i, isShared := range m.shared {
		if !isShared {
			run, metNewDate = 0, metNewDate || s.dated[i]
			continue
		}
		m.followsNewDate = metNewDate
		if m.count == 0 {
			m.start = i
		}
		m.count, last = m.count+1, i
		if s.weights[i] >= datedWeight {
			m.datedCount++
		}
		if i == m.head && i < headLimit {
			m.head, m.headWeight = m.head+1, min(m.headWeight+s.weights[i], most)
		} else if s.weights[i] > 0 && (s.dated[i] || isInOrder) {
			m.telling++
			run, beyondHead = min(run+s.weights[i], most), min(beyondHead+s.weights[i], most)
			m.heaviestRun = max(m.heaviestRun, run)
		}
	}
	m.weight = m.headWeight + beyondHead
	isOneRun := m.count > 0 && last-m.start+1 == m.count
	m.isWhole = isOneRun && int64(m.count) == m.known.records
	m.isTail = isOneRun && m.start < int(o.step) && m.head == 0 && s.hashes[last] == m.known.last
	// The records after the last whole segment cannot be told from others once they are deleted.
	missing := int64(m.surveyed - m.count)
	m.coversFile = missing == 0 || m.head == m.count && (missing == 1 && s.torn || m.headWeight >= proof && missing < o.step && int64(m.head)%o.step == 0)
}
