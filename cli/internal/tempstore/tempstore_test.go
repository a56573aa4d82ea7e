package tempstore

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func open(t *testing.T) *Store {
	t.Helper()
	store, err := Open()
	if err != nil {
		t.Fatal(err)
	}
	return store
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestTheNextStoreRemovesOnlyWhatWasAbandoned(t *testing.T) {
	temp, elsewhere := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temp)
	link := filepath.Join(temp, prefix+"link")
	if err := os.Symlink(elsewhere, link); err != nil {
		t.Fatal(err)
	}
	inUse, abandoned := open(t), open(t)
	abandoned.folder.Close() // as the kernel does after a kill

	next := open(t)
	if exists(abandoned.Dir()) || !exists(inUse.Dir()) || !exists(link) {
		t.Errorf("left: abandoned %v, in use %v, a link %v", exists(abandoned.Dir()), exists(inUse.Dir()), exists(link))
	}
	if err := next.Remove(); err != nil || exists(next.folder.Name()) {
		t.Errorf("the store is still there (%v)", err)
	}
}

func TestStoresOpenedAtOnceSpareEachOther(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	var group sync.WaitGroup
	for range 16 {
		group.Go(func() {
			store, err := Open()
			if err != nil {
				t.Error(err)
				return
			}
			if _, err := store.State(t.Context()); err != nil {
				t.Error(err)
			}
			if err := store.Remove(); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}
