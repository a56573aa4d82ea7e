package store

import (
	"errors"
	"sync"

	"github.com/shardlog/shardlog/engine/budget"
	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/shard"
)

// OpenPart is a part whose block index has been read.
type OpenPart struct {
	*registry.Part
	store  *Store
	Reader *shard.Reader

	parked       bool
	usersByBlock func() ([][]uint32, error)
}

// OpenPart opens a part. Close it.
func (s *Store) OpenPart(p *registry.Part) (*OpenPart, error) {
	s.ShardsOpened.Add(1)
	reader, err := shard.Open(s.Disk, p.Dir(), p.Shift)
	if err != nil {
		return nil, s.Stale(p.Dir(), err)
	}
	if reader.Label != p.Label {
		reader.Close()
		return nil, errors.New("it is not the shard that the registry describes")
	}
	return &OpenPart{Part: p, store: s, Reader: reader, usersByBlock: sync.OnceValues(reader.UsersByBlock)}, nil
}

// Close releases the part's file. p may be nil.
func (p *OpenPart) Close() {
	if p != nil && !p.parked {
		p.Reader.Close()
	}
}

// Park gives up the part's file descriptor. WithBlock then opens the file each time,
// and returns ErrStale if a commit has removed it.
func (p *OpenPart) Park() {
	p.Close()
	p.parked = true
}

// WithBlock opens a block for the length of a call. It is safe for concurrent use.
func (p *OpenPart) WithBlock(number int, use func(*block.Block) error) error {
	p.store.BlocksOpened.Add(1)
	reader := p.Reader
	if p.parked {
		var err error
		if reader, err = reader.Reopen(); err != nil {
			return p.store.Stale(p.Dir(), err)
		}
		defer reader.Close()
	}
	defer budget.Take(reader.Blocks[number].RawBytes)()
	b, err := reader.Block(number)
	if err != nil {
		return err
	}
	defer b.Close()
	b.Origin = p.store.Origin
	return use(b)
}

// CopyOf returns a block of a sealed shard as it stands, with its share of the user index.
func (p *OpenPart) CopyOf(number int, b *block.Block) (block.Packed, error) {
	users, err := p.usersByBlock()
	if err != nil {
		return block.Packed{}, err
	}
	data, err := b.Bytes()
	return block.Packed{Info: b.Info, Data: data, Users: users[number]}, err
}
