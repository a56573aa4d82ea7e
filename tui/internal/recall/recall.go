// Package recall keeps what the screen remembers between runs: past queries, saved
// views and marks. They live in a cache, one plain item each, where an erasure finds
// those that name its user. Without write access they last until the screen closes.
package recall

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/cache"
	"github.com/shardlog/shardlog/engine/saved"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

const (
	historyKeys = saved.HistoryKeys
	viewKeys    = saved.ViewKeys
	markKeys    = "screen/mark/"

	historyLength = 200
	lifetime      = 90 * 24 * time.Hour // of history and marks; views stay
	writeTimeout  = 2 * time.Second
)

// Shared is where the queries and views of stores that cannot keep them go.
// It lies outside every store, so each erasure must reach it too.
type Shared struct {
	// Open returns the cache, or nil if there is none. It runs off the update loop.
	Open func(create bool) (*cache.Cache, error)
	// Receipts lists the erasures of a user from the usual store, whose id must not return with a query.
	Receipts func(user string) ([]engine.Receipt, error)
	// Tombstones are those of the usual store, which know its erased people by their other identifiers too.
	Tombstones func(context.Context) ([]engine.Tombstone, error)
}

// Memory is a copy of the cache, which it changes at once and writes through in the background.
type Memory struct {
	env      pane.Env
	shared   Shared
	borrowed bool // the cache is the shared one, in which marks would mean nothing
	items    map[string]cache.Item

	durable    bool // writes reach the cache
	erased     []*engine.Traces
	generation uint64
	loaded     bool
	edits      int
	turn       chan struct{} // closed when the last read or write has ended
}

// New returns the memory of a store, which is empty until Sync has read it.
func New(env pane.Env, shared Shared) *Memory {
	m := &Memory{env: env, shared: shared, items: map[string]cache.Item{}, turn: make(chan struct{})}
	_, keeps := env.Source.(engine.ViewKeeper)
	m.borrowed = env.Temporary || !keeps
	m.durable = env.Writable() || m.borrowed
	close(m.turn)
	return m
}

// Lasts reports whether a view that is saved will outlive the screen.
func (m *Memory) Lasts() bool { return m.durable && (!m.borrowed || m.shared.Open != nil) }

// KeepsMarks reports whether marks will outlive the screen.
func (m *Memory) KeepsMarks() bool { return m.durable && !m.borrowed }

// open returns the cache, or nil if there is none.
func (m *Memory) open(create bool) (*cache.Cache, error) {
	if m.borrowed {
		return m.shared.open(create)
	}
	return m.env.Source.(engine.ViewKeeper).Cache(), nil
}

func (s Shared) open(create bool) (*cache.Cache, error) {
	if s.Open == nil {
		return nil, nil
	}
	return s.Open(create)
}

// Sync reads the cache, and a store's own again after each commit, which may be another process's delete.
func (m *Memory) Sync() {
	generation, mirrors := m.env.State().Generation, m.durable && !m.borrowed
	if m.loaded && (generation == m.generation || !mirrors) {
		return
	}
	m.loaded, m.generation = true, generation
	edits := m.edits
	m.inTurn(func(context.Context) pane.Reply {
		var items []cache.Item
		c, err := m.open(false)
		if c != nil {
			items, err = c.List("screen/")
		}
		return func() {
			switch {
			case err != nil:
				m.env.Fail(err)
			case edits != m.edits && m.durable:
				m.loaded = false // what was read lacks the edit
			default:
				if mirrors {
					clear(m.items)
				}
				for _, item := range items {
					m.items[item.Key] = item
				}
			}
		}
	})
}

// inTurn runs work after all earlier work, so that a purge cannot be overtaken by a write.
func (m *Memory) inTurn(work func(context.Context) pane.Reply) {
	previous, turn := m.turn, make(chan struct{})
	m.turn = turn
	m.env.Runner.Go(func(ctx context.Context) pane.Reply {
		defer close(turn)
		<-previous
		return work(ctx)
	})
}

// write changes the items under a key or a prefix in the cache, even if the user quits in the same instant.
func (m *Memory) write(key string, change func(context.Context, *cache.Cache) error) {
	m.edits++
	if !m.durable || m.borrowed && strings.HasPrefix(key, markKeys) {
		return
	}
	m.inTurn(func(ctx context.Context) pane.Reply {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
		defer cancel()
		c, err := m.open(true)
		if c != nil {
			err = change(ctx, c)
		}
		return func() {
			if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
				m.durable = false // a reader needs no write access
			} else if err != nil {
				m.env.Fail(fmt.Errorf("the history, views and marks were not saved: %w", err))
			}
		}
	})
}

// set stores an item, unless it names something that was erased.
func (m *Memory) set(key, value string, ttl time.Duration) bool {
	if m.barred(key, value) {
		return false
	}
	item := cache.Item{Key: key, Value: []byte(value)}
	if ttl > 0 {
		item.Expires = m.env.Now().Add(ttl)
	}
	m.items[key] = item
	m.write(key, func(ctx context.Context, c *cache.Cache) error {
		if erased, err := m.namesErasedUser(ctx, value); erased || err != nil {
			return err
		}
		return c.Set(ctx, key, item.Value, ttl)
	})
	return true
}

func (m *Memory) remove(key string) {
	delete(m.items, key)
	m.write(key, func(ctx context.Context, c *cache.Cache) error { return c.Invalidate(ctx, key) })
}

func (m *Memory) under(prefix string) []cache.Item {
	var items []cache.Item
	for _, key := range slices.Sorted(maps.Keys(m.items)) {
		if strings.HasPrefix(key, prefix) {
			items = append(items, m.items[key])
		}
	}
	return items
}

// keyOf gives equal texts one key, and keeps the text itself out of it.
func keyOf(prefix, text string) string {
	return prefix + strconv.FormatUint(xxhash.Sum64String(text), 16)
}

// History returns past queries, the latest first.
func (m *Memory) History() []string {
	items := m.under(historyKeys)
	slices.SortStableFunc(items, func(a, b cache.Item) int { return b.Expires.Compare(a.Expires) })
	queries := make([]string, len(items))
	for i, item := range items {
		queries[i] = string(item.Value)
	}
	return queries
}

// Remember adds a query to the history.
func (m *Memory) Remember(text string) {
	if text == "" || !m.set(keyOf(historyKeys, text), text, lifetime) {
		return
	}
	if history := m.History(); len(history) > historyLength {
		m.remove(keyOf(historyKeys, history[historyLength]))
	}
}

// ClearHistory forgets every past query.
func (m *Memory) ClearHistory() {
	maps.DeleteFunc(m.items, func(key string, _ cache.Item) bool { return strings.HasPrefix(key, historyKeys) })
	m.write(historyKeys, func(ctx context.Context, c *cache.Cache) error { return c.InvalidatePrefix(ctx, historyKeys) })
}
