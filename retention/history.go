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

// HistoryKeys is the prefix under which the screen keeps past queries in the store's cache.
const HistoryKeys = "screen/history/"

// Traces is what an erasure's filter names, and so must leave the cache along with the entries.
type Traces struct {
	Users  []string // they leave every item
	values []string // of the query, which may well be addresses or names: they leave the history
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
	return Names(string(value), t.Users) || strings.HasPrefix(key, HistoryKeys) && Names(string(value), t.values)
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

func forgetInHistory(ctx context.Context, store *engine.Store, f engine.Filter) error {
	if len(f.Users) == 0 && f.Query == "" {
		return nil
	}
	return cache.Open(store.Disk(), store.Now).Purge(ctx, TracesOf(f).In)
}
