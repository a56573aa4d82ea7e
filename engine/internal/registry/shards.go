package registry

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/internal/block"
)

// ExtentOf covers all the parts.
func ExtentOf(parts []Part) block.Extent {
	var all block.Extent
	for _, p := range parts {
		all.Include(p.Extent)
	}
	return all
}

// SizeOf is what the parts take on disk.
func SizeOf(parts []Part) (size int64) {
	for _, p := range parts {
		size += p.Size
	}
	return size
}

// PartsOfShard takes a shard's id or its full name.
func (s *State) PartsOfShard(name string) ([]Part, error) {
	id := name[strings.LastIndexByte(name, ':')+1:]
	parts := slices.DeleteFunc(slices.Clone(s.Parts), func(p Part) bool { return s.ShardID(&p) != id })
	if len(parts) == 0 {
		return nil, fmt.Errorf("there is no shard %q; it may have been sealed or merged, and shardlog shards lists the present ones", name)
	}
	return parts, nil
}

// CountShards counts an active shard once, however many parts it has.
func (s *State) CountShards(parts []Part) (count int) {
	for i := range parts {
		if s.ShardID(&parts[i]) == parts[i].ID {
			count++
		}
	}
	return count
}

// ShardID returns the id of the shard that a part belongs to.
func (s *State) ShardID(p *Part) string {
	if !p.Active {
		return p.ID
	}
	start, _ := slices.BinarySearchFunc(s.Parts, p, func(a Part, b *Part) int {
		return cmp.Or(cmp.Compare(a.Instance, b.Instance), cmp.Compare(a.Month, b.Month))
	})
	for i := start; i < len(s.Parts) && s.Parts[i].Month == p.Month && s.Parts[i].Instance == p.Instance; i++ {
		if s.Parts[i].Active {
			return s.Parts[i].ID
		}
	}
	return p.ID
}
