package erase

import (
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine/internal/forget"
	"github.com/shardlog/shardlog/engine/internal/mention"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/store"
)

// page is a receipt as the ledger has it, without its own hash. The tombstones are part of it, so the chain covers them.
type page struct {
	Receipt
	Tombstones []forget.Tombstone `json:"tombstones,omitempty"`
}

// record chains the pages into the ledger, and gives the outcome their receipts.
func (o *Outcome) record(draft *registry.Draft, key []byte, pages []page) error {
	o.Receipts = nil
	for _, p := range pages {
		p.Tombstones = slices.Clone(p.Tombstones)
		for i := range p.Tombstones {
			if bytes.Equal(p.Tombstones[i].Key, key) {
				p.Tombstones[i].Key = nil // the ledger has it
			}
		}
		hash, err := draft.AddReceipt(key, func(previous string) ([]byte, error) {
			p.Previous = previous
			return json.Marshal(p)
		})
		if err != nil {
			return err
		}
		if p.Hash = hash; p.ID == o.ID {
			o.Receipt = p.Receipt
		}
		o.Receipts = append(o.Receipts, p.Receipt)
	}
	return nil
}

// book is all of a ledger's receipts, oldest first, as one state has them.
type book struct {
	state  *registry.State
	stored [][]byte
	key    []byte
}

func (s Eraser) book(ctx context.Context) (b book, err error) {
	err = s.Snapshot(ctx, func(state *registry.State) (err error) {
		b.state = state
		b.stored, b.key, err = state.Receipts(s.Disk)
		return s.Stale(state.LedgerDir(), err)
	})
	return b, err
}

func (b *book) page(i int) (p page, err error) {
	if err := json.Unmarshal(b.stored[i], &p); err != nil {
		return p, fmt.Errorf("receipt %d of the ledger is unreadable: %w", i+1, err)
	}
	if p.Previous == "" {
		p.Tombstones = impliedTombstones(&p.Receipt)
	}
	for i := range p.Tombstones {
		if p.Tombstones[i].Key == nil {
			p.Tombstones[i].Key = b.key
		}
	}
	return p, nil
}

// impliedTombstones reads a receipt of format 1, which has the hashes of its users' ids, and its
// bounds in words. Those recognise the users' own entries and, if it took their mentions, their ids as whole words.
func impliedTombstones(r *Receipt) (stones []forget.Tombstone) {
	if len(r.Scope) != 1 || r.Action != ActionDelete && r.Action != ActionAnonymize {
		return nil
	}
	terms := forget.Always()
	terms.Anonymize, terms.Through = r.Action == ActionAnonymize, store.NanosOf(r.Time)
	for _, bound := range strings.Split(r.Scope[0], ", ")[1:] {
		word, value, _ := strings.Cut(bound, " ")
		switch t, err := time.Parse(time.RFC3339Nano, value); {
		case bound == "and mentions":
			terms.Mentions = true
		case word == "instance":
			terms.Instance = value
		case word == "since" && err == nil:
			terms.From = store.NanosOf(t)
		case word == "until" && err == nil:
			terms.Through = min(terms.Through, store.NanosOf(t)-1)
		default:
			return nil
		}
	}
	if !strings.Contains(r.Scope[0], " user") || strings.Contains(r.Scope[0], " where ") {
		return nil
	}
	for _, hash := range r.UserHashes {
		if owner, err := hex.DecodeString(hash); err == nil {
			stones = append(stones, forget.Tombstone{ID: r.ID + hash, Person: mention.Hashed{Owner: owner, ByWords: terms.Mentions}, Terms: terms})
		}
	}
	return stones
}

// Receipts lists receipts newest first: those of one user, or with "" all of them.
func (s Eraser) Receipts(ctx context.Context, user string) ([]Receipt, error) {
	b, err := s.book(ctx)
	if err != nil {
		return nil, err
	}
	receipts := []Receipt{}
	var chain registry.Chain
	for i := range b.stored {
		p, err := b.page(i)
		if err != nil {
			return nil, err
		}
		if p.Previous != "" {
			chain.Head = p.Previous
		}
		chain.Add(b.stored[i])
		p.Hash = chain.Head
		if user == "" || slices.Contains(p.UserHashes, hashUser(b.key, user)) ||
			slices.ContainsFunc(p.Tombstones, func(stone forget.Tombstone) bool { return stone.IsOf(user) }) {
			receipts = append(receipts, p.Receipt)
		}
	}
	slices.Reverse(receipts)
	return receipts, nil
}

// Tombstones returns what the store keeps of the people whom it has erased, with the keys of the hashes.
func (s Eraser) Tombstones(ctx context.Context) ([]forget.Tombstone, error) {
	b, err := s.book(ctx)
	if err != nil {
		return nil, err
	}
	return b.tombstones()
}

func (b *book) tombstones() (stones []forget.Tombstone, _ error) {
	for i, stored := range b.stored {
		// A year of hourly retention runs is not worth decoding.
		if !bytes.Contains(stored, []byte(`"userHashes"`)) && !bytes.Contains(stored, []byte(`"tombstones"`)) {
			continue
		}
		p, err := b.page(i)
		if err != nil {
			return nil, err
		}
		stones = append(stones, p.Tombstones...)
	}
	// Without their key, which only a repair can lose, hashes recognise nobody.
	return slices.DeleteFunc(stones, func(stone forget.Tombstone) bool { return len(stone.Key) == 0 }), nil
}

// unknown returns those of some tombstones that the store lacks.
func (s Eraser) unknown(stones []forget.Tombstone) ([]forget.Tombstone, error) {
	if len(stones) == 0 {
		return nil, nil
	}
	own, err := s.Tombstones(context.Background())
	known := map[string]bool{}
	for _, stone := range own {
		known[stone.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(stones), func(stone forget.Tombstone) bool { return known[stone.ID] }), err
}
