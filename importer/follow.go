package importer

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"time"
)

const (
	pollInterval   = 100 * time.Millisecond
	holdFor        = 600 * time.Millisecond // a record waits so long for its continuation
	commitInterval = 750 * time.Millisecond // a line shows within a second, and commits stay few

	// maxOpenFiles leaves most of a limit of 128 descriptors to the store. A file that is open can be
	// read to its end even if it is deleted, so the most recently changed ones stay open.
	maxOpenFiles = 32
)

// A follower knows files by identity, not by name, so that it reads a renamed one to its end.
type follower struct {
	*job
	paths   []string
	named   map[string]bool // the same paths
	started time.Time
	polls   int

	logs       map[string]*log // by path
	files      []*followed     // in the order of their appearance, which puts a rotated file before its successor
	byIdentity map[uint64]*followed
	open       []*followed      // the least recently read first
	retired    map[uint64]int64 // the sizes of rotated files that were read to their end
	folders    folderCache
}

func newFollower(j *job, paths []string) *follower {
	named := make(map[string]bool, len(paths))
	for _, path := range paths {
		named[path] = true
	}
	return &follower{
		job: j, paths: paths, named: named, started: time.Now(),
		logs: map[string]*log{}, byIdentity: map[uint64]*followed{}, retired: map[uint64]int64{},
	}
}

func (w *follower) close() {
	for _, file := range w.open {
		file.close()
	}
}

// follow reads until the feed's context ends.
func (w *follower) follow(f *feed) error {
	for _, file := range w.files {
		file.progress, file.stale, file.due = file.stored, true, true
	}
	var committed time.Time
	for {
		start := time.Now()
		w.discover(f)
		busy := time.Since(start)
		if err := w.poll(f); err != nil && f.ctx.Err() == nil {
			return err
		}
		if f.dirty && time.Since(committed) >= w.commitInterval() {
			f.flush()
			committed = time.Now()
		}
		select {
		case <-f.ctx.Done():
			return cmp.Or(w.finish(f), f.ctx.Err())
		case <-time.After(min(max(pollInterval, 20*busy), commitInterval)): // a huge folder is listed less often
		}
	}
}

// commitInterval grows with the number of busy files, since a commit rewrites the checkpoints of them all.
func (w *follower) commitInterval() time.Duration {
	const filesPerInterval, longest = 250, 3 * time.Second
	var busy time.Duration
	for _, file := range w.files {
		if file.grew && time.Since(file.changed) < stillFor {
			busy += commitInterval / filesPerInterval
		}
	}
	return min(max(busy, commitInterval), longest)
}

// discover notes which file each path leads to now.
func (w *follower) discover(f *feed) {
	first := w.polls == 0
	w.polls++
	w.folders = folderCache{}
	inputs := w.list(w.paths, func(path string, err error) {
		if first || !errors.Is(err, fs.ErrNotExist) { // a name is missing for a moment in each rotation
			w.report.problem(path, err)
		}
	})
	listed := make(map[string]uint64, len(inputs))
	for _, in := range inputs {
		listed[in.path] = in.info.Identity
		if file := w.byIdentity[in.info.Identity]; file != nil {
			file.moveTo(in)
		}
	}
	for path, l := range w.logs {
		if l.current != nil && listed[path] != l.current.facts.Identity {
			w.noteRotation(l, false)
			l.current.rotated, l.current.due, l.current = true, true, nil
		}
		w.searchAgain(l)
		if l.current == nil && l.searches == 0 && !w.named[path] {
			delete(w.logs, path)
		}
	}
	for _, in := range inputs {
		l := w.logs[in.path]
		if l == nil {
			l = w.newLog(in, first)
			w.logs[in.path] = l
		}
		if l.current == nil {
			if isNamed := w.named[in.path]; isNamed && first {
				w.catchUp(l, f.checkpoints)
			} else if isNamed {
				w.search(l) // a file may have come and gone while the name led nowhere
			}
			l.current = w.adopt(in, in.path, first && w.Again)
		}
	}
}

// adopt returns the file with an input's identity, which it follows from now on if it is new.
func (w *follower) adopt(in input, source string, again bool) *followed {
	file := w.byIdentity[in.info.Identity]
	if file == nil {
		file = newFollowed(in, source, again)
		w.files, w.byIdentity[in.info.Identity] = append(w.files, file), file
	}
	file.moveTo(in)
	return file
}

// poll reads the files that have changed, and lets go of those that are gone and still.
func (w *follower) poll(f *feed) error {
	for i := 0; i < len(w.files); i++ { // reading a truncated file adds its copies
		if err := w.visit(f, w.files[i]); err != nil {
			return err
		}
	}
	var err error
	w.files = slices.DeleteFunc(w.files, func(file *followed) bool {
		gone := min(time.Since(file.listed), time.Since(file.changed)) > stillFor+time.Second
		if gone {
			err = cmp.Or(err, f.letGo(file))
			w.retire(file)
		}
		return gone
	})
	return err
}

func (w *follower) retire(file *followed) {
	file.close()
	w.open = slices.DeleteFunc(w.open, func(other *followed) bool { return other == file })
	delete(w.byIdentity, file.facts.Identity)
	w.retired[file.facts.Identity] = file.facts.Size
}

// finish takes the records that were held back.
func (w *follower) finish(f *feed) error {
	for _, file := range w.files {
		if err := f.letGo(file); err != nil {
			return err
		}
	}
	return nil
}

// keepOpen opens a file if it is still where it was last seen, and closes another if too many are open.
func (w *follower) keepOpen(file *followed) bool {
	if file.handle == nil {
		info, err := file.open(file.location)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			w.report.problem(file.path, err)
		}
		if err != nil || info.Identity != file.facts.Identity {
			file.close()
			return false
		}
	}
	w.open = append(slices.DeleteFunc(w.open, func(other *followed) bool { return other == file }), file)
	if len(w.open) > maxOpenFiles {
		w.open[0].close()
		w.open = slices.Delete(w.open, 0, 1)
	}
	return true
}
