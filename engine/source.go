package engine

import (
	"errors"
	"sync"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/internal/shard"
)

// openPart is a part whose block index has been read.
type openPart struct {
	*registry.Part
	store  *Store
	reader *shard.Reader

	usersByBlock func() ([][]uint32, error)
}

func (s *Store) open(p *registry.Part) (*openPart, error) {
	s.shardsOpened.Add(1)
	reader, err := shard.Open(s.disk, p.Dir(), p.Shift)
	if err != nil {
		return nil, s.stale(p.Dir(), err)
	}
	if reader.Label != p.Label {
		reader.Close()
		return nil, errors.New("it is not the shard that the registry describes")
	}
	return &openPart{p, s, reader, sync.OnceValues(reader.UsersByBlock)}, nil
}

func (p *openPart) close() {
	if p != nil {
		p.reader.Close()
	}
}

func (p *openPart) withBlock(number int, use func(*block.Block) error) error {
	p.store.blocksOpened.Add(1)
	b, err := p.reader.Block(number)
	if err != nil {
		return err
	}
	defer b.Close()
	return use(b)
}

// candidate is a block that the indexes could not rule out.
type candidate struct {
	*block.Info
	part     *openPart
	number   int
	selector *selector
}

func (p *openPart) candidates(sel *selector) ([]candidate, error) {
	var ofUsers []bool
	if sel.users != nil {
		var err error
		if ofUsers, err = p.reader.BlocksOf(sel.users); err != nil {
			return nil, err
		}
	}
	var found []candidate
	for number := range p.reader.Blocks {
		info := &p.reader.Blocks[number]
		if ofUsers != nil && !ofUsers[number] || !sel.bounds.Overlaps(&info.Extent) {
			continue
		}
		if count, _ := sel.levelMatches(info); count > 0 {
			found = append(found, candidate{info, p, number, sel})
		}
	}
	return found, nil
}

// whole reports that every entry of the block matches, so that its Info may be answer enough.
func (c candidate) whole() bool { return c.selector.covers(&c.Extent) }

// read opens the block and hands its matches, if there are any, to use.
func (c candidate) read(use func(*block.Block, block.Rows) error) error {
	return c.part.withBlock(c.number, func(b *block.Block) error {
		rows, err := b.Select(c.selector.query, c.selector.bounds)
		if err != nil || !rows.Any() {
			return err
		}
		return use(b, rows)
	})
}
