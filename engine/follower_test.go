package engine_test

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/internal/kv"
)

var followed = flag.Duration("follow", 7*time.Minute, "how long the follower test follows, by its fake clock")

func (w *world) requests(n int, step time.Duration) (entries []logged) {
	for range n {
		w.now = w.now.Add(step)
		l := logged{line: fmt.Sprintf(`{"time":%q,"level":%q,"service":"api","userId":"u_%06d","ip":"10.2.%d.%d","requestId":"%016x%016x",`+
			`"msg":"request finished","http":{"method":"GET","path":"/v1/orders/%d","status":%s,"agent":"Mozilla/5.0 (X11; Linux x86_64) Firefox/140.0"},"ms":%.2f}`,
			w.now.Format(time.RFC3339Nano), w.pick("info", "info", "info", "warn"), w.IntN(5000), w.IntN(256), w.IntN(256),
			w.Uint64(), w.Uint64(), w.IntN(1e6), w.pick("200", "200", "404"), w.Float64()*900)}
		l.Nanos = w.now.UnixNano()
		entries = append(entries, l)
	}
	return entries
}

func TestAFollowerLeavesFewFilesAndWritesLittle(t *testing.T) {
	w := newWorld(t, *firstSeed, 1)
	w.store = createStore(t, w.dir, &w.now)
	follow := func(entries []logged) {
		checkpoint := fmt.Sprintf("%0300d", w.now.Unix())
		noError(t, importing(w.checkpoint, checkpoint, entries).run(t, w.store))
		w.checkpoint = checkpoint
	}
	for n := range 60 { // a year, at five shards a month
		w.now = newYear.AddDate(0, n/5, n%5*6)
		follow(w.requests(600, time.Minute))
	}
	filesBefore, pageBefore := countFiles(t, w.dir), medianPageTime(t, w.store)

	// A sync writes whole pages, and a folder's is taken to write one.
	const page = 4096
	var written, ofFolders atomic.Int64
	w.store.Intercept(func(op kv.Op, path string) error {
		if info, err := os.Stat(path); op == kv.OpSync && err == nil && info.IsDir() {
			ofFolders.Add(page)
		} else if op == kv.OpSync && err == nil {
			written.Add((info.Size() + page - 1) / page * page)
		}
		return nil
	})
	var mostFiles int
	var slowestPage time.Duration
	seconds := int(followed.Seconds())
	for second := range seconds {
		if follow(w.requests(10, time.Second/10)); second%(seconds/20+1) == 0 || second == seconds-1 {
			mostFiles, slowestPage = max(mostFiles, countFiles(t, w.dir)), max(slowestPage, medianPageTime(t, w.store))
		}
	}
	gigabytesADay := func(n *atomic.Int64) float64 { return float64(n.Load()) * 86400 / float64(seconds) / 1e9 }
	t.Logf("%d files before, %d after, at most %d; a page in %v before, %v after, at most %v", filesBefore,
		countFiles(t, w.dir), mostFiles, pageBefore, medianPageTime(t, w.store), slowestPage)
	t.Logf("a day writes %.2f GB to files and %.2f GB to folders", gigabytesADay(&written), gigabytesADay(&ofFolders))
	state, err := w.store.State(t.Context())
	if err != nil || state.Count != int64(60*600+10*seconds) || mostFiles > filesBefore+90 || gigabytesADay(&written)+gigabytesADay(&ofFolders) > 5 {
		t.Errorf("%d entries; %v", state.Count, err)
	}
}

func countFiles(t *testing.T, dir string) (files int) {
	noError(t, filepath.WalkDir(dir, func(_ string, file fs.DirEntry, err error) error {
		if err == nil && !file.IsDir() {
			files++
		}
		return err
	}))
	return files
}

func medianPageTime(t *testing.T, s *engine.Store) time.Duration {
	var times []time.Duration
	for range 9 {
		start := time.Now()
		_, err := s.Page(t.Context(), engine.Request{})
		noError(t, err)
		times = append(times, time.Since(start).Round(10*time.Microsecond))
	}
	slices.Sort(times)
	return times[len(times)/2]
}
