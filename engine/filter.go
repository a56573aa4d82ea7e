package engine

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/query"
)

// Filter selects entries. The zero Filter selects all.
type Filter struct {
	Query        string      // in the language of docs/query.md
	Since, Until time.Time   // inclusive and exclusive; zero is unbounded
	Users        []string    // any of them, exactly
	Mentions     bool        // also entries that name one of Users in a value or a key, at word boundaries
	Level        entry.Level // that or worse
	Instance     string
	Shard        string // a shard's id
	AfterID      uint64 // only ids above it: what was committed since State.LastID
	MaxID        uint64 // only ids up to it; 0 is unbounded
}

// selector is a Filter that is ready to run.
type selector struct {
	Filter
	bounds block.Bounds
	query  *query.Node // all that only a block can decide
	users  []string    // every match belongs to one of them; nil when anyone's may match
}

func (f Filter) compile() (*selector, error) {
	parsed, err := query.Parse(f.Query)
	if err != nil {
		return nil, invalidError{err}
	}
	if slices.Contains(f.Users, "") {
		return nil, invalidError{errors.New("a user id is empty; give the id, or leave the filter out")}
	}
	all := &query.Node{Op: query.And} // the cheapest terms go first
	if f.Level != entry.NoLevel {
		all.Children = append(all.Children, query.AtLeast(f.Level))
	}
	if len(f.Users) > 0 {
		users := query.Users(f.Users...)
		if f.Mentions {
			users = &query.Node{Op: query.Or, Children: []*query.Node{users, query.Mentions(f.Users...)}}
		}
		all.Children = append(all.Children, users)
	}
	if parsed.Op == query.And {
		all.Children = append(all.Children, parsed.Children...)
	} else {
		all.Children = append(all.Children, parsed)
	}
	sel := &selector{Filter: f, bounds: f.bounds(), query: all}
	if users, only := all.NamedUsers(); only {
		sel.users = users
	}
	return sel, nil
}

func (f Filter) bounds() block.Bounds {
	b := block.Unbounded()
	if !f.Since.IsZero() {
		b.MinNanos = nanosOf(f.Since)
	}
	if !f.Until.IsZero() {
		b.MaxNanos = nanosOf(f.Until.Add(-1))
	}
	b.MinID = min(f.AfterID, math.MaxUint64-1) + 1
	if f.MaxID != 0 {
		b.MaxID = f.MaxID
	}
	return b
}

// nanosOf is UnixNano, but stops at the ends of the range where that wraps around.
func nanosOf(t time.Time) int64 { return int64(t.Sub(time.Unix(0, 0))) }

// reaches reports whether a part could hold a match.
func (sel *selector) reaches(state *registry.State, p *registry.Part) bool {
	return sel.bounds.Overlaps(&p.Extent) && (sel.Instance == "" || sel.Instance == p.Instance) &&
		(sel.Shard == "" || sel.Shard == state.ShardID(p))
}

// covers reports that every entry of an extent within reach is a match.
func (sel *selector) covers(e *block.Extent) bool {
	return len(sel.query.Children) == 0 && sel.bounds.Holds(e)
}

// levelMatches bounds a block's matches by its level counts. exact says that no term is about anything else.
func (sel *selector) levelMatches(info *block.Info) (count int64, exact bool) {
	exact = sel.bounds.Holds(&info.Extent)
	levels := info.Levels
	for _, term := range sel.query.Children {
		if term.Op != query.Match || term.Field.Role != query.Level || term.Test.Exact() == nil {
			exact = false
			continue
		}
		for level := range levels {
			if level == int(entry.NoLevel) || !slices.Contains(term.Test.Exact(), entry.Level(level).String()) {
				levels[level] = 0
			}
		}
	}
	for _, n := range levels {
		count += n
	}
	return count, exact
}
