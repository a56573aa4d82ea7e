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
	"github.com/ulikunitz/xz"
	"golang.org/x/text/encoding/unicode"
)

func gzipped(text string) string {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.StatelessCompression)
	_, _ = io.WriteString(w, text)
	w.Close()
	return out.String()
}

func xzed(text string) string {
	var out bytes.Buffer
	w, _ := xz.WriterConfig{DictCap: 4096}.NewWriter(&out)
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
		"plain":          line + line,
		"gzip members":   gzipped(line) + gzipped(line),
		"zstd frames":    zstdded + zstdded,
		"bzip2 streams":  bzipped + bzipped,
		"gzip padded":    gzipped(line) + "\x00\x00\x00" + gzipped(line) + strings.Repeat("\x00", 512),
		"zstd skippable": "\x5e\x2a\x4d\x18\x02\x00\x00\x00ab" + zstdded + zstdded,
		"xz streams":     xzed(line) + xzed(line),
		"gzip twice":     gzipped(gzipped(line + line)),
		"UTF-16LE":       utf16(unicode.LittleEndian),
		"UTF-16BE gzip":  gzipped(utf16(unicode.BigEndian)),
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

func TestCutArchives(t *testing.T) {
	text := strings.Repeat("a line of some length\n", 50)
	for _, raw := range []string{gzipped(text), xzed(text)} {
		for n := 12; n < len(raw); n++ {
			if _, err := decoded(strings.NewReader(raw[:n])); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Errorf("%q cut to %d of %d bytes: got %v", raw[:4], n, len(raw), err)
			}
		}
	}
}

func TestEncodings(t *testing.T) {
	check := func(name, raw, want string) {
		t.Helper()
		text, err := Decode(strings.NewReader(raw), name)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(text); string(got) != want || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
	}
	check("windows-1252", "M\xfcller \x80\n", "Müller €\n")
	check("Latin1", gzipped("M\xfcller\n"), "Müller\n")
	check("shift_jis", "\x93\xfa\x96\x7b\n", "日本\n")
	check("utf-16le", "a\x00b\x00\n\x00", "ab\n")
	check("utf8", "M\xfcller\n", "M\xfcller\n")

	// A byte-order mark knows better.
	check("windows-1252", byteOrderMark+"é\n", byteOrderMark+"é\n")
	check("windows-1252", "\xff\xfe\xe9\x00\n\x00", "é\n")
	if CheckEncoding("klingon") == nil {
		t.Error("an unknown name was taken")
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
	check("\x1e{}\n\x1e{}\n", false)
	check("\x1b[31mred\x1b[0m\a\n", false)
	check("caf\xe9 \xff\n", false)
	check(strings.Repeat("\x00", 10000)+"text\n", false)
}
