package frame

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/shardlog/shardlog/engine/syntax"
)

// A transcript is a sink that keeps what it is shown.
type transcript struct {
	bytes.Buffer
	position int
}

func (s *transcript) AtPosition() { s.position = s.Len() }

// drain returns a framer's records as "line:text", and the position after each.
func drain(f *Framer) (records []string, positions []Position) {
	for r, ok := f.Next(); ok; r, ok = f.Next() {
		text := string(r.Text)
		if r.Refusal != nil {
			text = "too long"
		}
		if r.Table != nil {
			text = strings.Join(r.Table.Names(), "|") + "=" + text
		}
		records = append(records, fmt.Sprintf("%d:%s", r.Line, text))
		f.Accept()
		positions = append(positions, f.Position())
	}
	return records, positions
}

func frameText(r io.Reader, end End) *Framer {
	f := New(r, Options{})
	f.SetEnd(end)
	return f
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func resumeText(t failer, text string, from Position, o Options) *Framer {
	t.Helper()
	earlier := func(offset int64) (io.Reader, error) { return strings.NewReader(text[offset:]), nil }
	f, err := Resume(strings.NewReader(text[from.Offset:]), from, earlier, o)
	if err != nil {
		t.Fatalf("resuming at %v: %v", from, err)
	}
	f.SetEnd(Ended)
	return f
}

// checkFraming also demands the same records from any size of read, and from any position.
func checkFraming(t failer, text string, want ...string) {
	t.Helper()
	got, positions := drain(frameText(strings.NewReader(text), Ended))
	if !slices.Equal(got, want) {
		t.Fatalf("got  %q\nwant %q", got, want)
	}
	if got, _ := drain(frameText(iotest.OneByteReader(strings.NewReader(text)), Ended)); !slices.Equal(got, want) {
		t.Fatalf("a byte at a time: got %q\nwant %q", got, want)
	}
	for i, p := range positions {
		var seen transcript
		got, later := drain(resumeText(t, text, p, Options{Sink: &seen}))
		if !slices.Equal(got, want[i+1:]) || !slices.Equal(later, positions[i+1:]) {
			t.Fatalf("after record %d: got %q at %+v\nwant %q at %+v", i, got, later, want[i+1:], positions[i+1:])
		}
		if end := positions[len(positions)-1].Offset; seen.String()[:seen.position] != text[p.Offset:end] {
			t.Fatalf("after record %d: the sink has %q", i, seen.String()[:seen.position])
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
	checkFraming(t, "{\n  a: 1\n}\n", "1:{\n  a: 1\n}")
	checkFraming(t, "{\"a\":1,\n{\"b\":2}\n", `1:{"a":1,`, `2:{"b":2}`)
	checkFraming(t, "{\"a\":[\n{\"b\":2}\n{\"c\":3}\n", `1:{"a":[`, `2:{"b":2}`, `3:{"c":3}`)
	checkFraming(t, "{\n \"a\": 1,\n{\n \"b\": 2\n}\n", "1:{\n \"a\": 1,", `3:{"b":2}`)
	checkFraming(t, "{\n \"a\": 1", "1:{\n \"a\": 1")
}

func TestArrays(t *testing.T) {
	checkFraming(t, `[{"a": 1}, {"b": [2]}, 3]`, `1:{"a":1}`, `1:{"b":[2]}`, "1:3")
	checkFraming(t, "\xef\xbb\xbf[\r\n {\"a\": 1},\r\n {\r\n  \"b\": 2\r\n },\r\n]\r\nafter\r\n", `2:{"a":1}`, `3:{"b":2}`, "7:after")
	checkFraming(t, `{"Records":[{"a":1},{"b":2}]}{"Records":[]}`+"\n"+`{"records":[{"c":3}]}`, `1:{"a":1}`, `1:{"b":2}`, `2:{"c":3}`)
	checkFraming(t, "{\n \"Records\": [\n  {\"a\": 1}\n ]\n}", `3:{"a":1}`)
	checkFraming(t, "{\n \"Records\": [\n  {\"a\": 1}\n ],\n \"Next\": 2\n}", `3:{"a":1}`, "5: \"Next\": 2", "6:}")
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
		s := frameText(strings.NewReader(text), Paused)
		if got, _ := drain(s); len(got) != entries || s.Pending() != pending {
			t.Errorf("got %q, pending %v", got, s.Pending())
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

type endless byte

func (b endless) Read(p []byte) (int, error) {
	copy(p, bytes.Repeat([]byte{byte(b)}, len(p)))
	return len(p), nil
}

func TestLongLines(t *testing.T) {
	long := func(n int64) io.Reader { return io.LimitReader(endless('x'), n) }
	s := frameText(io.MultiReader(
		long(syntax.MaxLineBytes), strings.NewReader("\r\n"),
		long(syntax.MaxLineBytes+1), strings.NewReader("\n"),
		long(6*syntax.MaxLineBytes), strings.NewReader("\nafter\n"),
		long(2*syntax.MaxLineBytes)), Ended)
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
	s := frameText(strings.NewReader("["+strings.Repeat(element+",", n-1)+element+"]"), Ended)
	if got, _ := drain(s); len(got) != n || got[n-1] != "1:"+element || !errors.Is(s.err, io.EOF) {
		t.Errorf("got %d entries, want %d", len(got), n)
	}
}

func TestBracketsInText(t *testing.T) {
	checkFraming(t, "routes are\n[\n]\nready\n", "1:routes are", "2:[", "3:]", "4:ready")
	checkFraming(t, "[\n]\nready\n", "1:[", "2:]", "3:ready")
	checkFraming(t, "got\n[\n  { a: 1 },\n  { a: 2 }\n]\n", "1:got", "2:[\n  { a: 1 },\n  { a: 2 }\n]")
	checkFraming(t, "[\n]\n")
}

func TestFlawedElements(t *testing.T) {
	checkFraming(t, "[\n {\n  \"a\": {\n   \"b\": [2, ],\n  }\n },\n {\n  \"c\": NaN,\n  \"d\": \", }\"\n }\n]\n",
		`2:{"a":{"b":[2]}}`, `7:{"c":NaN,"d":", }"}`)
	checkFraming(t, "{\n \"a\": -Infinity,\n}\nnext\n", `1:{"a":-Infinity}`, "4:next")
	checkFraming(t, "{\n \"a\": maybe\n}\n", "1:{\n \"a\": maybe\n}")
}

func TestTextSequences(t *testing.T) {
	checkFraming(t, "\x1e{\"a\":1}\n\x1e{\n \"b\": 2\n}\n\x1etext\n", `1:{"a":1}`, `2:{"b":2}`, "5:\x1etext")
}

func TestTornLineIsGivenAgainWhole(t *testing.T) {
	check := func(text, more string, want ...string) {
		t.Helper()
		growing := bytes.NewBufferString(text)
		live := frameText(growing, Ended)
		_, positions := drain(live)
		growing.WriteString(more)
		live.Retry()
		for _, f := range []*Framer{live, resumeText(t, text+more, positions[len(positions)-1], Options{})} {
			if got, _ := drain(f); !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
	check("a\nb", "c\nd\n", "2:bc", "3:d")
	check("a\nb", "\nd\n", "3:d")
	check("a\n\tat b.c(", "D.java)\ne\n", "2:\tat b.c(D.java)", "3:e")
	check(`[{"a":1},{"b":`, `2},{"c":3}]`, `1:{"b":2}`, `1:{"c":3}`)
}
