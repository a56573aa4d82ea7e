package erase

import (
	"context"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/cache"
	"github.com/shardlog/shardlog/engine/internal/mention"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/saved"
)

// Traces is what a change names, and so must leave a cache along with the entries.
// A purge had better take too much, so a doubtful mention counts too.
type Traces struct {
	people mention.Set // they leave every item
	typed  mention.Set // the values of a query, which may well be addresses or names: they leave what was typed
}

// Traces returns the traces of the change.
func (c *Change) Traces() *Traces {
	t := new(Traces)
	for _, id := range c.UserIDs() {
		t.people.AddWord(id)
	}
	for _, p := range c.People {
		t.people.Add(mention.Person{ID: p.ID, Linked: p.Linked})
	}
	for _, secret := range c.Secrets {
		t.people.AddSecret(secret)
	}
	for _, stone := range c.Replay {
		t.people.AddHashed(stone.Key, stone.Person)
	}
	if c.Action == ActionRetention {
		return t // a rule's query is stored in any case
	}
	for _, f := range slices.Concat(c.Delete, c.Anonymize, []query.Filter{c.Within}) {
		if tree, err := query.Parse(f.Query); err == nil && f.Query != "" {
			for _, value := range append(tree.Values(), f.Query) {
				t.typed.AddWord(value)
			}
		}
	}
	return t
}

// Empty reports that there is nothing to purge.
func (t *Traces) Empty() bool { return t.people.Len()+t.typed.Len() == 0 }

// Names reports whether a text names one of the people or secrets.
func (t *Traces) Names(text string) bool { return names(&t.people, text) }

// In reports whether an item of a cache holds one of the traces.
func (t *Traces) In(key string, value []byte) bool {
	var typed string
	switch {
	case strings.HasPrefix(key, saved.HistoryKeys):
		typed = string(value)
	case strings.HasPrefix(key, saved.ViewKeys):
		view := saved.DecodeView(value)
		typed = view.Name + "\n" + view.Query
	case t.Names(key): // the screen's own keys are hashes
		return true
	}
	return t.Names(string(value)) || names(&t.typed, typed)
}

func names(set *mention.Set, text string) bool { return len(set.Finder().Text([]byte(text))) > 0 }

func (s Eraser) purgeCache(ctx context.Context, c *Change) error {
	traces := c.Traces()
	if traces.Empty() {
		return nil
	}
	return cache.Open(s.WritingDisk(), s.Now).Purge(ctx, traces.In)
}

// viewsOf names the saved views that a change would discard.
func (s Eraser) viewsOf(c *Change) (names []string) {
	views, _ := cache.Open(s.Disk, s.Now).List(saved.ViewKeys) // the purge deals with a cache that cannot be read
	if len(views) == 0 {
		return nil
	}
	traces := c.Traces()
	for _, view := range views {
		if traces.In(view.Key, view.Value) {
			names = append(names, saved.DecodeView(view.Value).Name)
		}
	}
	slices.Sort(names)
	return names
}
