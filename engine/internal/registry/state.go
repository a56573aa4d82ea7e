// Package registry keeps the one table that says what a store holds: a registry for
// each instance and month, the checkpoints of sources, and the retention policy. A commit
// replaces that table by a rename, so it covers any number of months at once.
package registry

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/internal/shard"
	"github.com/shardlog/shardlog/engine/wire"
)

// Dir is where the registry is in its store.
const Dir = "registry"

const (
	formatKey        = "format"
	stateKey         = "state"
	numberingKey     = "numbering"
	chainKey         = "chain"
	archiveKey       = "archive"
	policyKey        = "policy"
	registryPrefix   = "registry:"
	checkpointPrefix = "mark:"
)

// Part is one database of entries: a sealed shard, or a piece of an active one.
// A month's active shard is all of its active parts, and has the id of the first.
type Part struct {
	shard.Label
	Size int64
	// Shift is added to the ids in the database. They are chosen before the commit,
	// and are too low when another commit comes between.
	Shift uint64
}

// State is a store at one moment.
type State struct {
	Generation uint64
	LastID     uint64
	// Numbering names the sequence of ids that LastID belongs to. A backup and a rebuilt registry start one of their own,
	// since they may give an id out again. A store of format 1 has none until its next commit.
	Numbering string
	Parts     []Part // by instance, month and first id
	Policy    []byte
	Chain     Chain

	checkpoints map[string][]byte // those that changed lately, by key; the rest are in the ledger
	ledger      string            // its id, or ""
	archive     string            // its id, or ""
	archived    map[string]bool   // the ids of its parts
	size        int64
}

// Load reads the current state. It takes no lock. The error matches fs.ErrNotExist
// when there is no registry.
func Load(disk *kv.Disk) (*State, error) {
	for failed := ""; ; {
		s, err := loadRegistry(disk)
		if err != nil {
			return nil, err
		}
		if s.archive != "" {
			err = s.readArchive(disk)
		}
		switch {
		case err == nil:
			s.sortParts()
			return s, nil
		case s.archive != failed: // a commit may just have replaced it
			failed = s.archive
		case errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("%w: its archive is missing", kv.ErrDamaged)
		default:
			return nil, err
		}
	}
}

func loadRegistry(disk *kv.Disk) (*State, error) {
	table, err := disk.Open(Dir)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	format, err := table.Get(formatKey)
	if err != nil {
		return nil, err
	}
	if version, _ := strconv.Atoi(string(format)); version > shard.FormatVersion {
		return nil, shard.NewerError(version)
	}
	s := &State{checkpoints: map[string][]byte{}, size: table.Size()}
	sound := format != nil
	err = table.Scan("", func(key string, value []byte) bool {
		r := wire.NewReader(value)
		switch name, isRegistry := strings.CutPrefix(key, registryPrefix); {
		case isRegistry:
			s.readRegistry(name, r)
		case key == stateKey:
			s.Generation, s.LastID, s.ledger = r.Uint(), r.Uint(), r.Text()
		case key == numberingKey:
			s.Numbering = string(value)
		case key == chainKey:
			s.Chain = Chain{int(r.Uint()), r.Text(), r.Bool()}
		case key == archiveKey:
			if s.archive = string(value); !isID(s.archive) {
				r.Fail()
			}
		case key == policyKey:
			s.Policy = value
		case strings.HasPrefix(key, checkpointPrefix):
			s.checkpoints[key] = value
		}
		sound = sound && r.Err() == nil
		return sound
	})
	if err == nil && !sound {
		err = fmt.Errorf("%w: it is not a registry", kv.ErrDamaged)
	}
	return s, err
}

func (s *State) readRegistry(name string, r *wire.Reader) {
	instance, month, _ := strings.Cut(name, ":")
	for r.More() {
		p := Part{Label: shard.Label{Instance: instance, Month: month, ID: r.Text(), Active: r.Bool(), Created: r.Int()}}
		p.Read(r)
		p.Size, p.Shift = r.Int(), r.Uint()
		if !isID(p.ID) || !fs.ValidPath(p.Dir()) {
			r.Fail() // a crafted registry must not name a folder outside the store
		}
		s.Parts = append(s.Parts, p)
	}
}

func (s *State) pairs() []kv.Pair {
	var w wire.Writer
	w.Uint(s.Generation)
	w.Uint(s.LastID)
	w.Text(s.ledger)
	pairs := []kv.Pair{{Key: formatKey, Value: []byte(strconv.Itoa(shard.FormatVersion))}, {Key: stateKey, Value: w}}
	if s.Numbering != "" {
		pairs = append(pairs, kv.Pair{Key: numberingKey, Value: []byte(s.Numbering)})
	}
	if s.Chain != (Chain{}) {
		var w wire.Writer
		w.Len(s.Chain.Count)
		w.Text(s.Chain.Head)
		w.Bool(s.Chain.Unknown)
		pairs = append(pairs, kv.Pair{Key: chainKey, Value: w})
	}
	if s.Policy != nil {
		pairs = append(pairs, kv.Pair{Key: policyKey, Value: s.Policy})
	}
	if s.archive != "" {
		pairs = append(pairs, kv.Pair{Key: archiveKey, Value: []byte(s.archive)})
	}
	s.sortParts()
	live := slices.DeleteFunc(slices.Clone(s.Parts), func(p Part) bool { return s.archived[p.ID] })
	return slices.Concat(pairs, registryPairs(live), pairsOf(s.checkpoints))
}

// registryPairs takes sorted parts.
func registryPairs(sorted []Part) (pairs []kv.Pair) {
	for parts := range (&State{Parts: sorted}).Months() {
		var w wire.Writer
		for _, p := range parts {
			w.Text(p.ID)
			w.Bool(p.Active)
			w.Int(p.Created)
			p.Write(&w)
			w.Int(p.Size)
			w.Uint(p.Shift)
		}
		pairs = append(pairs, kv.Pair{Key: registryPrefix + parts[0].Registry(), Value: w})
	}
	return pairs
}

func pairsOf(values map[string][]byte) []kv.Pair {
	pairs := make([]kv.Pair, 0, len(values))
	for key, value := range values {
		pairs = append(pairs, kv.Pair{Key: key, Value: value})
	}
	return pairs
}

func (s *State) sortParts() {
	slices.SortStableFunc(s.Parts, func(a, b Part) int {
		return cmp.Or(cmp.Compare(a.Instance, b.Instance), cmp.Compare(a.Month, b.Month), cmp.Compare(a.MinID, b.MinID))
	})
}

// Registry returns the name of the part's registry.
func (p *Part) Registry() string { return p.Instance + ":" + p.Month }

// Months yields the parts of each registry.
func (s *State) Months() iter.Seq[[]Part] {
	return func(yield func([]Part) bool) {
		for rest := s.Parts; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].Month == rest[0].Month && rest[n].Instance == rest[0].Instance {
				n++
			}
			if !yield(rest[:n:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// Replace drops some parts and adds others.
func (s *State) Replace(old, added []Part) {
	gone := map[string]bool{}
	for _, p := range old {
		gone[p.ID] = true
	}
	s.Parts = append(slices.DeleteFunc(s.Parts, func(p Part) bool { return gone[p.ID] }), added...)
}

// Databases returns the folder of every database that the state names, but its own.
func (s *State) Databases() map[string]bool {
	dirs := make(map[string]bool, len(s.Parts)+1)
	for i := range s.Parts {
		dirs[s.Parts[i].Dir()] = true
	}
	if s.ledger != "" {
		dirs[s.LedgerDir()] = true
	}
	if s.archive != "" {
		dirs[s.archiveDir()] = true
	}
	return dirs
}

// CopyTo writes the state as the registry of another store.
func (s *State) CopyTo(disk *kv.Disk) error {
	for i := range s.Parts {
		if p := &s.Parts[i]; p.Shift != 0 {
			if err := p.noteShift(disk); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	copied := *s
	copied.Numbering = NewID()
	return disk.Replace(Dir, copied.pairs())
}
