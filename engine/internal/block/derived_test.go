package block_test

import (
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/shardlog/shardlog/engine/internal/block"
	"github.com/shardlog/shardlog/engine/record"
)

func TestAnySplitReadsBackAsItWasGiven(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SampledFrom([]string{"", "a", "two\nlines", "\n", "\x7f ", "7", "k="})
		slots := rapid.Custom(func(t *rapid.T) record.Slot {
			return record.Slot{Path: rapid.SampledFrom([]string{"a", "b"}).Draw(t, "path"), Kind: record.Kind(rapid.IntRange(0, record.Kinds-1).Draw(t, "kind"))}
		})
		var builder block.Builder
		given := make([]record.Record, rapid.IntRange(1, 12).Draw(t, "rows"))
		for i := range given {
			shape := &record.Shape{Slots: rapid.SliceOfN(slots, 1, 4).Draw(t, "slots"), Syntax: record.Syntax(i % record.Syntaxes)}
			shape.Gaps = rapid.SliceOfN(texts, 1, len(shape.Slots)+1).Draw(t, "gaps")
			roles := record.NoRoles()
			roles.Level, roles.User = int32(i%2-1), int32(len(shape.Slots)-1)
			given[i] = record.Join(shape, roles, func(dst []byte, _ int) []byte { return append(dst, texts.Draw(t, "value")...) })
			builder.Add(&given[i], &block.Meta{ID: uint64(i + 1)})
		}
		b := openPacked(t, builder.Pack())
		defer b.Close()
		_, entries := search(t, b, "")
		for i, e := range entries {
			got, want := e.Record(), &given[i]
			if string(got.Line) != string(want.Line) || got.Roles != want.Roles || !reflect.DeepEqual(got.Shape, want.Shape) || !reflect.DeepEqual(got.Fields(), want.Fields()) {
				t.Fatalf("got %q %+v %v, want %q %+v %v", got.Line, got.Shape, got.Fields(), want.Line, want.Shape, want.Fields())
			}
		}
	})
}
