package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/cespare/xxhash/v2"
	"pgregory.net/rapid"

	"github.com/shardlog/shardlog/engine/syntax"
)

// drain returns a scanner's entries as "line:text", and the position after each.
func drain(s *scanner) (entries []string, positions []position) {
	for it, ok := s.next(); ok; it, ok = s.next() {
		text := string(it.text)
		if it.refusal != nil {
			text = "too long"
		}
		s.accept()
		entries, positions = append(entries, fmt.Sprintf("%d:%s", it.line, text)), append(positions, s.position())
	}
	return entries, positions
}

func scanText(r io.Reader, ended bool) *scanner { return newScanner(r, position{}, digest{}, ended) }

// checkFraming also demands the same entries from any size of read, and from any position.
func checkFraming(t *testing.T, text string, want ...string) {
	t.Helper()
	got, positions := drain(scanText(strings.NewReader(text), true))
	if !slices.Equal(got, want) {
		t.Fatalf("got  %q\nwant %q", got, want)
	}
	if got, _ := drain(scanText(iotest.OneByteReader(strings.NewReader(text)), true)); !slices.Equal(got, want) {
		t.Fatalf("a byte at a time: got %q", got)
	}
	for i, p := range positions {
		if p.hash != xxhash.Sum64String(text[:p.length]) {
			t.Fatalf("the hash after entry %d is not that of the first %d bytes", i, p.length)
		}
		var d digest
		rest := strings.NewReader(text)
		if err := d.readTo(rest, p.length-int64(p.torn)); err != nil {
			t.Fatal(err)
		}
		if got, _ := drain(newScanner(rest, p, d, true)); !slices.Equal(got, want[i+1:]) {
			t.Fatalf("after entry %d: got %q", i, got)
		}
	}
}

func TestLines(t *testing.T) {
	checkFraming(t, "")
	checkFraming(t, "a\n\n \t\n  b \nc", "1:a", "4:  b ", "5:c")
	checkFraming(t, "\xef\xbb\xbf{\"a\":1}\r\n\r\n\xef\xbb\xbfb\r\r\n", `1:{"a":1}`, "3:b")
	checkFraming(t, "a\rb\n\xff\xfe\xef\n", "1:a\rb", "2:\xff\xfe\xef")
	checkFraming(t, "{ \"a\" : 1 }\n", `1:{ "a" : 1 }`)
}

func TestNULs(t *testing.T) {
	checkFraming(t, "\x00\x00\x00a\n\x00\x00", "1:a")
	checkFraming(t, "{\"a\":\"to\x00\x00\x00{\"b\":1}\n", `1:{"a":"to`, `1:{"b":1}`)
	checkFraming(t, "{\"a\":1}\x00{\"b\":1}\x00", `1:{"a":1}`, `1:{"b":1}`)
	checkFraming(t, "a\x00b\n", "1:a\x00b")
}

func TestPrettyObjects(t *testing.T) {
	checkFraming(t, "{\n  \"a\": \"x \\u00e9 y\",\n  \"a\": [\n    1.50\n  ]\n}\n{\r\n}", `1:{"a":"x \u00e9 y","a":[1.50]}`, "7:{}")
	checkFraming(t, "banner\n{\n \"a\": 1\n}{\n \"b\": 2\n},\n  text\n{\"c\": 3}\n", "1:banner", `2:{"a":1}`, `4:{"b":2}`, "7:  text", `8:{"c": 3}`)
	checkFraming(t, "{\"a\": 1,\n \"b\": 2}\n", `1:{"a":1,"b":2}`)

	// What only looks like one stays as it is.
	checkFraming(t, "{\n  a: 1\n}\n", "1:{", "2:  a: 1", "3:}")
	checkFraming(t, "{\"a\":1,\n{\"b\":2}\n", `1:{"a":1,`, `2:{"b":2}`)
	checkFraming(t, "{\"a\":[\n{\"b\":2}\n{\"c\":3}\n", `1:{"a":[`, `2:{"b":2}`, `3:{"c":3}`)
	checkFraming(t, "{\n \"a\": 1,\n{\n \"b\": 2\n}\n", "1:{", `2: "a": 1,`, `3:{"b":2}`)
	checkFraming(t, "{\n \"a\": 1", "1:{", `2: "a": 1`)
}

func TestArrays(t *testing.T) {
	checkFraming(t, `[{"a": 1}, {"b": [2]}, 3]`, `1:{"a":1}`, `1:{"b":[2]}`, "1:3")
	checkFraming(t, "\xef\xbb\xbf[\r\n {\"a\": 1},\r\n {\r\n  \"b\": 2\r\n },\r\n]\r\nafter\r\n", `2:{"a":1}`, `3:{"b":2}`, "7:after")
	checkFraming(t, `{"Records":[{"a":1},{"b":2}]}{"Records":[]}`+"\n"+`{"records":[{"c":3}]}`, `1:{"a":1}`, `1:{"b":2}`, `2:{"c":3}`)
	checkFraming(t, "{\n \"Records\": [\n  {\"a\": 1}\n ]\n}", `3:{"a":1}`)
	checkFraming(t, "{\n \"Records\": [\n  {\"a\": 1}\n ],\n \"Next\": 2\n}", `3:{"a":1}`, `5: "Next": 2`, "6:}")
	checkFraming(t, `[{"a":1},{"b":`, `1:{"a":1}`, `1:{"b":`)
	checkFraming(t, "[]\n")

	for _, line := range []string{`[1,2]`, `[INFO] up`, `[{"a":1}] done`, `[{oops}]`, `{"Records":[{"a":1}],"level":"info"}`} {
		checkFraming(t, line+"\n", "1:"+line)
	}
	checkFraming(t, "a\n[{\"b\":1}]\n{\"Records\":[{}]}\n[]\n", "1:a", `2:[{"b":1}]`, `3:{"Records":[{}]}`, "4:[]")
}

func TestObjectsWithoutTheirArray(t *testing.T) {
	checkFraming(t, "{\"a\": 1},\r\n{\"b\":NaN},\n{\"c\":3}\n{oops},\n", `1:{"a": 1}`, `2:{"b":NaN}`, `3:{"c":3}`, "4:{oops},")
	checkFraming(t, `{"a":1}{"b":2} {"c":3},{"d":4}`, `1:{"a":1}`, `1:{"b":2}`, `1:{"c":3}`, `1:{"d":4}`)
	checkFraming(t, `{"a":1} done`, `1:{"a":1} done`)
}

func TestUnfinishedEndWaits(t *testing.T) {
	check := func(text string, entries int, pending bool) {
		t.Helper()
		s := scanText(strings.NewReader(text), false)
		if got, _ := drain(s); len(got) != entries || s.pending() != pending {
			t.Errorf("got %q, pending %v", got, s.pending())
		}
	}
	check("a\n", 1, false)
	check("a\n \r", 1, false)
	check("a\nb", 1, true)
	check(`{"a":1}`, 1, false)
	check(`{"a":NaN}`, 1, false)
	check(`{"a":1}{"b"`, 1, true)
	check(`{"a":{"b":1}`, 0, true)
	check("{\n \"a\": 1,\n", 0, true)
	check("[\n", 0, true)
	check(`[{"a":1},`, 1, false)
	check(`[{"a":1},{"b"`, 1, true)
}

// TestGrowth stops the text at random places, as a writer does.
func TestGrowth(t *testing.T) {
	pieces := []string{
		"{\"a\":1}\n", "plain\r\n", "\n", "{\n \"b\": [\n  2\n ]\n}\n", "[\n{\"c\":3},\n{\"d\":4}\n]\n", "\x00\x00\x00",
		"{\n oops\n", "{\n \"Records\": [{\"e\":5}]\n}\n", byteOrderMark + "f\n", strings.Repeat("g", readBytes+1) + "\n",
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8).Draw(t, "pieces"), "")
		want, _ := drain(scanText(strings.NewReader(text), true))
		var growing bytes.Buffer
		var got []string
		s := scanText(&growing, false)
		for rest := text; rest != ""; {
			n := rapid.IntRange(1, len(rest)).Draw(t, "n")
			growing.WriteString(rest[:n])
			rest, s.err = rest[n:], nil
			entries, _ := drain(s)
			got = append(got, entries...)
			s.park()
		}
		if p := s.position(); !slices.Equal(got, want) || p.length > 0 && p.hash != xxhash.Sum64String(text[:p.length]) {
			t.Fatalf("got %.40q, want %.40q, or the hash is wrong", got, want)
		}
	})
}

type endless byte

func (b endless) Read(p []byte) (int, error) {
	copy(p, bytes.Repeat([]byte{byte(b)}, len(p)))
	return len(p), nil
}

func TestLongLines(t *testing.T) {
	long := func(n int64) io.Reader { return io.LimitReader(endless('x'), n) }
	s := scanText(io.MultiReader(
		long(syntax.MaxLineBytes), strings.NewReader("\r\n"),
		long(syntax.MaxLineBytes+1), strings.NewReader("\n"),
		long(6*syntax.MaxLineBytes), strings.NewReader("\nafter\n"),
		long(2*syntax.MaxLineBytes)), true)
	got, _ := drain(s)
	if len(got[0]) != len("1:")+syntax.MaxLineBytes || !slices.Equal(got[1:], []string{"2:too long", "3:too long", "4:after", "5:too long"}) {
		t.Errorf("got %.20q", got)
	}
	if cap(s.buf) > 3*syntax.MaxLineBytes {
		t.Errorf("the buffer grew to %d bytes", cap(s.buf))
	}
}

func TestArrayOnALineBeyondTheLimit(t *testing.T) {
	element := `{"a":"` + strings.Repeat("x", 1000) + `"}`
	n := syntax.MaxLineBytes/len(element) + 100
	s := scanText(strings.NewReader("["+strings.Repeat(element+",", n-1)+element+"]"), true)
	if got, _ := drain(s); len(got) != n || got[n-1] != "1:"+element || !errors.Is(s.err, io.EOF) {
		t.Errorf("got %d entries, want %d", len(got), n)
	}
}
