package erase

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/store"
)

// follow follows the chain from the first receipt to the head that the registry has.
// An acknowledgement follows the hash of the receipts as it found them, and settles the breaks among them.
func (b *book) follow() (head string, breaks []string, acknowledged []Receipt) {
	breaks = []string{}
	var chain, found registry.Chain
	for i, stored := range b.stored {
		switch p, err := b.page(i); {
		case err != nil:
			breaks = append(breaks, err.Error())
		case p.Action == actionAcknowledge && p.Previous == found.Last():
			chain, breaks, acknowledged = found, breaks[:0], append(acknowledged, p.Receipt)
		case p.Previous != "" && p.Previous != chain.Last():
			breaks = append(breaks, fmt.Sprintf("a receipt before %s is missing or was changed", p.ID))
			chain.Head = p.Previous
		}
		chain.Add(stored)
		found.Add(stored)
	}
	if b.state.Chain.Unknown {
		breaks = append(breaks, "the ledger was once lost or damaged with nothing to say how many receipts it had")
	}
	switch want := b.state.Chain; {
	case want.Count > chain.Count:
		breaks = append(breaks, fmt.Sprintf("%d of the %d receipts that the store has issued are lost", want.Count-chain.Count, want.Count))
	case want.Count > 0 && want.Head != chain.Head:
		breaks = append(breaks, "the newest receipt is not the one that the store issued")
	}
	return chain.Head, breaks, acknowledged
}

// Acknowledge issues a receipt that lists the chain's breaks, and continues the chain from the receipts that are left.
func (s Eraser) Acknowledge(ctx context.Context, reference string) (Receipt, error) {
	var o Outcome
	err := s.Rewriting(ctx, kv.LockWait, func(*registry.State) error {
		b, err := s.book(ctx)
		if err != nil {
			return err
		}
		_, breaks, _ := b.follow()
		if len(breaks) == 0 {
			return store.Invalid(errors.New("the chain of receipts has no break to acknowledge"))
		}
		if b.key == nil {
			b.key = []byte(rand.Text())
		}
		o.Receipt = Receipt{ID: registry.NewID(), Time: s.Now().UTC(), Operator: operator(), Action: actionAcknowledge, Reference: reference, Scope: breaks}
		_, err = registry.Begin(s.Disk).Commit(ctx, func(draft *registry.Draft) error {
			draft.Chain = registry.Chain{} // so it is counted anew from the ledger
			return o.record(draft, b.key, []page{{Receipt: o.Receipt}})
		})
		return err
	})
	return o.Receipt, err
}
