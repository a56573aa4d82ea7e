package edit

import (
	"bytes"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/internal/derived"
	"github.com/shardlog/shardlog/engine/query/freetext"
	"github.com/shardlog/shardlog/engine/record"
)

// Mirror adds, for the edits of each derived value, the same edits where the line has that value.
// A stored split does not say where that is. So it is each place that follows the value's key or,
// if there is none, each place where the value stands as a word.
func Mirror(r *record.Record, edits []Edit) []Edit {
	const mostMirrored = 256 // each takes a search of the line
	inline, mirrored := r.Shape.Inline(), 0
	if inline == len(r.Shape.Slots) {
		return edits
	}
	sortEdits(edits)
	for slot, own := range byText(slices.Clone(edits)) {
		if own[0].Part != Value || slot < inline || mirrored == mostMirrored {
			continue
		}
		mirrored++
		for _, place := range placesOf(r, slot) {
			for _, e := range own {
				edits = append(edits, Edit{Place{Value, place.Index, place.Start + e.Start, place.Start + e.End}, e.With})
			}
		}
	}
	return edits
}

// placesOf returns where the inline values, and the message, repeat a derived value.
func placesOf(r *record.Record, of int) []Place {
	var keyed, bare []Place
	var scratch []byte
	value, path := r.Value(new([]byte), of), r.Shape.Slots[of].Path
	key := []byte(path[strings.LastIndexByte(path, '.')+1:])
	for slot, s := range r.Shape.Slots {
		if slot == of || s.Kind == record.Literal || derived.IsByteList(r, slot) || int32(slot) == r.Roles.Time || slot >= r.Shape.Inline() && int32(slot) != r.Roles.Message {
			continue
		}
		text := r.Value(&scratch, slot)
		for start, end := 0, 0; len(value) > 0; start = end {
			gap := bytes.Index(text[start:], value)
			if gap < 0 {
				break
			}
			start += gap
			end = start + len(value)
			lead := freetext.RunStart(text, start, func(b byte) bool { return strings.IndexByte(`=:"' `, b) >= 0 })
			coloured := freetext.At(text, start-1) == 'm' && bytes.IndexByte(text[max(start-12, 0):start], '\x1b') >= 0
			switch place := (Place{Value, slot, start, end}); {
			case freetext.IsAlnum(freetext.At(text, end)), freetext.IsAlnum(freetext.At(text, start-1)) && !coloured:
			case len(key) > 0 && bytes.HasSuffix(text[:lead], key):
				keyed = append(keyed, place)
			case len(value) < len(text) && !freetext.IsOtherNumber(text, start, end):
				bare = append(bare, place)
			}
		}
	}
	if keyed != nil {
		return keyed
	}
	return bare
}
