package logs

import (
	"maps"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/tui/internal/draw"
)

// namedSources bounds the files whose names are told apart. The others go by their last part.
const namedSources = 256

// sources gives the files that entries came from short names, once there are several.
type sources struct{ names map[string]draw.Line }

func (s *sources) several() bool { return len(s.names) > 1 }

// meet takes a file in, and reports whether it was new, so that the others' names may have changed.
func (s *sources) meet(path string) bool {
	if _, known := s.names[path]; known || path == "" || len(s.names) >= namedSources {
		return false
	}
	paths := append(slices.Collect(maps.Keys(s.names)), path)
	slices.Sort(paths)
	colours := []draw.Color{draw.Cyan, draw.Blue, draw.Green, draw.Magenta}
	s.names = make(map[string]draw.Line, len(paths))
	for i, path := range paths {
		s.names[path] = draw.Text(draw.Style{Color: colours[i%len(colours)]}, shortName(path, paths))
	}
	return true
}

func (s *sources) name(path string) draw.Line {
	if name, known := s.names[path]; known {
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
