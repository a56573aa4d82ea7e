package retention

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/cache"
	"github.com/shardlog/shardlog/engine/query"
)

// What the screen keeps in the store's cache, as far as an erasure must know it.
const (
	HistoryKeys = "screen/history/" // past queries
	ViewKeys    = "screen/view/"    // saved views

	// ViewSeparator joins the key=value parts of a view. Nothing in them is escaped, so that a purge sees an id as it is.
	ViewSeparator = "\x00"
)

// viewPart returns the value of one part of a saved view.
func viewPart(view []byte, key string) string {
	for part := range strings.SplitSeq(string(view), ViewSeparator) {
		if value, ok := strings.CutPrefix(part, key+"="); ok {
			return value
		}
	}
	return ""
}

// Traces is what an erasure's filter names, and so must leave the cache along with the entries.
type Traces struct {
	Users  []string // they leave every item
	values []string // of the query, which may well be addresses or names: they leave what was typed
}

// TracesOf returns the traces of erasing the matches of f.
func TracesOf(f engine.Filter) Traces {
	tree, err := query.Parse(f.Query)
	if err != nil {
		return Traces{Users: f.Users}
	}
	named, _ := tree.NamedUsers()
	return Traces{Users: slices.Concat(f.Users, named), values: append(tree.Values(), f.Query)}
}

// In reports whether an item of the cache holds one of the traces.
func (t Traces) In(key string, value []byte) bool {
	var typed string
	switch {
	case strings.HasPrefix(key, HistoryKeys):
		typed = string(value)
	case strings.HasPrefix(key, ViewKeys):
		typed = viewPart(value, "name") + ViewSeparator + viewPart(value, "query")
	}
	return Names(string(value), t.Users) || Names(typed, t.values)
}

// Names reports whether a typed text has one of the terms: as a whole word as a delete goes, but in any letter case as a search does.
func Names(text string, terms []string) bool {
	lower := strings.ToLower(text)
	return slices.ContainsFunc(terms, func(term string) bool {
		term = strings.ToLower(term)
		quoted := strconv.Quote(term) // as a query spells it
		return query.HasWord(lower, term) || query.HasWord(lower, quoted[1:len(quoted)-1])
	})
}

// viewNotes names the saved views that erasing the matches of f would discard.
func viewNotes(store *engine.Store, f engine.Filter) []string {
	views, _ := cache.Open(store.Disk(), store.Now).List(ViewKeys) // the purge deals with a cache that cannot be read
	traces := TracesOf(f)
	var names []string
	for _, view := range views {
		if traces.In(view.Key, view.Value) {
			names = append(names, strconv.Quote(viewPart(view.Value, "name")))
		}
	}
	if len(names) == 0 {
		return nil
	}
	slices.Sort(names)
	return []string{"Saved views that name what is erased, and go with it: " + strings.Join(names, ", ") + "."}
}

func forgetInHistory(ctx context.Context, store *engine.Store, f engine.Filter) error {
	if len(f.Users) == 0 && f.Query == "" {
		return nil
	}
	return cache.Open(store.Disk(), store.Now).Purge(ctx, TracesOf(f).In)
}
