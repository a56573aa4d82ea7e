package cache_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/shardlog/shardlog/engine/cache"
	"github.com/shardlog/shardlog/engine/internal/kv"
)

func must(t interface{ Fatal(...any) }, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

func openDisk(t *testing.T, dir string) *kv.Disk {
	disk, err := kv.OpenDisk(dir)
	must(t, err)
	return disk
}

func onDisk(t *testing.T, dir, text string) (found bool) {
	must(t, filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		found = found || bytes.Contains(data, []byte(text))
		return err
	}))
	return found
}

func TestAgreesWithAMap(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		ctx, now := t.Context(), time.Unix(1_800_000_000, 0).UTC()
		c := cache.Open(openDisk(t, t.TempDir()), func() time.Time { return now })
		model, keys := map[string]cache.Item{}, rapid.StringMatching("[ab]{1,2}")
		for range 6 {
			key := keys.Draw(rt, "key")
			switch rapid.IntRange(0, 4).Draw(rt, "step") {
			case 0, 1:
				item := cache.Item{Key: key, Value: []byte(rapid.String().Draw(rt, "value"))}
				ttl := time.Duration(rapid.IntRange(0, 2).Draw(rt, "ttl"))
				if ttl != 0 {
					item.Expires = now.Add(ttl)
				}
				model[key] = item
				must(rt, c.Set(ctx, key, item.Value, ttl))
			case 2:
				other := keys.Draw(rt, "other")
				maps.DeleteFunc(model, func(k string, _ cache.Item) bool { return k == key || k == other })
				must(rt, c.Invalidate(ctx, key, other))
			case 3:
				maps.DeleteFunc(model, func(k string, _ cache.Item) bool { return strings.HasPrefix(k, key) })
				must(rt, c.InvalidatePrefix(ctx, key))
			case 4:
				now = now.Add(1)
				maps.DeleteFunc(model, func(_ string, item cache.Item) bool { return item.Expires.Equal(now) })
			}

			var want []cache.Item
			for _, k := range slices.Sorted(maps.Keys(model)) {
				want = append(want, model[k])
			}
			if got, err := c.List(""); err != nil || fmt.Sprint(got) != fmt.Sprint(want) {
				rt.Fatalf("List = %v, %v; want %v", got, err, want)
			}
			item, present := model[key]
			if value, found, err := c.Get(key); err != nil || found != present || !bytes.Equal(value, item.Value) {
				rt.Fatalf("Get(%q) = %q, %v, %v; want %v", key, value, found, err, item)
			}
		}
	})
}

func TestCreatesNothingUntilSet(t *testing.T) {
	dir := t.TempDir()
	c := cache.Open(openDisk(t, dir), time.Now)
	_, _, err := c.Get("k")
	must(t, errors.Join(err, c.Invalidate(t.Context(), "k"), c.InvalidatePrefix(t.Context(), "")))
	if files, _ := os.ReadDir(dir); len(files) > 0 {
		t.Errorf("created %v", files)
	}
}

func TestWritersLoseNothingAndInvalidationIsAtomic(t *testing.T) {
	const writers, keys = 4, 8
	dir := t.TempDir()
	var wg sync.WaitGroup
	for w := range writers {
		c := cache.Open(openDisk(t, dir), time.Now)
		wg.Go(func() {
			for k := range keys {
				if err := c.Set(t.Context(), fmt.Sprintf("k:%d:%d", w, k), nil, 0); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()

	c := cache.Open(openDisk(t, dir), time.Now)
	if items, err := c.List("k:"); len(items) != writers*keys {
		t.Fatalf("%d items, %v; want %d", len(items), err, writers*keys)
	}
	defer wg.Wait()
	wg.Go(func() {
		if err := c.InvalidatePrefix(t.Context(), "k:"); err != nil {
			t.Error(err)
		}
	})
	for !t.Failed() {
		items, err := c.List("k:")
		if must(t, err); len(items) == 0 {
			break
		} else if len(items) != writers*keys {
			t.Fatalf("saw %d items half-way through", len(items))
		}
	}
}

func TestPurgeLeavesNoTrace(t *testing.T) {
	const secret = "user:u_4711"
	hidingPlaces := map[string]func(*testing.T, *cache.Cache, *kv.Disk){
		"a live item": func(t *testing.T, c *cache.Cache, _ *kv.Disk) {
			must(t, c.Set(t.Context(), "history:1", []byte(secret), 0))
		},
		"an expired item": func(t *testing.T, c *cache.Cache, _ *kv.Disk) {
			must(t, c.Set(t.Context(), "history:1", []byte(secret), -time.Second))
		},
		"an interrupted write": func(t *testing.T, c *cache.Cache, disk *kv.Disk) {
			disk.Intercept = func(op kv.Op, _ string) error {
				if op == kv.OpRename || op == kv.OpRemove {
					return errors.New("killed")
				}
				return nil
			}
			if c.Set(t.Context(), "history:1", []byte(secret), 0) == nil {
				t.Fatal("the write was not interrupted")
			}
			disk.Intercept = nil
		},
	}
	for name, hide := range hidingPlaces {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			disk := openDisk(t, dir)
			c := cache.Open(disk, time.Now)
			must(t, c.Set(t.Context(), "view:errors", []byte("level:error"), 0))
			if hide(t, c, disk); !onDisk(t, dir, secret) {
				t.Fatal("the search does not see the value before the purge")
			}
			must(t, c.Purge(t.Context(), func(_ string, value []byte) bool { return string(value) == secret }))
			if onDisk(t, dir, secret) {
				t.Error("the value is still on disk")
			}
			if _, found, err := c.Get("view:errors"); !found {
				t.Errorf("another item was lost: %v", err)
			}
		})
	}
}

func TestDamageIsReportedAndAWriteMendsIt(t *testing.T) {
	disk := openDisk(t, t.TempDir())
	c := cache.Open(disk, time.Now)
	must(t, c.Set(t.Context(), "old", []byte("value"), 0))
	must(t, os.Truncate(disk.Path("cache/000001.sst"), 30))
	if _, _, err := c.Get("old"); !errors.Is(err, kv.ErrDamaged) {
		t.Errorf("Get = %v, want damage", err)
	}
	must(t, c.Set(t.Context(), "new", []byte("value"), 0))
	if items, err := c.List(""); err != nil || len(items) != 1 {
		t.Errorf("List = %v, %v; want the new item", items, err)
	}
}
