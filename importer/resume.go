package importer

import (
	"errors"
	"io"
	"sort"
	"strings"
)

// resume returns a scanner at the first entry of a file that the instance lacks. If the file grows,
// that scanner may read on (keep), unless the file is compressed or may be the copy of another.
func (f *feed) resume(file *file, ended bool) (s *scanner, keep bool, err error) {
	s, direct, err := f.scanFrom(file, position{}, ended)
	if err != nil {
		return nil, false, err
	}
	first, ok := s.Next()
	if !ok {
		return s, false, nil
	}
	start := place{key: keyOf(first.Text)}
	marks, err := f.marks.load(start.key)
	if err != nil {
		return nil, false, storeError{err}
	}
	if file.again {
		if marks = nil; file.key == start.key && file.length > 0 {
			marks = []*mark{new(file.mark)}
		}
	}
	if len(marks) > 0 {
		s.Park()
		return f.resumeAmong(file, start, marks, ended)
	}
	file.place, file.origin = start, prefix{}
	return s, direct, nil
}

// resumeAmong is resume for a file whose first entry the instance has seen.
func (f *feed) resumeAmong(file *file, at place, marks []*mark, ended bool) (*scanner, bool, error) {
	text, err := file.text(f.ctx)
	if err != nil {
		return nil, false, err
	}
	var d digest
	held, longer, err := compare(text, &d, marks)
	if err != nil {
		return nil, false, err
	}
	if held != nil {
		at.mark = *held
	}
	if len(longer) > 0 && d.length > at.length {
		if s, err := f.skipOlderCopy(file, at, longer, ended); s != nil || err != nil {
			return s, false, err
		}
	}
	f.skip(&file.source, at, nil)
	file.origin = at.prefix
	if d.length == at.length && len(longer) == 0 {
		s, err := f.resumeScanner(file, text, at.position, d)
		if err == nil {
			s.setEnded(ended || text.Archive)
		}
		return s, text.Direct, err
	}
	s, _, err := f.scanFrom(file, at.position, ended)
	return s, text.Direct && len(longer) == 0, err
}

// scanFrom reads a file afresh up to a position.
func (f *feed) scanFrom(file *file, from position, ended bool) (s *scanner, direct bool, err error) {
	text, err := file.text(f.ctx)
	if err != nil {
		return nil, false, err
	}
	var d digest
	if err := d.readTo(text, from.length); errors.Is(err, io.EOF) {
		return nil, false, errRewritten
	} else if err != nil {
		return nil, false, err
	}
	if s, err = f.resumeScanner(file, text, from, d); err == nil {
		s.setEnded(ended || text.Archive)
	}
	return s, text.Direct, err
}

// compare hashes text for as long as some mark agrees with it. It returns the longest mark
// that the text starts with, and those that the text ended too soon to differ from.
func compare(text io.Reader, d *digest, marks []*mark) (held *mark, longer []*mark, err error) {
	for len(marks) > 0 && err == nil {
		if m := marks[0]; m.checks != d.checks {
			err = d.readTo(text, nextCheckpoint(d.length))
			marks = agreeing(marks, d.checks)
		} else if err = d.readTo(text, m.length); err == nil { // it ends before the next checkpoint
			if marks = marks[1:]; d.sum() == m.hash {
				held = m
			}
		}
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) { // a cut archive is reported later
		err = nil
	}
	return held, marks, err
}

// agreeing narrows marks, in a ledger's order, to those whose checks start so.
func agreeing(marks []*mark, checks string) []*mark {
	marks = marks[sort.Search(len(marks), func(i int) bool { return marks[i].checks >= checks }):]
	return marks[:sort.Search(len(marks), func(i int) bool { return !strings.HasPrefix(marks[i].checks, checks) })]
}

// readTo hashes text until the digest is so long.
func (d *digest) readTo(text io.Reader, length int64) error {
	if d.length == length {
		return nil
	}
	if _, err := io.Copy(d, io.LimitReader(text, length-d.length)); err != nil || d.length == length {
		return err
	}
	return io.EOF
}
