package retention

import (
	"github.com/shardlog/shardlog/engine"
)

// What the screen keeps in the store's cache, as far as an erasure must know it.
const (
	HistoryKeys = "screen/history/" // past queries
	ViewKeys    = "screen/view/"    // saved views

	// ViewSeparator joins the key=value parts of a view. Nothing in them is escaped, so that a purge sees an id as it is.
	ViewSeparator = "\x00"
)

// Traces is what an erasure's filter names, and so must leave the cache along with the entries.
type Traces struct {
	*engine.Traces
	Users []string
}

// TracesOf returns the traces of erasing the matches of f.
func TracesOf(f engine.Filter) Traces {
	change := engine.Change{Delete: []engine.Filter{f}, People: f.People}
	return Traces{change.Traces(), change.UserIDs()}
}

// Names reports whether a typed text names one of some users.
func Names(text string, users []string) bool {
	return TracesOf(engine.Filter{Users: users}).Names(text)
}
