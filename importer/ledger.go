package importer

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/wire"
	"github.com/shardlog/shardlog/importer/internal/frame"
)

// maxStops bounds a mark's size, for a file that is imported every minute as it grows.
const maxStops = 8

// A ledger is an instance's marks: those that the store held, and the changes since.
type ledger struct {
	stored  map[string][]byte
	marks   map[string][]*mark // decoded on demand; by checks, then by length
	changed map[string]bool
}

// A move is a change to the marks under one key.
type move struct {
	from position // the mark that changes, if the ledger has it
	to   *mark    // what it becomes; nil leaves it where it is
	stop prefix   // joins its stops, unless zero
}

func newLedger(stored map[string][]byte) *ledger {
	l := &ledger{stored: map[string][]byte{}, marks: map[string][]*mark{}, changed: map[string]bool{}}
	maps.Copy(l.stored, stored)
	return l
}

// load must come before any other use of a key.
func (l *ledger) load(key string) ([]*mark, error) {
	marks, known := l.marks[key]
	if known {
		return marks, nil
	}
	marks, err := decodeMarks(l.stored[key])
	if err != nil {
		return nil, fmt.Errorf("the store's mark %s: %w; import into another instance", key, err)
	}
	l.marks[key] = marks
	return marks, nil
}

func (l *ledger) find(key string, p position) (int, bool) {
	return slices.BinarySearchFunc(l.marks[key], p, func(m *mark, p position) int {
		return cmp.Or(cmp.Compare(m.checks, p.checks), cmp.Compare(m.length, p.length), cmp.Compare(m.hash, p.hash))
	})
}

func (l *ledger) apply(key string, m move) {
	var next mark
	if i, found := l.find(key, m.from); found {
		next = *l.marks[key][i]
		l.marks[key] = slices.Delete(l.marks[key], i, i+1)
	}
	if m.to != nil {
		next.position, next.clock = m.to.position, m.to.clock
	}
	if m.stop.length > 0 && !slices.Contains(next.stops, m.stop) {
		next.stops = slices.Concat(next.stops[max(0, len(next.stops)+1-maxStops):], []prefix{m.stop})
	}
	if i, found := l.find(key, next.position); !found && next.length > 0 {
		l.marks[key] = slices.Insert(l.marks[key], i, &next)
	}
	l.changed[key] = true
}

// takeChanges returns what a commit must swap, and takes it for stored.
func (l *ledger) takeChanges() []engine.MarkChange {
	changes := make([]engine.MarkChange, 0, len(l.changed))
	for key := range l.changed {
		change := engine.MarkChange{Key: key, Old: l.stored[key], New: encodeMarks(l.marks[key])}
		changes, l.stored[key] = append(changes, change), change.New
	}
	clear(l.changed)
	return changes
}

// framedState stands where format 1 has its number for the framing, and says that the state follows.
const framedState = 6

func encodeMarks(marks []*mark) []byte {
	var w wire.Writer
	writePrefix := func(p prefix) {
		w.Uint(uint64(p.length))
		w = binary.LittleEndian.AppendUint64(w, p.hash)
	}
	for _, m := range marks {
		writePrefix(m.prefix)
		w.Text(m.checks)
		w.Uint(uint64(m.lines))
		w.Uint(uint64(m.entries))
		w.Len(0)
		w.Byte(framedState)
		w.Text(m.state)
		w.Bool(m.timed)
		w.Int(m.last)
		w.Int(m.last - m.earliest)
		w.Len(len(m.stops))
		for _, stop := range m.stops {
			writePrefix(stop)
		}
	}
	return w
}

func decodeMarks(data []byte) ([]*mark, error) {
	r := wire.NewReader(data)
	readPrefix := func() prefix {
		return prefix{length: int64(r.Uint()), hash: uint64(r.Fixed32()) | uint64(r.Fixed32())<<32}
	}
	var marks []*mark
	for r.More() {
		m := &mark{position: position{
			prefix: readPrefix(), checks: r.Text(), lines: int64(r.Uint()), entries: int64(r.Uint()),
		}}
		torn, framing := r.Below(int(m.length)+1), r.Below(framedState+1)
		m.state = frame.Format1State(byte(framing), torn)
		if framing == framedState {
			m.state = r.Text()
		}
		m.timed, m.last = r.Bool(), r.Int()
		m.earliest = m.last - r.Int()
		for range r.Below(maxStops + 1) {
			m.stops = append(m.stops, readPrefix())
		}
		marks = append(marks, m)
	}
	return marks, r.Err()
}
