package importer

import (
	"errors"
	"io"
	"path/filepath"
	"time"

	"github.com/shardlog/shardlog/importer/internal/checkpoint"
	"github.com/shardlog/shardlog/importer/internal/disk"
	"github.com/shardlog/shardlog/importer/internal/frame"
)

const (
	watchFor       = 2 * time.Second // a file that looks finished is watched so long before that is believed
	shortFileBytes = 64 << 10
)

// A followed file is one that a follower reads whenever it changes.
type followed struct {
	*file
	location string    // where it was last seen; its entries keep the path that they began with
	latest   disk.Info // from this poll, if it was listed
	lastRead disk.Info // from before it was last read
	listed   time.Time // when a path last led to it

	// The follower goes by its own clock, since the file's may be behind or ahead.
	changed  time.Time
	grew     bool // while it was followed
	finished bool // so it looked when it was opened

	rotated bool      // just now, so its last record need not wait, and comes before those of its successor
	due     bool      // it has changed since it was read
	stale   bool      // its reader must not read on
	end     frame.End // that its reader was last given
}

func newFollowed(in input, source string, again bool) *followed {
	f := &followed{file: newFile(source, again), changed: time.Now(), due: true}
	f.facts.Path, f.facts.Info = in.path, in.info
	if source != in.path {
		f.facts.Original = source
	}
	return f
}

func (f *followed) moveTo(in input) { f.location, f.latest, f.listed = in.path, in.info, time.Now() }

// refresh notes whether the file has changed, and whether that may have been other than by growing.
func (f *followed) refresh() (changed, suspect bool) {
	info := f.latest
	var err error
	switch f.latest = (disk.Info{}); {
	case info.IsRegular:
	case f.handle != nil:
		info, err = disk.StatOpen(f.handle)
	default:
		info, err = disk.Stat(f.location)
	}
	before := f.facts.Info
	if err != nil || info.Identity != before.Identity || info.Size == before.Size && info.Modified.Equal(before.Modified) {
		return false, false
	}
	f.facts.Info, f.changed, f.grew, f.due = info, time.Now(), true, true
	return true, info.Size <= before.Size || f.records == 0
}

// meaningOfEnd says what the end of the file's text means by now.
func (f *followed) meaningOfEnd() frame.End {
	switch quiet := time.Since(f.changed); {
	case quiet >= stillFor, quiet >= watchFor && f.finished && !f.grew:
		return frame.Ended
	case quiet >= holdFor, f.rotated:
		return frame.Paused
	}
	return frame.Growing
}

// isCopyOfLog reports a file whose name says that it was rotated from one that is followed.
func (w *follower) isCopyOfLog(file *followed) bool {
	folder, name := filepath.Split(file.facts.Path)
	for _, original := range disk.Originals(name) {
		if w.logs[folder+original] != nil {
			return true
		}
	}
	return file.facts.Original != ""
}

// visit reads a file if there is reason to.
func (w *follower) visit(f *feed, file *followed) error {
	changed, suspect := file.refresh()
	hasWaited := file.waits && file.meaningOfEnd() > file.end
	if !file.due && !hasWaited {
		return nil
	}
	isNew := file.reader == nil || !file.reader.CanReadOn()
	if w.polls > 1 && isNew && !file.rotated && (changed || time.Since(file.changed) < pollInterval) && w.isCopyOfLog(file) {
		w.keepOpen(file)
		return nil // half a copy costs much more to recognise than the whole
	}
	if !w.keepOpen(file) {
		return nil
	}
	if truncated := file.reader != nil && !file.reader.Intact(); truncated || suspect {
		if err := w.readCopies(f, file, truncated); err != nil || !w.keepOpen(file) {
			return err
		}
	}
	return w.readOn(f, file)
}

// readCopies reads what copytruncate may have made of a file, which alone has the lines since the last poll.
func (w *follower) readCopies(f *feed, file *followed, truncated bool) error {
	if truncated {
		now := file.facts.Info
		file.facts.Info = file.lastRead // the checkpoint describes the text that is gone
		if err := f.letGo(file); err != nil {
			return err
		}
		file.facts.Info = now
	}
	if l := w.logs[file.location]; l != nil && l.current == file {
		w.noteRotation(l, truncated)
		if truncated {
			clear(w.folders) // the copy may have been made since this poll began
		}
		w.searchAgain(l)
	}
	if truncated {
		file.facts.Truncated, file.reader, file.records = file.key, nil, 0
	}
	// A short file may have been written anew with the same words, which only opening it afresh can tell.
	file.stale = file.stale || file.facts.Size < shortFileBytes
	for _, copied := range w.files {
		if !copied.rotated || copied == file || copied.facts.Original != file.location {
			continue
		}
		if copied.refresh(); w.keepOpen(copied) {
			if err := w.readOn(f, copied); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *follower) readOn(f *feed, file *followed) error {
	file.end, file.lastRead = file.meaningOfEnd(), file.facts.Info
	file.due, file.rotated = false, false
	var err error
	if r := file.reader; r != nil && !file.stale && r.CanReadOn() {
		r.SetEnd(file.end)
		r.Retry()
	} else {
		file.facts.End = func(quietSince time.Time, isNew bool) frame.End {
			file.finished = w.looksFinished(file.file, quietSince, isNew)
			return file.end
		}
		err = f.openReader(file.file)
	}
	if file.stale = err != nil; err == nil {
		err = f.readFile(file.file)
	}
	switch {
	case errors.Is(err, checkpoint.ErrRewritten):
		file.due = true
		return nil
	case errors.Is(err, io.ErrUnexpectedEOF) && file.end < frame.Ended:
		file.waits = true // an archive that is still being written
		return nil
	case err != nil:
		file.stale = file.stale || f.ctx.Err() == nil
	}
	return f.blame(file.file, err)
}

// letGo takes the record that waits for its continuation, without reading any more, and completes the checkpoint.
func (f *feed) letGo(file *followed) error {
	r := file.reader
	if r == nil || file.stale || !r.IsCurrent() {
		return nil
	}
	if r.Holding() {
		r.SetEnd(frame.Paused)
		if err := f.read(&file.source, r, r.BytesRead); err != nil {
			return err
		}
	}
	f.putAway(&file.source)
	return nil
}
