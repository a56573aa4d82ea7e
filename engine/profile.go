package engine

import (
	"context"
	"time"

	"github.com/shardlog/shardlog/engine/aggregate"
	"github.com/shardlog/shardlog/engine/entry"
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

// ProfileOf describes a user, within the filter. The user takes the place of the filter's own.
func ProfileOf(ctx context.Context, source Source, f Filter, user string) (Profile, error) {
	f.Users, f.Mentions = []string{user}, false
	f, stateErr := Pin(ctx, source, f)
	if Failed(stateErr) {
		return Profile{}, stateErr
	}
	p := Profile{User: user}
	err := together(func() error {
		latest, err := ReadPage(ctx, source, Request{Filter: f, Limit: latestEntries})
		if p.Latest = latest.Entries; len(p.Latest) > 0 {
			p.LastSeen = p.Latest[0].Time()
		}
		return err
	}, func() error {
		first, found, err := firstEntry(ctx, source, Request{Filter: f, OldestFirst: true, LinesOnly: true, PlacesOnly: true})
		if found {
			p.FirstSeen = first.Time()
		}
		return err
	}, func() error { return p.count(ctx, source, f) })
	if Failed(err) {
		return Profile{}, err
	}
	return p, JoinErrors(stateErr, err)
}

func (p *Profile) count(ctx context.Context, source Source, f Filter) error {
	partials, err := source.Aggregate(ctx, f, aggregate.Spec{}, aggregate.By("level"), aggregate.By("category"), aggregate.By("ip"))
	if Failed(err) {
		return err
	}
	defer aggregate.CloseAll(partials)
	var errs [4]error
	p.Count, errs[0] = total(partials[0])
	p.Levels, errs[1] = commonest(partials[1], 0)
	p.Categories, errs[2] = commonest(partials[2], 0)
	p.Addresses, errs[3] = commonest(partials[3], 0)
	return JoinErrors(append(errs[:], err)...)
}
