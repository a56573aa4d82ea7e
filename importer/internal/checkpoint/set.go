package checkpoint

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/importer/internal/disk"
	"github.com/shardlog/shardlog/importer/internal/frame"
)

const outlineSuffix = ".outline"

// Store is the instance whose checkpoints a set holds.
type Store interface {
	// Settle waits until every [Change] so far has been committed.
	Settle()
	// Entries yields a source's entries, or those of [AnySource], from one time to another, both included.
	Entries(source string, oldest, newest int64) iter.Seq2[entry.Entry, error]
}

// AnySource asks a [Store] for the entries of every source.
const AnySource = ""

// Options say how files are read.
type Options struct {
	Encoding string
	Frame    frame.Options
	Parse    func(*frame.Record) Parsed
}

// Parsed is what parsing says of a record.
type Parsed struct {
	Line  []byte // as the store would hold it, which is without a container's cuts
	Nanos int64
	Dated bool // the record states a time that names a day
}

// A Set is an instance's checkpoints: those that the store held, and those of the files read since.
// It serves one goroutine.
type Set struct {
	ctx     context.Context
	store   Store
	options Options
	stored  map[string][]byte

	groups     map[string][]*checkpoint
	byIdentity map[uint64]*checkpoint // the latest
	byPath     map[uint32]*checkpoint // the latest

	format1       []*format1Checkpoint
	format1Newest int64 // the latest time at which any of their texts ended

	anchors   anchorIndex
	unindexed map[*checkpoint]bool
}

// Load decodes an instance's checkpoints. Files are read until ctx ends.
func Load(ctx context.Context, stored map[string][]byte, store Store, o Options) (*Set, error) {
	s := &Set{
		ctx: ctx, store: store, options: o, stored: stored,
		groups: map[string][]*checkpoint{}, byIdentity: map[uint64]*checkpoint{}, byPath: map[uint32]*checkpoint{},
		unindexed: map[*checkpoint]bool{},
	}
	for key, value := range stored {
		if err := s.load(key, value); err != nil {
			return nil, fmt.Errorf("the store's checkpoint %s: %w; import into another instance", key, err)
		}
	}
	slices.SortFunc(s.format1, compareFormat1)
	return s, nil
}

func (s *Set) load(key string, value []byte) error {
	group, number, numbered := strings.Cut(key, ".")
	if !numbered {
		old, err := decodeFormat1(value)
		for _, c := range old {
			s.format1, s.format1Newest = append(s.format1, c), max(s.format1Newest, c.lastTime)
		}
		return err
	}
	if strings.HasSuffix(number, outlineSuffix) {
		return nil
	}
	c := &checkpoint{group: group}
	var err error
	if c.number, err = strconv.Atoi(number); err != nil {
		return err
	}
	if err := c.decode(value); err != nil {
		return err
	}
	s.groups[group] = append(s.groups[group], c)
	s.note(c)
	return nil
}

// add gives a new checkpoint the next number in its group. Two importers that meet the same
// text at once thus choose the same key, and the store lets only one of them commit.
func (s *Set) add(c *checkpoint) {
	for _, other := range s.groups[c.group] {
		c.number = max(c.number, other.number)
	}
	c.number++
	if c.lineage == 0 {
		c.lineage = c.number
	}
	s.groups[c.group] = append(s.groups[c.group], c)
}

// note makes a new or changed checkpoint findable.
func (s *Set) note(c *checkpoint) {
	if latest := s.withIdentity(c.identity); latest == nil || latest.seen <= c.seen {
		s.byIdentity[c.identity] = c
	}
	if c.partial {
		return
	}
	if latest := s.atPath(c.path); latest == nil || latest.seen <= c.seen {
		s.byPath[c.path] = c
	}
	s.unindexed[c] = true
}

func (s *Set) withIdentity(identity uint64) *checkpoint {
	if c := s.byIdentity[identity]; c != nil && c.identity == identity {
		return c
	}
	return nil
}

func (s *Set) atPath(path uint32) *checkpoint {
	if c := s.byPath[path]; c != nil && c.path == path {
		return c
	}
	return nil
}

// LastAt returns the file that was last read at a path, and when that was.
func (s *Set) LastAt(path string) (file disk.Info, seen time.Time, ok bool) {
	c := s.atPath(hashPath(path))
	if c == nil {
		return file, seen, false
	}
	return disk.Info{Identity: c.identity, Size: c.size, Modified: time.Unix(0, c.modified)}, time.Unix(0, c.seen), true
}

// outlineOf may be shorter than the checkpoint, since a follower stores outlines seldom.
func (s *Set) outlineOf(c *checkpoint) *outline {
	if c.outline == nil {
		c.outline = decodeOutline(s.stored[c.key()+outlineSuffix])
		c.outlined = c.outline.records
	}
	return c.outline
}
