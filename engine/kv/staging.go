package kv

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// A database is built where it will live. An empty file in staging/, named after it,
// says that it is on its way in or out; without one, a database is never removed.
// Such a file takes no room, so a full disk can still drop a shard.
const (
	stagingDir  = "staging"
	buildSuffix = ".build"
	dropSuffix  = ".drop"
)

// Claim shows that a living process is building a database.
type Claim struct{ lock *flock.Flock }

// Claim durably announces a database that is about to be created.
func (d *Disk) Claim(name string) (*Claim, error) {
	for {
		if err := d.stage(buildSuffix, name); err != nil {
			return nil, err
		}
		// A sweep may take the file for a dead builder's before it is locked.
		lock := flock.New(d.stagingPath(name, buildSuffix), flock.SetFlag(os.O_RDONLY))
		err := lock.Lock()
		if err == nil {
			if _, err = os.Stat(lock.Path()); err == nil {
				return &Claim{lock}, nil
			}
		}
		lock.Close()
		if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
}

// Release leaves the database to the next Sweep, which keeps it only if it was committed.
func (c *Claim) Release() { c.lock.Close() }

// Condemn durably announces that databases are about to be dropped. The next Sweep
// removes those that were. The caller holds the lock that covers Sweep.
func (d *Disk) Condemn(names ...string) error { return d.stage(dropSuffix, names...) }

// Staged returns the databases that are claimed, and those that are condemned.
func (d *Disk) Staged() (claimed, condemned []string, err error) {
	files, err := d.List(stagingDir)
	for _, file := range files {
		name := strings.ReplaceAll(file, "+", "/")
		if name, ok := strings.CutSuffix(name, buildSuffix); ok && filepath.IsLocal(name) {
			claimed = append(claimed, name)
		}
		if name, ok := strings.CutSuffix(name, dropSuffix); ok && filepath.IsLocal(name) {
			condemned = append(condemned, name)
		}
	}
	return claimed, condemned, err
}

// Sweep settles what is staged and has no living builder: it removes each database
// unless committed says to keep it. The caller holds the lock under which
// committed's answers change.
func (d *Disk) Sweep(committed func(name string) (bool, error)) error {
	claimed, condemned, err := d.Staged()
	if err != nil {
		return err
	}
	for _, name := range claimed {
		lock := flock.New(d.stagingPath(name, buildSuffix), flock.SetFlag(os.O_RDONLY))
		dead, err := lock.TryLock()
		if dead {
			err = d.settle(name, buildSuffix, committed)
		}
		lock.Close()
		if err != nil {
			return err
		}
	}
	for _, name := range condemned {
		if err := d.settle(name, dropSuffix, committed); err != nil {
			return err
		}
	}
	return nil
}

func (d *Disk) settle(name, suffix string, committed func(string) (bool, error)) error {
	keep, err := committed(name)
	if err == nil && !keep {
		err = d.Remove(name)
	}
	if err != nil {
		return err
	}
	if parent := path.Dir(name); !keep && parent != "." {
		_ = d.change(OpRemove, d.Path(parent), os.Remove) // only if it is now empty
	}
	return d.change(OpRemove, d.stagingPath(name, suffix), os.Remove)
}

func (d *Disk) stage(suffix string, names ...string) error {
	if len(names) == 0 {
		return nil
	}
	if err := d.makeDir(d.Path(stagingDir)); err != nil {
		return err
	}
	for _, name := range names {
		if err := d.writeFile(d.stagingPath(name, suffix), nil); err != nil {
			return err
		}
	}
	return d.Sync(stagingDir)
}

func (d *Disk) stagingPath(name, suffix string) string {
	return d.Path(path.Join(stagingDir, strings.ReplaceAll(name, "/", "+")+suffix))
}
