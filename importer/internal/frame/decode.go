package frame

import (
	"bytes"
	"cmp"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	sampleBytes = 4 << 10
	maxLayers   = 5 // a log is sometimes compressed twice; an archive can also hold itself
)

// skippableFrame starts the first of sixteen kinds, which differ in the first byte's low half.
const skippableFrame = "\x50\x2a\x4d\x18"

var errBinary = errors.New("not a text file")

// A layer is an encoding that its first bytes give away.
type layer struct {
	magic   string
	archive bool
	unwrap  func(io.Reader) (io.Reader, error)
}

var layers = [...]layer{
	{"\x1f\x8b", true, gunzip},
	{"\x28\xb5\x2f\xfd", true, unzstd},
	{skippableFrame, true, unzstd}, // pzstd starts with one
	{"\xfd7zXZ\x00", true, unxz},
	{"BZh", true, func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }},
	{"\xff\xfe", false, fromUTF16},
	{"\xfe\xff", false, fromUTF16},
}

func fromUTF16(r io.Reader) (io.Reader, error) {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop)), nil
}

// Text is what lies inside a file or a stream.
type Text struct {
	io.Reader
	Direct  bool // it is the file's own bytes, and so can be read on as the file grows
	Archive bool // it is compressed, and so its end is that of its last line
}

// Decode unpacks a file or a stream. The encoding is that of text which has no byte-order mark,
// by its usual name; "" stands for UTF-8.
func Decode(raw io.Reader, encodingName string) (Text, error) {
	c := Text{Reader: raw, Direct: true}
	legacy, err := findEncoding(encodingName)
	if err != nil {
		return c, err
	}
	for range maxLayers {
		sample, err := readSample(c.Reader)
		if err != nil {
			return c, err
		}
		c.Reader = &rejoined{sample, c.Reader}
		found, _ := findLayer(sample)
		if found == nil && legacy != nil && !hasPrefix(sample, byteOrderMark) {
			c.Reader, c.Direct, legacy = transform.NewReader(c.Reader, legacy.NewDecoder()), false, nil
			continue
		}
		if found == nil {
			if endsLinesWithCR(sample) {
				c.Reader = crLines{c.Reader}
			}
			return c, refuseBinary(sample)
		}
		if c.Reader, err = found.unwrap(c.Reader); err != nil {
			return c, err
		}
		if c.Direct, c.Archive = false, c.Archive || found.archive; !found.archive {
			legacy = nil // a byte-order mark knows better
		}
	}
	return c, fmt.Errorf("%w: it is compressed %d times over", errBinary, maxLayers)
}

// findEncoding returns nil for UTF-8, whose invalid bytes are kept as they are.
func findEncoding(name string) (encoding.Encoding, error) {
	found, err := htmlindex.Get(cmp.Or(name, "utf-8"))
	switch {
	case err != nil, found == encoding.Replacement:
		return nil, fmt.Errorf("unknown encoding %q; some known ones are windows-1252, iso-8859-2, shift_jis, gbk and utf-16le", name)
	case found == unicode.UTF8:
		return nil, nil
	}
	return found, nil
}

// CheckEncoding returns an error unless [Decode] knows the name.
func CheckEncoding(name string) error {
	_, err := findEncoding(name)
	return err
}

// readSample waits for no more than it needs to tell a layer, since r may be a slow pipe.
func readSample(r io.Reader) ([]byte, error) {
	sample := make([]byte, 0, sampleBytes)
	for {
		n, err := r.Read(sample[len(sample):sampleBytes])
		sample = sample[:len(sample)+n]
		if _, undecided := findLayer(sample); undecided && err == nil {
			continue
		}
		if len(sample) > 0 || errors.Is(err, io.EOF) {
			return sample, nil // a failure comes again at the next read
		}
		return nil, err
	}
}

func findLayer(sample []byte) (found *layer, undecided bool) {
	if len(sample) > 0 && sample[0]&0xf0 == skippableFrame[0] {
		sample = append([]byte{skippableFrame[0]}, sample[1:min(len(sample), len(skippableFrame))]...)
	}
	for i, l := range layers {
		if n := min(len(sample), len(l.magic)); string(sample[:n]) == l.magic[:n] {
			if n < len(l.magic) {
				return nil, true
			}
			return &layers[i], false
		}
	}
	return nil, false
}

// rejoined puts a sample back. Unlike io.MultiReader, it asks rest again after an EOF.
type rejoined struct {
	sample []byte
	rest   io.Reader
}

func (r *rejoined) Read(p []byte) (int, error) {
	if len(r.sample) == 0 {
		r.sample = nil
		return r.rest.Read(p)
	}
	n := copy(p, r.sample)
	r.sample = r.sample[n:]
	return n, nil
}

func endsLinesWithCR(sample []byte) bool {
	return bytes.IndexByte(sample, '\n') < 0 && bytes.IndexByte(bytes.TrimRight(sample, "\r"), '\r') >= 0
}

// crLines reads text whose lines end in a bare carriage return.
type crLines struct{ io.Reader }

func (r crLines) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, c := range p[:n] {
		if c == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}

// containers are the binary files that people expect a log to come out of.
var containers = [...]struct {
	offset        int
	magic, advice string
}{
	{257, "ustar\x00", "it is a tar archive; unpack it first"},
	{257, "ustar  \x00", "it is a tar archive; unpack it first"},
	{0, "PK\x03\x04", "it is a zip archive; unpack it first"},
	{0, "\x04\x22\x4d\x18", "pipe it through lz4 -dc"},
	{0, "LPKSHHRH", "pipe it through journalctl -o json --file"},
}

// refuseBinary tolerates the odd control byte, and the runs of NUL that crashes leave.
func refuseBinary(sample []byte) error {
	for _, c := range containers {
		if len(sample) > c.offset && bytes.HasPrefix(sample[c.offset:], []byte(c.magic)) {
			return fmt.Errorf("%w: %s", errBinary, c.advice)
		}
	}
	if bytes.HasPrefix(sample, []byte(`{"`)) {
		return nil
	}
	var controls, total int
	for i, c := range sample {
		if c == 0 && i > 0 && sample[i-1] == 0 {
			continue
		}
		total++
		if c < ' ' && strings.IndexByte("\a\b\t\n\v\f\r\x1b\x1e", c) < 0 {
			controls++
		}
	}
	if controls >= 2 && controls*25 > total {
		return fmt.Errorf("%w: it is binary, or UTF-16 with no byte-order mark, which --encoding utf-16le reads", errBinary)
	}
	return nil
}
