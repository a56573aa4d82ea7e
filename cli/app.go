package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/shardlog/shardlog/engine/when"
)

// app is what every command shares: the streams and the global flags.
type app struct {
	stdin, stdout, stderr *os.File

	storeFlags []string
	zoneFlag   string
	readOnly   bool
	json       bool

	started bool           // the arguments were accepted, so an error is no longer one of usage
	zone    *time.Location // of --tz
	now     time.Time      // one instant for all the relative times of a command

	closers []io.Closer // the connections that the command has made

	pipeClosed atomic.Bool // the reader of standard output left before all was written
}

func (a *app) registerGlobalFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringArrayVar(&a.storeFlags, "store", nil,
		"the `STORE`: a folder, ssh://HOST/PATH or http(s)://CLUSTER; repeat it to read several as one (default $SHARDLOG_STORE, else $XDG_DATA_HOME/shardlog)")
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
