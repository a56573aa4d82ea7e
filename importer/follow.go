package importer

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	pollInterval   = 100 * time.Millisecond
	commitInterval = 750 * time.Millisecond // a line shows within a second, and commits stay few
)

// A follower keeps files open by identity, not by name, so that it reads a renamed one to its end.
type follower struct {
	*job
	paths  []string
	files  []*followed // in the order of their appearance, which puts a rotated file before its successor
	byPath map[string]*followed
	polls  int
}

type followed struct {
	*file
	identity fs.FileInfo
	listed   time.Time // when one of the paths last led to it
}

func (w *follower) close() {
	for _, file := range w.files {
		file.handle.Close()
	}
}

// follow reads until the feed's context ends.
func (w *follower) follow(f *feed) error {
	for _, file := range w.files {
		file.rewind()
	}
	var committed time.Time
	for {
		start := time.Now()
		w.discover()
		busy := time.Since(start)
		if err := w.poll(f); err != nil {
			return err
		}
		if f.dirty && time.Since(committed) >= commitInterval {
			f.flush()
			committed = time.Now()
		}
		select {
		case <-f.ctx.Done():
			return f.ctx.Err()
		case <-time.After(min(max(pollInterval, 20*busy), commitInterval)): // a huge folder is listed less often
		}
	}
}

// discover opens the files that are new, and notes which of the others are still there.
func (w *follower) discover() {
	first := w.polls == 0
	w.polls++
	failed := func(path string, err error) {
		if first || !errors.Is(err, fs.ErrNotExist) { // a name is missing for a moment in each rotation
			w.report.problem(path, err)
		}
	}
	now, byPath := w.now(), make(map[string]*followed, len(w.byPath))
	for _, in := range w.list(w.paths, failed) {
		file := w.byPath[in.path]
		if file == nil || !os.SameFile(file.identity, in.info) {
			var err error
			if file, err = w.adopt(in, first && w.Again); err != nil {
				failed(in.path, err)
				continue
			}
		}
		file.listed, byPath[in.path] = now, file
	}
	w.byPath = byPath
}

// adopt finds a file that has been renamed, or opens a new one.
func (w *follower) adopt(in input, again bool) (*followed, error) {
	if i := slices.IndexFunc(w.files, func(f *followed) bool { return os.SameFile(f.identity, in.info) }); i >= 0 {
		return w.files[i], nil
	}
	file := &followed{file: newFile(in.path, again)}
	err := file.open()
	if err != nil {
		return nil, err
	}
	file.identity, file.info = file.info, nil
	w.files = append(w.files, file)
	return file, nil
}

// poll reads the files that have changed, and lets go of those that are gone and still.
func (w *follower) poll(f *feed) error {
	for _, file := range w.files {
		info, err := file.handle.Stat()
		if err != nil {
			w.report.problem(file.path, err)
			continue
		}
		still := w.isStill(info)
		changed := file.info == nil || file.info.Size() != info.Size() || !file.info.ModTime().Equal(info.ModTime())
		if due := changed || file.waits && still; !due {
			continue
		}
		if file.raw != nil && !file.raw.intact() {
			file.live = nil
			if err := w.readCopies(f, file.file); err != nil {
				return err
			}
		}
		file.info = info
		if err := f.readFile(file.file, still); err != nil {
			return err
		}
	}
	now := w.now()
	w.files = slices.DeleteFunc(w.files, func(file *followed) bool {
		gone := now.Sub(file.listed) >= stillFor && !file.waits && (file.info == nil || w.isStill(file.info))
		if gone {
			file.handle.Close()
		}
		return gone
	})
	return nil
}

// readCopies looks beside a truncated file for the copy that copytruncate made of it,
// which alone has the lines that were written since the last poll.
func (w *follower) readCopies(f *feed, truncated *file) error {
	folder, name := filepath.Split(truncated.path)
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	siblings, _ := os.ReadDir(folder + ".") // without them, the file is merely followed
	for _, sibling := range siblings {
		if sibling.Name() == name || !strings.HasPrefix(sibling.Name(), stem) || !sibling.Type().IsRegular() {
			continue
		}
		if err := w.readCopy(f, newFile(folder+sibling.Name(), false), truncated); err != nil {
			return err
		}
	}
	return nil
}

func (w *follower) readCopy(f *feed, candidate, truncated *file) error {
	if truncated.length == 0 || candidate.open() != nil {
		return nil //nolint:nilerr // nobody asked for this file
	}
	defer candidate.handle.Close()
	var d digest
	if text, err := candidate.text(f.ctx); err == nil {
		if held, _, _ := compare(text, &d, []*mark{&truncated.mark}); held != nil {
			candidate.path, candidate.place = truncated.path, truncated.place
			return f.readFile(candidate, true)
		}
	}
	return nil
}
