// Package shard lays entries out in one Badger database, in either of two ways.
// A sealed shard holds packed blocks, indexed by time and by user. A part of an active
// shard holds a key per entry and a user index, and is read as a single block.
// Both describe themselves, so that a lost registry can be rebuilt.
package shard

import (
	"errors"
	"fmt"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/wire"
)

// FormatVersion is the version of the storage format that this build reads and writes.
const FormatVersion = 2

// NewerError is the version of a format that only a later shardlog reads.
type NewerError int

func (e NewerError) Error() string {
	return fmt.Sprintf("the store has a newer format: version %d, and this shardlog reads up to %d; upgrade shardlog", int(e), FormatVersion)
}

// IsDamage reports whether an error of reading says that a file is lost or wrong.
func IsDamage(err error) bool {
	_, newer := errors.AsType[NewerError](err)
	return !newer && kv.IsDamage(err)
}

const metaKey = "meta"

// Label is what a database says that it is.
type Label struct {
	ID       string
	Instance string
	Month    string // YYYY-MM, in UTC
	Active   bool
	Created  int64 // milliseconds since the Unix epoch
	block.Extent
}

// Dir returns where the database is in its store.
func (l *Label) Dir() string { return "shards/" + l.Month + "/" + l.ID }

// Reader is an open database, safe for concurrent use.
type Reader struct {
	Label
	Blocks []block.Info
	table  *kv.Table
	shift  uint64

	version uint64
	shapes  []*record.Shape // of an active part's entries
}

// Open reads a database's label and block index. shift is added to every id.
func Open(disk *kv.Disk, dir string, shift uint64) (*Reader, error) {
	table, err := disk.Open(dir)
	if err != nil {
		return nil, err
	}
	r := &Reader{table: table, shift: shift}
	if err := r.readMeta(); err != nil {
		table.Close()
		return nil, err
	}
	return r, nil
}

// Close releases the file. No block of it may be used afterwards.
func (r *Reader) Close() { r.table.Close() }

// Reopen returns the reader with a file descriptor of its own, whether or not r is closed.
func (r *Reader) Reopen() (_ *Reader, err error) {
	again := *r
	again.table, err = r.table.Reopen()
	return &again, err
}

// Size returns the database's size on disk.
func (r *Reader) Size() int64 { return r.table.Size() }

// Block opens a block by its place in Blocks.
func (r *Reader) Block(number int) (*block.Block, error) {
	if r.Active {
		return r.keyedBlock()
	}
	return r.packedBlock(number)
}

// BlocksOf reports, for each block, whether it may hold an entry of one of the users.
func (r *Reader) BlocksOf(users []string) ([]bool, error) {
	holds := make([]bool, len(r.Blocks))
	if !r.Active {
		return holds, r.markPackedUsers(users, holds)
	}
	for i := 0; i < len(users) && !holds[0]; i++ {
		if err := r.markKeyedUser(users[i], holds); err != nil {
			return nil, err
		}
	}
	return holds, nil
}

// metaPair also gives the label the extent of the blocks.
func metaPair(label *Label, blocks []block.Info) kv.Pair {
	var w wire.Writer
	w.Len(FormatVersion)
	w.Text(label.ID)
	w.Text(label.Instance)
	w.Text(label.Month)
	w.Bool(label.Active)
	w.Int(label.Created)
	w.Len(len(blocks))
	label.Extent = block.Extent{}
	for _, info := range blocks {
		label.Include(info.Extent)
		info.Write(&w)
		w.Int(info.Size)
		for _, count := range info.Levels {
			w.Int(count)
		}
	}
	return kv.Pair{Key: metaKey, Value: w}
}

func (r *Reader) readMeta() error {
	value, err := r.table.Get(metaKey)
	if err != nil {
		return err
	}
	in := wire.NewReader(value)
	if r.version = in.Uint(); r.version > FormatVersion {
		return NewerError(r.version)
	}
	r.Label = Label{ID: in.Text(), Instance: in.Text(), Month: in.Text(), Active: in.Bool(), Created: in.Int()}
	r.Blocks = make([]block.Info, in.Count())
	for i := range r.Blocks {
		info := &r.Blocks[i]
		info.Read(in)
		info.Shift(r.shift)
		info.Size = in.Int()
		for level := range info.Levels {
			info.Levels[level] = in.Int()
		}
		r.Include(info.Extent)
	}
	for in.More() {
		r.shapes = append(r.shapes, record.ReadShape(in))
	}
	if in.Err() != nil || len(r.Blocks) == 0 {
		return fmt.Errorf("%w: it does not describe itself", kv.ErrDamaged)
	}
	return nil
}
