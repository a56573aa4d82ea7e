package engine

import (
	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/shard"
)

// output writes blocks into as many new shards of one registry as they need.
type output struct {
	store  *Store
	txn    *registry.Txn
	label  shard.Label
	blocks []block.Packed
	size   int64
	parts  []registry.Part
}

func (s *Store) newOutput(txn *registry.Txn, instance, month string) *output {
	return &output{store: s, txn: txn, label: shard.Label{Instance: instance, Month: month, Created: s.Now().UnixMilli()}}
}

func (o *output) add(blocks ...block.Packed) error {
	for _, b := range blocks {
		if len(o.blocks) == shard.MaxBlocks || o.size >= o.store.limits.shardBytes {
			if err := o.flush(); err != nil {
				return err
			}
		}
		o.blocks, o.size = append(o.blocks, b), o.size+b.Size
	}
	return nil
}

// finish adds the last blocks, and returns every part that was written.
func (o *output) finish(blocks ...block.Packed) ([]registry.Part, error) {
	err := o.add(blocks...)
	if err == nil {
		err = o.flush()
	}
	return o.parts, err
}

func (o *output) flush() error {
	blocks := o.blocks
	if o.blocks, o.size = nil, 0; len(blocks) == 0 {
		return nil
	}
	return o.build(func(label *shard.Label) []kv.Pair { return shard.Sealed(label, blocks) })
}

func (o *output) build(contents func(*shard.Label) []kv.Pair) error {
	part, err := o.txn.Build(o.label, contents)
	o.parts = append(o.parts, part)
	return err
}
