package registry

import (
	"context"
	"errors"
	"math"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/internal/shard"
)

// unknownInstance owns a shard when both the registry and the shard's own label are lost.
const unknownInstance = "recovered"

const monthLayout = "2006-01"

// shiftPrefix starts the name of an empty file in a shard's folder that repeats its Shift,
// the one thing that a shard cannot know when it is built.
const shiftPrefix = "SHIFT-"

func (p *Part) noteShift(disk *kv.Disk) error {
	return disk.Touch(path.Join(p.Dir(), shiftPrefix+strconv.FormatUint(p.Shift, 10)))
}

// HasDatabases reports whether a store holds anything that a registry should name.
func HasDatabases(disk *kv.Disk) bool {
	shards, _ := shardDirs(disk)
	ledgers, _ := databasesIn(disk, ledgerRoot)
	return len(shards)+len(ledgers) > 0
}

// shardDirs returns every shard's folder that is on disk, whether or not a registry names it.
func shardDirs(disk *kv.Disk) ([]string, error) {
	const root = "shards"
	months, err := disk.List(root)
	var dirs []string
	for _, month := range months {
		if _, err := time.Parse(monthLayout, month); err != nil {
			continue
		}
		found, err := databasesIn(disk, path.Join(root, month))
		if err != nil {
			return nil, err
		}
		dirs = append(dirs, found...)
	}
	return dirs, err
}

func databasesIn(disk *kv.Disk, parent string) ([]string, error) {
	names, err := disk.List(parent)
	var dirs []string
	for _, name := range names {
		if isID(name) {
			dirs = append(dirs, path.Join(parent, name))
		}
	}
	return dirs, err
}

// Strays returns the shards' folders that are neither named nor staged. They are never
// removed unasked: the registry may be what is wrong.
func Strays(disk *kv.Disk) ([]string, error) {
	// In this order, a shard that another process is adding or dropping is seen to be accounted for.
	dirs, err := shardDirs(disk)
	if err != nil {
		return nil, err
	}
	for range 2 {
		staged, err := disk.Staged()
		if err != nil {
			return nil, err
		}
		state, err := Load(disk)
		if err != nil {
			return nil, err
		}
		named := state.Databases()
		dirs = slices.DeleteFunc(dirs, func(dir string) bool {
			return named[dir] || slices.Contains(staged.Claimed, dir) || slices.Contains(staged.Dropped, dir)
		})
	}
	return slices.DeleteFunc(dirs, func(dir string) bool {
		_, err := os.Stat(disk.Path(dir))
		return err != nil
	}), nil
}

// Rebuild replaces a lost registry by what the shards say of themselves. A shard that
// cannot say is named with no entries, for a repair to salvage.
func Rebuild(ctx context.Context, disk *kv.Disk) error {
	unlock, err := disk.Lock(ctx, commitLock, kv.LockWait)
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := Load(disk); err == nil || !shard.IsDamage(err) {
		return err // another repair came first
	}
	shards, shardsErr := shardDirs(disk)
	ledgers, ledgersErr := databasesIn(disk, ledgerRoot)
	staged, err := disk.Staged()
	if err := errors.Join(shardsErr, ledgersErr, err); err != nil {
		return err
	}
	// A commit that got as far as its intent is finished, so what it deleted stays deleted.
	unwanted := func(dir string) bool {
		return slices.Contains(staged.Dropped, dir) || slices.Contains(staged.Claimed, dir) && !slices.Contains(staged.Added, dir)
	}

	// Receipts are keyed by generation, so it must not start again.
	state := &State{Generation: uint64(time.Now().UnixMicro()), Numbering: NewID()}
	for _, dir := range slices.DeleteFunc(ledgers, unwanted) {
		state.ledger = path.Base(dir)
	}
	state.Chain.Unknown = state.ledger == ""
	for _, dir := range slices.DeleteFunc(shards, unwanted) {
		part, err := partAt(disk, dir)
		if err != nil {
			return err
		}
		if state.Parts = append(state.Parts, part); part.Count > 0 {
			state.LastID = max(state.LastID, part.MaxID)
		}
	}
	if err := disk.Replace(Dir, state.pairs()); err != nil {
		return err
	}
	return disk.Remove(archiveRoot)
}

func partAt(disk *kv.Disk, dir string) (Part, error) {
	part := Part{Label: shard.Label{ID: path.Base(dir), Instance: unknownInstance, Month: path.Base(path.Dir(dir)), Extent: Reach(dir)}}
	files, _ := disk.List(dir) // opening it fails too
	for _, file := range files {
		if digits, ok := strings.CutPrefix(file, shiftPrefix); ok {
			part.Shift, _ = strconv.ParseUint(digits, 10, 64)
		}
	}
	r, err := shard.Open(disk, dir, part.Shift)
	switch {
	case err == nil:
		defer r.Close()
		if r.Dir() == dir {
			part.Label, part.Size = r.Label, r.Size()
		}
	case !shard.IsDamage(err):
		return part, err
	}
	return part, nil
}

// Reach returns bounds for a shard of which only the folder is known: its whole month, and
// any id. No entry has the id 0, so no filter takes the shard whole without opening it.
func Reach(dir string) block.Extent {
	start, _ := time.Parse(monthLayout, path.Base(path.Dir(dir))) // only months are listed
	nanos := func(t time.Time) int64 { return int64(t.Sub(time.Unix(0, 0))) }
	return block.Extent{MinNanos: nanos(start), MaxNanos: nanos(start.AddDate(0, 1, 0).Add(-1)), MaxID: math.MaxUint64}
}
