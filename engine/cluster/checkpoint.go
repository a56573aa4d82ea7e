package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/shardlog/shardlog/engine"
)

// The checkpoints are kept with those of the store's imports, so that a backup has the ones that fit its entries.
const (
	checkpointInstance = ".ship"
	identityKey        = "identity"
)

// checkpoint is how far a store has been shipped to one address.
type checkpoint struct {
	Through  uint64  `json:"through"`
	InFlight bool    `json:"inFlight,omitempty"` // some of the entries after it may have been sent
	Recent   []batch `json:"recent,omitempty"`   // a storage node may still have had these only in its memory
}

// batch is the entries whose ids are after one, and through another.
type batch struct {
	After   uint64    `json:"after"`
	Through uint64    `json:"through"`
	Rows    int64     `json:"rows"` // that the cluster had of it
	At      time.Time `json:"at"`
}

// loadCheckpoint also gives a store its identity, when it first ships.
func (s *shipper) loadCheckpoint(ctx context.Context) error {
	stored, err := s.from.Checkpoints(checkpointInstance)
	if err != nil {
		return err
	}
	s.identity, s.saved = string(stored[identityKey]), stored[s.address.String()]
	if s.identity == "" {
		s.identity = newIdentity()
		return s.commit(ctx, engine.CheckpointChange{Key: identityKey, New: []byte(s.identity)})
	}
	if s.saved == nil {
		return nil
	}
	if err := json.Unmarshal(s.saved, &s.checkpoint); err != nil {
		return fmt.Errorf("the checkpoint for %s is unreadable: %w", s.address, err)
	}
	return nil
}

func (s *shipper) save(ctx context.Context) error {
	next, err := json.Marshal(s.checkpoint)
	if err != nil || string(next) == string(s.saved) {
		return err
	}
	if err := s.commit(ctx, engine.CheckpointChange{Key: s.address.String(), Old: s.saved, New: next}); err != nil {
		return err
	}
	s.saved = next
	return nil
}

func (s *shipper) commit(ctx context.Context, change engine.CheckpointChange) error {
	w, err := s.from.NewWriter(checkpointInstance)
	if err != nil {
		return err
	}
	return w.Commit(ctx, change)
}
