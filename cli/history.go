package cli

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/cache"
)

// openHistory returns the cache in which the screen keeps the queries and saved views of stores
// that cannot keep them, such as temporary ones. It is that of an empty store in the user's folder
// for state. It is nil, with no error, where there is none and none is to be made.
func openHistory(create bool) (*cache.Cache, error) {
	state := os.Getenv("XDG_STATE_HOME")
	if state == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, nil //nolint:nilerr // a user with no home has no history
		}
		state = filepath.Join(home, ".local", "state")
	}
	store, err := engine.Open(filepath.Join(state, "shardlog", "history"), engine.Options{Create: create})
	if errors.Is(err, engine.ErrNoStore) || errors.Is(err, syscall.ENOTDIR) { // a service account's home may be /dev/null
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return cache.Open(store.Disk(), store.Now), nil
}
