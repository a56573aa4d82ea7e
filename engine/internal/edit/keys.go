package edit

import (
	"slices"
	"strconv"
	"strings"

	"github.com/shardlog/shardlog/engine/query/freetext"
	"github.com/shardlog/shardlog/engine/record"
)

// withKeys returns a shape with the sorted edits of its gaps and paths made.
func withKeys(shape *record.Shape, edits []Edit) *record.Shape {
	if len(edits) == 0 {
		return shape
	}
	if mergesKeys(shape, edits) {
		edits = numbered(shape, edits)
	}
	edited := *shape
	edited.Gaps, edited.Slots = slices.Clone(shape.Gaps), slices.Clone(shape.Slots)
	for i, own := range byText(edits) {
		if own[0].Part == Gap {
			edited.Gaps[i] = string(Text(nil, []byte(shape.Gaps[i]), own))
		} else {
			edited.Slots[i].Path = string(Text(nil, []byte(shape.Slots[i].Path), own))
		}
	}
	return &edited
}

// mergesKeys reports whether the edits make two keys of one object the same, so that a reader would lose a value.
func mergesKeys(shape *record.Shape, edits []Edit) bool {
	before := map[string]string{} // for each path to a key, what it was
	for _, slot := range shape.Slots {
		for end := 0; end < len(slot.Path); {
			end = keyEnd(slot.Path, end+1)
			before[slot.Path[:end]] = slot.Path[:end]
		}
	}
	for i, own := range byText(edits) {
		if own[0].Part != Path {
			continue
		}
		path, end := shape.Slots[i].Path, 0
		for n, e := range own {
			end = max(end, keyEnd(path, e.End))
			after := string(Text(nil, []byte(path[:end]), own[:n+1]))
			if other, taken := before[after]; taken && other != path[:end] {
				return true
			}
			before[after] = path[:end]
		}
	}
	return false
}

func keyEnd(path string, from int) int {
	return freetext.RunEnd([]byte(path), from, func(b byte) bool { return b != '.' })
}

// numbered gives each text that is replaced a number of its own, as in redacted-1 and redacted-2.
func numbered(shape *record.Shape, edits []Edit) []Edit {
	// An earlier edit may have numbered some keys, so the numbers start above any that follows a dash.
	last := 0
	for _, slot := range shape.Slots {
		for _, part := range strings.Split(slot.Path, "-")[1:] {
			if n, err := strconv.ParseInt(part[:freetext.RunEnd([]byte(part), 0, freetext.IsDigit)], 10, 24); err == nil {
				last = max(last, int(n))
			}
		}
	}
	numbers := map[string]int{}
	edits = slices.Clone(edits)
	for i, e := range edits {
		var old string
		if e.Part == Path {
			old = shape.Slots[e.Index].Path[e.Start:e.End]
		} else {
			old = shape.Gaps[e.Index][e.Start:e.End]
		}
		old = unescaped(old)
		if numbers[old] == 0 {
			numbers[old] = last + len(numbers) + 1
		}
		edits[i].With += "-" + strconv.Itoa(numbers[old])
	}
	return edits
}

// unescaped returns what a stretch of a key has in common with the same stretch of a path.
func unescaped(key string) string {
	layer := &freetext.Layer{Text: []byte(key)}
	for inner := new(freetext.Layer); inner.UnescapeJSON(layer); inner = new(freetext.Layer) {
		layer = inner
	}
	return string(layer.Text)
}
