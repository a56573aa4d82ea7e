package checkpoint

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/shardlog/shardlog/importer/internal/frame"
)

// ErrRewritten says that a file changed under its reader, other than by growing.
var ErrRewritten = errors.New("it was truncated or rewritten while it was read; import it again")

// A text is one pass through a file's decoded text.
type text struct {
	frame.Text
	raw    *rawReader
	unread []byte        // was read ahead, and comes next
	replay *replayBuffer // holds unread, if that was much
}

func (s *Set) openText(f *File) (*text, error) {
	raw := &rawReader{ctx: s.ctx, file: f.Bytes}
	decoded, err := frame.Decode(raw, s.options.Encoding)
	return &text{Text: decoded, raw: raw}, err
}

func (s *Set) openTextAt(f *File, offset int64) (*text, error) {
	t, err := s.openText(f)
	if err == nil {
		err = copyText(io.Discard, t, offset)
	}
	if errors.Is(err, io.EOF) {
		err = ErrRewritten
	}
	return t, err
}

func (t *text) Read(p []byte) (int, error) {
	if len(t.unread) == 0 {
		if t.replay != nil {
			replayBuffers.Put(t.replay)
		}
		t.unread, t.replay = nil, nil
		return t.Text.Read(p)
	}
	n := copy(p, t.unread)
	t.unread = t.unread[n:]
	return n, nil
}

// A replayBuffer keeps the text that was looked ahead at, so that it is not read and unpacked twice.
type replayBuffer struct {
	text       []byte
	overflowed bool
}

var replayBuffers = sync.Pool{New: func() any { return new(replayBuffer) }}

func (b *replayBuffer) Write(p []byte) (int, error) {
	const most = 8 << 20
	if b.overflowed = b.overflowed || len(b.text)+len(p) > most; !b.overflowed {
		b.text = append(b.text, p...)
	}
	return len(p), nil
}

// group hashes the first physical line, which no change of framing affects. It stops at the first
// closing brace, because a JSON array on one line grows at its end.
func (t *text) group() string {
	const longest = 256
	start := make([]byte, longest)
	n, _ := io.ReadFull(t, start) // a failure comes again at the next read
	start = start[:n]
	t.unread = start
	if end := bytes.IndexAny(start, "\r\n}"); end >= 0 {
		start = start[:end]
	}
	return strconv.FormatUint(xxhash.Sum64(start), 36)
}

// copyBytes is small enough for a read to be hashed while it is in the cache.
const copyBytes = 128 << 10

var copyBuffers = sync.Pool{New: func() any { return new([copyBytes]byte) }}

// copyText is [io.CopyN] with a larger buffer.
func copyText(to io.Writer, from io.Reader, length int64) error {
	buffer := copyBuffers.Get().(*[copyBytes]byte)
	defer copyBuffers.Put(buffer)
	n, err := io.CopyBuffer(struct{ io.Writer }{to}, io.LimitReader(from, length), buffer[:])
	if err == nil && n < length {
		return io.EOF
	}
	return err
}

// hasEnded reports whether err only says that there is no more text. A cut archive is reported when it is read.
func hasEnded(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

// earlyBytes is where a file is first compared with a long checkpoint, so that one which merely
// shares a banner is not hashed to its end.
const earlyBytes = 32 << 10

// A digest hashes a text as it goes by.
type digest struct {
	hasher xxhash.Digest
	length int64
	early  uint32
}

func newDigest() digest { return digest{hasher: *xxhash.New()} }

func (d *digest) Write(p []byte) (int, error) {
	rest := p
	if missing := earlyBytes - d.length; missing > 0 && missing <= int64(len(p)) {
		_, _ = d.hasher.Write(p[:missing])
		d.early, rest = uint32(d.sum()), p[missing:]
	}
	_, _ = d.hasher.Write(rest)
	d.length += int64(len(p))
	return len(p), nil
}

func (d *digest) sum() uint64 { return d.hasher.Sum64() }

// readTo hashes a text until the digest is at least so long.
func (d *digest) readTo(text io.Reader, length int64) error {
	return copyText(d, text, length-d.length)
}

// A rawReader fails rather than read on in a file that has been truncated and has grown again.
type rawReader struct {
	ctx    context.Context
	file   io.ReaderAt
	offset int64
	last   []byte // what came just before offset
}

const overlapBytes = 512

func (r *rawReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.file.ReadAt(p, r.offset)
	if n == 0 {
		return 0, err
	}
	if !r.intact() {
		return 0, ErrRewritten
	}
	r.offset += int64(n)
	r.last = append(r.last, p[max(n-overlapBytes, 0):n]...)
	r.last = r.last[:copy(r.last, r.last[max(len(r.last)-overlapBytes, 0):])]
	return n, nil
}

func (r *rawReader) intact() bool {
	var now [overlapBytes]byte
	n, _ := r.file.ReadAt(now[:len(r.last)], r.offset-int64(len(r.last)))
	return bytes.Equal(now[:n], r.last)
}
