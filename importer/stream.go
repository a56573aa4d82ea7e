package importer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shardlog/shardlog/importer/internal/frame"
)

// readBytes is the size of one read of a stream.
const readBytes = 128 << 10

// eagerInterval is how long the first lines wait for company when a screen is waiting for them.
const eagerInterval = 20 * time.Millisecond

var errIdle = errors.New("the stream has paused")

// importStreams reads all streams at once, since any of them may never end.
func (j *job) importStreams(ctx context.Context, paths []string) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, path := range paths {
		group.Go(func() error { return j.importStream(ctx, path) })
	}
	return group.Wait()
}

// importStream gives a stream a feed of its own: a commit that is lost to a conflict over some
// file's checkpoint must not take lines with it that cannot be read again.
func (j *job) importStream(ctx context.Context, path string) error {
	f, err := j.startFeed(ctx, nil)
	if err != nil {
		return err
	}
	p := startPump(f.ctx, j.Encoding, func() (io.ReadCloser, error) {
		if path == Stdin {
			return io.NopCloser(j.Stdin), nil
		}
		if stream, given := j.Streams[path]; given {
			return io.NopCloser(stream), nil
		}
		return os.Open(path)
	})
	err = f.readStream(&source{path: path}, p)
	if p.err != nil {
		j.report.problem(path, p.err)
	}
	return cmp.Or(f.finish(), err)
}

func (f *feed) readStream(src *source, p *pump) error {
	framer := frame.New(p, f.framing())
	p.arrived = func() { src.now = f.now().UnixNano() }
	for {
		if p.patience = commitInterval; f.Eager && src.records == 0 {
			p.patience = eagerInterval
		}
		framer.SetEnd(frame.Growing)
		if err := f.read(src, streamReader{framer, p}, p.offset.Load); err != nil || !errors.Is(framer.Err(), errIdle) {
			return err
		}
		f.flush()
		framer.Retry()
	}
}

// A streamReader gives a stream's last record in the same reading as the others, so that they are dated together.
type streamReader struct {
	*frame.Framer
	pump *pump
}

func (s streamReader) Next() (*frame.Record, bool) {
	if record, ok := s.Framer.Next(); ok {
		return record, true
	}
	switch wait := holdFor - time.Since(s.pump.received); {
	case !errors.Is(s.Err(), errIdle):
		s.SetEnd(frame.Ended)
	case s.Holding() && wait > 0:
		s.pump.wake = time.After(wait)
		return nil, false
	default:
		s.SetEnd(frame.Paused)
	}
	return s.Framer.Next()
}

// A pump reads and decodes a stream on a goroutine, since opening or reading one may block for ever.
// It ends in io.EOF whatever the cause, so that the lines before a failure or a signal are all kept.
type pump struct {
	ctx          context.Context
	full, empty  chan []byte
	offset       atomic.Int64 // in the stream, before decoding
	failure      error        // written before full is closed
	err          error        // the failure, once Read has come to it
	buffer, rest []byte

	patience time.Duration
	arrived  func()           // hears of the first text after a pause
	due      <-chan time.Time // patience after that
	wake     <-chan time.Time // ends a wait in which no text arrives
	received time.Time        // when text last arrived
}

func startPump(ctx context.Context, encoding string, open func() (io.ReadCloser, error)) *pump {
	const buffers = 8
	p := &pump{ctx: ctx, full: make(chan []byte, buffers), empty: make(chan []byte, buffers)}
	for range buffers {
		p.empty <- make([]byte, readBytes)
	}
	go func() {
		defer close(p.full)
		if err := p.run(encoding, open); !errors.Is(err, io.EOF) {
			p.failure = err
		}
	}()
	return p
}

func (p *pump) run(encoding string, open func() (io.ReadCloser, error)) error {
	raw, err := open()
	if err != nil {
		return err
	}
	defer raw.Close()
	text, err := frame.Decode(countingReader{raw, &p.offset}, encoding)
	for err == nil && p.ctx.Err() == nil {
		select {
		case <-p.ctx.Done():
		case buffer := <-p.empty:
			var n int
			n, err = text.Read(buffer[:readBytes])
			p.full <- buffer[:n]
		}
	}
	return err
}

// Read returns errIdle when it would wait, and text that it gave has waited long enough.
func (p *pump) Read(into []byte) (int, error) {
	for len(p.rest) == 0 {
		if p.buffer != nil {
			p.empty <- p.buffer
			p.buffer = nil
		}
		if err := p.receive(); err != nil {
			return 0, err
		}
	}
	if p.due == nil {
		p.arrived()
		p.due = time.After(p.patience)
	}
	n := copy(into, p.rest)
	p.rest = p.rest[n:]
	return n, nil
}

func (p *pump) receive() error {
	var open bool
	select {
	case p.buffer, open = <-p.full:
	default:
		select {
		case p.buffer, open = <-p.full:
		case <-p.ctx.Done():
			return io.EOF
		case <-p.due:
			p.due = nil
			return errIdle
		case <-p.wake:
			return errIdle
		}
	}
	p.wake, p.received = nil, time.Now()
	if p.rest = p.buffer; !open {
		p.err = p.failure
		return io.EOF
	}
	return nil
}

type countingReader struct {
	io.Reader
	count *atomic.Int64
}

func (r countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.count.Add(int64(n))
	return n, err
}
