package retention

import (
	"errors"
	"slices"

	"github.com/shardlog/shardlog/engine"
)

// damage gathers the unreadable shards that the steps of one job meet, so that the job can go on.
type damage []engine.Damage

// note keeps err if it is damage, and returns any other error.
func (d *damage) note(err error) error {
	found, ok := errors.AsType[*engine.DamageError](err)
	if !ok {
		return err
	}
	for _, shard := range found.Shards {
		if !slices.ContainsFunc(*d, func(known engine.Damage) bool { return known.Shard == shard.Shard }) {
			*d = append(*d, shard)
		}
	}
	return nil
}

func (d *damage) err() error {
	if len(*d) == 0 {
		return nil
	}
	return &engine.DamageError{Shards: *d}
}
