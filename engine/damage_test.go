package engine_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/cache"
)

var damages = flag.Int("damages", 60, "how many random damages the damage test makes")

// filesOf returns the bytes of every database's files, by path.
func filesOf(dir string) map[string]string {
	files := map[string]string{}
	for _, pattern := range []string{"/registry/*", "/cache/*", "/ledger/*/*", "/shards/*/*/*"} {
		paths, _ := filepath.Glob(dir + pattern)
		for _, path := range paths {
			if data, _ := os.ReadFile(path); len(data) > 0 {
				files[path] = string(data)
			}
		}
	}
	return files
}

// harm damages a file, or swaps two, and returns the folders of the databases that have changed.
func (w *world) harm(t *testing.T, dir string) (how string, harmed []string) {
	files := filesOf(dir)
	suffix := w.pick(".sst", ".sst", ".sst", ".sst", ".sst", ".sst", "registry/000001.sst", "MANIFEST")
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(path string) bool { return !strings.HasSuffix(path, suffix) })
	path, other := w.pick(paths...), w.pick(paths...)
	data := []byte(files[path])
	at := w.IntN(len(data))
	switch how = w.pick("flip", "flip", "flip", "cut", "zero", "extend", "swap", "delete", "delete the folder", "make unreadable"); how {
	case "flip":
		data[at] ^= 1 << w.IntN(8)
	case "cut":
		data = data[:at]
	case "zero":
		clear(data[at:min(at+1+w.IntN(512), len(data))])
	case "extend":
		data = append(data, data[at:]...)
	case "swap":
		noError(t, os.WriteFile(other, data, 0o600))
		data = []byte(files[other])
	}
	noError(t, os.WriteFile(path, data, 0o600))
	switch how {
	case "delete":
		noError(t, os.Remove(path))
	case "delete the folder":
		noError(t, os.RemoveAll(filepath.Dir(path)))
	case "make unreadable": // a folder opens, and then fails every read as a bad sector does
		if strings.Contains(path, "/shards/") {
			noError(t, errors.Join(os.Remove(path), os.Mkdir(path, 0o700)))
		}
	}
	after := filesOf(dir)
	for path := range files {
		if after[path] != files[path] {
			harmed = append(harmed, strings.TrimPrefix(filepath.Dir(path), dir+"/"))
		}
	}
	slices.Sort(harmed)
	return how, slices.Compact(harmed)
}

func TestDamageIsNamedAndConfined(t *testing.T) {
	const perWorld = 100
	var w *world
	for n := range *damages {
		if n%perWorld == 0 {
			w = newVariedWorld(t, *firstSeed+uint64(n))
			w.do(t, appending(w.lines("web", 20, 1)))
			noError(t, cache.Open(w.store.Disk(), w.store.Now).Set(t.Context(), "view", []byte("errors"), 0))
		}
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			dir := copyOfStore(t, w.dir)
			var harmed []string
			for harmed == nil {
				var how string
				how, harmed = w.harm(t, dir)
				t.Log(how, harmed)
			}
			damaged := filesOf(dir)
			atRisk := w.atRisk(t, harmed)
			w.readDamaged(t, dir, harmed, atRisk)
			if !maps.Equal(filesOf(dir), damaged) {
				t.Fatal("reading changed the files")
			}
			deleted := w.writeDamaged(t, dir, harmed, damaged)
			w.repairDamaged(t, dir, harmed, atRisk, deleted)
		})
	}
}

// atRisk returns the entries that some databases hold.
func (w *world) atRisk(t *testing.T, harmed []string) []logged {
	dir := copyOfStore(t, w.dir)
	for _, name := range harmed {
		if strings.HasPrefix(name, "shards/") {
			noError(t, os.RemoveAll(filepath.Join(dir, name)))
		}
	}
	left, _ := entriesOf(t, w.open(t, dir, 100), engine.Filter{})
	return notAmong(w.entries, left)
}

func isDamageError(err error) bool {
	named, ok := errors.AsType[*engine.DamageError](err)
	return ok && len(named.Shards) > 0
}

func (w *world) readDamaged(t *testing.T, dir string, harmed []string, atRisk []logged) {
	s, err := engine.Open(dir, engine.Options{Create: true})
	if slices.Contains(harmed, "registry") && errors.Is(err, engine.ErrRegistryDamaged) {
		return
	}
	noError(t, err)
	for _, f := range append(w.filters(3), engine.Filter{}) {
		want := w.matching(f)
		got, err := entriesOf(t, s, f)
		if missing := notAmong(want, got); err == nil && !slices.Equal(got, want) || err != nil && !isDamageError(err) ||
			len(got)+len(missing) != len(want) || len(notAmong(missing, atRisk)) > 0 {
			t.Fatalf("%+v: %v; %s", f, err, contents{entries: got}.differs(contents{entries: want}))
		}
		if count, err := s.Count(t.Context(), f); count != int64(len(want)) && !isDamageError(err) {
			t.Fatalf("%+v counts %d of %d; %v", f, count, len(want), err)
		}
		top, err := engine.Top(t.Context(), s, f, "user", 10)
		var total int64
		for _, user := range top {
			total += user.Count
		}
		if total != int64(len(want)) && !isDamageError(err) {
			t.Fatalf("%+v has users for %d of %d; %v", f, total, len(want), err)
		}
	}
	if receipts, err := s.Receipts(""); err == nil && len(receipts) != w.receipts {
		t.Fatalf("%d receipts of %d", len(receipts), w.receipts)
	}

	report, err := s.Check(t.Context(), "", nil)
	// Nothing names the cache, so one that is gone or is another sound table is only a miss.
	named := slices.DeleteFunc(slices.Clone(harmed), func(name string) bool { return name == "cache" })
	if err != nil || len(report.Damaged) < len(named) || len(report.Damaged) > len(harmed) {
		t.Fatalf("check says %+v, %v", report, err)
	}
	for _, l := range atRisk {
		if !slices.ContainsFunc(report.Damaged, func(d engine.Damage) bool {
			return strings.HasPrefix(d.Shard, l.instance+":") && d.From.UnixNano() <= l.Nanos && l.Nanos <= d.To.UnixNano()
		}) {
			t.Fatalf("check does not cover %v: %+v", l, report)
		}
	}
	if err := s.Backup(t.Context(), memoryDir(t), nil); err != nil && !isDamageError(err) {
		t.Fatal("backup: ", err)
	}
}

// writeDamaged compacts and deletes, and returns the entries whose delete was acknowledged.
func (w *world) writeDamaged(t *testing.T, dir string, harmed []string, damaged map[string]string) []logged {
	s, err := engine.Open(dir, engine.Options{})
	if err != nil || w.IntN(2) == 0 {
		return nil
	}
	s.Shrink(2)
	if _, err := s.Compact(t.Context(), nil); err != nil && !isDamageError(err) {
		t.Fatal("compact: ", err)
	}
	// A damaged shard may be merged only if all of its entries could still be verified.
	if after := filesOf(dir); slices.ContainsFunc(harmed, func(name string) bool {
		table := filepath.Join(dir, name, "000001.sst")
		return name != "registry" && after[table] != damaged[table]
	}) && len(harmed) == 1 {
		if got, err := entriesOf(t, s, engine.Filter{}); err != nil || !slices.Equal(got, w.entries) {
			t.Fatalf("compact took a damaged shard away, and left %d of %d entries; %v", len(got), len(w.entries), err)
		}
	}
	bob := engine.Filter{Users: []string{"bob"}}
	switch receipt, err := s.Delete(t.Context(), bob); {
	case err == nil:
		return w.matching(bob)
	case isDamageError(err) && receipt.Incomplete, strings.Contains(err.Error(), "ledger"):
		_, err = engine.Repair(t.Context(), dir, nil)
		noError(t, err)
		_, err = s.Delete(t.Context(), bob)
		noError(t, err)
		return w.matching(bob)
	default:
		t.Fatal("delete: ", err)
		return nil
	}
}

func (w *world) repairDamaged(t *testing.T, dir string, harmed []string, atRisk, deleted []logged) {
	report, err := engine.Repair(t.Context(), dir, nil)
	noError(t, err)
	wantNoLeftovers(t, dir)
	got, want := contentsOf(t, dir).entries, notAmong(w.entries, deleted)
	lost := notAmong(want, got)
	if len(got)+len(lost) != len(want) || len(notAmong(lost, atRisk)) > 0 {
		t.Fatal("after a repair: ", contents{entries: got}.differs(contents{entries: want}))
	}
	counted := deleted == nil && !slices.Contains(harmed, "registry") // else nothing says what the shard held
	if report.Entries != int64(len(got)) || counted && report.Lost != int64(len(lost)) {
		t.Fatalf("%d entries are left and %d lost, and the report says %+v", len(got), len(lost), report)
	}
}

func TestARepairLosesOnlyTheBlockThatIsDamaged(t *testing.T) {
	w := newWorld(t, *firstSeed, 100)
	w.do(t, importing("", "checkpoint", w.block(0), w.block(0), w.block(0)))
	tables, _ := filepath.Glob(w.dir + "/shards/*/*/*.sst")
	sound, err := os.ReadFile(tables[0])
	noError(t, err)
	outcomes := map[int64]bool{}
	for at := 0; at < len(sound); at += 37 {
		dir := copyOfStore(t, w.dir)
		flipped := slices.Clone(sound)
		flipped[at] ^= 1
		noError(t, os.WriteFile(dir+strings.TrimPrefix(tables[0], w.dir), flipped, 0o600))
		report, err := engine.Repair(t.Context(), dir, nil)
		noError(t, err)
		outcomes[report.Lost] = true
	}
	if want := map[int64]bool{0: true, 20: true}; !maps.Equal(outcomes, want) {
		t.Errorf("repairs lost %v entries", slices.Sorted(maps.Keys(outcomes)))
	}
}

func TestALostRegistryIsNeverAnEmptyStore(t *testing.T) {
	w := newWorld(t, *firstSeed, 2)
	w.do(t, importing("", "all of the file", w.lines("app", 30)), erasing("delete", erasure([]engine.Filter{{}}, nil)))
	noError(t, os.RemoveAll(w.dir+"/registry"))
	if _, err := engine.Open(w.dir, engine.Options{Create: true}); !errors.Is(err, engine.ErrRegistryDamaged) {
		t.Fatalf("got %v", err)
	}
	_, err := engine.Repair(t.Context(), w.dir, nil)
	noError(t, err)
	if got := contentsOf(t, w.dir); got.checkpoint != w.checkpoint || got.receipts != 1 {
		t.Errorf("another import would bring the deleted entries back: %+v", got)
	}
}

func TestAShardThatWasPutBackIsReportedAndNeitherAdoptedNorRemoved(t *testing.T) {
	w := newWorld(t, *firstSeed, 100)
	w.do(t, appending(w.lines("app", 30, 0)))
	old, ann := copyOfStore(t, w.dir), engine.Filter{Users: []string{"ann"}}
	w.do(t, erasing("delete", erasure([]engine.Filter{ann}, nil)))
	noError(t, os.CopyFS(w.dir+"/shards", os.DirFS(old+"/shards")))
	report, err := engine.Repair(t.Context(), w.dir, nil)
	if diff := contentsOf(t, w.dir).differs(w.contents); err != nil || len(report.Strays) != 1 || diff != "" {
		t.Fatalf("%+v, %v; %s", report, err, diff)
	}
	if _, err := w.store.Delete(t.Context(), ann); !isDamageError(err) || !strings.Contains(err.Error(), report.Strays[0]) {
		t.Errorf("a delete that leaves entries on disk says %v", err)
	}
}

func TestABackupIsOneMomentOfABusyStore(t *testing.T) {
	w := newVariedWorld(t, *firstSeed)
	noError(t, cache.Open(w.store.Disk(), w.store.Now).Set(t.Context(), "view", []byte("errors"), 0))
	moment, backup := w.contents, memoryDir(t)
	noError(t, w.store.Backup(t.Context(), backup, func(_, _ int64) { w.do(t, w.change(), compacting()) }))
	if diff := contentsOf(t, backup).differs(moment); diff != "" {
		t.Fatal(diff)
	}
	if view, _, err := cache.Open(w.open(t, backup, 1).Disk(), w.store.Now).Get("view"); string(view) != "errors" {
		t.Errorf("the saved view is %q, %v", view, err)
	}
	if err := w.store.Backup(t.Context(), w.dir+"/old/copy", nil); !errors.Is(err, engine.ErrInvalid) {
		t.Errorf("a backup into the store itself: %v", err)
	}
}
