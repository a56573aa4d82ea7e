package checkpoint

import (
	"maps"
	"slices"
)

// An anchorIndex finds the files that a record may come from, by a sample of each one's records.
type anchorIndex struct {
	firsts, lasts map[uint64][]*checkpoint
	inner         map[uint32]*checkpoint // the latest
	widestGap     int64                  // about so many bytes lie between two sampled records, at most
}

// index brings the anchors up to date. An import that finds nothing new never needs them.
func (s *Set) index() *anchorIndex {
	const (
		usual, bytesPerAnchor = 32, 1 << 20
		shortestGap           = 6 // records; fewer in a row seldom prove anything
	)
	x := &s.anchors
	if x.inner == nil {
		x.firsts, x.lasts, x.inner = map[uint64][]*checkpoint{}, map[uint64][]*checkpoint{}, map[uint32]*checkpoint{}
	}
	for _, c := range slices.SortedFunc(maps.Keys(s.unindexed), compareSeen) {
		if c.indexed == c.records {
			continue
		}
		o := s.outlineOf(c)
		x.firsts[o.first], x.lasts[c.last] = appendRecent(x.firsts[o.first], c), appendRecent(x.lasts[c.last], c)
		wanted := int(max(usual, c.Offset/bytesPerAnchor))
		stride := max(len(o.segments)/wanted, int(shortestGap/o.step), 1)
		for i := 0; i < len(o.segments); i += stride {
			x.inner[o.segments[i].anchor] = c
		}
		if len(o.segments) > 0 {
			x.widestGap = max(x.widestGap, c.Offset*int64(stride)/int64(len(o.segments)))
		}
		if c.indexed = c.records; !c.changed {
			c.outline = nil // few are ever looked at again
		}
	}
	s.unindexed = map[*checkpoint]bool{}
	return x
}

// appendRecent keeps a line that many files share from making each new file slower than the last.
func appendRecent(list []*checkpoint, c *checkpoint) []*checkpoint {
	const most = 16
	if slices.Contains(list, c) {
		return list
	}
	if list = append(list, c); len(list) > most {
		oldest := slices.MinFunc(list, compareSeen)
		list = slices.DeleteFunc(list, func(c *checkpoint) bool { return c == oldest })
	}
	return list
}
