package engine_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dgraph-io/badger/v4"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/internal/kv"
)

func createStore(t *testing.T, dir string, now *time.Time) *engine.Store {
	t.Helper()
	s, err := engine.Open(dir, engine.Options{Create: true, Now: func() time.Time { return *now }})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// appendAnn adds n entries of one user, all at the start of 2026.
func appendAnn(t *testing.T, s *engine.Store, n int) {
	t.Helper()
	if err := s.Append(t.Context(), "app", slices.Repeat([][]byte{[]byte(`{"time":"2026-01-01T00:00:00Z","user":"ann"}`)}, n)...); err != nil {
		t.Fatal(err)
	}
}

func onlyRegistry(t *testing.T, s *engine.Store) engine.Registry {
	t.Helper()
	registries, err := s.Registries()
	if err != nil || len(registries) != 1 {
		t.Fatalf("got %v, %v", registries, err)
	}
	return registries[0]
}

func stockKeys(t *testing.T, dir string) (keys []string) {
	t.Helper()
	db, err := badger.Open(badger.DefaultOptions(dir).WithLogger(nil).WithMemTableSize(8 << 20).WithValueLogFileSize(1 << 20))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	err = db.View(func(txn *badger.Txn) error {
		it := txn.NewIterator(badger.DefaultIteratorOptions)
		defer it.Close()
		for it.Rewind(); it.Valid(); it.Next() {
			keys = append(keys, string(it.Item().Key()))
			if _, err := txn.Get(it.Item().Key()); err != nil {
				return err
			}
		}
		return nil
	})
	if err = errors.Join(err, db.VerifyChecksum()); err != nil {
		t.Fatal(err)
	}
	return keys
}

func TestStockBadgerOpensARegistryAndBothKindsOfShard(t *testing.T) {
	s := createStore(t, t.TempDir(), &newYear)
	appendAnn(t, s, 1000)
	appendAnn(t, s, 1)
	r := onlyRegistry(t, s)
	check := func(dir string, want ...string) {
		t.Helper()
		if got := stockKeys(t, filepath.Join(s.Dir(), dir)); !slices.EqualFunc(got, want, strings.HasPrefix) {
			t.Errorf("%s has keys %q, want %q", dir, got, want)
		}
	}
	check("registry", "format", "numbering", "registry:app:2026-01", "state")
	check("shards/2026-01/"+r.Shards[0].ID, "block:000", "meta", "users:")
	const place = "1767225600000000000:00000000000000001001"
	check("shards/2026-01/"+r.ActiveShardID, "log:"+place, "meta", "user:3:ann:"+place)
}

func TestTheActiveShardIsSealedPastACountASizeOrAnAge(t *testing.T) {
	for name, outgrow := range map[string]func(*testing.T, *engine.Store, *time.Time){
		"count": func(t *testing.T, s *engine.Store, _ *time.Time) {
			for range 4 {
				appendAnn(t, s, 511)
			}
		},
		"size": func(t *testing.T, s *engine.Store, _ *time.Time) {
			for range 5 {
				line := fmt.Appendf(nil, `{"time":"2026-01-01T00:00:00Z","pad":%q}`, strings.Repeat("x", 220<<10))
				if err := s.Append(t.Context(), "app", line); err != nil {
					t.Fatal(err)
				}
			}
		},
		"age": func(t *testing.T, s *engine.Store, now *time.Time) {
			*now = now.Add(time.Hour)
			appendAnn(t, s, 1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			now := newYear
			s := createStore(t, t.TempDir(), &now)
			appendAnn(t, s, 1)
			first := onlyRegistry(t, s).ActiveShardID
			for range 40 {
				appendAnn(t, s, 1)
			}
			parts, _ := os.ReadDir(filepath.Join(s.Dir(), "shards/2026-01"))
			if r := onlyRegistry(t, s); r.ActiveShardID != first || len(r.Shards) != 1 || r.Shards[0].Count != 41 || len(parts) > 16 {
				t.Fatalf("before the threshold: %+v in %d parts", r, len(parts))
			}
			outgrow(t, s, &now)
			if r := onlyRegistry(t, s); r.ActiveShardID != "" || len(r.Shards) != 1 || r.Shards[0].Status != "sealed" {
				t.Fatalf("past the threshold: %+v", r)
			}
		})
	}
}

func TestSmallShardsAreMerged(t *testing.T) {
	s := createStore(t, t.TempDir(), &newYear)
	for range 30 {
		appendAnn(t, s, 600)
	}
	state, err := s.State(t.Context())
	if shards := onlyRegistry(t, s).Shards; err != nil || len(shards) > 5 || state.Count != 18_000 {
		t.Fatalf("%d entries in %d shards, %v", state.Count, len(shards), err)
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	s := createStore(t, t.TempDir(), &newYear)
	if err := s.Disk().Replace("registry", []kv.Pair{{Key: "format", Value: []byte("3")}}); err != nil {
		t.Fatal(err)
	}
	_, openErr := engine.Open(s.Dir(), engine.Options{Create: true})
	_, repairErr := engine.Repair(t.Context(), s.Dir(), nil)
	for _, err := range []error{openErr, repairErr} {
		if err == nil || !strings.Contains(err.Error(), "version 3, and this shardlog reads up to 2; upgrade") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAStoreIsPrivateUntilItIsOpenedToAGroup(t *testing.T) {
	s := createStore(t, t.TempDir(), &newYear)
	each := func(visit func(path string, mode fs.FileMode)) {
		t.Helper()
		err := filepath.Walk(s.Dir(), func(path string, info fs.FileInfo, err error) error {
			if err == nil {
				visit(path, info.Mode())
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	changeAndExpect := func(dirMode fs.FileMode) {
		t.Helper()
		appendAnn(t, s, 1000)
		if _, err := s.Delete(t.Context(), engine.Filter{MaxID: 5, Users: []string{"ann"}}); err != nil {
			t.Fatal(err)
		}
		each(func(path string, mode fs.FileMode) {
			if mode.IsDir() && mode.Perm() != dirMode || !mode.IsDir() && mode.Perm() != dirMode&0o666 {
				t.Errorf("%s has mode %v", path, mode)
			}
		})
	}
	changeAndExpect(0o700)
	each(func(path string, mode fs.FileMode) {
		if err := os.Chmod(path, mode|(mode&0o500)>>3); err != nil { // chmod -R g+rX
			t.Fatal(err)
		}
	})
	changeAndExpect(0o750)
}

func TestBadWritesAreRefusedWhole(t *testing.T) {
	s := createStore(t, t.TempDir(), &newYear)
	for name, err := range map[string]error{
		"newline":  s.Append(t.Context(), "", []byte("fine"), []byte("two\nlines")),
		"depth":    s.Append(t.Context(), "", []byte("fine"), []byte(strings.Repeat(`{"a":`, 100_000))),
		"instance": s.Append(t.Context(), "a:b", []byte("fine")),
	} {
		if !errors.Is(err, engine.ErrInvalid) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if state, err := s.State(t.Context()); err != nil || state.Count != 0 {
		t.Errorf("%d entries were stored, %v", state.Count, err)
	}
}

func TestCheckpointsMoveOnlyFromWhereTheyWereAndSurviveTheLedger(t *testing.T) {
	s := createStore(t, t.TempDir(), &newYear)
	w, err := s.NewWriter("app")
	if err != nil {
		t.Fatal(err)
	}
	var many []engine.CheckpointChange
	for i := range 2000 {
		many = append(many, engine.CheckpointChange{Key: fmt.Sprint("file", i), New: []byte("old")})
	}
	if err := w.Commit(t.Context(), many...); err != nil {
		t.Fatal(err)
	}
	if err := w.Commit(t.Context(), engine.CheckpointChange{Key: "file1", New: []byte("new")}); !errors.Is(err, engine.ErrConflict) {
		t.Fatalf("got %v, want a conflict", err)
	}
	if err := w.Commit(t.Context(), engine.CheckpointChange{Key: "file1", Old: []byte("old"), New: []byte("new")}); err != nil {
		t.Fatal(err)
	}
	checkpoints, err := s.Checkpoints("app")
	if err != nil || len(checkpoints) != 2000 || string(checkpoints["file1"]) != "new" || string(checkpoints["file10"]) != "old" {
		t.Fatalf("%d checkpoints, %q, %q, %v", len(checkpoints), checkpoints["file1"], checkpoints["file10"], err)
	}
	if info, err := os.Stat(filepath.Join(s.Dir(), "registry/000001.sst")); err != nil || info.Size() > 1000 {
		t.Errorf("dormant checkpoints stayed in the registry: %d bytes, %v", info.Size(), err)
	}
}
