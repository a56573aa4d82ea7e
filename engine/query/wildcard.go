package query

import (
	"slices"
	"strings"
	"sync"
)

// substringTest finds text anywhere in a value, in any letter case. Its stars are text too.
func substringTest(text string) *Test { return wildcardTest([]string{text}, false) }

// wildcardTest matches the runs between some stars against the whole of a value, or against any part of it.
func wildcardTest(runs []string, whole bool) *Test {
	if !whole {
		runs = slices.Concat([]string{""}, runs, []string{""})
	}
	return runsTest(runs)
}

// runsTest takes at least two runs: what a value starts with, what follows in order, and what it ends with.
func runsTest(runs []string) *Test {
	t := &Test{kind: Wildcard}
	for i, run := range runs {
		if run == "" && i > 0 && i < len(runs)-1 {
			continue
		}
		folded := fold(run)
		t.texts, t.folded = append(t.texts, run), append(t.folded, folded)
		if len(folded) > len(t.needle) {
			t.needle = folded
		}
	}
	return t
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func (t *Test) matchWildcard(value []byte) bool {
	buffer := buffers.Get().(*[]byte)
	*buffer = AppendFolded((*buffer)[:0], value)
	matched := matchRuns(view(*buffer), t.folded)
	buffers.Put(buffer)
	return matched
}

func matchRuns(text string, runs []string) bool {
	last := len(runs) - 1
	text, found := strings.CutPrefix(text, runs[0])
	for i := 1; found && i < last; i++ {
		_, text, found = strings.Cut(text, runs[i])
	}
	return found && strings.HasSuffix(text, runs[last])
}
