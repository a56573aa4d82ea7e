package importer

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/importer/internal/disk"
)

// An input is a file that was named, or found in a folder.
type input struct {
	path string
	info disk.Info
}

// splitStreams sets apart what can be read only once: standard input, pipes and devices.
func (j *job) splitStreams(paths []string) (stored, streams []string) {
	for _, path := range paths {
		info, err := disk.Stat(path)
		if path != Stdin && j.Streams[path] == nil && (err != nil || info.IsFolder || info.IsRegular) {
			stored = append(stored, path)
		} else if !slices.Contains(streams, path) {
			streams = append(streams, path)
		}
	}
	return stored, streams
}

// list keeps the order of paths. A folder's files come oldest first, as rotation wrote them.
func (j *job) list(paths []string, failed func(path string, err error)) []input {
	var inputs []input
	for _, path := range paths {
		info, err := disk.Stat(path)
		switch {
		case err != nil:
			failed(path, err)
		case info.IsFolder:
			start := len(inputs)
			inputs = j.walk(inputs, input{path, info}, failed)
			slices.SortFunc(inputs[start:], func(a, b input) int {
				return cmp.Or(a.info.Modified.Compare(b.info.Modified), cmp.Compare(a.path, b.path))
			})
		case info.IsRegular:
			inputs = append(inputs, input{path, info})
		}
	}
	return inputs
}

// walk passes over hidden names, links to folders, pipes, devices and the store.
func (j *job) walk(inputs []input, folder input, failed func(string, error)) []input {
	if folder.info.Identity == j.storeInfo.Identity {
		return inputs
	}
	children, err := os.ReadDir(folder.path)
	if err != nil {
		failed(folder.path, err)
	}
	for _, child := range children {
		if strings.HasPrefix(child.Name(), ".") {
			continue
		}
		// Not filepath.Join, whose cleaning misreads link/.. and respells the path as given.
		path := strings.TrimSuffix(folder.path, string(filepath.Separator)) + string(filepath.Separator) + child.Name()
		info, err := disk.Stat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist): // rotated away, or a dangling link
		case err != nil:
			failed(path, err)
		case child.IsDir():
			inputs = j.walk(inputs, input{path, info}, failed)
		case info.IsRegular:
			inputs = append(inputs, input{path, info})
		}
	}
	return inputs
}

// explain words an error for a message that already names the file.
func explain(err error) string {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return "the archive is cut short; it was read up to the cut"
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return err.Error()
}
