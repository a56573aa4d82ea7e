package block

import (
	"errors"
	"slices"

	"github.com/shardlog/shardlog/engine/internal/column"
	"github.com/shardlog/shardlog/engine/record"
)

// ColumnInfo describes one column of a block.
type ColumnInfo struct {
	Path, Encoding string
	Values, Bytes  int64
}

// Columns describes the block's columns.
func (b *Block) Columns() (columns []ColumnInfo, err error) {
	defer column.Catch(&err)
	b.readWhole()
	for i := range b.columns {
		c := &b.columns[i]
		columns = append(columns, ColumnInfo{string(c.path), b.column(c).Encoding(), int64(c.count), int64(c.piece.size + c.filter.size + c.rows.size)})
	}
	return columns, nil
}

// Bytes returns the block as it is stored, for copying, once every checksum has held.
func (b *Block) Bytes() (data []byte, err error) {
	defer column.Catch(&err)
	b.loadAll()
	return slices.Clone(b.whole), nil
}

func (b *Block) loadAll() {
	b.readWhole()
	for i := range b.columns {
		b.load(&b.columns[i].piece)
		b.load(&b.columns[i].filter)
		b.load(&b.columns[i].rows)
	}
	b.load(&b.layoutPiece)
	b.load(&b.timePiece)
	b.load(&b.idPiece)
}

// Verify rebuilds every row, and checks the block against its Info.
// It returns the sorted UserHash of the block's users.
func (b *Block) Verify() (users []uint32, err error) {
	defer column.Catch(&err)
	b.loadAll()
	found := Info{Size: b.Size}
	var scratch []byte
	err = b.Records(b.AllRows(), func(_ int, r *record.Record, meta *Meta) {
		found.add(r.Line, meta)
		if r.Roles.User != record.NoSlot {
			users = append(users, UserHash(r.Value(&scratch, int(r.Roles.User))))
		}
	})
	if err == nil && found != b.Info {
		err = errors.New("a block's counts or bounds differ from its shard's index")
	}
	slices.Sort(users)
	return slices.Compact(users), err
}
