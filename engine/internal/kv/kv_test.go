package kv_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/shardlog/shardlog/engine/internal/kv"
)

func newDisk(t *testing.T) *kv.Disk {
	t.Helper()
	disk, err := kv.OpenDisk(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return disk
}

func TestTableAgreesWithAMap(t *testing.T) {
	disk := newDisk(t)
	keys := rapid.StringMatching(`[ab:]{1,6}`)
	rapid.Check(t, func(t *rapid.T) {
		sizes := rapid.MapOfN(keys, rapid.SampledFrom([]int{0, 1, 900, 4095, 4096, 9000}), 1, 30).Draw(t, "sizes")
		valueOf := func(key string) []byte { return bytes.Repeat([]byte(key), sizes[key])[:sizes[key]] }
		var pairs []kv.Pair
		for key := range sizes {
			pairs = append(pairs, kv.Pair{Key: key, Value: valueOf(key)})
		}
		if err := disk.Replace("db", pairs); err != nil {
			t.Fatal(err)
		}
		table, err := disk.Open("db")
		if err != nil {
			t.Fatal(err)
		}
		defer table.Close()

		for key, size := range sizes {
			if got, err := table.Get(key); err != nil || got == nil || !bytes.Equal(got, valueOf(key)) {
				t.Fatalf("Get(%q) gave %d bytes, %v", key, len(got), err)
			}
			section, err := table.Section(key, int64(size))
			if err != nil {
				t.Fatal(err)
			}
			if got, _ := io.ReadAll(io.NewSectionReader(section, 0, int64(size))); !bytes.Equal(got, valueOf(key)) {
				t.Fatalf("Section(%q) differs", key)
			}
		}
		prefix := keys.Draw(t, "prefix")
		want := slices.DeleteFunc(slices.Sorted(maps.Keys(sizes)), func(key string) bool { return !strings.HasPrefix(key, prefix) })
		var got []string
		err = table.Scan(prefix, func(key string, _ []byte) bool { got = append(got, key); return true })
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("Scan(%q) = %q, %v; want %q", prefix, got, err, want)
		}
	})
}

func TestEveryFlippedBitAndEveryCutIsNoticed(t *testing.T) {
	disk := newDisk(t)
	if _, err := disk.Create("db", []kv.Pair{{Key: "a", Value: []byte("one")}, {Key: "b", Value: []byte("two")}}); err != nil {
		t.Fatal(err)
	}
	path := disk.Path("db/000001.sst")
	sound, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	check := func(what string, data []byte) {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		table, err := disk.Open("db")
		if err == nil {
			err = table.Scan("", func(string, []byte) bool { return true })
			table.Close()
		}
		if !errors.Is(err, kv.ErrDamaged) {
			t.Errorf("%s: got %v, want damage", what, err)
		}
	}
	for i := range sound {
		check(fmt.Sprint("cut at ", i), sound[:i])
		for bit := range 8 {
			flipped := bytes.Clone(sound)
			flipped[i] ^= 1 << bit
			check(fmt.Sprint("flip in byte ", i), flipped)
		}
	}
}

func TestABusyLockNamesItsHolder(t *testing.T) {
	disk := newDisk(t)
	unlock, err := disk.Lock(context.Background(), "commit", 0)
	if err != nil {
		t.Fatal(err)
	}
	_, err = disk.Lock(context.Background(), "commit", time.Millisecond)
	if !errors.Is(err, kv.ErrBusy) || !strings.Contains(err.Error(), fmt.Sprint("process ", os.Getpid())) {
		t.Fatalf("got %v", err)
	}
	unlock()
	if unlock, err = disk.Lock(context.Background(), "commit", 0); err != nil {
		t.Fatal(err)
	}
	unlock()
}

func TestSweepRemovesOnlyWhatIsStagedAndUncommitted(t *testing.T) {
	disk := newDisk(t)
	for _, name := range []string{"abandoned", "building", "committed", "dropped", "spared", "stray"} {
		if _, err := disk.Create("shards/"+name, []kv.Pair{{Key: "k"}}); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"abandoned", "building", "committed"} {
		claim, err := disk.Claim("shards/" + name)
		if err != nil {
			t.Fatal(err)
		}
		defer claim.Release()
		if name != "building" {
			claim.Release()
		}
	}
	if err := disk.Intend(nil, []string{"shards/dropped", "shards/spared"}); err != nil {
		t.Fatal(err)
	}
	err := disk.Sweep(func(name string) (bool, error) { return name == "shards/committed" || name == "shards/spared", nil })
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := disk.List("shards"); !slices.Equal(got, []string{"building", "committed", "spared", "stray"}) {
		t.Errorf("left %q", got)
	}
}
