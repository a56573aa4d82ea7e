package importer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/shardlog/shardlog/engine"
)

func TestFilesThatDifferLate(t *testing.T) {
	b := newBench(t)
	shared := records("a", 0, 500)
	b.write("long", shared+records("long", 500, 503))
	b.write("short", shared+records("s", 500, 501))
	b.write("middle", shared+records("m", 500, 501)+records("long", 501, 502))
	b.imports(503+502+501, 0, "long", "middle", "short")
	b.imports(0, 503+502+501, "short", "long", "middle")
}

func TestNewLogThatIsOnlyABannerSoFar(t *testing.T) {
	b := newBench(t)
	banner := records("banner", 0, 30)
	b.write("old", banner+records("old", 30, 32))
	b.write("new", banner)
	b.imports(32, 30, "old", "new")
	b.append("new", records("new", 30, 32))
	b.imports(32, 32, "old", "new")
}

func TestShortFilesFromTwoHostsAreBothKept(t *testing.T) {
	b := newBench(t)
	for _, host := range []string{"web1.log", "web2.log"} {
		b.write(host, records("cron", 0, 3))
		b.touch(host, epoch)
	}
	b.imports(6, 0, "web1.log", "web2.log")
	b.rename("web1.log", "moved")
	b.imports(0, 6, "web2.log", "moved")
}

func TestAJobThatWritesTheSameWordsEachDay(t *testing.T) {
	b := newBench(t)
	const words = "backup started\nbackup done\n"
	day := func(name string, n int) {
		b.write(name, words)
		b.touch(name, epoch.AddDate(0, 0, n))
	}
	day("job.log", 0)
	b.imports(2, 0, "job.log")
	day("job.log", 1) // over the same file
	b.imports(2, 0, "job.log")
	b.rename("job.log", "job.log.1")
	day("job.log", 2)
	b.imports(2, 2, "job.log", "job.log.1")
	b.imports(0, 4, "job.log", "job.log.1")
}

func TestAJobThatOverwritesItsLogUnderAnotherFirstLine(t *testing.T) {
	b := newBench(t)
	for day := range 3 {
		b.write("undated", fmt.Sprintln("run", day)+numbered(0, 20))
		b.write("new", fmt.Sprintf("2026-02-1%d 03:00:00 started\n", day)+numbered(100, 5100))
		b.rename("new", "dated")
		b.imports(21, 0, "undated")
		b.imports(5001, 0, "dated")
	}
}

func TestTheSameLineInALogAndInItsRotatedFile(t *testing.T) {
	b := newBench(t)
	b.write("a.log.1", "backup done\n")
	b.write("a.log", "backup done\n")
	b.imports(2, 0, "a.log", "a.log.1")
}

func TestKnownFilesMergedByTime(t *testing.T) {
	b := newBench(t)
	for n := range 40 {
		name := []string{"a", "b"}[n%2]
		b.append(name, records(name, n, n+1))
		b.append("merged", records(name, n, n+1))
	}
	b.imports(40, 40, "a", "b", "merged")
}

func TestSharedHeartbeatsAreKept(t *testing.T) {
	b := newBench(t)
	for _, host := range []string{"web1", "web2"} {
		for n := 0; n < 200; n += 20 {
			b.append(host, records("heartbeat", n, n+10)+records(host, n+10, n+20))
		}
	}
	b.imports(400, 0, "web1", "web2")
}

func numbered(from, to int) string {
	var text strings.Builder
	for n := from; n < to; n++ {
		fmt.Fprintf(&text, "step %d\n", n)
	}
	return text.String()
}

func TestChangedFilesAddOnlyWhatIsNew(t *testing.T) {
	for name, lines := range map[string]func(from, to int) string{
		"dated":   func(from, to int) string { return records("a", from, to) },
		"undated": numbered,
	} {
		for _, n := range []int{60, 9000} {
			t.Run(fmt.Sprint(name, n), func(t *testing.T) {
				b := newBench(t)
				change := func(text string, added int) {
					t.Helper()
					b.write("new", text)
					b.rename("new", "a")
					b.imports(int64(added), int64(strings.Count(text, "\n")-added), "a")
				}
				change(lines(0, n), n)
				change(lines(0, 20)+lines(25, n+1), 1)
				change(lines(n+1, n+2)+lines(1, 20)+lines(25, n+1), 1)
				var sparse strings.Builder
				for i := 26; i < n; i += 2 {
					sparse.WriteString(lines(i, i+1))
				}
				change(sparse.String()+lines(n+2, n+4), 2)
			})
		}
	}
}

func TestPiecesOfALargeFileUnderOtherNames(t *testing.T) {
	b := newBench(t)
	const n = 40_000
	b.write("a", records("a", 0, n))
	b.write("tail", records("a", n-50, n+500))
	b.write("middle", records("a", 1234, 9876))
	b.write("joined", records("b", 0, n)+records("a", 0, n))
	b.imports(n, 0, "a")
	b.imports(500, 50, "tail")
	b.imports(0, 9876-1234, "middle")
	b.imports(n, n, "joined")
}

func TestAnEditedContainerLogWithCutLines(t *testing.T) {
	b := newBench(t)
	var whole, edited strings.Builder
	for n := range 2000 {
		at := epoch.Add(time.Duration(n) * time.Second).Format(time.RFC3339)
		parts := fmt.Sprintf("%s stdout P line %d was\n%s stdout F  cut\n", at, n, at)
		if whole.WriteString(parts); n%5 != 0 {
			edited.WriteString(parts)
		}
	}
	b.write("a", whole.String())
	b.imports(2000, 0, "a")
	b.write("a", edited.String())
	b.imports(0, 1600, "a")
}

func TestALogOfFewDifferentLinesIsNewEachTime(t *testing.T) {
	for _, size := range []struct{ lines, words int }{{20, 3}, {100, 120}, {9000, 1}, {9000, 5}, {9000, 4000}} {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			b := newBench(t)
			random := rand.New(rand.NewPCG(1, 2))
			for day, name := range []string{"a", "a", "b"} {
				var text strings.Builder
				if name == "a" {
					fmt.Fprintln(&text, "process", day)
				}
				for text.Len() < size.lines*16 {
					fmt.Fprintln(&text, "handled job", random.IntN(size.words))
				}
				b.write(name, text.String())
				b.imports(int64(strings.Count(text.String(), "\n")), 0, name)
			}
		})
	}
}

func TestAnEditThatTakesEveryOtherLine(t *testing.T) {
	b := newBench(t)
	const n = 9000
	b.write("a", records("a", 0, n))
	b.imports(n, 0, "a")
	var even strings.Builder
	for i := 0; i < n; i += 2 {
		even.WriteString(records("a", i, i+1))
	}
	b.write("a", even.String())
	b.imports(0, n/2, "a")
}

func TestARepeatAfterTheKnownEndIsNew(t *testing.T) {
	b := newBench(t)
	b.write("a", "retrying\n"+records("a", 0, 30))
	b.imports(31, 0, "a")
	b.write("a", records("a", 5, 30)+"retrying\n")
	b.imports(1, 25, "a")
}

func TestDeletedLinesStayOutOfAChangedFile(t *testing.T) {
	for _, n := range []int{90, 9000} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			b := newBench(t)
			b.write("a", records("a", 0, n))
			b.imports(int64(n), 0, "a")
			_, err := b.store.Delete(t.Context(), engine.Filter{Until: epoch.Add(time.Duration(n/2) * time.Second)})
			b.check(err)
			b.write("a", records("a", 0, n-10)+records("a", n-9, n+1))
			b.imports(1, int64(n-1), "a")

			var scrubbed strings.Builder
			for line := range strings.Lines(records("a", 7, n+2)) {
				if !strings.Contains(line, `"u0"`) {
					scrubbed.WriteString(line)
				}
			}
			b.write("a", scrubbed.String())
			b.imports(1, int64(strings.Count(scrubbed.String(), "\n")-1), "a")
		})
	}
}

func TestAGrowingFileWhoseClockIsBehindIsNotTorn(t *testing.T) {
	b := newBench(t)
	text := records("a", 0, 4)
	b.write("a", records("a", 0, 1))
	b.imports(1, 0, "a")
	for _, piece := range strings.SplitAfter(text[len(records("a", 0, 1)):], ",") {
		b.append("a", piece)
		b.touch("a", time.Now().Add(-5*time.Minute))
		for range 2 {
			_, err := b.run(t.Context(), Options{}, "a")
			b.check(err)
		}
	}
	b.holds(text)
}

func TestLastLineOfASavedTextFile(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells whether a file is open for writing")
	}
	b := newBench(t)
	writer, err := os.Create(b.path("written"))
	b.check(err)
	defer writer.Close()
	_, err = writer.WriteString("first\nsec")
	b.check(err)
	b.write("saved", "one\ntwo")
	b.imports(3, 0, "written", "saved")
	b.holds("first\none\ntwo\n")
}

func TestErasedLinesStayErased(t *testing.T) {
	b := newBench(t)
	b.write("earlier", records("a", 0, 10)) // it ends with a line of u0
	b.write("a", records("a", 0, 30))
	b.write("unseen", records("a", 0, 20))
	b.imports(30, 10, "earlier", "a")
	_, err := b.store.Delete(t.Context(), engine.Filter{Users: []string{"u0"}})
	b.check(err)
	b.imports(0, 60, "earlier", "a", "unseen")
}

func TestTornLine(t *testing.T) {
	b := newBench(t)
	first, second := records("a", 0, 1), records("a", 1, 2)
	b.write("a", first+second[:9])
	if s := b.imports(1, 0, "a"); s.Pending != 1 {
		t.Errorf("got %+v", s.Counts)
	}
	b.touch("a", epoch)
	b.imports(1, 1, "a")
	b.imports(0, 2, "a")

	// The record is of use only if it is whole, so it comes whole after its fragment.
	b.append("a", second[9:]+"end")
	b.imports(1, 2, "a")
	b.append("a", "\r\nmore\n")
	b.imports(2, 3, "a")
	b.holds(first + second[:9] + "\n" + second + "end\nmore\n")
}

func TestTornLineOfUTF16Waits(t *testing.T) {
	b := newBench(t)
	b.write("a", "\xff\xfea\x00\n\x00b\x00c")
	b.imports(1, 0, "a")
	b.append("a", "\x00\n\x00")
	b.imports(1, 1, "a")
	b.holds("a\nbc\n")
}

func TestGrownArray(t *testing.T) {
	b := newBench(t)
	b.write("a", `[{"n":1},{"n":2}]`)
	b.imports(2, 0, "a")
	b.imports(0, 2, "a")
	b.write("a", `[{"n":1},{"n":2},{"n":3}]`)
	b.imports(1, 2, "a")
}

func TestCutArchiveThenWhole(t *testing.T) {
	b := newBench(t)
	text := records("a", 0, 5000)
	b.write("a.gz", gzipped(text)[:len(gzipped(text))/2])
	s, err := b.run(t.Context(), Options{}, "a.gz")
	if err != nil || len(s.Problems) != 1 || s.Imported == 0 {
		t.Fatalf("got %+v, %v", s, err)
	}
	b.write("a.gz", gzipped(text))
	b.imports(5000-s.Imported, s.Imported, "a.gz")
	b.holds(text)
}

func TestAgain(t *testing.T) {
	b := newBench(t)
	b.write("a", records("a", 0, 3))
	for range 2 {
		_, err := b.run(t.Context(), Options{Again: true}, "a")
		b.check(err)
	}
	b.imports(0, 3, "a")
	b.holds(records("a", 0, 3) + records("a", 0, 3))
}

func TestInterruptedImportGoesOn(t *testing.T) {
	b := newBench(t)
	const lines = 3 * maxChunkLines
	b.write("a", records("a", 0, lines))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s, err := b.run(ctx, Options{Progress: func(Progress) { cancel() }}, "a")
	if !errors.Is(err, context.Canceled) || s.Imported == 0 || s.Imported == lines {
		t.Fatalf("imported %d: %v", s.Imported, err)
	}
	b.imports(lines-s.Imported, s.Imported, "a")
	b.holds(records("a", 0, lines))
}

func TestRivalCommitsFirst(t *testing.T) {
	b := newBench(t)
	b.write("a", records("a", 0, 16))
	b.write("part", records("a", 0, 10))
	b.write("b", records("b", 0, 5))
	rival := sync.OnceFunc(func() { b.imports(10, 0, "part") })
	s, err := b.run(t.Context(), Options{Progress: func(Progress) { rival() }, Stdin: strings.NewReader("piped\n")}, "a", Stdin, "b")
	if err != nil || s.Imported != 6+5+1 || s.Skipped != 10 {
		t.Fatalf("got %+v, %v", s.Counts, err)
	}
	b.holds(records("a", 0, 16) + records("b", 0, 5) + "piped\n")
}

func TestImportersAtOnce(t *testing.T) {
	b := newBench(t)
	text := records("a", 0, 2*maxChunkLines)
	b.write("a", text)
	var all sync.WaitGroup
	for range 3 {
		all.Go(func() {
			if s, err := b.run(t.Context(), Options{Eager: true}, "a"); err != nil || s.Imported+s.Skipped != 2*maxChunkLines {
				t.Errorf("got %+v, %v", s.Counts, err)
			}
		})
	}
	all.Wait()
	b.holds(text)
}

func TestCheckpointsNameNothing(t *testing.T) {
	b := newBench(t)
	b.write("secret.log", "secret\nsecret")
	b.touch("secret.log", epoch)
	b.imports(2, 0, "secret.log")
	checkpoints, err := b.store.Checkpoints(engine.DefaultInstance)
	if err != nil || len(checkpoints) == 0 {
		t.Fatalf("got %d checkpoints, %v", len(checkpoints), err)
	}
	for key, value := range checkpoints {
		if bytes.Contains(append(value, key...), []byte("secret")) {
			t.Errorf("%s is %q", key, value)
		}
	}
}

func TestOlderCopyWithALineThatWasLeftOut(t *testing.T) {
	b := newBench(t)
	start := records("a", 0, 50) + strings.Repeat(`{"a":`, 600) + "\n" + records("a", 50, 52)
	b.write("a", start+records("a", 52, 60))
	b.write("copy", start)
	b.imports(60, 53, "a", "copy")
}

func gzipped(text string) string {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.StatelessCompression)
	_, _ = io.WriteString(w, text)
	w.Close()
	return out.String()
}
