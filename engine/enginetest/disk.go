package enginetest

import (
	"os"
	"slices"
	"testing"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/internal/registry"
)

// BlockRows is how many entries fill a block.
const BlockRows = block.FullRows

// DropShardsAndDie drops every shard as a delete would that is killed after its commit: their files stay.
func DropShardsAndDie(t testing.TB, store *engine.Store) {
	t.Helper()
	disk := store.Disk()
	disk.Intercept = func(op kv.Op, _ string) error {
		if op == kv.OpRemove {
			return os.ErrPermission
		}
		return nil
	}
	_, err := registry.Begin(disk).Commit(t.Context(), func(draft *registry.Draft) error {
		draft.Replace(slices.Clone(draft.Parts), nil)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
