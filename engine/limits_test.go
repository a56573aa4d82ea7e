package engine_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/internal/kv"
)

func countCommits(s *engine.Store, before func()) *int {
	commits := new(int)
	s.Intercept(func(op kv.Op, path string) error {
		if op == kv.OpRename && strings.Contains(path, "registry") {
			before()
			*commits++
		}
		return nil
	})
	return commits
}

func TestAppendsThatOverlapShareCommits(t *testing.T) {
	const writers = 256
	s := createStore(t, memoryDir(t), &newYear)
	var started, finished sync.WaitGroup
	started.Add(writers)
	commits := countCommits(s, func() {
		started.Wait()
		time.Sleep(10 * time.Millisecond) // as a disk would
	})
	for n := range writers {
		finished.Go(func() {
			started.Done()
			if err := s.Append(t.Context(), fmt.Sprint("app", n%3), fmt.Appendf(nil, `{"n":%d}`, n), []byte(`{"second":true}`)); err != nil {
				t.Error(err)
			}
		})
	}
	finished.Wait()
	entries, err := entriesOf(t, s, engine.Filter{})
	noError(t, err)
	ids, lines := map[uint64]bool{}, map[string]bool{}
	for _, e := range entries {
		ids[e.ID], lines[e.line] = true, true
	}
	if len(ids) != 2*writers || len(lines) != writers+1 || *commits > writers/2 {
		t.Errorf("%d ids and %d different lines in %d commits", len(ids), len(lines), *commits)
	}
	wantSound(t, s.Dir())
}

func TestACommitThatTheDiskDidNotConfirmSaysSo(t *testing.T) {
	s := createStore(t, memoryDir(t), &newYear)
	renamed := false
	s.Intercept(func(op kv.Op, _ string) error {
		if renamed && op == kv.OpSync {
			return syscall.EIO
		}
		renamed = renamed || op == kv.OpRename
		return nil
	})
	if err := s.Append(t.Context(), "", []byte("once")); !errors.Is(err, engine.ErrUnsynced) {
		t.Errorf("got %v", err)
	}
	s.Intercept(nil)
	if count, err := s.Count(t.Context(), engine.Filter{}); count != 1 || errors.Join(err, s.Sync()) != nil {
		t.Errorf("%d entries, %v", count, err)
	}
}

func TestOneCommitDoesLittleUpkeepForIdleInstances(t *testing.T) {
	now := newYear
	s := createStore(t, memoryDir(t), &now)
	for n := range 100 {
		noError(t, s.Append(t.Context(), fmt.Sprint("idle", n), []byte("hello")))
	}
	now = now.Add(2 * time.Hour) // every active shard is due to be sealed
	commits := countCommits(s, func() {})
	noError(t, s.Append(t.Context(), "busy", []byte("hello")))
	if shards, _ := s.Opened(); *commits != 2 || shards == 0 || shards > 10 {
		t.Errorf("%d commits rewrote %d shards", *commits, shards)
	}
}

func TestAPageOfGiantEntriesEndsEarly(t *testing.T) {
	const giants = 40
	s := createStore(t, memoryDir(t), &newYear)
	var lines [][]byte
	for n := range giants {
		lines = append(lines, fmt.Appendf(nil, `{"n":%d,"blob":"%s"}`, n, strings.Repeat("x", 1<<20)), []byte("small"))
	}
	noError(t, s.Append(t.Context(), "", lines...))
	pages, entries := 0, 0
	for page := (engine.Page{HasMore: true}); page.HasMore; pages++ {
		var err error
		page, err = s.Page(t.Context(), engine.Request{Cursor: page.NextCursor})
		noError(t, err)
		entries += len(page.Entries)
	}
	if pages != 2 || entries != 2*giants {
		t.Errorf("%d entries came in %d pages", entries, pages)
	}
}

// monthly returns a line for each of so many months, each of which becomes a sealed shard.
func (w *world) monthly(months int) (entries []logged) {
	for month := range months {
		entries = append(entries, w.lines("app", 1, month)...)
	}
	return entries
}

func TestACommitDoesNotWriteTheRecordsOfEveryShard(t *testing.T) {
	w := newWorld(t, 1, 2)
	w.do(t, appending(w.monthly(300)), appending(w.lines("app", 1, 0)))
	info, err := os.Stat(filepath.Join(w.dir, "registry", "000001.sst"))
	if noError(t, err); info.Size() > 1000 {
		t.Errorf("the registry has %d bytes", info.Size())
	}
	copied := filepath.Join(memoryDir(t), "copy")
	noError(t, w.open(t, w.dir, 2).Backup(t.Context(), copied, nil))
	wantOneOf(t, contentsOf(t, copied), w.contents)

	noError(t, os.RemoveAll(filepath.Join(copied, "archive")))
	if _, err := engine.Open(copied, engine.Options{}); !errors.Is(err, engine.ErrRegistryDamaged) {
		t.Errorf("without its archive, the store gives %v", err)
	}
	_, err = engine.Repair(t.Context(), copied, nil)
	noError(t, err)
	wantOneOf(t, contentsOf(t, copied), w.contents)
}

func TestAFaultWhileTheArchiveIsRewritten(t *testing.T) {
	w := newWorld(t, *firstSeed, 2)
	w.do(t, appending(w.monthly(51)))
	op := erasing("delete a month", erasure([]engine.Filter{{Until: newYear.AddDate(0, 1, 0)}}, nil))
	sweepFaults(t, w.dir, func(t *testing.T, dir string, disk *faultyDisk) { w.tryWithFault(t, op, dir, disk) })
}
