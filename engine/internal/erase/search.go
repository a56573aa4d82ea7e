package erase

import (
	"slices"

	"github.com/shardlog/shardlog/engine/internal/forget"
	"github.com/shardlog/shardlog/engine/internal/mention"
)

// Search returns the change whose plan counts what is left of some people, also by the identifiers that
// were erased with them. With none it is about the past of all who were erased. It reuses stones.
func Search(people []mention.Person, stones []forget.Tombstone) Change {
	if len(people) > 0 {
		stones = slices.DeleteFunc(stones, func(stone forget.Tombstone) bool {
			return !slices.ContainsFunc(people, func(p mention.Person) bool { return stone.IsOf(p.ID) })
		})
	}
	for i := range stones {
		if stones[i].Anonymize, stones[i].Mentions = false, false; len(people) > 0 {
			stones[i].Terms = forget.Always()
		}
	}
	return Change{Action: ActionDelete, People: people, Replay: stones}
}
