package importer

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/importer/internal/disk"
)

const maxSearchedFolders = 500

// A folderCache lists each folder once, however many of its logs were rotated at a time.
// Folders are spelled as prefixes of their files' paths: with a final separator, or empty.
type folderCache map[string][]os.DirEntry

func (c folderCache) list(folder string) []os.DirEntry {
	children, known := c[folder]
	if !known {
		children, _ = os.ReadDir(folder + ".") // what cannot be listed is not found
		c[folder] = children
	}
	return children
}

func (c folderCache) startingWith(folder, prefix string) []os.DirEntry {
	children := c.list(folder)
	from, _ := slices.BinarySearchFunc(children, prefix, func(e os.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
	to := from
	for to < len(children) && strings.HasPrefix(children[to].Name(), prefix) {
		to++
	}
	return children[from:to]
}

func (c folderCache) holds(folder, name string) bool {
	children := c.startingWith(folder, name)
	return len(children) > 0 && children[0].Name() == name
}

// near lists the folders up to two levels below a folder, and then its parent and those below that.
func (c folderCache) near(folder string) []string {
	const separator = string(filepath.Separator)
	below := func(parents ...string) (folders []string) {
		for _, parent := range parents[:min(len(parents), maxSearchedFolders/4)] {
			for _, child := range c.list(parent) {
				if child.IsDir() || child.Type()&os.ModeSymlink != 0 && isFolder(parent+child.Name()) {
					folders = append(folders, parent+child.Name()+separator)
				}
			}
		}
		return folders
	}
	parent := folder + ".." + separator
	children, siblings := below(folder), below(parent)
	all := slices.Concat(children, below(children...), []string{parent}, siblings, below(siblings...))
	return all[:min(len(all), maxSearchedFolders)]
}

func isFolder(path string) bool {
	info, err := disk.Stat(path)
	return err == nil && info.IsFolder
}
