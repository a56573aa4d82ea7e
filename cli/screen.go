package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/shardlog/shardlog/cli/internal/tempstore"
	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/cache"
	"github.com/shardlog/shardlog/importer"
	"github.com/shardlog/shardlog/tui"
)

type screenOptions struct {
	filter   *filterFlags
	query    string
	pageSize int
	version  bool
	imports  importer.Options
	reading  *pflag.FlagSet // the flags that say how files are read
}

// screenCommand is the root: shardlog with no command.
func (a *app) screenCommand() *cobra.Command {
	var o screenOptions
	cmd := &cobra.Command{
		Use:   "shardlog [FILE|DIR]...",
		Short: "Import, explore and erase logs",
		Long: `shardlog imports logs into a store on this machine, searches and sums them
up, and erases entries by user or by time.

With no command it opens the screen on the store. Given files or a pipe, it opens
the screen on them, in a temporary store that is removed on exit. Without a
terminal it prints the files' matching entries instead, oldest first.

Exit codes: 0 done, 1 failed, 2 wrong usage or refused, 3 done in part,
4 store busy, 5 something was found, 130 interrupted.`,
		Example: `  shardlog app.log app.log.1.gz
  kubectl logs -f deploy/api | shardlog
  shardlog import /var/log/app
  shardlog --user u_1042 --since 7d
  shardlog query timeout --level error`,
		Args:                       filesExist,
		SuggestionsMinimumDistance: 2,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if o.version {
				return a.printVersion()
			}
			return a.runScreen(cmd.Context(), o, paths)
		},
	}
	o.filter = a.addFilterFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.query, "query", "", "start with this `QUERY`")
	flags.IntVar(&o.pageSize, "page-size", engine.DefaultPageSize, "fetch `N` entries at a time, 500 to 1000")
	flags.BoolVarP(&o.imports.Follow, "follow", "f", false, "go on reading the files as they grow")
	o.reading = pflag.NewFlagSet("reading", pflag.ContinueOnError)
	addReadingFlags(o.reading, &o.imports)
	flags.AddFlagSet(o.reading)
	flags.BoolVar(&o.version, "version", false, "print the version")
	return cmd
}

// firstChanged names a flag of the set that was given, or returns "".
func firstChanged(flags *pflag.FlagSet) (name string) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && name == "" {
			name = flag.Name
		}
	})
	return name
}

// filesExist tells a mistyped command from a missing file.
func filesExist(root *cobra.Command, paths []string) error {
	for i, path := range paths {
		if !isMissing(path) {
			continue
		}
		if i > 0 || path == "" || strings.ContainsAny(path, "./") {
			return fmt.Errorf("there is no file %q", path)
		}
		if commands := root.SuggestionsFor(path); len(commands) > 0 {
			return fmt.Errorf("unknown command %q; did you mean '%s'?", path, strings.Join(commands, "' or '"))
		}
		return fmt.Errorf("%q is neither a command nor a file; to search for it, use 'shardlog query'", path)
	}
	return nil
}

func (a *app) runScreen(ctx context.Context, o screenOptions, paths []string) error {
	s, err := a.selection(o.filter, []string{o.query})
	if err != nil {
		return err
	}
	if len(paths) > 0 && !isTerminal(a.stdout) && !a.json {
		from := sourceOptions{files: paths, imports: o.imports, fields: everyField}
		return a.withSource(ctx, from, s, func() error { return a.runQuery(ctx, s, queryOptions{oldestFirst: true}) })
	}
	if len(paths) == 0 && isRedirected(a.stdin) {
		paths = []string{importer.Stdin}
	}
	switch {
	case o.pageSize < engine.DefaultPageSize || o.pageSize > engine.MaxPageSize:
		return usagef("--page-size is %d to %d", engine.DefaultPageSize, engine.MaxPageSize)
	case a.json:
		return usagef("the screen has no JSON; use 'shardlog query --json'")
	case !isTerminal(a.stdout):
		return usagef("the screen needs a terminal (over ssh, use ssh -t); in a script, use 'shardlog query', or name files or -")
	case slices.Contains(paths, importer.Stdin) && isTerminal(a.stdin):
		return usagef("nothing is piped in; the screen needs the keyboard for itself")
	case o.imports.Follow && len(paths) == 0:
		return usagef("--follow is for files; to follow the store, press F on the screen")
	case len(paths) == 0 && firstChanged(o.reading) != "":
		return usagef("--%s is for files; a store's entries were read at import", firstChanged(o.reading))
	}
	screen := tui.Options{Filter: s.filter, Zone: a.zone, PageSize: o.pageSize, History: a.history()}
	if len(paths) > 0 {
		screen.Flags = fileFlags(paths, o.reading)
		return a.browseFiles(ctx, screen, paths, o.imports)
	}
	go tempstore.Sweep() //nolint:errcheck // what it cannot finish, the next start tries again
	if screen.Source, err = a.openSource(ctx); err != nil {
		return err
	}
	names := a.storeNames()
	if store, ok := screen.Source.(*engine.Store); ok {
		names = []string{store.Dir()}
	} else if _, err := screen.Source.State(ctx); engine.Failed(err) {
		return err
	}
	screen.Title = withOthers(shownStore(names[0]), len(names)-1)
	for _, name := range names {
		if isLocal(name) {
			name = absolute(name)
		}
		screen.Flags = append(screen.Flags, tui.Flag{Name: "store", Value: shownStore(name)})
	}
	return tui.Run(ctx, screen)
}

// history keeps what was typed on a temporary store, unless it names somebody whom the usual store has erased.
func (a *app) history() tui.History {
	return tui.History{
		Open: func(create bool) (*cache.Cache, error) {
			if create && a.readOnly {
				return nil, nil
			}
			return openHistory(create)
		},
		Receipts: func(user string) ([]engine.Receipt, error) {
			store, err := a.openStore()
			if err != nil {
				return nil, nil //nolint:nilerr // files can be browsed without a store
			}
			return store.Receipts(user)
		},
		Tombstones: func(ctx context.Context) ([]engine.Tombstone, error) {
			store, err := a.openStore()
			if err != nil {
				return nil, nil //nolint:nilerr // as above
			}
			return store.Tombstones(ctx)
		},
	}
}

// fileFlags returns the flags with which a command reads the same files in the same way, from any folder.
func fileFlags(paths []string, reading *pflag.FlagSet) (flags []tui.Flag) {
	for _, path := range paths {
		if _, isRemote := remoteFile(path); path != importer.Stdin && !isRemote {
			path = absolute(path)
		}
		flags = append(flags, tui.Flag{Name: "file", Value: path})
	}
	reading.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed {
			flags = append(flags, tui.Flag{Name: flag.Name, Value: flag.Value.String()})
		}
	})
	return flags
}

// absolute leaves a path as it is only when the working folder is gone.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

// isRedirected reports whether f is a pipe or a file, and so neither a terminal nor /dev/null.
func isRedirected(f *os.File) bool {
	info, err := f.Stat()
	return err == nil && info.Mode()&fs.ModeCharDevice == 0
}

// browseFiles opens the screen on a temporary store, which it fills in the background.
func (a *app) browseFiles(ctx context.Context, screen tui.Options, paths []string, o importer.Options) (err error) {
	store, err := tempstore.Open()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Remove()) }()
	screen.Source = store.Store
	o.Instance, o.Zone, o.Stdin, o.Eager = screen.Filter.Instance, a.zone, a.stdin, true
	var tell atomic.Pointer[func(tui.Loading)] // set once the screen is open, which is after ssh's prompts
	o.Streams = a.openRemoteFiles(ctx, paths, o.Follow, func(text string) {
		if report := tell.Load(); report != nil {
			(*report)(tui.Loading{Status: "connecting…", Warning: text})
		}
	})
	screen.Temporary, screen.Title = true, title(paths)
	screen.Load = func(ctx context.Context, report func(tui.Loading)) error {
		tell.Store(&report)
		return load(ctx, store.Store, paths, o, report)
	}
	return tui.Run(ctx, screen)
}

func load(ctx context.Context, store *engine.Store, paths []string, o importer.Options, report func(tui.Loading)) error {
	o.Progress = func(p importer.Progress) {
		text := "reading: " + counted(p.Entries, "entry", "entries")
		if p.Total > 0 && p.Done < p.Total {
			text += fmt.Sprintf(", %d%%", 100*p.Done/p.Total)
		}
		report(tui.Loading{Status: text, CaughtUp: p.Done >= p.Total})
	}
	summary, err := importer.Import(ctx, store, paths, o)
	if summary.NotUTF8 > 0 {
		report(tui.Loading{Warning: counted(summary.NotUTF8, "entry is", "entries are") + " not UTF-8; name the encoding, as in --encoding windows-1252"})
	}
	switch problems := summary.Problems; {
	case err != nil || len(problems) == 0:
		return err
	case len(problems) == 1:
		return partialf("%s", problems[0])
	default:
		return partialf("%s (and %d more)", problems[0], len(problems)-1)
	}
}

func title(paths []string) string {
	name := filepath.Base(paths[0])
	if paths[0] == importer.Stdin {
		name = "standard input"
	}
	return withOthers(name, len(paths)-1)
}

func withOthers(name string, others int) string {
	if others > 0 {
		name += fmt.Sprintf(" and %d more", others)
	}
	return name
}
