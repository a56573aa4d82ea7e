package importer

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/importer/internal/frame"
)

const (
	tailBytes  = 32 << 10 // of a supposed copy are looked for in the store
	tornSearch = 1000     // entries after those may be the whole of its torn last line
)

// skipOlderCopy deals with a file that ends before some marks do, and agrees with their checkpoints.
// It is an older copy of one, or it differs in its last few lines. For a copy, the scanner is at its end.
// A copy gets no mark of its own: a new log that so far holds only its banner looks like one.
func (f *feed) skipOlderCopy(file *file, at place, longer []*mark, ended bool) (*scanner, error) {
	s, _, err := f.scanFrom(file, position{}, ended)
	if err != nil {
		return nil, err
	}
	var last tail
	for it, ok := s.Next(); ok; it, ok = s.Next() {
		last.add(it)
		s.accept()
	}
	end := s.position()
	var vouch *move
	if end.length > at.length && !slices.ContainsFunc(longer, func(m *mark) bool { return slices.Contains(m.stops, end.prefix) }) {
		if held, err := f.holds(&last, longer); err != nil {
			return nil, storeError{err}
		} else if !held {
			s.Park()
			return nil, nil
		}
		vouch = &move{from: longer[len(longer)-1].position, stop: end.prefix}
	}
	at.position = end
	f.skip(&file.source, at, vouch)
	return s, nil
}

// A tail is the last entries of a file.
type tail struct {
	text []byte // each with a newline
	torn []byte
}

func (t *tail) add(it *frame.Record) {
	if it.Torn {
		t.torn = bytes.Clone(it.Text)
		return
	}
	if len(t.text) > 2*tailBytes {
		cut := len(t.text) - tailBytes
		t.text = append(t.text[:0], t.text[cut+bytes.IndexByte(t.text[cut:], '\n')+1:]...)
	}
	if it.Refusal == nil {
		t.text = append(append(t.text, it.Text...), '\n')
	}
}

// wanted lists the lines of a tail whose times in the store can be told, and bounds those times.
func (f *feed) wanted(t *tail, longer []*mark) (lines []string, since, until int64) {
	since, until = math.MaxInt64, math.MinInt64
	for line := range bytes.Lines(t.text) {
		line = line[:len(line)-1]
		r, err := f.parser.Parse(line)
		if err != nil {
			continue // it is past a limit, and was never stored
		}
		if nanos := r.Nanos; r.HasTime {
			if since > until {
				lines = lines[:0] // these took their time from before the tail
			}
			since, until = min(since, nanos), max(until, nanos)
		}
		lines = append(lines, string(line))
	}
	if since > until {
		for _, m := range longer {
			since, until = min(since, m.earliest, m.last), max(until, m.earliest, m.last)
		}
	}
	return lines, since, until
}

// holds reports whether the instance has a tail's lines. If anything was ever erased,
// the last line must do.
func (f *feed) holds(t *tail, longer []*mark) (bool, error) {
	if f.store == nil {
		return false, nil
	}
	f.sync()
	lines, since, until := f.wanted(t, longer)
	missing := map[string]int{}
	for _, line := range lines {
		missing[line]++
	}
	request := engine.Request{OldestFirst: true, LinesOnly: true}
	request.Instance, request.Since = f.Instance, time.Unix(0, since)
	torn, beyond := t.torn, 0
	for e, err := range f.store.Entries(f.ctx, request) {
		if err != nil && !errors.As(err, new(*engine.DamageError)) {
			return false, err
		}
		if missing[string(e.Line)] > 1 {
			missing[string(e.Line)]--
		} else {
			delete(missing, string(e.Line))
		}
		if bytes.HasPrefix(e.Line, torn) {
			torn = nil
		}
		if e.Nanos > until {
			beyond++
		}
		if torn == nil && (len(missing) == 0 || beyond > 0) || beyond > tornSearch {
			break
		}
	}
	if torn != nil || len(missing) == 0 || missing[lines[len(lines)-1]] > 0 {
		return torn == nil && len(missing) == 0, nil
	}
	receipts, err := f.store.Receipts("")
	return len(receipts) > 0, err
}
