package importer

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/shardlog/shardlog/importer/internal/checkpoint"
	"github.com/shardlog/shardlog/importer/internal/disk"
)

// searchesPerRotation covers a file that is packed or renamed again while it is being looked for.
const searchesPerRotation = 5

// A log is a followed path, which leads to one file after another.
type log struct {
	path    string
	target  string    // where a link at that path leads, since that is where the files are rotated
	current *followed // nil while the path leads nowhere
	since   time.Time // by the files' own clock; what was rotated before then was not asked for
	began   time.Time // by this machine's clock
	oldDir  string    // where its rotated files were found, if not beside it
	oddName string    // what one of its files was renamed to, if that is not a usual name for a rotated file

	searches int                // still to be made for the last rotation
	previous uint64             // the identity of the file that was rotated then
	missing  *checkpoint.Reader // of that file, until it or its copy has been found
	loss     error              // to report if it is not
}

func (w *follower) newLog(in input, first bool) *log {
	l := &log{path: in.path, target: in.path, since: w.started.Add(-pollInterval), began: w.started}
	if first {
		l.since = in.info.Modified
	}
	if _, err := os.Readlink(in.path); err == nil {
		if target, err := filepath.EvalSymlinks(in.path); err == nil {
			l.target = target
		}
	}
	return l
}

// catchUp follows the files that were rotated from a log since an earlier import last read it.
func (w *follower) catchUp(l *log, checkpoints *checkpoint.Set) {
	if last, seen, ok := checkpoints.LastAt(l.path); ok && !w.Again {
		l.since, l.began, l.previous, l.searches = last.Modified, seen, last.Identity, searchesPerRotation
		w.search(l)
		l.searches = 0
	}
}

// noteRotation starts the search for the files that have left a log's path since the last poll.
func (w *follower) noteRotation(l *log, truncated bool) {
	file := l.current
	w.reportLoss(l)
	l.searches, l.previous, l.missing = searchesPerRotation, file.facts.Identity, nil
	if isListed := time.Since(file.listed) < pollInterval && file.location != l.path; !isListed && file.records > 0 {
		l.missing = file.reader
	}
	if truncated && file.records > 0 {
		l.loss = fmt.Errorf("it was truncated at %s, and no copy lies in or near its folder; "+
			"any lines written since the last look at it are lost (follow the folder of its copies too)", w.now().In(w.Zone).Format(time.TimeOnly))
	}
}

func (w *follower) searchAgain(l *log) {
	if l.searches == 0 {
		return
	}
	w.search(l)
	if l.searches--; l.searches == 0 {
		w.reportLoss(l)
		l.missing = nil
	}
}

func (w *follower) reportLoss(l *log) {
	if l.loss != nil && l.missing != nil {
		w.report.problem(l.path, l.loss)
	}
	l.loss = nil
}

// search follows a log's rotated files, oldest first. They lie beside it or, with logrotate's olddir, in a folder nearby.
func (w *follower) search(l *log) {
	folder, name := filepath.Split(l.target)
	found := w.rotatedIn(folder, l)
	l.findsMissing(found)
	if l.oldDir != "" {
		found = append(found, w.rotatedIn(l.oldDir, l)...)
		l.findsMissing(found)
	} else if l.missing != nil || len(found) == 0 && l.searches == searchesPerRotation {
		for _, other := range w.folders.near(folder) {
			if w.folders.holds(other, name) {
				continue // its rotated files are another log's
			}
			rotated := w.rotatedIn(other, l)
			isBelow := strings.HasPrefix(other, folder) && !strings.HasPrefix(other, folder+"..")
			if len(rotated) > 0 && (l.missing == nil && isBelow || l.findsMissing(rotated)) {
				l.oldDir, found = other, append(found, rotated...)
				break
			}
		}
	}
	slices.SortStableFunc(found, func(a, b input) int { return a.info.Modified.Compare(b.info.Modified) })
	for _, in := range found {
		if size, isRetired := w.retired[in.info.Identity]; !isRetired || size != in.info.Size {
			isNew := w.byIdentity[in.info.Identity] == nil
			file := w.adopt(in, l.path, false)
			file.rotated = file.rotated || isNew && !disk.IsPacked(in.path) || l.searches == searchesPerRotation
		}
	}
}

// rotatedIn lists a folder's files that were rotated from a log since it has been followed.
func (w *follower) rotatedIn(folder string, l *log) []input {
	var found []input
	name := filepath.Base(l.target)
	children := w.folders.startingWith(folder, disk.Stem(name))
	l.learnName(folder, children)
	for _, child := range children {
		isRotation := disk.IsRotationOf(child.Name(), name) || l.isLikeOddName(child.Name())
		if !isRotation && (l.missing == nil || child.Name() == name) {
			continue
		}
		in := input{path: folder + child.Name()}
		var err error
		if in.info, err = disk.Stat(in.path); err != nil || !in.info.IsRegular {
			continue
		}
		isKnown := isRotation && w.byIdentity[in.info.Identity] != nil || in.info.Identity == l.previous
		if isKnown || w.isRecent(l, in) && (isRotation || strings.HasPrefix(child.Name(), name) && startsLike(l.missing, in)) {
			found = append(found, in)
		}
	}
	return found
}

// learnName notes an unusual name that a log's last file was given, such as app-1.log. By itself that might be another log's.
func (l *log) learnName(folder string, children []os.DirEntry) {
	name := filepath.Base(l.target)
	for _, child := range children {
		if l.missing == nil || disk.IsRotationOf(child.Name(), name) || disk.IsNumberedLike(child.Name(), name) {
			continue
		}
		if info, err := disk.Stat(folder + child.Name()); err == nil && info.Identity == l.previous {
			l.oddName = child.Name()
		}
	}
}

// isLikeOddName reports whether a name differs from the log's unusual one only in its numbers, or in a last letter that counts.
func (l *log) isLikeOddName(name string) bool {
	if l.oddName == "" || name == filepath.Base(l.target) {
		return false
	}
	return disk.IsNumberedLike(name, l.oddName) || name[:len(name)-1] == l.oddName[:len(l.oddName)-1]
}

// isRecent reports whether a file was written since a log has been followed. Packing keeps
// the modification time of an older file, though some packers keep only its seconds.
func (w *follower) isRecent(l *log, in input) bool {
	modified, started := in.info.Modified, l.began.Add(-pollInterval/10) // file times are coarse
	isPackedSince := disk.IsPacked(in.path) && (modified.Equal(l.since) || modified.Equal(l.since.Truncate(time.Second)))
	isLater := modified.After(l.since) || isPackedSince || modified.Equal(l.since) && l.missing != nil && startsLike(l.missing, in)
	return isLater && (in.info.Born.After(started) || modified.After(started))
}

// findsMissing reports whether the file that a log has lost, or its copy, is among some.
func (l *log) findsMissing(files []input) bool {
	found := slices.ContainsFunc(files, func(in input) bool {
		return in.info.Identity == l.previous || l.missing != nil && startsLike(l.missing, in)
	})
	if found {
		l.missing = nil
	}
	return found
}

func startsLike(r *checkpoint.Reader, in input) bool {
	handle, err := os.Open(in.path)
	if err != nil {
		return false
	}
	defer handle.Close()
	return r.StartsLike(handle)
}
