package erase

import (
	"context"
	"errors"

	"github.com/shardlog/shardlog/engine/internal/mention"
	"github.com/shardlog/shardlog/engine/internal/store"
)

// Verification is the state of a store's receipts, and what a search of all its entries found.
type Verification struct {
	Receipts int      `json:"receipts"`
	Head     string   `json:"head,omitempty"` // the hash of the newest receipt
	Breaks   []string `json:"breaks"`         // where the chain is broken, a sentence each
	// Heads takes the place of Head where several stores are verified. It is by origin.
	Heads map[string]string `json:"heads,omitempty"`
	// Acknowledged are the receipts that accept earlier breaks, which their scopes list.
	Acknowledged []Receipt `json:"acknowledged,omitempty"`

	Searched int64   `json:"searched"` // entries
	Erased   int     `json:"erased"`   // recorded erasures of a person or a secret that were searched for
	Entries  int64   `json:"entries"`  // of the people
	Mentions int64   `json:"mentions"` // other entries that name them
	Doubtful []Doubt `json:"doubtful,omitempty"`
}

// Verify checks the chain of receipts, and searches every entry for some people, also by the
// identifiers that were erased with them. With none it searches for the past of all who were erased.
func (s Eraser) Verify(ctx context.Context, people []mention.Person) (Verification, error) {
	v := Verification{Breaks: []string{}}
	b, err := s.book(ctx)
	if err != nil && (b.state == nil || !store.IsDamage(err)) {
		return v, err
	}
	stones, pageErr := b.tombstones()
	if err := errors.Join(err, pageErr); err != nil {
		v.Breaks = append(v.Breaks, err.Error())
	} else {
		v.Receipts = len(b.stored)
		v.Head, v.Breaks, v.Acknowledged = b.follow()
	}
	search := Search(people, stones)
	plan, err := s.count(ctx, search)
	for _, p := range b.state.Parts {
		v.Searched += p.Count
	}
	v.Erased, v.Entries, v.Mentions, v.Doubtful = len(search.Replay), plan.Deleted, plan.Redacted, plan.Doubtful
	return v, err
}
