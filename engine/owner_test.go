package engine_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/shardlog/shardlog/engine"
)

func TestAChangeByRootLeavesTheStoreToItsOwner(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can write to another user's store")
	}
	const owner, group = 4711, 4712
	w := newVariedWorld(t, *firstSeed)
	noError(t, filepath.Walk(w.dir, func(path string, _ fs.FileInfo, err error) error {
		return errors.Join(err, os.Chown(path, owner, group))
	}))
	w.do(t, appending(w.lines("app", 30, 7)), erasing("delete", erasure([]engine.Filter{{Users: []string{"ann"}}}, nil)))
	noError(t, filepath.Walk(w.dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			if stat := info.Sys().(*syscall.Stat_t); stat.Uid != owner || stat.Gid != group {
				t.Errorf("%s belongs to %d:%d", path, stat.Uid, stat.Gid)
			}
		}
		return err
	}))
}
