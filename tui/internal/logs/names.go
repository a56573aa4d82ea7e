package logs

import (
	"maps"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/tui/internal/draw"
)

// namedFiles bounds the files whose names are told apart. The others go by their last part.
const namedFiles = 256

// files gives the files that entries came from short names, once there are several.
type files struct{ names map[string]draw.Line }

func (f *files) several() bool { return len(f.names) > 1 }

// meet takes a file in, and reports whether it was new, so that the others' names may have changed.
func (f *files) meet(path string) bool {
	if _, known := f.names[path]; known || path == "" || len(f.names) >= namedFiles {
		return false
	}
	paths := append(slices.Collect(maps.Keys(f.names)), path)
	slices.Sort(paths)
	colours := []draw.Color{draw.Cyan, draw.Blue, draw.Green, draw.Magenta}
	f.names = make(map[string]draw.Line, len(paths))
	for i, path := range paths {
		f.names[path] = draw.Text(draw.Style{Color: colours[i%len(colours)]}, shortName(path, paths))
	}
	return true
}

func (f *files) name(path string) draw.Line {
	if name, known := f.names[path]; known {
		return name
	}
	return draw.Text(draw.Plain, shortName(path, nil))
}

// shortName returns as few of a path's last parts as no other path ends with.
func shortName(path string, paths []string) string {
	for cut := len(path); ; {
		if cut = strings.LastIndexByte(path[:cut], '/'); cut <= 0 {
			return strings.TrimPrefix(path, "/")
		}
		if !slices.ContainsFunc(paths, func(other string) bool { return other != path && strings.HasSuffix("/"+other, path[cut:]) }) {
			return path[cut+1:]
		}
	}
}
