package store

import (
	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/shard"
)

// Output writes blocks into as many new shards of one registry as they need.
type Output struct {
	store  *Store
	txn    *registry.Txn
	Label  shard.Label
	blocks []block.Packed
	size   int64
	Parts  []registry.Part
}

// NewOutput starts one within a transaction.
func (s *Store) NewOutput(txn *registry.Txn, instance, month string) *Output {
	return &Output{store: s, txn: txn, Label: shard.Label{Instance: instance, Month: month, Created: s.Now().UnixMilli()}}
}

// Add takes blocks, and writes a shard whenever one is full.
func (o *Output) Add(blocks ...block.Packed) error {
	for _, b := range blocks {
		if len(o.blocks) == shard.MaxBlocks || o.size >= o.store.Limits.ShardBytes {
			if err := o.flush(); err != nil {
				return err
			}
		}
		o.blocks, o.size = append(o.blocks, b), o.size+b.Size
	}
	return nil
}

// Finish adds the last blocks, and returns every part that was written.
func (o *Output) Finish(blocks ...block.Packed) ([]registry.Part, error) {
	err := o.Add(blocks...)
	if err == nil {
		err = o.flush()
	}
	return o.Parts, err
}

func (o *Output) flush() error {
	blocks := o.blocks
	if o.blocks, o.size = nil, 0; len(blocks) == 0 {
		return nil
	}
	return o.Build(func(label *shard.Label) []kv.Pair { return shard.Sealed(label, blocks) })
}

// Build writes one database.
func (o *Output) Build(contents func(*shard.Label) []kv.Pair) error {
	part, err := o.txn.Build(o.Label, contents)
	o.Parts = append(o.Parts, part)
	return err
}
