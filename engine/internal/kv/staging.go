package kv

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// A database is built where it will live, and is never removed unless staging/ says that it
// is on its way in or out. An empty file named after it is its builder's claim. The intent
// lists what one commit adds and drops.
//
// A builder locks its first claim, and names its further claims after that one too, so that
// it needs one file descriptor however many databases it builds.
const (
	stagingDir  = "staging"
	claimSuffix = ".build"
	afterFirst  = "~"
	intentFile  = stagingDir + "/intent"
)

// Claim shows that a living process is building some databases.
type Claim struct {
	disk  *Disk
	first string
	lock  *flock.Flock
}

// Claim durably announces a database that is about to be created.
func (d *Disk) Claim(name string) (*Claim, error) {
	for start := time.Now(); ; time.Sleep(time.Millisecond) {
		if err := d.stage(claimFile(name), nil); err != nil {
			return nil, err
		}
		// A sweep may take the file for a dead builder's before it is locked.
		lock := d.claimLock(name)
		locked, err := lock.TryLock()
		if locked {
			if _, err = os.Stat(lock.Path()); err == nil {
				return &Claim{d, name, lock}, nil
			}
		}
		lock.Close()
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if time.Since(start) > LockWait {
			return nil, fmt.Errorf("%w: a process has stopped while clearing %s; see commit.lock for its name", ErrBusy, d.Path(stagingDir))
		}
	}
}

// Extend durably announces another database. It is safe for concurrent use.
func (c *Claim) Extend(name string) error {
	return c.disk.stage(claimFile(name+afterFirst+c.first), nil)
}

// Release leaves each database to the next Sweep, which keeps it only if it was committed.
func (c *Claim) Release() { c.lock.Close() }

// Intend durably announces a commit that drops databases, once those that it adds are whole.
// The caller holds the lock that covers Sweep, and has swept any earlier intent.
func (d *Disk) Intend(added, dropped []string) error {
	var pairs []Pair
	for _, name := range added {
		pairs = append(pairs, Pair{Key: "+" + name})
	}
	for _, name := range dropped {
		pairs = append(pairs, Pair{Key: "-" + name})
	}
	table, err := buildTable(pairs)
	if err != nil {
		return err
	}
	return d.stage(intentFile, table)
}

// Withdraw durably removes the intent, once a Sweep has dealt with what it drops.
func (d *Disk) Withdraw() error { return d.Remove(intentFile) }

// Staging is the databases that are on their way in or out.
type Staging struct {
	Claimed        []string
	Added, Dropped []string          // by the intent
	firstClaims    map[string]string // for each that is claimed, but for the first of its builder
	intended       bool              // there is one, if only in part
}

// Staged reads staging/. An intent that was cut short says nothing, and its commit never happened.
func (d *Disk) Staged() (Staging, error) {
	s := Staging{firstClaims: map[string]string{}}
	files, err := d.List(stagingDir)
	if err != nil {
		return s, err
	}
	for _, file := range files {
		s.intended = s.intended || file == path.Base(intentFile)
		if name, ok := strings.CutSuffix(strings.ReplaceAll(file, "+", "/"), claimSuffix); ok && filepath.IsLocal(name) {
			name, first, extends := strings.Cut(name, afterFirst)
			if extends {
				s.firstClaims[name] = first
			}
			s.Claimed = append(s.Claimed, name)
		}
	}
	if !s.intended {
		return s, nil
	}
	intent, err := openTable(d.Path(intentFile))
	if err == nil {
		defer intent.Close()
		err = intent.Scan("", func(key string, _ []byte) bool {
			if name, ok := strings.CutPrefix(key, "+"); ok {
				s.Added = append(s.Added, name)
			} else if name, ok := strings.CutPrefix(key, "-"); ok && filepath.IsLocal(name) {
				s.Dropped = append(s.Dropped, name)
			}
			return true
		})
	}
	if err != nil && IsDamage(err) {
		s.Added, s.Dropped, err = nil, nil, nil
	}
	return s, err
}

// Sweep settles what is staged and has no living builder: it removes each database
// unless committed says to keep it. The caller holds the lock under which
// committed's answers change.
//
// The order keeps staging/ true at every step, for a repair that has nothing else to go by:
// an intent can be carried out, and any other claim was never acknowledged.
func (d *Disk) Sweep(committed func(name string) (bool, error)) error {
	staged, err := d.Staged()
	if err != nil {
		return err
	}
	var kept, abandoned, dropped []string
	builders := map[string]bool{} // by first claim, whether it is dead
	for _, name := range staged.Claimed {
		first := cmp.Or(staged.firstClaims[name], name)
		dead, known := builders[first]
		var err error
		if !known {
			lock := d.claimLock(first)
			defer lock.Close()
			if dead, err = lock.TryLock(); errors.Is(err, fs.ErrNotExist) {
				dead, err = true, nil // an earlier sweep was cut short
			}
			builders[first] = dead
		}
		keep := false
		if dead {
			keep, err = committed(name)
		}
		switch {
		case err != nil:
			return err
		case keep:
			kept = append(kept, name)
		case dead:
			abandoned = append(abandoned, name)
		}
	}
	for _, name := range staged.Dropped {
		if keep, err := committed(name); err != nil {
			return err
		} else if !keep {
			dropped = append(dropped, name)
		}
	}

	if err := d.unclaim(&staged, kept); err != nil {
		return err
	}
	if err := d.discard(dropped); err != nil {
		return err
	}
	if staged.intended || len(abandoned) > 0 {
		if err := d.Withdraw(); err != nil {
			return err
		}
	}
	if err := d.discard(abandoned); err != nil {
		return err
	}
	return d.unclaim(&staged, abandoned)
}

func (d *Disk) unclaim(staged *Staging, names []string) error {
	claims := make([]string, len(names))
	for i, name := range names {
		if first, extends := staged.firstClaims[name]; extends {
			name += afterFirst + first
		}
		claims[i] = claimFile(name)
	}
	return d.Remove(claims...)
}

// discard removes databases, and the folders that they leave empty.
func (d *Disk) discard(names []string) error {
	if err := d.Remove(names...); err != nil {
		return err
	}
	for _, parent := range parentsOf(names) {
		if parent != "." {
			_ = d.change(OpRemove, d.Path(parent), os.Remove) // fails unless it is empty
		}
	}
	return nil
}

func (d *Disk) stage(name string, data []byte) error {
	if err := d.makeDir(d.Path(stagingDir)); err != nil {
		return err
	}
	if err := d.writeFile(d.Path(name), data); err != nil {
		return err
	}
	return d.Sync(stagingDir)
}

func claimFile(name string) string {
	return path.Join(stagingDir, strings.ReplaceAll(name, "/", "+")+claimSuffix)
}

func (d *Disk) claimLock(name string) *flock.Flock {
	return flock.New(d.Path(claimFile(name)), flock.SetFlag(os.O_RDONLY))
}
