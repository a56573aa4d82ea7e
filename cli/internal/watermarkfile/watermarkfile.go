// Package watermarkfile keeps the file of --checkpoint, which says how much of a store a job has seen.
package watermarkfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const (
	heading  = "shardlog checkpoint\n"
	maxBytes = 1 << 20
)

// The errors of Open.
var (
	ErrInUse   = errors.New("another run is using it; try again")
	ErrForeign = errors.New("it is not a checkpoint, and was left as it is; name a new file")
)

// File is a checkpoint that one run has to itself. Close it.
type File struct {
	// Watermark is what the last run saved, or "" before the first.
	Watermark string

	path string
	next *os.File // which will replace the file; its lock keeps other runs out
}

// Open reads the file, which may be missing or empty. It fails now if the file could not be replaced later.
func Open(path string) (*File, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, ErrForeign
	}
	next, err := lock(filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".next"))
	if err != nil {
		return nil, err
	}
	f := &File{path: path, next: next}
	if f.Watermark, err = read(path); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func lock(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|syscall.O_NOFOLLOW, 0o666)
	if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
		// The run that held the lock may have renamed the file since it was opened here.
		opened, openedErr := file.Stat()
		if named, err := os.Lstat(path); err == nil && openedErr == nil && os.SameFile(opened, named) {
			return file, nil
		}
	}
	file.Close()
	if err == nil || errors.Is(err, syscall.EWOULDBLOCK) {
		err = ErrInUse
	}
	return nil, err
}

func read(path string) (string, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxBytes))
	watermark, ours := strings.CutPrefix(string(data), heading)
	if err == nil && !ours && len(data) > 0 {
		err = ErrForeign
	}
	return strings.TrimSpace(watermark), err
}

// Save replaces the file in one step. If a power cut undoes that, entries are seen again, and none is missed.
func (f *File) Save(watermark string) error {
	if watermark == f.Watermark {
		return nil
	}
	if err := f.next.Truncate(0); err != nil {
		return err
	}
	if _, err := fmt.Fprintf(f.next, "%s%s\n", heading, watermark); err != nil {
		return err
	}
	if err := f.next.Sync(); err != nil {
		return err
	}
	if err := os.Rename(f.next.Name(), f.path); err != nil {
		return err
	}
	next := f.next
	f.next = nil
	return next.Close()
}

// Close lets the next run in.
func (f *File) Close() {
	if f.next != nil {
		_ = os.Remove(f.next.Name()) // one that stays is used by the next run
		f.next.Close()
	}
}
