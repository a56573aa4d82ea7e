package shard

import (
	"errors"
	"io"
	"io/fs"

	"github.com/shardlog/shardlog/engine/block"
	"github.com/shardlog/shardlog/engine/kv"
	"github.com/shardlog/shardlog/engine/record"
)

// Salvage packs afresh what can be verified of a damaged database: each sound block of a
// sealed shard, or an active part's entries up to the damage.
func Salvage(disk *kv.Disk, label *Label, shift uint64) ([]block.Packed, error) {
	var saved []block.Packed
	var entries block.Builder
	if label.Active {
		if r, err := Open(disk, label.Dir(), shift); err == nil {
			_ = r.readKeyed(&entries) // the damage is known
			r.Close()
		}
		if entries.Info().Count > 0 {
			saved = append(saved, entries.Pack())
		}
		return saved, nil
	}
	file, err := disk.OpenRaw(label.Dir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	wreck, err := io.ReadAll(file)
	if err != nil {
		return nil, err
	}
	for b := range framedBlocks(wreck, label, shift) {
		err := b.Records(b.AllRows(), func(_ int, r *record.Record, meta *block.Meta) { entries.Add(r, meta) })
		if err == nil {
			saved = append(saved, entries.Pack())
		}
		entries.Reset()
		b.Close()
	}
	return saved, nil
}
