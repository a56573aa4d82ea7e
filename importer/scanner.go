package importer

import (
	"io"

	"github.com/shardlog/shardlog/importer/internal/frame"
)

// readBytes is the size of one read of a source.
const readBytes = 128 << 10

// A scanner is a framer that hashes the text and counts the records that were accepted.
type scanner struct {
	*frame.Framer
	digest   digest
	accepted position
}

// newScanner reads a text from its start.
func newScanner(text io.Reader, o frame.Options) *scanner {
	s := new(scanner)
	o.Sink = s
	s.Framer = frame.New(text, o)
	return s
}

// resumeScanner reads on from a position. The digest holds all of the text before it.
func (f *feed) resumeScanner(file *file, rest io.Reader, from position, before digest) (*scanner, error) {
	earlier := func(offset int64) (io.Reader, error) {
		text, err := frame.Decode(&fileReader{ctx: f.ctx, file: file.handle}, "")
		if err == nil {
			_, err = io.CopyN(io.Discard, text, offset)
		}
		return text, err
	}
	s := &scanner{digest: before, accepted: from}
	var err error
	at := frame.Position{Offset: from.length, Lines: from.lines, State: from.state}
	s.Framer, err = frame.Resume(rest, at, earlier, frame.Options{Sink: s})
	return s, err
}

func (s *scanner) setEnded(ended bool) {
	if ended {
		s.SetEnd(frame.Ended)
	} else {
		s.SetEnd(frame.Paused)
	}
}

// Write implements [frame.Sink].
func (s *scanner) Write(text []byte) (int, error) { return s.digest.Write(text) }

// AtPosition implements [frame.Sink].
func (s *scanner) AtPosition() { s.accepted.hash, s.accepted.checks = s.digest.sum(), s.digest.checks }

func (s *scanner) accept() {
	s.Accept()
	s.accepted.entries++
}

// position is where the last accepted record ends.
func (s *scanner) position() position {
	at := s.Position()
	s.accepted.length, s.accepted.lines, s.accepted.state = at.Offset, at.Lines, at.State
	return s.accepted
}
