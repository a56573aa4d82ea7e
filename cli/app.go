package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/when"
)

// app is what every command shares: the streams and the global flags.
type app struct {
	stdin, stdout, stderr *os.File

	storeFlag string
	zoneFlag  string
	readOnly  bool
	json      bool

	started bool           // the arguments were accepted, so an error is no longer one of usage
	zone    *time.Location // of --tz
	now     time.Time      // one instant for all the relative times of a command

	pipeClosed atomic.Bool // the reader of standard output left before all was written
}

func (a *app) registerGlobalFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&a.storeFlag, "store", "", "the store's `DIR` (default $SHARDLOG_STORE, else $XDG_DATA_HOME/shardlog)")
	flags.StringVar(&a.zoneFlag, "tz", "", "the `ZONE` of times shown, typed, or logged without one (default the machine's)")
	flags.BoolVar(&a.readOnly, "read-only", false, "refuse to change the store")
	flags.BoolVar(&a.json, "json", false, "print the result as JSON")
	_ = root.MarkPersistentFlagDirname("store") // fails only for an unknown flag
}

// start runs before every command, once its flags and arguments have been parsed.
func (a *app) start(cmd *cobra.Command, _ []string) (err error) {
	if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups(), refuseEmpty(cmd.Flags())); err != nil {
		return err
	}
	if a.zone, err = when.Zone(a.zoneFlag); err != nil {
		return fmt.Errorf("--tz: %w", err)
	}
	a.now = time.Now()
	a.started = true
	return nil
}

// storeDir says where the store is, whether or not it exists.
func (a *app) storeDir() (string, error) {
	if a.storeFlag != "" {
		return a.storeFlag, nil
	}
	if dir := os.Getenv("SHARDLOG_STORE"); dir != "" {
		return dir, nil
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

// openStore opens the store, which must exist.
func (a *app) openStore() (*engine.Store, error) { return a.open(false) }

// createStore opens the store, and creates it if need be.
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
