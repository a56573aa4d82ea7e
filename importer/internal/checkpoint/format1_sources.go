package checkpoint

import (
	"bytes"
	"cmp"
	"io"
	"iter"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/importer/internal/frame"
)

// Format 1 stored no outlines. So that its files are known after an edit or a join all
// the same, a checkpoint is reconstructed from the entries of each source that a new file shares lines with.

// format1Leeway covers any difference between time zones.
const format1Leeway = int64(24 * time.Hour)

// A period includes both of its ends.
type period struct{ oldest, newest int64 }

var never = period{math.MaxInt64, math.MinInt64}

func (p period) with(nanos int64) period { return period{min(p.oldest, nanos), max(p.newest, nanos)} }

// reconstructFormat1 returns a checkpoint for each source whose entries the rest of the file may repeat.
func (r *Reader) reconstructFormat1() ([]*checkpoint, error) {
	if len(r.set.format1) == 0 || r.kin.own != nil {
		return nil, nil
	}
	var lines map[uint64]bool
	var sources map[string]period
	for _, length := range []int64{leastLookAhead, math.MaxInt64} {
		var dated period
		var err error
		if lines, dated, err = r.firstLines(length); err != nil || len(lines) == 0 {
			return nil, err
		}
		if sources, err = r.sourcesOf(lines, dated); err != nil || len(sources) == 0 {
			return nil, err
		}
	}
	var list []*checkpoint
	for _, source := range slices.Sorted(maps.Keys(sources)) {
		c, err := r.reconstruct(source, sources[source], lines)
		if err != nil {
			return nil, err
		}
		// The reader may have passed this very text already, and a log may repeat itself.
		if c.records > 0 && (r.at.records == 0 || c.outline.first != r.set.outlineOf(r.at).first && c.path != r.kin.path) {
			list = append(list, c)
		}
	}
	return list, nil
}

// firstLineHash finds a record among the entries of format 1, which held one line each.
func firstLineHash(text []byte) uint64 {
	line, _, _ := bytes.Cut(text, []byte("\n"))
	return xxhash.Sum64(bytes.TrimSuffix(line, []byte("\r")))
}

// firstLines hashes the first line of each record in so much of the text, and says which period they state.
// It returns none for a log that was begun after the last import of format 1.
func (r *Reader) firstLines(length int64) (lines map[uint64]bool, dated period, _ error) {
	const enough = 64 // dated records
	t, err := r.set.openTextAt(r.kin.File, r.at.Offset)
	if err != nil {
		return nil, never, err
	}
	lines, dated = map[uint64]bool{}, never
	later := 0
	_, err = r.each(t, r.at.Position, func(record *frame.Record) bool {
		lines[firstLineHash(record.Text)] = true
		if p := r.set.options.Parse(record); p.Dated && p.Nanos > r.set.format1Newest+format1Leeway {
			later++
		} else if p.Dated {
			dated = dated.with(p.Nanos)
		}
		length -= int64(len(record.Text)) + 1
		return length > 0 && (later < enough || dated != never)
	})
	if later > 0 && dated == never {
		lines = nil
	}
	return lines, dated, err
}

// sourcesOf says which sources hold some of the lines, and when. It looks at the period that the lines state,
// and at all that came under the file's own name, since format 1 could read fewer kinds of time.
func (r *Reader) sourcesOf(lines map[uint64]bool, dated period) (map[string]period, error) {
	searches := map[string]period{}
	if dated != never {
		searches[AnySource] = dated
	}
	if r.at.records == 0 && r.set.atPath(r.kin.path) == nil {
		searches[r.kin.Path] = period{math.MinInt64, math.MaxInt64}
	}
	sources := map[string]period{}
	for name, p := range searches {
		for e, err := range r.set.store.Entries(name, p.oldest, p.newest) {
			if err != nil {
				return nil, err
			}
			if e.Source != "" && lines[xxhash.Sum64(e.Line)] {
				sources[e.Source] = cmp.Or(sources[e.Source], never).with(e.Nanos)
			}
		}
	}
	return sources, nil
}

// reconstruct outlines a source's entries around a period, record by record as they are framed today.
func (r *Reader) reconstruct(source string, p period, lines map[uint64]bool) (*checkpoint, error) {
	next, stop := iter.Pull2(r.set.store.Entries(source, p.oldest-format1Leeway, p.newest+format1Leeway))
	defer stop()
	text := &entryText{next: next}
	o := newOutline()
	c := &checkpoint{reconstructed: true, outline: o, holdings: format1Holdings()}
	c.path = hashPath(source)
	framer := frame.New(text, r.set.options.Frame)
	defer framer.Park()
	framer.SetEnd(frame.Ended)
	for record, ok := framer.Next(); ok; record, ok = framer.Next() {
		if c.last = xxhash.Sum64(record.Text); c.records == 0 {
			o.first, c.dated = c.last, r.set.options.Parse(record).Dated
		}
		var anchor uint32 // 32 bits are too few to tell a new line from a great many others
		if lines[firstLineHash(record.Text)] {
			anchor = uint32(c.last)
		}
		o.segments = append(o.segments, segment{anchor, anchor})
		c.records++
		framer.Accept()
	}
	if o.records = c.records; !hasEnded(framer.Err()) {
		return nil, framer.Err()
	}
	return c, nil
}

// An entryText reads entries as the text that they came from.
type entryText struct {
	next func() (entry.Entry, error, bool)
	bytes.Buffer
}

func (t *entryText) Read(p []byte) (int, error) {
	for t.Len() < len(p) {
		e, err, ok := t.next()
		if err != nil {
			return 0, err
		} else if !ok {
			break
		}
		t.Write(e.Line)
		t.WriteByte('\n')
	}
	if t.Len() == 0 {
		return 0, io.EOF
	}
	return t.Buffer.Read(p)
}
