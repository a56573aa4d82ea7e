package cli

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/shardlog/shardlog/cli/internal/tempstore"
	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/cluster"
	"github.com/shardlog/shardlog/engine/fleet"
	"github.com/shardlog/shardlog/engine/remote"
)

// storeNames returns what --store or SHARDLOG_STORE name, each once. It is empty for the usual store.
func (a *app) storeNames() (names []string) {
	for _, name := range a.storeFlags {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if name := os.Getenv("SHARDLOG_STORE"); len(names) == 0 && name != "" {
		return []string{name}
	}
	return names
}

// isLocal tells a folder from an address. That may lack its scheme, and its password must not then be repeated as a path.
func isLocal(name string) bool {
	first, _, _ := strings.Cut(name, "/")
	if login, _, found := strings.Cut(first, "@"); found && strings.Contains(login, ":") {
		_, err := os.Stat(first)
		return err == nil
	}
	return !strings.Contains(name, "://")
}

// storeDir says where the store is, whether or not it exists, for a command that works on one local store.
func (a *app) storeDir() (string, error) {
	switch names := a.storeNames(); {
	case len(names) > 1:
		return "", usagef("this command works on one store, and %d are named", len(names))
	case len(names) == 1 && !isLocal(names[0]):
		return "", usagef("this command works only on a store of this machine; run it on the host that has the store")
	case len(names) == 1:
		return names[0], nil
	}
	if data := os.Getenv("XDG_DATA_HOME"); data != "" {
		return filepath.Join(data, "shardlog"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", usagef("%w; name the store with --store or SHARDLOG_STORE", err)
	}
	return filepath.Join(home, ".local", "share", "shardlog"), nil
}

// openStore opens the one local store, which must exist.
func (a *app) openStore() (*engine.Store, error) { return a.open(false) }

// createStore opens the one local store, and creates it if need be.
func (a *app) createStore() (*engine.Store, error) {
	if a.readOnly {
		return nil, engine.ErrReadOnly
	}
	return a.open(true)
}

func (a *app) open(create bool) (*engine.Store, error) {
	dir, err := a.storeDir()
	if err != nil {
		return nil, err
	}
	return engine.Open(dir, engine.Options{Create: create, ReadOnly: a.readOnly})
}

// openSource opens all the stores that are named, wherever they are, as one. Whatever
// ssh has to ask has been asked when it returns.
func (a *app) openSource(ctx context.Context) (engine.Source, error) {
	names := a.storeNames()
	if len(names) == 0 || len(names) == 1 && isLocal(names[0]) {
		store, err := a.openStore()
		if err != nil {
			return nil, err
		}
		return store, nil
	}
	origins, err := originsOf(names)
	if err != nil {
		return nil, err
	}
	var connecting sync.WaitGroup
	defer connecting.Wait()
	members := make([]fleet.Member, len(names))
	for i, name := range names {
		source, err := a.openMember(name, origins[i])
		if err != nil && !isLocal(name) {
			return nil, err
		}
		if host, ok := source.(*remote.Store); ok {
			a.closers = append(a.closers, host)
			connecting.Go(func() { _ = host.Connect(ctx) }) // the first call meets the failure
		}
		members[i] = fleet.Member{Origin: origins[i], Source: source, Err: err}
	}
	if len(members) == 1 {
		return members[0].Source, nil
	}
	return fleet.New(members...), nil
}

// openEraser is openSource for a command that erases, or reads receipts.
func (a *app) openEraser(ctx context.Context) (engine.Eraser, error) {
	source, err := a.openSource(ctx)
	if eraser, ok := source.(engine.Eraser); ok || err != nil {
		return eraser, err
	}
	return nil, usagef("nothing can be erased from this store")
}

func (a *app) openMember(name, origin string) (engine.Source, error) {
	if isLocal(name) {
		store, err := engine.Open(name, engine.Options{ReadOnly: a.readOnly, Origin: origin})
		if err != nil {
			return nil, err
		}
		return store, nil
	}
	if cluster.IsAddress(name) {
		return a.openCluster(name, origin)
	}
	address, err := parseHost(name)
	return remote.Open(address, remote.Options{SSH: ssh(), Program: os.Getenv("SHARDLOG_REMOTE"), Origin: origin, ReadOnly: a.readOnly}), err
}

func (a *app) openCluster(name, origin string) (*cluster.Cluster, error) {
	address, err := cluster.ParseAddress(name)
	if err != nil {
		return nil, err
	}
	credentials := cluster.Credentials{
		Token: strings.TrimSpace(os.Getenv("SHARDLOG_CLUSTER_TOKEN")), // a secret's file often ends in a newline
		User:  os.Getenv("SHARDLOG_CLUSTER_USER"), Password: os.Getenv("SHARDLOG_CLUSTER_PASSWORD"),
	}
	scratch := func() (*engine.Store, func() error, error) {
		temporary, err := tempstore.Open()
		if err != nil {
			return nil, nil, err
		}
		return temporary.Store, temporary.Remove, nil
	}
	return cluster.Open(address, cluster.Options{Credentials: credentials, Origin: origin, ReadOnly: a.readOnly, Scratch: scratch}), nil
}

func parseHost(name string) (remote.Address, error) {
	if !strings.HasPrefix(name, remote.Scheme) {
		return remote.Address{}, usagef("a store is a folder, or starts with ssh://, http:// or https://")
	}
	address, err := remote.ParseStore(name)
	if err != nil {
		return address, usagef("%w", err)
	}
	return address, nil
}

// ssh lets ssh prompt wherever there is a terminal, or a program, to prompt with.
func ssh() remote.SSH {
	terminal, err := os.Open("/dev/tty")
	if err == nil {
		terminal.Close()
	}
	return remote.SSH{Command: os.Getenv("SHARDLOG_SSH"), Prompts: err == nil || os.Getenv("SSH_ASKPASS") != ""}
}

// originsOf names each of several stores as briefly as tells them apart: a host by its name, if it has only one.
func originsOf(names []string) ([]string, error) {
	if len(names) == 1 {
		return []string{""}, nil
	}
	short, long := make([]string, len(names)), make([]string, len(names))
	uses := map[string]int{}
	for i, name := range names {
		if isLocal(name) {
			short[i], long[i] = filepath.Clean(name), absolute(name)
		} else if cluster.IsAddress(name) {
			address, err := cluster.ParseAddress(name)
			if err != nil {
				return nil, err
			}
			short[i], long[i] = address.Host, address.String()
		} else if address, err := parseHost(name); err != nil {
			return nil, err
		} else {
			short[i], long[i] = address.Host, address.Place()
		}
		if slices.Contains(long[:i], long[i]) {
			return nil, usagef("the store %s is named twice", long[i])
		}
		uses[short[i]]++
	}
	for i := range names {
		if uses[short[i]] > 1 {
			short[i] = long[i]
		}
	}
	return short, nil
}

// shownStore returns a store's name without any credentials.
func shownStore(name string) string {
	if !cluster.IsAddress(name) {
		return name
	}
	address, _ := cluster.ParseAddress(name) // one that is wrong shows as nothing, since any part of it may be a password
	return address.String()
}

// hangUp ends the command's connections, so that no ssh outlives it.
func (a *app) hangUp() {
	for _, connection := range a.closers {
		connection.Close()
	}
}
