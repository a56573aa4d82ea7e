package importer

import (
	"bytes"
	"errors"
	"io"
	"os"
	"time"

	"github.com/shardlog/shardlog/importer/internal/checkpoint"
	"github.com/shardlog/shardlog/importer/internal/dating"
	"github.com/shardlog/shardlog/importer/internal/disk"
	"github.com/shardlog/shardlog/importer/internal/frame"
)

// stillFor is how long a file must be left alone before its unfinished last line counts as finished.
const stillFor = time.Minute

// A file is a source that can be read again, and so has a checkpoint.
type file struct {
	source
	facts  checkpoint.File
	handle *os.File // nil while it is closed
	waits  bool     // its end is unfinished or held back, and needs another look
}

func newFile(path string, again bool) *file {
	f := &file{source: source{path: path}}
	f.facts = checkpoint.File{Bytes: f, Path: path, Again: again}
	return f
}

// ReadAt lets a reader outlive the handle that it began with.
func (f *file) ReadAt(p []byte, offset int64) (int, error) { return f.handle.ReadAt(p, offset) }

func (f *file) open(path string) (info disk.Info, err error) {
	if f.handle, err = os.Open(path); err != nil {
		return info, err
	}
	if info, err = disk.StatOpen(f.handle); err != nil {
		f.close()
	}
	return info, err
}

func (f *file) close() {
	if f.handle != nil {
		f.handle.Close()
		f.handle = nil
	}
}

// looksFinished reports whether a last line without a newline is unlikely to grow.
func (j *job) looksFinished(f *file, quietSince time.Time, isNew bool) bool {
	return j.now().Sub(quietSince) >= stillFor || isNew && f.looksSaved()
}

// looksSaved recognises text as an editor leaves it: nobody is writing it, and it does not stop in the middle of JSON.
func (f *file) looksSaved() bool {
	end := make([]byte, min(f.facts.Size, 4<<10))
	n, _ := f.ReadAt(end, f.facts.Size-int64(len(end)))
	start := bytes.LastIndexByte(end[:n], '\n') + 1
	line := bytes.TrimSpace(end[start:n])
	isShort := start > 0 || int64(n) == f.facts.Size
	return isShort && len(line) > 0 && !bytes.ContainsAny(line, "{\x00") && disk.HasNoWriter(f.handle)
}

// readFiles imports each file once, as it is now.
func (f *feed) readFiles(files []*file) error {
	for _, file := range files {
		var err error
		if file.facts.Info, err = file.open(file.path); err != nil {
			f.report.problem(file.path, err)
			continue
		}
		file.progress = file.stored
		file.facts.End = func(quietSince time.Time, isNew bool) frame.End {
			// A screen's store is not imported into again, so a line that waited would never show.
			if f.Eager || f.looksFinished(file, quietSince, isNew) {
				return frame.Ended
			}
			return frame.Paused
		}
		if err = f.openReader(file); err == nil {
			err = f.readFile(file)
		}
		file.close()
		file.reader = nil
		if err := f.blame(file, err); err != nil {
			return err
		}
	}
	return nil
}

// openReader finds where the instance's knowledge of a file ends.
func (f *feed) openReader(file *file) error {
	file.facts.Own = file.key
	reader, err := f.checkpoints.Open(&file.facts)
	if err == nil {
		file.reader, file.datesSoFar = reader, dating.Decode(reader.Dating())
	}
	return err
}

// readFile takes what a file's reader has for now.
func (f *feed) readFile(file *file) error {
	r := file.reader
	file.now = file.facts.Modified.UnixNano()
	err := f.read(&file.source, r, r.BytesRead)
	file.waits = r.Pending()
	r.Park()
	if err != nil {
		return err
	}
	if !errors.Is(r.Err(), io.EOF) {
		return r.Err()
	}
	f.report.pending(file.path, file.waits && !r.Holding())
	return nil
}

// blame puts what is wrong with a file into the report. It returns the errors that end the import.
func (f *feed) blame(file *file, err error) error {
	switch {
	case err == nil, errors.As(err, new(storeError)), errors.As(err, new(strictError)):
		return err
	case f.ctx.Err() != nil:
		return f.ctx.Err()
	}
	f.report.problem(file.path, err)
	return nil
}
