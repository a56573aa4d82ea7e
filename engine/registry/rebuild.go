package registry

import (
	"context"
	"os"
	"path"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine/kv"
	"github.com/shardlog/shardlog/engine/shard"
)

// UnknownInstance owns a shard when both the registry and the shard's own label are lost.
const UnknownInstance = "recovered"

// ShardDirs returns every shard's folder that is on disk, whether or not a registry names it.
func ShardDirs(disk *kv.Disk) ([]string, error) {
	const root = "shards"
	months, err := disk.List(root)
	var dirs []string
	for _, month := range months {
		if _, err := time.Parse("2006-01", month); err != nil {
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
	dirs, err := ShardDirs(disk)
	if err != nil {
		return nil, err
	}
	for range 2 {
		claimed, condemned, err := disk.Staged()
		if err != nil {
			return nil, err
		}
		state, err := Load(disk)
		if err != nil {
			return nil, err
		}
		named := state.Databases()
		dirs = slices.DeleteFunc(dirs, func(dir string) bool {
			return named[dir] || slices.Contains(claimed, dir) || slices.Contains(condemned, dir)
		})
	}
	return slices.DeleteFunc(dirs, func(dir string) bool {
		_, err := os.Stat(disk.Path(dir))
		return err != nil
	}), nil
}

// Rebuild replaces a lost registry by what the shards say of themselves. A shard that
// cannot say is named with no entries, for a repair to salvage.
func Rebuild(ctx context.Context, disk *kv.Disk) (*State, error) {
	unlock, err := disk.Lock(ctx, commitLock, kv.LockWait)
	if err != nil {
		return nil, err
	}
	defer unlock()
	shards, err := ShardDirs(disk)
	if err != nil {
		return nil, err
	}
	ledgers, err := databasesIn(disk, ledgerRoot)
	if err != nil {
		return nil, err
	}
	claimed, condemned, err := disk.Staged()
	if err != nil {
		return nil, err
	}
	// A commit condemns only once all that it builds is whole. So if one was cut short
	// after that, it is finished, and what it deleted stays deleted.
	unwanted := func(dir string) bool {
		return slices.Contains(condemned, dir) || len(condemned) == 0 && slices.Contains(claimed, dir)
	}

	// Receipts are keyed by generation, so it must not start again.
	state := &State{Generation: uint64(time.Now().UnixMicro())}
	for _, dir := range slices.DeleteFunc(ledgers, unwanted) {
		state.ledger = path.Base(dir)
	}
	for _, dir := range slices.DeleteFunc(shards, unwanted) {
		part := Part{Label: shard.Label{ID: path.Base(dir), Instance: UnknownInstance, Month: path.Base(path.Dir(dir))}}
		if r, err := shard.Open(disk, dir, 0); err == nil {
			if r.Dir() == dir {
				part.Label, part.Size = r.Label, r.Size()
			}
			r.Close()
		}
		state.Parts = append(state.Parts, part)
		state.LastID = max(state.LastID, part.MaxID)
	}
	return state, state.CopyTo(disk)
}
