package checkpoint

import (
	"cmp"
	"slices"
	"time"
)

// Open returns a reader of the records in a file that the instance lacks.
func (s *Set) Open(f *File) (*Reader, error) {
	t, err := s.openText(f)
	if err != nil {
		return nil, err
	}
	r := &Reader{set: s, kin: s.kinshipOf(f), text: t, digest: newDigest()}
	group := t.group()
	known, err := r.longestKnownStart(group)
	if err != nil {
		return nil, err
	}
	r.takeOver(known, group)
	r.SetEnd(f.End(r.quietSince(), r.kin.own == nil))
	if len(s.format1) > 0 && !f.Again && (known == nil || known != r.kin.own) {
		if err := r.adoptFormat1(); err != nil {
			return nil, err
		}
	}
	if err := r.lookAhead(); err != nil {
		return nil, err
	}
	options := s.options.Frame
	options.Sink = sink{r}
	if r.Framer, err = r.frameFrom(r.text, r.at.Position, options); err != nil {
		return nil, err
	}
	return r, nil
}

// longestKnownStart returns the longest checkpoint that the file provably continues, or nil.
// It leaves the reader's text and digest at its end.
func (r *Reader) longestKnownStart(group string) (*checkpoint, error) {
	k, d := r.kin, newDigest()
	var best *checkpoint
	continuesOwn := false
	for _, c := range r.candidates(group) {
		var err error
		if c.Offset >= earlyBytes {
			if err = d.readTo(r.text, earlyBytes); err == nil && d.early != c.early {
				continue
			}
		}
		if err == nil {
			err = d.readTo(r.text, c.Offset)
		}
		if hasEnded(err) {
			break
		} else if err != nil {
			return nil, err
		}
		if d.sum() == c.hash && (k.vouchesFor(c) || continuesOwn && c.isRelativeOf(k.own)) {
			if !continuesOwn || c.Offset > best.Offset || c.State != best.State && c.records > best.records {
				best, r.digest = c, d
			}
			continuesOwn = continuesOwn || c == k.own
		}
	}
	if !continuesOwn && k.own != nil && !k.own.partial {
		k.overwritten, k.own = k.own, nil
	}
	var err error
	if d.length != r.digest.length {
		r.text, err = r.set.openTextAt(k.File, r.digest.length)
	}
	return best, err
}

// candidates lists the checkpoints that the file may start with, shortest first.
func (r *Reader) candidates(group string) []*checkpoint {
	k := r.kin
	all := r.set.groups[group]
	if k.own != nil && k.own.group != group { // its first line was unfinished then
		all = append(slices.Clip(all), k.own)
	}
	var list []*checkpoint
	for _, c := range all {
		fits := !r.text.Direct || c.Offset <= k.Size || c == k.own
		if fits && (k.own != nil && !k.Again && c.isRelativeOf(k.own) || k.vouchesFor(c)) {
			list = append(list, c)
		}
	}
	slices.SortFunc(list, func(a, b *checkpoint) int {
		return cmp.Or(cmp.Compare(a.Offset, b.Offset), compareSeen(a, b))
	})
	return list
}

// takeOver gives the reader a checkpoint to move, which starts at a known one, if any.
// Each file has a checkpoint of its own, so that it goes on being known by its identity.
func (r *Reader) takeOver(known *checkpoint, group string) {
	k := r.kin
	at := k.own
	if at == nil && known != nil && known.path == k.path && k.replaces(known) {
		at = known
	}
	if at == nil || at.partial && at.group != group {
		at = &checkpoint{group: group, holdings: noHoldings(), began: k.Modified.UnixNano()}
	}
	if at != known {
		start := checkpoint{outline: newOutline()}
		if known != nil {
			outline := r.set.outlineOf(known).clone()
			start = *known
			start.outline, r.inherited = outline, []*holdings{known.holdings}
		}
		if start.group != at.group {
			start.lineage = at.number
		}
		start.group, start.number, start.holdings = at.group, at.number, at.holdings
		start.sighting, start.began, start.outlined, start.indexed = at.sighting, at.began, 0, 0
		*at, r.unsaved = start, known != nil
	}
	// Two files with one text must not both be read on unseen: each would add the same lines.
	for _, c := range r.set.groups[at.group] {
		if c.isRelativeOf(at) {
			c.reader = nil
		}
	}
	at.reader, at.changed, r.at = r, true, at
}

// quietSince distrusts the modification time of a file that is known to have grown later than that.
func (r *Reader) quietSince() time.Time {
	k, before := r.kin, r.at.sighting
	switch {
	case before.identity != k.Identity:
		return k.Modified
	case before.size != k.Size && isLagging(k.Modified, before.seen):
		return time.Now()
	case before.size == k.Size && before.lagging:
		return time.Unix(0, before.seen)
	}
	return k.Modified
}

func isLagging(modified time.Time, unchangedAt int64) bool {
	const tolerance = 10 * time.Second
	return modified.Add(tolerance).UnixNano() < unchangedAt
}
