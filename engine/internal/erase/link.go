package erase

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/column"
	"github.com/shardlog/shardlog/engine/internal/mention"
	"github.com/shardlog/shardlog/engine/internal/read"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
)

// Links are what some stores know of who some users are.
type Links struct {
	Ties       []Tie       `json:"ties,omitempty"`
	Lookalikes []Lookalike `json:"lookalikes,omitempty"`
}

// Tie is an identifier that a user's entries give as theirs.
type Tie struct {
	User string `json:"userId"`
	mention.Identifier
	Shared bool `json:"shared,omitempty"` // the entries of somebody else, who is not asked about, do so too
}

// Lookalike is another user whose id has a user's in it.
type Lookalike struct {
	User  string `json:"userId"`
	Other string `json:"other"`
}

// Merge adds what another store found.
func (l *Links) Merge(other Links) {
	type key struct{ user, same string }
	ties := map[key]Tie{}
	for _, tie := range slices.Concat(l.Ties, other.Ties) {
		k := key{tie.User, tie.Same()}
		if known, ok := ties[k]; ok {
			tie.Shared = tie.Shared || known.Shared
			if isFuller(known.Identifier, tie.Identifier) {
				tie.Identifier = known.Identifier
			}
		}
		ties[k] = tie
	}
	l.Ties = slices.SortedFunc(maps.Values(ties), func(a, b Tie) int {
		return cmp.Or(cmp.Compare(a.User, b.User), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Text, b.Text))
	})
	l.Lookalikes = slices.Concat(l.Lookalikes, other.Lookalikes)
	slices.SortFunc(l.Lookalikes, func(a, b Lookalike) int { return cmp.Or(cmp.Compare(a.User, b.User), cmp.Compare(a.Other, b.Other)) })
	l.Lookalikes = slices.Compact(l.Lookalikes)
}

// isFuller chooses between two spellings of one identifier, in whatever order they were found.
func isFuller(a, b mention.Identifier) bool {
	if (a.Kind == mention.PossibleName) != (b.Kind == mention.PossibleName) {
		return b.Kind == mention.PossibleName
	}
	return cmp.Or(len(a.Text)-len(b.Text), cmp.Compare(a.Text, b.Text)) > 0
}

// mostOfAKind is how many addresses, phone numbers or names can be one person's own.
// Somebody whose entries have more handles other people's, as a support desk does.
const mostOfAKind = 5

// People returns each of the users with their identifiers.
func (l *Links) People(users []string) []mention.Person {
	type userKind struct {
		user string
		kind mention.Kind
	}
	counts := map[userKind]int{}
	for _, tie := range l.Ties {
		if !tie.Shared {
			counts[userKind{tie.User, tie.Kind}]++
		}
	}
	people, byID := make([]mention.Person, len(users)), map[string]*mention.Person{}
	for i, id := range users {
		people[i].ID, byID[id] = id, &people[i]
	}
	for _, tie := range l.Ties {
		others := tie.Shared || tie.Kind != mention.Session && counts[userKind{tie.User, tie.Kind}] > mostOfAKind
		switch p := byID[tie.User]; {
		case p == nil || strings.EqualFold(tie.Text, tie.User) || byID[tie.Text] != nil:
		case tie.Kind == mention.PossibleName && others: // so it is the name of a thing
		case others, tie.Kind == mention.PossibleName:
			p.Shared = append(p.Shared, tie.Identifier)
		default:
			p.Linked = append(p.Linked, tie.Identifier)
		}
	}
	for _, like := range l.Lookalikes {
		if p := byID[like.User]; p != nil && !slices.ContainsFunc(p.Linked, func(id mention.Identifier) bool { return strings.EqualFold(id.Text, like.Other) }) {
			p.Lookalikes = append(p.Lookalikes, like.Other)
		}
	}
	return people
}

// Link adds to known the identifiers that the users' entries tie to them, and marks every one that
// somebody else's entries tie too. For several stores, merge their answers, and ask each again with those.
func (s Eraser) Link(ctx context.Context, users []string, known Links) (links Links, err error) {
	everything, _ := read.Compile(query.Filter{}) // it has nothing to refuse
	err = read.Reader{Store: s.Store}.View(ctx, everything, func(v *read.View) error {
		l := linker{users: users, set: mention.SetOfUsers(users)}
		found, err := l.gather(ctx, v)
		if err != nil {
			return err
		}
		links = Links{}
		links.Merge(known)
		links.Merge(found)
		return l.markShared(ctx, v, links.Ties)
	})
	return links, err
}

type linker struct {
	users []string
	set   *mention.Set
}

// gather reads the users' own entries, in those blocks that have a field that could tie.
func (l *linker) gather(ctx context.Context, v *read.View) (Links, error) {
	type finds struct {
		ties       map[Tie]bool
		lookalikes map[Lookalike]bool
	}
	all := make([]finds, store.Workers())
	for i := range all {
		all[i] = finds{map[Tie]bool{}, map[Lookalike]bool{}}
	}
	err := v.Scan(ctx, func(worker int, c read.Candidate) error {
		return c.Read(func(b *block.Block, rows block.Rows) error {
			finder, own := l.set.Finder(), b.NoRows()
			err := b.UsersLike(finder, rows, func(row int, user []byte) {
				if len(finder.Owners(user)) > 0 {
					own[row] = 1
					return
				}
				for _, h := range finder.Text(user) {
					if mention.IsLookalike(user, h) {
						all[worker].lookalikes[Lookalike{l.users[h.Person], string(user)}] = true
					}
				}
			})
			if err != nil || !own.Any() {
				return err
			}
			if own, err = b.MayTie(own); err != nil || !own.Any() {
				return err
			}
			var ties mention.TieFinder
			return b.Records(own, func(_ int, r *record.Record, _ *block.Meta) {
				for _, id := range ties.Ties(r) {
					for _, person := range finder.OwnersOf(r) {
						all[worker].ties[Tie{User: l.users[person], Identifier: id}] = true
					}
				}
			})
		})
	})
	var links Links
	for _, f := range all {
		links.Merge(Links{slices.Collect(maps.Keys(f.ties)), slices.Collect(maps.Keys(f.lookalikes))})
	}
	return links, err
}

// markShared reads the entries of other users that may have one of the identifiers.
func (l *linker) markShared(ctx context.Context, v *read.View, ties []Tie) error {
	if len(ties) == 0 {
		return nil
	}
	set, wanted := new(mention.Set), map[string]bool{}
	for _, tie := range ties {
		set.Add(mention.Person{ID: tie.Text, Linked: []mention.Identifier{tie.Identifier}})
		wanted[tie.Same()] = true
	}
	var shared sync.Map
	err := v.Scan(ctx, func(_ int, c read.Candidate) error {
		return c.Read(func(b *block.Block, rows block.Rows) error {
			users, identifiers := l.set.Finder(), set.Finder()
			rows, err := b.MayName(identifiers, rows)
			if err != nil || !rows.Any() {
				return err
			}
			var finder mention.TieFinder
			return b.Records(rows, func(_ int, r *record.Record, _ *block.Meta) {
				if len(users.OwnersOf(r)) > 0 {
					return
				}
				// A user who goes by the identifier is the person under another name, unless that is an id of its own.
				if aliases := identifiers.OwnersOf(r); len(aliases) > 0 {
					if tie := ties[aliases[0]]; tie.Kind == mention.Name && strings.HasSuffix(mention.FoldKey(r.Shape.Slots[r.Roles.User].Path), "id") {
						shared.Store(tie.Same(), true)
					}
					return
				}
				for _, id := range finder.Ties(r) {
					if wanted[id.Same()] {
						shared.Store(id.Same(), true)
					}
				}
			})
		})
	})
	for i, tie := range ties {
		_, found := shared.Load(tie.Same())
		ties[i].Shared = tie.Shared || found
	}
	return err
}

// users returns the id of every user, sorted.
func (s Eraser) users(ctx context.Context) (ids []string, err error) {
	everything, _ := read.Compile(query.Filter{})
	err = read.Reader{Store: s.Store}.View(ctx, everything, func(v *read.View) error {
		seen := make([]map[string]bool, store.Workers())
		err := v.Scan(ctx, func(worker int, c read.Candidate) error {
			if seen[worker] == nil {
				seen[worker] = map[string]bool{}
			}
			return c.Read(func(b *block.Block, rows block.Rows) error {
				counter := column.Counter{Add: func(user []byte, _ int64) {
					if !seen[worker][string(user)] {
						seen[worker][string(user)] = true
					}
				}}
				defer counter.Flush()
				return b.CountValues(query.Field{Role: query.User}, rows, &counter)
			})
		})
		ids = nil
		for _, some := range seen {
			ids = slices.AppendSeq(ids, maps.Keys(some))
		}
		return err
	})
	slices.Sort(ids)
	return slices.Compact(ids), withoutDamage(err)
}
