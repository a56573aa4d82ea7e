package shard

import (
	"slices"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/record"
)

// Salvage packs afresh what can be verified of a damaged database: each sound block of a
// sealed shard, or the entries in each sound page of an active part.
func Salvage(disk *kv.Disk, label *Label, shift uint64) ([]block.Packed, error) {
	var s salvager
	// A block can be found by the index or by its frame, and either may be what is damaged.
	r, err := Open(disk, label.Dir(), shift)
	if err == nil {
		if r.ID == label.ID {
			s.byIndex(r)
		}
		r.Close()
	} else if !IsDamage(err) {
		return nil, err
	}
	file, err := disk.OpenRaw(label.Dir())
	if err != nil && IsDamage(err) {
		return s.saved, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	wreck, err := kv.ReadRaw(file)
	for b := range framedBlocks(wreck, label, shift) {
		s.save(b)
	}
	return s.saved, err
}

type salvager struct {
	entries block.Builder
	saved   []block.Packed
}

func (s *salvager) byIndex(r *Reader) {
	if !r.Active {
		for number := range r.Blocks {
			if b, err := r.packedBlock(number); err == nil {
				s.save(b)
			}
		}
		return
	}
	r.table.Salvage(logPrefix, func(key string, value []byte) {
		_ = r.addKeyed(&s.entries, key, value) // what is malformed is lost
	})
	if s.entries.Info().Count > 0 {
		s.saved = append(s.saved, s.entries.Pack())
	}
}

// save keeps a block that is sound and not yet saved, and closes it.
func (s *salvager) save(b *block.Block) {
	defer b.Close()
	defer s.entries.Reset()
	if slices.ContainsFunc(s.saved, func(saved block.Packed) bool { return saved.MinID == b.MinID }) {
		return
	}
	if b.Records(b.AllRows(), func(_ int, r *record.Record, meta *block.Meta) { s.entries.Add(r, meta) }) == nil {
		s.saved = append(s.saved, s.entries.Pack())
	}
}
