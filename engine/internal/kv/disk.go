// Package kv reads and writes write-once Badger databases, and owns every change
// to a store's files. It is the only importer of Badger.
//
// No database is ever opened with badger.Open: that allows one writer or many
// readers but not both, dies on a full disk, and keeps deleted values on disk.
// A database here is one table from Badger's own builder beside a constant
// MANIFEST, which stock Badger opens like any other.
package kv

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"
)

// Op is a kind of change to the file system.
type Op string

// The changes that a Disk makes.
const (
	OpMkdir  Op = "mkdir"
	OpWrite  Op = "write"
	OpSync   Op = "sync"
	OpRename Op = "rename" // of path + ".next" over path
	OpRemove Op = "remove"
)

// Disk is a store's folder. Names are slash-separated paths below it.
type Disk struct {
	root    string
	dirMode fs.FileMode
	owner   *syscall.Stat_t // nil leaves new files to the process

	// Volatile leaves out every sync, for files that will not outlive the process.
	Volatile bool

	// Intercept, when set, hears of each change before it is made, and may fail it.
	// Tests break the disk with it.
	Intercept func(op Op, path string) error
}

// OpenDisk returns the Disk of an existing folder. What it creates is private to its user.
func OpenDisk(root string) (*Disk, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("%s is a file, and a store is a folder", root)
	}
	return &Disk{root: root, dirMode: 0o700}, nil
}

// Like returns a Disk whose files and folders take after an existing folder: its mode, its
// group, and for root its owner, whom one "sudo shardlog delete" would otherwise lock out.
func (d *Disk) Like(name string) *Disk {
	like := *d
	if info, err := os.Stat(d.Path(name)); err == nil {
		like.dirMode = info.Mode()&(fs.ModePerm|fs.ModeSetgid) | 0o700
		like.owner, _ = info.Sys().(*syscall.Stat_t)
	}
	return &like
}

// Path returns where a name is in the file system.
func (d *Disk) Path(name string) string { return filepath.Join(d.root, filepath.FromSlash(name)) }

// List returns the names of what a folder holds, which is nothing when it is absent.
func (d *Disk) List(name string) ([]string, error) {
	entries, err := os.ReadDir(d.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.Name()
	}
	return names, err
}

// Remove durably deletes files or databases. It syncs their folders even if there is
// nothing to delete, since whoever deleted it may have died before that.
func (d *Disk) Remove(names ...string) error {
	for _, name := range names {
		if err := d.change(OpRemove, d.Path(name), os.RemoveAll); err != nil {
			return err
		}
	}
	for _, parent := range parentsOf(names) {
		if err := d.Sync(parent); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func parentsOf(names []string) (parents []string) {
	for _, name := range names {
		parents = append(parents, path.Dir(name))
	}
	slices.Sort(parents)
	return slices.Compact(parents)
}

// Touch durably creates an empty file.
func (d *Disk) Touch(name string) error {
	if err := d.writeFile(d.Path(name), nil); err != nil {
		return err
	}
	return d.syncDir(filepath.Dir(d.Path(name)))
}

// Sync makes the renames and removals in a folder durable.
func (d *Disk) Sync(name string) error { return d.syncDir(d.Path(name)) }

func (d *Disk) fileMode() fs.FileMode { return d.dirMode & 0o666 }

func (d *Disk) change(op Op, path string, do func(path string) error) error {
	if op == OpSync && d.Volatile {
		return nil
	}
	if d.Intercept != nil {
		if err := d.Intercept(op, path); err != nil {
			return &fs.PathError{Op: string(op), Path: path, Err: err}
		}
	}
	return do(path)
}

// makeDir durably creates a folder and its missing parents below the root.
func (d *Disk) makeDir(path string) error {
	if _, err := os.Stat(path); err == nil || path == filepath.Clean(d.root) {
		return err
	}
	parent := filepath.Dir(path)
	if err := d.makeDir(parent); err != nil {
		return err
	}
	err := d.change(OpMkdir, path, func(path string) error {
		if err := os.Mkdir(path, d.dirMode); err != nil {
			return err
		}
		dir, err := os.OpenFile(path, syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
		if err == nil {
			d.adopt(dir, d.dirMode)
			dir.Close()
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return d.makeDir(path) // a sweep has just removed the empty parent
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return d.syncDir(parent)
}

// openFile opens a file for writing, and creates it with the store's mode if need be.
func (d *Disk) openFile(path string, flag int) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|syscall.O_NOFOLLOW|flag, d.fileMode())
	if err == nil {
		d.adopt(file, d.fileMode())
	}
	return file, err
}

// adopt gives a file the store's owner and mode, as far as this process may.
func (d *Disk) adopt(file *os.File, mode fs.FileMode) {
	if d.owner != nil && file.Chown(int(d.owner.Uid), int(d.owner.Gid)) != nil {
		_ = file.Chown(-1, int(d.owner.Gid))
	}
	_ = file.Chmod(mode) // the umask may have narrowed it
}

// writeFile writes and syncs a file. Its folder is left to sync.
func (d *Disk) writeFile(path string, data []byte) error {
	return d.change(OpWrite, path, func(path string) error {
		file, err := d.openFile(path, os.O_TRUNC)
		if err != nil {
			return err
		}
		if _, err = file.Write(data); err == nil && len(data) > 0 {
			err = d.change(OpSync, path, func(string) error { return file.Sync() })
		}
		return errors.Join(err, file.Close())
	})
}

func (d *Disk) syncDir(path string) error {
	return d.change(OpSync, path, func(path string) error {
		dir, err := os.Open(path)
		if err != nil {
			return err
		}
		return errors.Join(dir.Sync(), dir.Close())
	})
}
