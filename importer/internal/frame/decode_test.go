package frame

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
)

func gzipped(text string) string {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.StatelessCompression)
	_, _ = io.WriteString(w, text)
	w.Close()
	return out.String()
}

func decoded(raw io.Reader) (string, error) {
	r, err := Decode(raw, "")
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(r)
	return string(text), err
}

func TestDecode(t *testing.T) {
	const line = "{\"a\":\"é\"}\n"
	const bzipped = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\xc5\xfb\x72\xd4\x00\x00\x03\xd9\x94\x00\x10\x10\x00\x00\x10" +
		"\x20\x00\x00\x0a\x00\x20\x08\x00\x20\x00\x22\x1a\x33\x50\x43\x02\x23\x80\x50\xb9\x78\xbb\x92\x29\xc2\x84\x86\x2f\xdb\x96\xa0"
	zstdded := string(zstd.EncodeTo(nil, []byte(line)))
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(line + line)
		return text
	}
	for name, raw := range map[string]string{
		"plain":         line + line,
		"gzip members":  gzipped(line) + gzipped(line),
		"zstd frames":   zstdded + zstdded,
		"bzip2 streams": bzipped + bzipped,
		"gzip twice":    gzipped(gzipped(line + line)),
		"UTF-16LE":      utf16(unicode.LittleEndian),
		"UTF-16BE gzip": gzipped(utf16(unicode.BigEndian)),
	} {
		for _, r := range []io.Reader{strings.NewReader(raw), iotest.OneByteReader(strings.NewReader(raw))} {
			if got, err := decoded(r); got != line+line || err != nil {
				t.Errorf("%s: got %q, %v", name, got, err)
			}
		}
	}
	if got, _ := decoded(strings.NewReader("a\rb\r")); got != "a\nb\n" {
		t.Errorf("bare carriage returns: got %q", got)
	}
}

func TestBinaryIsRefused(t *testing.T) {
	check := func(raw string, binary bool) {
		t.Helper()
		if _, err := decoded(strings.NewReader(raw)); errors.Is(err, errBinary) != binary {
			t.Errorf("got %v", err)
		}
	}
	noise := make([]byte, 1000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	check(string(noise), true)
	check(gzipped(string(noise)), true)
	check("\x7fELF\x02\x01\x01\x00\x00\x00", true)
	check("{\x00\"\x00a\x00", true)
	check("app.log"+strings.Repeat("\x00", 250)+"ustar\x0000"+strings.Repeat("text\n", 500), true)

	check("", false)
	check("B", false)
	check("\x1b[31mred\x1b[0m\a\n", false)
	check("caf\xe9 \xff\n", false)
	check(strings.Repeat("\x00", 10000)+"text\n", false)
}
