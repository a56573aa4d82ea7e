package read

import (
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/store"
)

// Candidate is a block that the indexes could not rule out.
type Candidate struct {
	*block.Info
	part     *store.OpenPart
	Number   int
	Selector *Selector
}

// Candidates returns those of a part's blocks that may hold a match. The part must not be parked.
func (sel *Selector) Candidates(p *store.OpenPart) ([]Candidate, error) {
	var ofUsers []bool
	if sel.users != nil {
		var err error
		if ofUsers, err = p.Reader.BlocksOf(sel.users); err != nil {
			return nil, err
		}
	}
	var found []Candidate
	for number := range p.Reader.Blocks {
		info := &p.Reader.Blocks[number]
		if ofUsers != nil && !ofUsers[number] || !sel.Bounds.Overlaps(&info.Extent) {
			continue
		}
		if levels, _ := sel.LevelMatches(info); levels != [entry.Levels]int64{} {
			found = append(found, Candidate{info, p, number, sel})
		}
	}
	return found, nil
}

// Whole reports that every entry of the block matches, so that its Info may be answer enough.
func (c Candidate) Whole() bool { return c.Selector.Covers(&c.Extent) }

// Read opens the block and hands its matches, if there are any, to use.
func (c Candidate) Read(use func(*block.Block, block.Rows) error) error {
	return c.part.WithBlock(c.Number, func(b *block.Block) error {
		rows, err := b.Select(c.Selector.Tree, c.Selector.Bounds)
		if err != nil || !rows.Any() {
			return err
		}
		return use(b, rows)
	})
}
