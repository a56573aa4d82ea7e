package engine_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/internal/kv"
)

var faultStride = flag.Int("stride", 61, "the fault sweep fails every nth change to the disk; 1 fails them all")

// fault is a way for a disk to break at some step.
type fault struct {
	name  string
	err   syscall.Errno
	lasts func(op kv.Op) bool // whether a later step fails too
}

var faults = []fault{
	{"one error", syscall.EIO, func(kv.Op) bool { return false }},
	{"crash", syscall.EIO, func(kv.Op) bool { return true }},
	{"briefly full", syscall.ENOSPC, func(kv.Op) bool { return false }},
	{"full", syscall.ENOSPC, func(op kv.Op) bool { return op == kv.OpWrite || op == kv.OpMkdir }},
}

// faultyDisk breaks at one step, and tells a platter of every sync that succeeds.
type faultyDisk struct {
	fault
	*platter
	mutex    sync.Mutex
	step, at int
	struck   bool
}

func (d *faultyDisk) intercept(op kv.Op, path string) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.step++; d.step == d.at || d.step > d.at && d.at > 0 && d.lasts(op) {
		d.struck = true
		return d.err
	}
	if op == kv.OpSync {
		d.sync(path)
	}
	return nil
}

// sweepFaults calls try with a fresh copy of a store for each step and each fault, until try's work needs fewer steps.
func sweepFaults(t *testing.T, dir string, try func(t *testing.T, dir string, disk *faultyDisk)) {
	for i, f := range faults {
		for at, struck := 1+(int(*firstSeed)+7*i)%*faultStride, true; struck && !t.Failed(); at += *faultStride {
			t.Run(fmt.Sprint(f.name, " at step ", at), func(t *testing.T) {
				twin := copyOfStore(t, dir)
				disk := &faultyDisk{fault: f, platter: newPlatter(t, twin), at: at}
				defer disk.close()
				try(t, twin, disk)
				struck = disk.struck
			})
		}
	}
}

func TestAFaultAtAnyStepLeavesTheStoreAsBeforeOrAsAfter(t *testing.T) {
	w := newVariedWorld(t, *firstSeed)
	february, ann := newYear.AddDate(0, 1, 0), []string{"ann"}
	for _, op := range []operation{
		appending(w.lines("app", 2, 2)),
		importing(w.checkpoint, strings.Repeat("long", 5000), w.lines("app", 30, 0, 5)),
		sealing(),
		compacting(),
		settingPolicy("other"),
		erasing("delete a month", erasure([]engine.Filter{{Until: february}}, nil)),
		erasing("delete a user", erasure([]engine.Filter{{Users: ann}}, nil)),
		erasing("retention", erasure([]engine.Filter{{Until: february}}, []engine.Filter{{Users: ann}})),
	} {
		t.Run(op.name, func(t *testing.T) {
			sweepFaults(t, w.dir, func(t *testing.T, dir string, disk *faultyDisk) { w.tryWithFault(t, op, dir, disk) })
		})
	}
}

func (w *world) tryWithFault(t *testing.T, op operation, dir string, disk *faultyDisk) {
	before, after := w.contents, op.effect(w.contents)
	erases := after.receipts > before.receipts
	s := w.open(t, dir, 2)
	s.Intercept(disk.intercept)
	err := op.run(t, s)
	disk.at = 0

	allowed := []contents{after}
	if err != nil {
		allowed = append(allowed, before)
	}
	got := contentsOf(t, dir)
	if erases && disk.err == syscall.ENOSPC {
		// A full disk drops whole shards first, in a commit with a receipt of its own.
		half := before
		half.receipts++
		half.entries = slices.DeleteFunc(slices.Clone(before.entries), func(l logged) bool {
			return !slices.Contains(got.entries, l) && !slices.ContainsFunc(after.entries, func(kept logged) bool { return kept.ID == l.ID })
		})
		allowed[0].receipts = max(got.receipts, after.receipts)
		if err != nil {
			allowed = append(allowed, half)
		}
	}
	for _, image := range []string{dir, disk.cut(t, nil), disk.cut(t, w.Rand)} {
		wantOneOf(t, contentsOf(t, image), allowed...)
		// A crash is when a registry is likeliest to be lost.
		if found := rebuilt(t, image); !slices.ContainsFunc(allowed, func(c contents) bool { return slices.Equal(found, c.entries) }) &&
			(!disk.struck || !slices.Equal(found, before.entries)) {
			t.Fatal("a rebuilt registry: ", contents{entries: found}.differs(contents{entries: after.entries}))
		}
		if wantSound(t, image); erases && err == nil {
			wantNoLeftovers(t, image)
		}
	}

	// An append that is run again is new, so it is run again only if it had no effect.
	if got.lastID == before.lastID {
		noError(t, op.run(t, s))
		after.receipts = op.effect(got).receipts
		wantOneOf(t, contentsOf(t, disk.cut(t, nil)), after)
	}
	if !erases {
		noError(t, compacting().run(t, s))
	}
	for _, image := range []string{dir, disk.cut(t, nil)} {
		wantOneOf(t, contentsOf(t, image), after)
		if wantSound(t, image); erases {
			wantNoLeftovers(t, image)
		}
	}
}

func wantOneOf(t *testing.T, got contents, allowed ...contents) {
	t.Helper()
	if !slices.ContainsFunc(allowed, func(c contents) bool { return got.differs(c) == "" }) {
		t.Fatalf("it is in none of %d states; against the new one: %s", len(allowed), got.differs(allowed[0]))
	}
}

func TestAFaultDuringARepairLosesNothingMore(t *testing.T) {
	w := newVariedWorld(t, *firstSeed)
	tables, _ := filepath.Glob(w.dir + "/shards/2026-02/*/*.sst")
	for _, table := range tables {
		info, err := os.Stat(table)
		noError(t, errors.Join(err, os.Truncate(table, info.Size()-1))) // every block can be salvaged
	}
	noError(t, os.RemoveAll(w.dir+"/registry"))
	want := rebuilt(t, w.dir)
	if len(want) != len(w.entries) {
		t.Fatalf("salvaged %d of %d entries", len(want), len(w.entries))
	}
	sweepFaults(t, w.dir, func(t *testing.T, dir string, disk *faultyDisk) {
		s, err := engine.Locate(dir)
		noError(t, err)
		s.Intercept(disk.intercept)
		_, _ = s.Repair(t.Context())
		for _, image := range []string{disk.cut(t, w.Rand), dir} {
			if s, err := engine.Open(image, engine.Options{}); err == nil {
				if got, err := entriesOf(t, s, engine.Filter{}); err == nil && !slices.Equal(got, want) {
					t.Fatalf("half repaired, it gives %d of %d entries and no error", len(got), len(want))
				}
			}
			_, err := engine.Repair(t.Context(), image, nil)
			noError(t, err)
			wantNoLeftovers(t, image)
			if got := contentsOf(t, image).entries; !slices.Equal(got, want) {
				t.Fatal(contents{entries: got}.differs(contents{entries: want}))
			}
		}
	})
}

func TestAFullDiskGivesUpItsReserveOnlyToDropShards(t *testing.T) {
	w := newVariedWorld(t, *firstSeed)
	w.store.Intercept(func(op kv.Op, path string) error {
		_, err := os.Stat(w.dir + "/reserve")
		if full := err == nil; full && op == kv.OpWrite && !strings.HasSuffix(path, ".build") {
			return syscall.ENOSPC
		}
		return nil
	})
	for _, op := range []operation{
		appending(w.lines("app", 5)), importing(w.checkpoint, "moved"), settingPolicy("other"),
		erasing("delete a user", erasure([]engine.Filter{{Users: []string{"ann"}, Instance: "app", Until: newYear.AddDate(0, 2, 0)}}, nil)),
	} {
		if err := op.run(t, w.store); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("%s: %v", op.name, err)
		}
	}
	w.do(t, erasing("delete a month", erasure([]engine.Filter{{Until: newYear.AddDate(0, 1, 0)}}, nil)))
	wantOneOf(t, contentsOf(t, w.dir), w.contents)
	wantNoLeftovers(t, w.dir)
}

func TestAFaultErasesAPersonWhollyOrNotAtAll(t *testing.T) {
	const id, address = "u_1042", "ann.berg@example.com"
	var past []logged
	for month := range 3 {
		at := newYear.AddDate(0, month-3, 0)
		for _, l := range []logged{{user: id, line: `"email":"` + address + `"`}, {user: "bob", line: `"msg":"wrote to ` + address + `"`}, {user: "bob", line: `"by":{"` + id + `":1}`}} {
			l.Nanos, l.instance = at.UnixNano(), "app"
			l.line = fmt.Sprintf(`{"time":%q,"user":%q,%s}`, at.Format(time.RFC3339), l.user, l.line)
			past = append(past, l)
		}
	}
	w := newVariedWorld(t, *firstSeed)
	w.do(t, appending(past))
	op := operation{"erase a person", func(t *testing.T, s *engine.Store) error {
		_, err := s.Delete(t.Context(), engine.Filter{Users: []string{id}})
		return err
	}, func(c contents) contents {
		c, _ = c.erased(erasure([]engine.Filter{{Users: []string{id}}}, nil), c.lastID)
		for i, l := range c.entries {
			c.entries[i].line = strings.NewReplacer(id, "redacted", address, "redacted").Replace(l.line)
		}
		return c
	}}
	sweepFaults(t, w.dir, func(t *testing.T, dir string, disk *faultyDisk) {
		w.tryWithFault(t, op, dir, disk)
		s := w.open(t, dir, 2)
		noError(t, appending(past).run(t, s))
		for _, l := range contentsOf(t, dir).entries {
			if strings.Contains(l.line, id) || strings.Contains(l.line, address) {
				t.Fatalf("it came back: %v", l)
			}
		}
	})
}
