package frame

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

const maxZstdWindow = 128 << 20 // the zstd tool's own limit

func unzstd(r io.Reader) (io.Reader, error) {
	// With a concurrency of one the decoder starts no goroutine, and needs no Close.
	return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
}

// xzStreams reports an archive that is cut between two of its parts, which the library takes for its end.
type xzStreams struct {
	*xz.Reader
	raw *lastBytes
}

func unxz(r io.Reader) (io.Reader, error) {
	raw := &lastBytes{Reader: r}
	streams, err := xz.NewReader(bufio.NewReader(raw))
	return xzStreams{streams, raw}, err
}

func (x xzStreams) Read(p []byte) (int, error) {
	const footerEnd = "YZ"
	n, err := x.Reader.Read(p)
	if errors.Is(err, io.EOF) && string(x.raw.last[:]) != footerEnd {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// lastBytes remembers how its input ends, apart from padding.
type lastBytes struct {
	io.Reader
	last [2]byte
}

func (l *lastBytes) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	read := bytes.TrimRight(p[:n], "\x00")
	for _, c := range read[max(len(read)-len(l.last), 0):] {
		l.last = [2]byte{l.last[1], c}
	}
	return n, err
}

// gzipMembers reads each member in turn. Tapes and block devices pad a member with zeros.
type gzipMembers struct {
	raw    *bufio.Reader
	member *gzip.Reader
	err    error
}

func gunzip(r io.Reader) (io.Reader, error) {
	raw := bufio.NewReaderSize(r, 32<<10)
	member, err := gzip.NewReader(raw)
	if err == nil {
		member.Multistream(false)
	}
	return &gzipMembers{raw: raw, member: member}, err
}

func (g *gzipMembers) Read(p []byte) (n int, err error) {
	for n == 0 && g.err == nil {
		if n, g.err = g.member.Read(p); errors.Is(g.err, io.EOF) {
			if n > 0 {
				g.err = nil // the next member may be long in coming
				break
			}
			g.err = g.nextMember()
		}
	}
	return n, g.err
}

func (g *gzipMembers) nextMember() error {
	for {
		c, err := g.raw.ReadByte()
		if err != nil {
			return err
		}
		if c != 0 {
			_ = g.raw.UnreadByte() // it cannot fail after ReadByte
			err = g.member.Reset(g.raw)
			g.member.Multistream(false)
			return err
		}
	}
}
