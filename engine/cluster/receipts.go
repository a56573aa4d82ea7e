package cluster

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/internal/erase"
	"github.com/shardlog/shardlog/engine/internal/mention"
	"github.com/shardlog/shardlog/engine/internal/registry"
)

// issued is the receipts of one erasure, with the key of their hashes.
type issued struct {
	Key      []byte           `json:"key"`
	Receipts []engine.Receipt `json:"receipts"`
}

// hashOfReceipt covers a receipt and, through Previous, all before it.
func hashOfReceipt(r engine.Receipt) string {
	r.Hash = ""
	data, _ := json.Marshal(r) // a receipt is plain data
	chain := registry.Chain{Head: r.Previous}
	chain.Add(data)
	return chain.Head
}

// storeReceipts chains receipts to the cluster's newest, and gives them their hashes.
func (c *Cluster) storeReceipts(ctx context.Context, s *scratch, receipts []engine.Receipt) error {
	state, err := s.eraser.Load()
	if err != nil {
		return err
	}
	_, key, err := state.Receipts(s.eraser.Disk)
	if err != nil {
		return err
	}
	earlier, err := c.receipts(ctx, "")
	if err != nil {
		return err
	}
	previous := registry.Chain{}.Last()
	if len(earlier) > 0 {
		previous = earlier[0].Hash
	}
	for i := range receipts {
		receipts[i].Previous = previous
		receipts[i].Hash = hashOfReceipt(receipts[i])
		previous = receipts[i].Hash
	}
	data, err := json.Marshal(issued{key, receipts})
	if err != nil {
		return err
	}
	return c.record(ctx, receiptKind, data)
}

// Receipts implements [engine.Eraser].
func (c *Cluster) Receipts(userID string) ([]engine.Receipt, error) {
	return c.receipts(context.Background(), userID)
}

func (c *Cluster) receipts(ctx context.Context, userID string) ([]engine.Receipt, error) {
	erasures, err := records[issued](ctx, c, receiptKind)
	receipts := []engine.Receipt{}
	for _, e := range erasures {
		hash := hex.EncodeToString(mention.Digest(e.Key, []byte(userID)))
		for _, r := range e.Receipts {
			if userID == "" || slices.Contains(r.UserHashes, hash) {
				receipts = append(receipts, r)
			}
		}
	}
	slices.Reverse(receipts)
	return receipts, err
}

// Verify implements [engine.Eraser].
func (c *Cluster) Verify(ctx context.Context, people []engine.Person) (engine.Verification, error) {
	v := engine.Verification{Breaks: []string{}}
	receipts, err := c.receipts(ctx, "")
	if err != nil {
		return v, err
	}
	// The oldest may follow one that the cluster's retention has taken, and two erasures at once follow the same one.
	hashes := map[string]bool{registry.Chain{}.Last(): true}
	for _, r := range slices.Backward(receipts) {
		if r.Hash != hashOfReceipt(r) || v.Receipts > 0 && !hashes[r.Previous] {
			v.Breaks = append(v.Breaks, fmt.Sprintf("the receipt %s, or one before it, is missing or was changed", r.ID))
		}
		v.Receipts, v.Head, hashes[r.Hash], hashes[r.Previous] = v.Receipts+1, r.Hash, true, true
	}
	stones, err := c.Tombstones(ctx)
	if err != nil {
		return v, err
	}
	search := erase.Search(people, stones)
	err = c.withScratch(func(s *scratch) error {
		if err := c.gatherChange(ctx, s, &search); err != nil {
			return err
		}
		plan, err := s.eraser.Plan(ctx, search)
		v.Erased, v.Entries, v.Mentions, v.Doubtful = len(search.Replay), plan.Deleted, plan.Redacted, plan.Doubtful
		return err
	})
	if err != nil {
		return v, err
	}
	v.Searched, err = engine.Count(ctx, c, engine.Filter{})
	return v, err
}
