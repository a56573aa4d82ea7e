package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/store"
)

// Registry is one instance's month.
type Registry struct {
	Name          string      `json:"name"` // <instance>:<YYYY-MM>
	Instance      string      `json:"instance"`
	Month         string      `json:"month"`
	ActiveShardID string      `json:"activeShardId"` // "" when every shard is sealed
	Shards        []ShardInfo `json:"shards"`
}

// ShardInfo is what a registry knows of a shard. The counts are exact.
type ShardInfo struct {
	ID             string    `json:"shardId"`
	Name           string    `json:"name"` // <instance>:<YYYY-MM>:shard:<id>
	CreatedAt      time.Time `json:"createdAt"`
	LastWriteAt    time.Time `json:"lastWriteAt"`
	MinTimestampMs int64     `json:"minTimestampMs"`
	MaxTimestampMs int64     `json:"maxTimestampMs"`
	Count          int64     `json:"approxCount"`
	Bytes          int64     `json:"approxBytes"` // on disk
	RawBytes       int64     `json:"rawBytes"`    // of its lines
	Status         string    `json:"status"`      // "active" or "sealed"
}

// Registries lists every registry, by instance and then oldest month first.
func (s *Store) Registries() ([]Registry, error) {
	state, err := s.core.Load()
	if err != nil {
		return nil, err
	}
	registries := []Registry{}
	for parts := range state.Months() {
		r := Registry{Name: parts[0].Registry(), Instance: parts[0].Instance, Month: parts[0].Month}
		var active []registry.Part
		for i, p := range parts {
			if p.Active {
				active = append(active, p)
			} else {
				r.Shards = append(r.Shards, describe(parts[i:i+1]))
			}
		}
		if len(active) > 0 {
			r.ActiveShardID, r.Shards = active[0].ID, append(r.Shards, describe(active))
		}
		registries = append(registries, r)
	}
	return registries, nil
}

// describe takes all the parts of one shard.
func describe(parts []registry.Part) ShardInfo {
	first, all := &parts[0], registry.ExtentOf(parts)
	info := ShardInfo{
		ID: first.ID, Name: store.ShardName(first, first.ID), Status: "sealed",
		CreatedAt: time.UnixMilli(first.Created).UTC(), LastWriteAt: time.UnixMilli(parts[len(parts)-1].Created).UTC(),
		MinTimestampMs: store.TimeOf(all.MinNanos).UnixMilli(), MaxTimestampMs: store.TimeOf(all.MaxNanos).UnixMilli(),
		Count: all.Count, Bytes: registry.SizeOf(parts), RawBytes: all.RawBytes,
	}
	if first.Active {
		info.Status = "active"
	}
	return info
}

// ShardID returns the id of the shard that has this id or full name.
func (s *Store) ShardID(name string) (string, error) {
	state, err := s.core.Load()
	if err != nil {
		return "", err
	}
	parts, err := state.PartsOfShard(name)
	if err != nil {
		return "", err
	}
	return state.ShardID(&parts[0]), nil
}

// ShardDetail is one shard in depth.
type ShardDetail struct {
	ShardInfo
	Instance string       `json:"instance"`
	Blocks   []BlockInfo  `json:"blocks"`
	Columns  []ColumnInfo `json:"columns"` // largest first
	TopUsers []ValueCount `json:"topUsers"`
}

// BlockInfo describes a block, or a part of an active shard.
type BlockInfo struct {
	From  time.Time `json:"from"`
	To    time.Time `json:"to"`
	Count int64     `json:"count"`
	Bytes int64     `json:"bytes"`
}

// ColumnInfo describes a field's columns across a shard.
type ColumnInfo struct {
	Name     string `json:"name"`
	Encoding string `json:"encoding"`
	Values   int64  `json:"values"`
	Bytes    int64  `json:"bytes"`
}

// Shard inspects the shard with that id or full name. To browse it, set Filter.Shard.
func (s *Store) Shard(ctx context.Context, id string) (ShardDetail, error) {
	var detail ShardDetail
	var damage store.DamageLog
	err := s.core.Snapshot(ctx, func(state *registry.State) error {
		parts, err := state.PartsOfShard(id)
		if err != nil {
			return err
		}
		detail = ShardDetail{ShardInfo: describe(parts), Instance: parts[0].Instance}
		err = detail.addBlocks(ctx, s, parts)
		if failed, ok := errors.AsType[store.PartError](err); ok {
			return damage.Absorb(state, failed.Part, err)
		}
		return err
	})
	if err = damage.Or(err); err != nil {
		return detail, err
	}
	const topUsers = 10
	detail.TopUsers, err = Top(ctx, s, Filter{Shard: detail.ID}, "user", topUsers)
	return detail, err
}

func (d *ShardDetail) addBlocks(ctx context.Context, s *Store, parts []registry.Part) error {
	places := map[string]int{}
	err := s.core.EachBlock(ctx, parts, func(_ *store.OpenPart, _ int, b *block.Block) error {
		d.Blocks = append(d.Blocks, BlockInfo{store.TimeOf(b.MinNanos), store.TimeOf(b.MaxNanos), b.Count, b.Size})
		columns, err := b.Columns()
		for _, c := range columns {
			name := cmp.Or(c.Path, "(text)")
			if _, known := places[name]; !known {
				places[name], d.Columns = len(d.Columns), append(d.Columns, ColumnInfo{Name: name, Encoding: c.Encoding})
			}
			total := &d.Columns[places[name]]
			total.Values, total.Bytes = total.Values+c.Values, total.Bytes+c.Bytes
			if !strings.Contains(total.Encoding, c.Encoding) {
				total.Encoding += ", " + c.Encoding
			}
		}
		return err
	})
	slices.SortStableFunc(d.Columns, func(a, b ColumnInfo) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return err
}
