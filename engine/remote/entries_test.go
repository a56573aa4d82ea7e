package remote

import (
	"testing"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/enginetest"
	"github.com/shardlog/shardlog/engine/record"
)

// FuzzEntries holds whatever a host sends to entries that are safe to show.
func FuzzEntries(f *testing.F) {
	store, _ := enginetest.StoreOf(f, engine.Options{}, []string{`{"level":"warn","user":"u","a":[1,"x"]}`, "level=info msg=hello n=3", "plain"})
	var frame entryFrame
	for e := range store.Entries(f.Context(), engine.Request{}) {
		frame.add(&e)
	}
	f.Add([]byte(frame.Writer))
	f.Fuzz(func(t *testing.T, frame []byte) {
		for e, err := range entriesOf(frame, false) {
			if err == nil && (len(e.Fields()) != len(e.Split.Shape.Slots) || e.JSON && !record.IsObject(e.Line)) {
				t.Errorf("%+v", e)
			}
		}
	})
}
