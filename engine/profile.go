package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/read"
	"github.com/shardlog/shardlog/engine/internal/store"
	"github.com/shardlog/shardlog/engine/query"
)

const latestEntries = 10

// Profile is what a store holds about one user. Its lists are complete, commonest first.
type Profile struct {
	User       string        `json:"userId"`
	Count      int64         `json:"count"`
	FirstSeen  time.Time     `json:"firstSeen,omitzero"`
	LastSeen   time.Time     `json:"lastSeen,omitzero"`
	Levels     []ValueCount  `json:"levels"`
	Categories []ValueCount  `json:"categories"` // of the key "category"
	Addresses  []ValueCount  `json:"addresses"`
	Latest     []entry.Entry `json:"-"`
}

// Profile describes a user, within the filter. The user takes the place of the filter's own.
func (s *Store) Profile(ctx context.Context, f Filter, user string) (Profile, error) {
	f.Users, f.Mentions = []string{user}, false
	var result Profile
	err := s.view(ctx, f, func(v *read.View) (err error) {
		result, err = s.profile(ctx, v, f, user)
		return err
	})
	return result, err
}

func (s *Store) profile(ctx context.Context, v *read.View, f Filter, user string) (_ Profile, err error) {

	p := Profile{User: user}
	seen, err := v.Span(ctx)
	for list, field := range map[*[]ValueCount]query.Field{
		&p.Levels: {Role: query.Level}, &p.Categories: {Path: "category"}, &p.Addresses: {Role: query.IP},
	} {
		if err == nil {
			*list, err = rank(ctx, v, 0, valuesOf(field))
		}
	}
	if err != nil || seen.IsEmpty() {
		return p, err
	}
	p.FirstSeen, p.LastSeen = store.TimeOf(seen.First), store.TimeOf(seen.Last)

	if f.MaxID == 0 {
		f.MaxID = v.State.LastID // what is imported meanwhile is in none of the figures
	}
	var countErr error
	p.Count, countErr = s.Count(ctx, f)
	latest, pageErr := s.Page(ctx, Request{Filter: f, Limit: latestEntries})
	p.Latest = latest.Entries
	for _, err := range []error{countErr, pageErr} {
		if _, damaged := errors.AsType[*DamageError](err); err != nil && !damaged {
			return Profile{}, err
		}
	}
	return p, cmp.Or(countErr, pageErr)
}
