package checkpoint

import (
	"maps"

	"github.com/shardlog/shardlog/engine"
)

// A Change is a checkpoint's new state, on its way to the store with the entries that led to it.
type Change struct {
	to        checkpoint
	outline   []byte      // nil leaves the stored one
	inherited []*holdings // of the files that held records which were skipped
}

// Key names the checkpoint.
func (c *Change) Key() string { return c.to.key() }

// A Journal turns changes into what a commit must swap. It serves the goroutine that commits.
type Journal struct {
	stored  map[string][]byte
	pending map[string][]byte
}

// NewJournal starts from the checkpoints that a [Set] was loaded with.
func NewJournal(stored map[string][]byte) *Journal {
	j := &Journal{stored: map[string][]byte{}, pending: map[string][]byte{}}
	maps.Copy(j.stored, stored)
	return j
}

// Add notes a change, and the source and times of its entries. Without entries, oldest is after newest.
func (j *Journal) Add(c *Change, source string, oldest, newest int64) {
	for _, more := range c.inherited {
		c.to.holdings.add(more)
	}
	if oldest <= newest {
		c.to.holdings.add(&holdings{oldest, newest, []uint32{shortHash(source)}})
	}
	j.pending[c.Key()] = c.to.encode()
	if c.outline != nil {
		j.pending[c.Key()+outlineSuffix] = c.outline
	}
}

// Take returns what has been added since the last call, and takes it for stored.
func (j *Journal) Take() []engine.CheckpointChange {
	swaps := make([]engine.CheckpointChange, 0, len(j.pending))
	for key, value := range j.pending {
		swaps = append(swaps, engine.CheckpointChange{Key: key, Old: j.stored[key], New: value})
		j.stored[key] = value
	}
	clear(j.pending)
	return swaps
}
