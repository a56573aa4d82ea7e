package cli

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/shardlog/shardlog/engine/remote"
	"github.com/shardlog/shardlog/importer"
)

// remoteFile reads host:/path, unless a local file has that name.
func remoteFile(path string) (remote.Address, bool) {
	address, isRemote := remote.ParseFile(path)
	if isRemote {
		_, err := os.Stat(path)
		isRemote = errors.Is(err, fs.ErrNotExist)
	}
	return address, isRemote
}

// isMissing reports a path that names nothing that could be read.
func isMissing(path string) bool {
	_, err := os.Stat(path)
	_, isRemote := remote.ParseFile(path)
	return errors.Is(err, fs.ErrNotExist) && path != importer.Stdin && !isRemote
}

// openRemoteFiles connects to the hosts among some paths, and returns their files for [importer.Options.Streams].
// One that cannot be opened fails when it is read, so that the others are still shown.
// Warn hears when the connection to a followed file breaks.
func (a *app) openRemoteFiles(ctx context.Context, paths []string, follow bool, warn func(string)) map[string]io.Reader {
	streams := map[string]io.Reader{}
	var mutex sync.Mutex
	var opening sync.WaitGroup
	for _, path := range paths {
		address, isRemote := remoteFile(path)
		if !isRemote {
			continue
		}
		opening.Go(func() {
			var file io.ReadCloser
			var err error
			if follow {
				file, err = ssh().FollowFile(ctx, address, func(text string) { warn(path + ": " + text) })
			} else {
				file, err = ssh().OpenFile(ctx, address)
			}
			mutex.Lock()
			defer mutex.Unlock()
			if streams[path] = (unreadable{err}); err == nil {
				streams[path], a.closers = file, append(a.closers, file)
			}
		})
	}
	opening.Wait()
	return streams
}

type unreadable struct{ err error }

func (u unreadable) Read([]byte) (int, error) { return 0, u.err }
