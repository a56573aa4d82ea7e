package importer

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/shardlog/shardlog/importer/internal/frame"
)

// stillFor is how long a file must be left alone before its unfinished last line counts as finished.
const stillFor = time.Minute

var errRewritten = errors.New("it was truncated or rewritten while it was read; import it again")

// A file is a source that can be read again, and so has a mark.
type file struct {
	source
	again bool // disregard marks but its own

	handle *os.File
	info   fs.FileInfo // from before its last reading
	raw    *fileReader
	live   *scanner // reads on where the last reading stopped; without it, the marks say where
	waits  bool     // its end is unfinished, and needs another look once it is still
}

func newFile(path string, again bool) *file {
	return &file{source: source{path: path, marked: true}, again: again}
}

func (f *file) open() (err error) {
	if f.handle, err = os.Open(f.path); err != nil {
		return err
	}
	if f.info, err = f.handle.Stat(); err != nil {
		f.handle.Close()
	}
	return err
}

// rewind forgets what was read but not committed.
func (f *file) rewind() {
	f.place, f.origin = f.stored, prefix{}
	f.info, f.raw, f.live = nil, nil, nil
}

// text decodes the file from its start.
func (f *file) text(ctx context.Context) (frame.Text, error) {
	f.raw = &fileReader{ctx: ctx, file: f.handle}
	return frame.Decode(f.raw, "")
}

func (j *job) isStill(info fs.FileInfo) bool {
	return j.now().Sub(info.ModTime()).Abs() >= stillFor
}

// readFile takes what the instance lacks of a file. What is wrong with the file goes into the
// report; an error ends the import.
func (f *feed) readFile(file *file, ended bool) error {
	file.now = file.info.ModTime().UnixNano()
	s, keep := file.live, true
	if _, ours := f.marks.find(file.key, file.position); s != nil && ours {
		s.Retry()
		s.setEnded(ended)
	} else {
		var err error
		if s, keep, err = f.resume(file, ended); err != nil {
			file.live = nil
			return f.unreadable(file, err, ended)
		}
	}
	err := f.read(&file.source, s, func() int64 { return file.raw.offset })
	file.waits, file.live = s.Pending(), nil
	s.Park()
	if err != nil {
		return err
	}
	if !errors.Is(s.Err(), io.EOF) {
		return f.unreadable(file, s.Err(), ended)
	}
	f.report.pending(file.path, file.waits)
	if keep {
		file.live = s
	}
	return nil
}

func (f *feed) unreadable(file *file, err error, ended bool) error {
	switch {
	case f.ctx.Err() != nil:
		return f.ctx.Err()
	case errors.As(err, new(storeError)):
		return err
	case f.Follow && errors.Is(err, errRewritten):
		file.info = nil
	case f.Follow && errors.Is(err, io.ErrUnexpectedEOF) && !ended:
		file.waits = true // an archive that is still being written
	default:
		file.waits = false
		f.report.problem(file.path, err)
	}
	return nil
}

// storeError tells a failure of the store from one of the file that was being read.
type storeError struct{ error }

func (e storeError) Unwrap() error { return e.error }

// A fileReader fails rather than read on in a file that has been truncated and has grown again.
type fileReader struct {
	ctx    context.Context
	file   *os.File
	offset int64
	last   []byte // what came just before offset
}

const overlapBytes = 512

func (r *fileReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.file.ReadAt(p, r.offset)
	if n == 0 {
		return 0, err
	}
	if !r.intact() {
		return 0, errRewritten
	}
	r.offset += int64(n)
	r.last = append(r.last, p[max(n-overlapBytes, 0):n]...)
	r.last = r.last[:copy(r.last, r.last[max(len(r.last)-overlapBytes, 0):])]
	return n, nil
}

func (r *fileReader) intact() bool {
	var now [overlapBytes]byte
	n, _ := r.file.ReadAt(now[:len(r.last)], r.offset-int64(len(r.last)))
	return bytes.Equal(now[:n], r.last)
}
