package logs

import (
	"maps"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/tui/internal/draw"
)

const (
	// mostNames bounds the paths that are told apart. The others go by their last part.
	mostNames = 256
	// sureWidth is how much of a name the narrowest screen shows.
	sureWidth = 11
)

// names gives short names to the files or the stores that entries came from. They differ even when they are cut to fit.
type names struct{ byPath map[string]draw.Line }

func (n *names) several() bool { return len(n.byPath) > 1 }

// meet takes paths in, and reports whether one was new, so that the others' names may have changed.
func (n *names) meet(paths ...string) bool {
	var all []string
	for _, path := range paths {
		if _, known := n.byPath[path]; !known && path != "" && len(n.byPath)+len(all) < mostNames {
			all = append(all, path)
		}
	}
	if len(all) == 0 {
		return false
	}
	all = slices.AppendSeq(all, maps.Keys(n.byPath))
	slices.Sort(all)
	all = slices.Compact(all)
	colours := []draw.Color{draw.Cyan, draw.Blue, draw.Green, draw.Magenta}
	n.byPath = make(map[string]draw.Line, len(all))
	for i, name := range shortNames(all) {
		n.byPath[all[i]] = draw.Text(draw.Style{Color: colours[i%len(colours)]}, name)
	}
	return true
}

func (n *names) of(path string) draw.Line {
	if name, known := n.byPath[path]; known || path == "" {
		return name
	}
	return draw.Text(draw.Plain, lastPart(path))
}

func lastPart(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// shortNames names each path by its last part. Where several end alike, the folders or the host that differ come before it.
func shortNames(paths []string) []string {
	namesakes := map[string][]int{}
	for i, path := range paths {
		namesakes[lastPart(path)] = append(namesakes[lastPart(path)], i)
	}
	short := make([]string, len(paths))
	for last, group := range namesakes {
		folders := make([][]string, len(group))
		for i, at := range group {
			folders[i] = strings.SplitAfter(strings.TrimSuffix(paths[at], last), "/")
		}
		for i, differing := range distinctStarts(withoutSharedEnds(folders)) {
			short[group[i]] = strings.Replace(differing, ":/", ":", 1) + last
		}
	}
	shown := make([]string, len(short))
	for i := range short {
		shown[i] = withDifferenceInSight(i, short)
	}
	return shown
}

// withoutSharedEnds cuts from each list the parts that all of them begin or end with.
func withoutSharedEnds(lists [][]string) [][]string {
	for range 2 {
		for !slices.ContainsFunc(lists, func(list []string) bool { return len(list) == 0 || list[0] != lists[0][0] }) {
			for i := range lists {
				lists[i] = lists[i][1:]
			}
		}
		for _, list := range lists {
			slices.Reverse(list)
		}
	}
	return lists
}

// distinctStarts joins as few of each list's first parts as tell the lists apart.
func distinctStarts(lists [][]string) []string {
	starts := make([]string, len(lists))
	for parts := 1; ; parts++ {
		whole := true
		for i, list := range lists {
			starts[i], whole = strings.Join(list[:min(parts, len(list))], ""), whole && parts >= len(list)
		}
		if whole || len(slices.Compact(slices.Sorted(slices.Values(starts)))) == len(starts) {
			return starts
		}
	}
}

// withDifferenceInSight returns one of some names. If a narrow column would show only what another begins with too, its start is left out.
func withDifferenceInSight(which int, all []string) string {
	name, shared := []rune(all[which]), 0
	for i, text := range all {
		other, same := []rune(text), 0
		for i != which && same < min(len(name), len(other)) && name[same] == other[same] {
			same++
		}
		shared = max(shared, same)
	}
	if shared < sureWidth || len(name) <= sureWidth+1 {
		return all[which]
	}
	return "…" + string(name[shared-sureWidth*2/3:])
}
