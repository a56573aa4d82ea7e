// Package cache keeps keyed values with expiry inside a store, such as the screen's history and saved views.
//
// It is strongly consistent between processes: nothing is held in memory, so a read sees every
// write that has returned. Each write replaces the whole database, which makes it atomic and leaves
// no old value on disk, and also means that the cache suits thousands of small values, not millions.
package cache

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/wire"
)

const database = "cache"

// Cache is safe for concurrent use.
type Cache struct {
	disk *kv.Disk
	now  func() time.Time
}

// Item is a key and its value.
type Item struct {
	Key     string
	Value   []byte
	Expires time.Time // zero: never
}

// Open returns a store's cache. It creates nothing until a value is set.
func Open(disk *kv.Disk, now func() time.Time) *Cache { return &Cache{disk: disk, now: now} }

// Get returns a key's value, and whether it has one.
func (c *Cache) Get(key string) ([]byte, bool, error) {
	items, err := c.List(key)
	if len(items) == 0 || items[0].Key != key {
		return nil, false, err
	}
	return items[0].Value, true, nil
}

// List returns the items whose keys have a prefix, in the order of their keys.
func (c *Cache) List(prefix string) ([]Item, error) {
	items, err := c.read(prefix)
	if err != nil {
		return nil, fmt.Errorf("the store's cache: %w", err)
	}
	return items, nil
}

// Set gives a key a value that lasts for ttl, or with 0 for ever.
func (c *Cache) Set(ctx context.Context, key string, value []byte, ttl time.Duration) error {
	item := Item{Key: key, Value: value}
	if ttl != 0 {
		item.Expires = c.now().Add(ttl)
	}
	return c.update(ctx, func(items []Item) []Item {
		return append(slices.DeleteFunc(items, func(old Item) bool { return old.Key == key }), item)
	})
}

// Invalidate removes the keys, all at one instant.
func (c *Cache) Invalidate(ctx context.Context, keys ...string) error {
	return c.Purge(ctx, func(key string, _ []byte) bool { return slices.Contains(keys, key) })
}

// InvalidatePrefix removes every key with the prefix, all at one instant.
func (c *Cache) InvalidatePrefix(ctx context.Context, prefix string) error {
	return c.Purge(ctx, func(key string, _ []byte) bool { return strings.HasPrefix(key, prefix) })
}

// Purge removes the items that match, all at one instant. Afterwards no file holds them,
// nor any expired item, nor what an interrupted write left behind.
func (c *Cache) Purge(ctx context.Context, match func(key string, value []byte) bool) error {
	if files, err := c.disk.List(database); len(files) == 0 {
		return err
	}
	return c.update(ctx, func(items []Item) []Item {
		return slices.DeleteFunc(items, func(item Item) bool { return match(item.Key, item.Value) })
	})
}

// update replaces the database under its lock. A damaged one is replaced too, since a purge cannot see into it.
func (c *Cache) update(ctx context.Context, change func([]Item) []Item) error {
	unlock, err := c.disk.Lock(ctx, database, kv.LockWait)
	if err != nil {
		return err
	}
	defer unlock()

	items, err := c.read("")
	if err != nil && !errors.Is(err, kv.ErrDamaged) {
		return err
	}
	if items = change(items); len(items) == 0 {
		return c.disk.Remove(database)
	}
	pairs := make([]kv.Pair, len(items))
	for i, item := range items {
		pairs[i] = item.encode()
	}
	return c.disk.Replace(database, pairs)
}

// read returns the live items with a prefix; after damage, those that come before it.
func (c *Cache) read(prefix string) ([]Item, error) {
	table, err := c.disk.Open(database)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer table.Close()

	var items []Item
	now := c.now()
	err = table.Scan(prefix, func(key string, stored []byte) bool {
		if item := decode(key, stored); item.Expires.IsZero() || now.Before(item.Expires) {
			items = append(items, item)
		}
		return true
	})
	return items, err
}

// encode puts the expiry before the value: whether there is one, and if so its seconds and nanoseconds.
func (item Item) encode() kv.Pair {
	var w wire.Writer
	if w.Bool(!item.Expires.IsZero()); !item.Expires.IsZero() {
		w.Int(item.Expires.Unix())
		w.Int(int64(item.Expires.Nanosecond()))
	}
	return kv.Pair{Key: item.Key, Value: append(w, item.Value...)}
}

func decode(key string, stored []byte) Item {
	item, r := Item{Key: key}, wire.NewReader(stored)
	if r.Bool() {
		item.Expires = time.Unix(r.Int(), r.Int()).UTC()
	}
	item.Value = r.Rest()
	return item
}
