package engine_test

import (
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

// platter is what a power cut would leave of a folder: each file's bytes and each folder's
// names as of its last sync, and anything or nothing of what has happened since.
type platter struct {
	root   *inode
	inodes map[uint64]*inode
}

type inode struct {
	file  *os.File // open, so that its number is not used again
	isDir bool
	data  []byte            // of a file, as synced
	names map[string]*inode // of a folder, as synced
}

// newPlatter takes all that a folder now holds as durable.
func newPlatter(t *testing.T, dir string) *platter {
	p := &platter{inodes: map[uint64]*inode{}}
	noError(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		p.sync(path)
		return err
	}))
	p.root = p.inodeAt(dir)
	return p
}

func (p *platter) close() {
	for _, n := range p.inodes {
		n.file.Close()
	}
}

// inodeAt returns nil for what another goroutine has just removed.
func (p *platter) inodeAt(path string) *inode {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	info, _ := file.Stat()
	number := info.Sys().(*syscall.Stat_t).Ino
	if p.inodes[number] == nil {
		p.inodes[number] = &inode{file: file, isDir: info.IsDir()}
	} else {
		file.Close()
	}
	return p.inodes[number]
}

func (p *platter) sync(path string) {
	if n := p.inodeAt(path); n != nil {
		n.data, n.names = p.present(n)
	}
}

func (p *platter) present(n *inode) (data []byte, names map[string]*inode) {
	if !n.isDir {
		data, _ = io.ReadAll(io.NewSectionReader(n.file, 0, 1<<30))
		return data, nil
	}
	names = map[string]*inode{}
	files, _ := os.ReadDir(n.file.Name()) // folders are never renamed
	for _, file := range files {
		names[file.Name()] = p.inodeAt(filepath.Join(n.file.Name(), file.Name()))
	}
	return nil, names
}

// cut returns a copy of the folder after a power cut. luck decides which changes
// outlast it with no sync; when it is nil, none does.
func (p *platter) cut(t *testing.T, luck *rand.Rand) string {
	var write func(n *inode, path string)
	write = func(n *inode, path string) {
		data, names := p.present(n)
		if !n.isDir {
			if luck == nil || slices.Equal(data, n.data) {
				data = n.data
			} else if luck.IntN(2) == 0 {
				data = data[:luck.IntN(len(data)+1)]
			}
			noError(t, os.WriteFile(path, data, 0o600))
			return
		}
		noError(t, os.MkdirAll(path, 0o700))
		either := maps.Clone(names)
		maps.Copy(either, n.names)
		for _, name := range slices.Sorted(maps.Keys(either)) {
			child := n.names[name]
			if luck != nil && luck.IntN(2) == 0 {
				child = names[name]
			}
			if child != nil {
				write(child, filepath.Join(path, name))
			}
		}
	}
	dir := memoryDir(t)
	write(p.root, dir)
	return dir
}
