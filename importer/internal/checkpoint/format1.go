package checkpoint

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"math"
	"math/bits"
	"slices"
	"sort"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/shardlog/shardlog/engine/wire"
	"github.com/shardlog/shardlog/importer/internal/frame"
)

// A format1Checkpoint knows a text by its content alone. Its key came from the first entry as format 1
// framed it, so it is found by its probes instead. It is never changed: a file that matches it gets a new one.
type format1Checkpoint struct {
	prefix
	probes string   // 16 bits of the hash of the text up to each offset that nextProbe gives
	stops  []prefix // where older copies of the file are known to have ended

	lastTime int64 // of its last line
}

// A prefix identifies the start of a text.
type prefix struct {
	length int64
	hash   uint64
}

func decodeFormat1(data []byte) ([]*format1Checkpoint, error) {
	r := wire.NewReader(data)
	readPrefix := func() prefix { return prefix{int64(r.Uint()), r.Fixed64()} }
	var list []*format1Checkpoint
	for r.More() {
		c := &format1Checkpoint{prefix: readPrefix(), probes: r.Text()}
		for range 5 { // its counts and its framing are found again by reading
			r.Uint()
		}
		c.lastTime = r.Int()
		r.Int() // the distance to the earliest time that it inferred
		for range r.Count() {
			c.stops = append(c.stops, readPrefix())
		}
		list = append(list, c)
	}
	return list, r.Err()
}

func compareFormat1(a, b *format1Checkpoint) int {
	return cmp.Or(cmp.Compare(a.probes, b.probes), cmp.Compare(a.length, b.length))
}

// nextProbe places four probes in each doubling of the length.
func nextProbe(length int64) int64 {
	const first = 32
	if length < first {
		return first
	}
	step := int64(1) << (bits.Len64(uint64(length)) - 3)
	return (length/step + 1) * step
}

// A format1Match is what the checkpoints of format 1 say about a text.
type format1Match struct {
	held   prefix               // the longest that it starts with
	longer []*format1Checkpoint // those that it ended too soon to differ from
	probed int64                // up to here
	length int64                // of the text, if there are any such
}

func (s *Set) matchFormat1(text io.Reader) (m format1Match, err error) {
	d, probes, list := newDigest(), "", s.format1
	for len(list) > 0 {
		c := list[0]
		if c.probes == probes { // it ends before the next probe
			if err = d.readTo(text, c.length); err != nil {
				break
			}
			if list = list[1:]; d.sum() == c.hash {
				m.held = c.prefix
			}
			continue
		}
		if err = d.readTo(text, nextProbe(m.probed)); err != nil {
			break
		}
		m.probed, probes = d.length, probes+string(binary.LittleEndian.AppendUint16(nil, uint16(d.sum())))
		list = list[sort.Search(len(list), func(i int) bool { return list[i].probes >= probes }):]
		list = list[:sort.Search(len(list), func(i int) bool { return !strings.HasPrefix(list[i].probes, probes) })]
	}
	if m.longer, m.length = list, d.length; hasEnded(err) {
		err = nil
	}
	return m, err
}

// adoptFormat1 moves the reader past the text that format 1 imported, if that is more than it has passed.
func (r *Reader) adoptFormat1() error {
	s, f := r.set, r.kin.File
	t, err := s.openText(f)
	if err != nil {
		return err
	}
	m, err := s.matchFormat1(t)
	if err != nil {
		return err
	}
	length, partial := m.held.length, false
	if len(m.longer) > 0 && m.length > max(length, r.at.Offset) {
		copied, err := r.olderCopyLength(m)
		if err != nil {
			return err
		}
		length, partial = max(length, copied), copied > length
	}
	if length <= r.at.Offset || !partial && r.isSpent(m.held) {
		return nil
	}
	if err := r.passOver(length); err != nil {
		return err
	}
	r.at.format1, r.at.partial = uint32(m.held.hash), partial
	r.inherited = append(r.inherited, format1Holdings())
	return nil
}

// isSpent reports that a short text's own file was found before this one came into being.
func (r *Reader) isSpent(held prefix) bool {
	return slices.ContainsFunc(r.set.groups[r.at.group], func(c *checkpoint) bool {
		return c.format1 == uint32(held.hash) && c.weight < proof && (c.seen < r.kin.Born.UnixNano() || c.identity == r.kin.Identity)
	})
}

// olderCopyLength returns how much of a file is the start of a longer one that format 1 imported.
// The probes vouch for all but its end, which must be a known stop or lie in the store line by line.
func (r *Reader) olderCopyLength(m format1Match) (int64, error) {
	t, err := r.set.openText(r.kin.File)
	if err != nil {
		return 0, err
	}
	d := newDigest()
	from := max(m.probed-earlyBytes, 0) // far enough back to hold the start of the line at the last probe
	if err := d.readTo(t, from); err != nil {
		return 0, err
	}
	end, _ := io.ReadAll(io.LimitReader(t, m.length-from)) // a failure was met before, and comes again
	for _, c := range m.longer {
		for _, stop := range c.stops {
			if n := stop.length - from; n >= 0 && n <= int64(len(end)) && len(bytes.Trim(end[n:], " \t\r\n]}")) == 0 {
				upToStop := d
				if _, _ = upToStop.Write(end[:n]); upToStop.sum() == stop.hash {
					return stop.length, nil
				}
			}
		}
	}
	if m.probed == 0 {
		return 0, nil
	}
	whole := bytes.LastIndexByte(end, '\n') + 1
	start := bytes.LastIndexByte(end[:min(int(m.probed-from), max(whole-1, 0))], '\n') + 1
	missing := map[uint64]int{}
	for line := range bytes.Lines(end[start:whole]) {
		if line = bytes.TrimRight(line, "\r\n"); len(bytes.TrimSpace(line)) > 0 {
			missing[xxhash.Sum64(line)]++
		}
	}
	for e, err := range r.set.store.Entries(AnySource, math.MinInt64, math.MaxInt64) {
		if err != nil {
			return 0, err
		}
		hash := xxhash.Sum64(e.Line)
		if missing[hash]--; missing[hash] <= 0 {
			delete(missing, hash)
		}
	}
	if len(missing) > 0 {
		return 0, nil
	}
	return from + int64(whole), nil
}

// passOver counts the records up to a length as held. They are framed as today, as if the text
// ended there, so that the reader goes on knowing a table's header or an open array.
func (r *Reader) passOver(length int64) error {
	options := r.set.options.Frame
	options.Sink = sink{r}
	framer, err := r.frameFrom(io.LimitReader(r.text, length-r.at.Offset), r.at.Position, options)
	if err != nil {
		return err
	}
	defer framer.Park()
	framer.SetEnd(frame.Ended)
	for record, ok := framer.Next(); ok; record, ok = framer.Next() {
		r.count(record, xxhash.Sum64(record.Text))
		framer.Accept()
	}
	if !hasEnded(framer.Err()) {
		return framer.Err()
	}
	r.at.Position = framer.Position()
	if r.at.Offset == length {
		return nil
	}
	// The text ended in framing, such as a table's header, which must be read again.
	r.digest = newDigest()
	if r.text, err = r.set.openText(r.kin.File); err != nil {
		return err
	}
	return r.digest.readTo(r.text, r.at.Offset)
}
