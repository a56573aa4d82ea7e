// Package tempstore makes the stores that hold files while they are looked at. Such a store
// is a copy of somebody's logs, so it must not outlive its process, however that ends.
package tempstore

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/shardlog/shardlog/engine"
)

const prefix = "shardlog-temp-"

// Store is a store in the folder for temporary files, which only its owner can read.
type Store struct {
	*engine.Store
	// folder is locked while the store is in use. The kernel unlocks it when the process dies.
	folder *os.File
}

// Open makes an empty store, and removes those that killed processes have left.
func Open() (*Store, error) {
	_ = Sweep() // a leftover that will not go is no reason to refuse new work
	folder, err := makeLockedFolder()
	if err != nil {
		return nil, fmt.Errorf("making a temporary store (set TMPDIR to choose where): %w", err)
	}
	store, err := engine.Open(filepath.Join(folder.Name(), "store"), engine.Options{Create: true, Temporary: true})
	if err != nil {
		return nil, errors.Join(err, remove(folder))
	}
	return &Store{store, folder}, nil
}

// Remove deletes the store. Every write to it must have returned.
func (s *Store) Remove() error { return remove(s.folder) }

// Sweep removes this user's temporary stores whose processes are gone.
func Sweep() error {
	names, err := os.ReadDir(os.TempDir())
	if err != nil {
		return nil //nolint:nilerr // a folder that cannot be listed has nothing to sweep
	}
	var failures []error
	for _, name := range names {
		if !strings.HasPrefix(name.Name(), prefix) || !isOwnFolder(name) {
			continue
		}
		if folder, err := lock(filepath.Join(os.TempDir(), name.Name())); err == nil {
			failures = append(failures, remove(folder))
		}
	}
	return errors.Join(failures...)
}

func isOwnFolder(name fs.DirEntry) bool {
	info, err := name.Info()
	return err == nil && info.IsDir() && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid()
}

func makeLockedFolder() (*os.File, error) {
	for {
		path, err := os.MkdirTemp("", prefix)
		if err != nil {
			return nil, err
		}
		// Until it is locked, another process's sweep may take the folder for a leftover.
		folder, err := lock(path)
		if err == nil {
			return folder, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) && !errors.Is(err, fs.ErrNotExist) {
			return nil, errors.Join(err, os.Remove(path))
		}
	}
}

// lock opens a folder and takes its lock, unless somebody holds that or has just removed the folder.
func lock(path string) (*os.File, error) {
	folder, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if err == nil {
		_, err = os.Lstat(path)
	}
	if err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return folder, nil
}

func remove(folder *os.File) error { return errors.Join(os.RemoveAll(folder.Name()), folder.Close()) }
