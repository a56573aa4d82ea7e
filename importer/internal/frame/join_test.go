package frame

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/shardlog/shardlog/engine/syntax"
)

// A sample is a log as the lines of each of its records.
type sample [][]string

// readSamples reads testdata/records.txt, in which a line of dashes stands between two records.
func readSamples(t testing.TB) map[string]sample {
	text, err := os.ReadFile("testdata/records.txt")
	if err != nil {
		t.Fatal(err)
	}
	samples := map[string]sample{}
	for _, file := range txtar.Parse(text).Files {
		for record := range strings.SplitSeq(strings.TrimSuffix(string(file.Data), "\n"), "\n-----\n") {
			samples[file.Name] = append(samples[file.Name], strings.Split(record, "\n"))
		}
	}
	return samples
}

// write returns a sample's text, with each line wrapped, and the records that it must give.
func (s sample) write(wrap func(string) string, lineEnd string) (text string, want []string) {
	for _, record := range s {
		var lines []string
		for _, line := range record {
			lines = append(lines, wrap(line))
		}
		want = append(want, fmt.Sprintf("%d:%s", strings.Count(text, "\n")+1, strings.Join(lines, "\n")))
		text += strings.Join(lines, lineEnd) + lineEnd
	}
	return text, want
}

func cri(tags, content string) string { return "2026-02-10T08:00:00.5Z " + tags + " " + content }

func docker(stream, content string) string {
	quoted, _ := json.Marshal(content)
	return fmt.Sprintf(`{"log":%s,"stream":%q,"time":"2026-02-10T08:00:00Z"}`, quoted, stream)
}

var wrappers = map[string]func(string) string{
	"bare":    func(line string) string { return line },
	"cri":     func(line string) string { return cri("stderr F", line) },
	"compose": func(line string) string { return "web-1  | " + line },
	"kubectl": func(line string) string { return "[pod/web/app] 2026-02-10T08:00:00.000000000Z " + line },
	"docker":  func(line string) string { return docker("stderr", line+"\n") },
}

func TestRecordsOfSeveralLines(t *testing.T) {
	for name, s := range readSamples(t) {
		for envelope, wrap := range wrappers {
			t.Run(name+"/"+envelope, func(t *testing.T) {
				for _, lineEnd := range []string{"\n", "\r\n"} {
					text, want := s.write(wrap, lineEnd)
					checkFraming(t, text, want...)
					checkFraming(t, strings.TrimSuffix(text, lineEnd), want...)
				}
			})
		}
	}
}

// checkGroups frames lines, and wants records that are made of the lines with these numbers.
func checkGroups(t *testing.T, lines []string, groups ...[]int) {
	t.Helper()
	var want []string
	for _, group := range groups {
		var members []string
		for _, n := range group {
			members = append(members, lines[n-1])
		}
		want = append(want, fmt.Sprintf("%d:%s", group[0], strings.Join(members, "\n")))
	}
	checkFraming(t, strings.Join(lines, "\n")+"\n", want...)
	checkFraming(t, strings.Join(lines, "\n"), want...)
}

func TestCutLines(t *testing.T) {
	checkGroups(t, []string{cri("stdout P", `{"a":"b`), cri("stderr F", "cold"), cri("stdout P", "c"), cri("stdout F", `"}`), cri("stdout F", "d")},
		[]int{1, 3, 4}, []int{2}, []int{5})
	checkGroups(t, []string{docker("stdout", "a"), docker("stderr", "b"), docker("stdout", "c\n"), docker("stderr", "d\n")},
		[]int{1, 3}, []int{2, 4})
	checkGroups(t, []string{cri("stdout F", "failed"), cri("stdout P", "\tat a.B("), cri("stdout F", "B.java)")}, []int{1, 2, 3})

	// Parts whose end never comes stay together, but a shipper's whole lines with no line end stay apart.
	checkGroups(t, []string{cri("stdout P", "a"), cri("stdout P", "b")}, []int{1, 2})
	checkGroups(t, []string{docker("stdout", "a"), docker("stdout", "b"), docker("stdout", `c\n`)}, []int{1}, []int{2}, []int{3})
}

func TestTracesOfInterleavedStreams(t *testing.T) {
	checkGroups(t, []string{
		cri("stderr F", "failed"), cri("stdout F", "served"), cri("stderr F", "\tat a.B(B.java:1)"), cri("stdout F", "  more"),
		cri("stdout F", "next"), cri("stderr F", "\tat a.C(C.java:1)"), "\tat no.Envelope(E.java:1)",
	}, []int{1, 3, 6}, []int{2, 4}, []int{5}, []int{7})
	checkGroups(t, []string{"web-1 | failed", "db-1  | ready", "web-1 | \tat a.B(B.java:1)", "db-1  | idle"}, []int{1, 3}, []int{2}, []int{4})

	// A program's own time may look like the one that kubectl adds.
	checkGroups(t, []string{"2026-02-10T08:00:00.000000000Z failed", "a.BException", "\tat a.B(B.java:1)", "next"}, []int{1, 2, 3}, []int{4})
}

func TestTraceAfterAPrettyObject(t *testing.T) {
	const object = "{\n  \"error\": \"Error: a\"\n}\n"
	checkFraming(t, object+"Error: b\n    at f (a.js:1:2)\n"+object+"done\n"+object+"\tat a.B(B.java:1)",
		`1:{"error":"Error: a"}`+"\nError: b\n    at f (a.js:1:2)", `6:{"error":"Error: a"}`, "9:done", `10:{"error":"Error: a"}`+"\n\tat a.B(B.java:1)")
}

func TestAnIndentedObjectAfterATraceIsARecord(t *testing.T) {
	checkGroups(t, []string{`{"user":"ann"}`, "\tat a.B(B.java:1)", `    {"user":"bob"}`}, []int{1, 2}, []int{3})
}

func TestLastRecordIsHeld(t *testing.T) {
	var text bytes.Buffer
	f := New(&text, Options{})
	step := func(more string, end End, holding bool, want ...string) {
		t.Helper()
		text.WriteString(more)
		f.Retry()
		f.SetEnd(end)
		if got, _ := drain(f); !slices.Equal(got, want) || f.Holding() != holding {
			t.Fatalf("got %q, holding %v", got, f.Holding())
		}
		f.Park()
	}
	step("failed\n\tat a.B(1)\n", Growing, true)
	step("\tat a.C(2)\nnext\n", Growing, true, "1:failed\n\tat a.B(1)\n\tat a.C(2)")
	step("\tat a.D(", Paused, false)
	step("3)\n", Paused, false, "4:next\n\tat a.D(3)")
	step(cri("stdout P", "a")+"\n", Paused, false)
	step(cri("stdout F", "b")+"\n", Paused, false, "6:"+cri("stdout P", "a")+"\n"+cri("stdout F", "b"))
}

func TestSilentStreamDoesNotHoldUpTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var text bytes.Buffer
		f := New(&text, Options{Patience: time.Second})
		step := func(line string, records int) {
			t.Helper()
			time.Sleep(600 * time.Millisecond)
			text.WriteString(line + "\n")
			f.Retry()
			if got, _ := drain(f); len(got) != records {
				t.Fatalf("got %q", got)
			}
		}
		step(cri("stderr F", "failed"), 0)
		step(cri("stdout F", "one"), 0)
		step(cri("stdout F", "two"), 2)
	})
}

func TestNoContinuations(t *testing.T) {
	parts := cri("stdout P", "a") + "\n" + cri("stdout F", "b")
	got, _ := drain(New(strings.NewReader("{}\n\tat a.B(1)\n"+parts+"\n"), Options{NoContinuations: true}))
	if want := []string{"1:{}", "2:\tat a.B(1)", "3:" + parts}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestNothingIsLostPastTheLimits(t *testing.T) {
	check := func(text string, records, longest int) {
		t.Helper()
		var texts [][]byte
		f := frameText(strings.NewReader(text), Ended)
		for r, ok := f.Next(); ok; r, ok = f.Next() {
			if texts = append(texts, bytes.Clone(r.Text)); len(r.Text) > longest {
				t.Errorf("a record has %d bytes", len(r.Text))
			}
			f.Accept()
		}
		if len(texts) != records || string(bytes.Join(texts, []byte("\n")))+"\n" != text {
			t.Errorf("got %d records, want %d that make up the text", len(texts), records)
		}
	}
	const frame = "\tat shop.Tree.walk(Tree.java:40)\n"
	check("failed\n"+strings.Repeat(frame, 5*MaxFurtherBytes/2/len(frame)), 3, MaxFurtherBytes+len(frame))
	part := cri("stdout P", strings.Repeat("x", 16<<10)) + "\n"
	check(strings.Repeat(part, 1100)+cri("stdout F", "x")+"\n", 2, syntax.MaxLineBytes)
}
