package frame

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// stretches are pieces of text that take each way through the framer, in any order.
func stretches(t testing.TB) []string {
	texts := []string{
		"{\"a\":1}\n", "plain\r\n", "\n", "{\n \"b\": [\n  2,\n ]\n}\n", "[\n{\"c\":3},\n{\"d\":4}\n]\n", "\x00\x00\x00", "[\n]\n",
		"{\n oops\n", "{\n \"Records\": [{\"e\":5}]\n}\n", byteOrderMark + "f\n", "\x1e{\"g\":6}\n", "  indented\n",
		otlpBatch, subscription + "\n", eventsPage,
		cri("stdout P", "a") + "\n", cri("stdout F", "b") + "\n", cri("stderr P", "\tat c(") + "\n", cri("stderr F", "  d") + "\n",
		docker("stdout", "a") + "\n", docker("stdout", "b\n") + "\n", docker("stderr", "\tat c()\n") + "\n",
		"time,level,message\n", "1,info,\"a\n\nb\"\n", "2,warn,c\n", ",,\n", "3,\"open\n", "web-1 | a\n", "db-1 |   b\n",
	}
	samples := readSamples(t)
	for _, name := range slices.Sorted(maps.Keys(samples)) {
		text, _ := samples[name].write(wrappers["bare"], "\n")
		texts = append(texts, text)
	}
	return texts
}

// TestAnyReadsAndResumes lets a text grow by random steps, and now and then starts again from the last position.
func TestAnyReadsAndResumes(t *testing.T) {
	pieces := append(stretches(t), strings.Repeat("g", readBytes+1)+"\n")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12).Draw(t, "pieces"), "")
		want, _ := drain(frameText(strings.NewReader(text), Ended))
		var got []string
		var seen transcript
		growing := new(bytes.Buffer)
		f := New(growing, Options{Sink: &seen})
		for written := 0; written < len(text); {
			n := rapid.IntRange(1, len(text)-written).Draw(t, "n")
			growing.WriteString(text[written : written+n])
			written += n
			f.Retry()
			records, positions := drain(f)
			if f.Park(); len(records) > 0 && rapid.Bool().Draw(t, "killed") {
				last := rapid.IntRange(0, len(records)-1).Draw(t, "last")
				at := positions[last]
				records, growing = records[:last+1], bytes.NewBufferString(text[at.Offset:written])
				seen.Truncate(int(at.Offset))
				seen.AtPosition()
				f = resumeText(t, text, at, Options{Sink: &seen})
				f.in, f.end = growing, Growing
			}
			got = append(got, records...)
		}
		f.Retry()
		f.SetEnd(Ended)
		records, _ := drain(f)
		if got = append(got, records...); !slices.Equal(got, want) {
			t.Fatalf("got  %.200q\nwant %.200q", got, want)
		}
		if at := f.Position(); seen.String()[:seen.position] != text[:at.Offset] {
			t.Fatalf("the sink has %d bytes at offset %d, or other ones", seen.position, at.Offset)
		}
	})
}

// FuzzFramer demands the same records from any size of read and any position. Of a text that can
// hold no document or table, they must have every byte that is not white space.
func FuzzFramer(f *testing.F) {
	for _, text := range stretches(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = text[:min(len(text), 4<<10)]
		want, _ := drain(frameText(strings.NewReader(text), Ended))
		checkFraming(t, text, want...)
		if strings.ContainsAny(text, "{[,;\t\x00") || strings.Contains(text, byteOrderMark) || strings.HasPrefix(text, "sep=") {
			return
		}
		kept := 0
		for _, record := range want {
			_, record, _ = strings.Cut(record, ":")
			kept += countPrinted(record)
		}
		if kept != countPrinted(text) {
			t.Fatalf("%d of %d bytes are in %q", kept, countPrinted(text), want)
		}
	})
}

func countPrinted(text string) (n int) {
	for _, c := range []byte(text) {
		if !isSpace(c) {
			n++
		}
	}
	return n
}
