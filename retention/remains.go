package retention

import (
	"context"

	"github.com/shardlog/shardlog/engine"
)

// Remains is what the whole store still has of a request's users once the request is carried out.
type Remains struct {
	RemainingMentions int64 `json:"remainingMentions"` // other entries that name one of them
	RemainingEntries  int64 `json:"remainingEntries"`  // their own entries, outside the filter
}

// countRemains counts the entries of f's users, and the mentions of them, within the rest of f.
func countRemains(ctx context.Context, store *engine.Store, f engine.Filter, damaged *damage) (Remains, error) {
	f.Mentions = false
	own, err := store.Count(ctx, f)
	if damaged.note(err) != nil {
		return Remains{}, err
	}
	f.Mentions = true
	all, err := store.Count(ctx, f)
	// Another process may delete between the two counts.
	return Remains{RemainingEntries: own, RemainingMentions: max(all-own, 0)}, damaged.note(err)
}

// predictRemains returns what erasing the matches of f would leave.
func predictRemains(ctx context.Context, store *engine.Store, f engine.Filter, damaged *damage) (Remains, error) {
	if len(f.Users) == 0 || f.Mentions && !narrowed(f) {
		return Remains{}, nil
	}
	remains, err := countRemains(ctx, store, engine.Filter{Users: f.Users}, damaged)
	if err != nil || !narrowed(f) {
		return Remains{RemainingMentions: remains.RemainingMentions}, err
	}
	taken, err := countRemains(ctx, store, f, damaged)
	remains.RemainingEntries = max(remains.RemainingEntries-taken.RemainingEntries, 0)
	if f.Mentions {
		remains.RemainingMentions = max(remains.RemainingMentions-taken.RemainingMentions, 0)
	}
	return remains, err
}
