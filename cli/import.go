package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/syntax"
	"github.com/shardlog/shardlog/importer"
	"github.com/shardlog/shardlog/retention"
)

func (a *app) importCommand() *cobra.Command {
	var o importer.Options
	var restoreErased bool
	cmd := &cobra.Command{
		Use:   "import [FILE|DIR|-]...",
		Short: "Add logs to the store, each line once",
		Long: `Add files, folders or standard input to the store, which is created if need be.

JSON, logfmt, syslog, access logs, CSV and other text are told by their content,
and each record's time, level, message, user and client address are found. Files
may be compressed with gzip, zstd, bzip2 or xz, and may hold pretty-printed objects
or an array of them. Lines in no known syntax are kept as text.

Importing a file again adds only what is new, even if it has since grown, or been
renamed or compressed. Standard input and pipes are always new.`,
		Example: `  shardlog import app.log app.log.1.gz
  shardlog import /var/log/api --instance api --follow
  journalctl -o json --all | shardlog import --instance system
  shardlog import app.log --dry-run
  shardlog import app.log --user-field actor.id --time-field loggedAt
  shardlog import jobs.log --pattern '#<job> [<user>] <time> <level> <message>'`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			return a.runImport(cmd.Context(), paths, o, restoreErased)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Instance, "instance", engine.DefaultInstance, "add to the instance with this `NAME`")
	flags.BoolVarP(&o.Follow, "follow", "f", false, "go on as files grow, rotate and appear, and run the retention rules hourly")
	flags.BoolVar(&o.DryRun, "dry-run", false, "store nothing; show the syntax, and which fields play which roles")
	flags.BoolVar(&o.Strict, "strict", false, "stop with an error at the first line that is in no known syntax")
	flags.BoolVar(&o.Again, "again", false, "also add lines that were imported before")
	flags.BoolVar(&restoreErased, "restore-erased", false, "also add the past of people who were erased, which is otherwise left out")
	addReadingFlags(flags, &o)
	cmd.MarkFlagsMutuallyExclusive("follow", "dry-run")
	return cmd
}

// addReadingFlags adds the flags that say how to read a log, which go wherever files are read.
func addReadingFlags(flags *pflag.FlagSet, o *importer.Options) {
	flags.Var(importFlag{o, &o.Syntax}, "syntax", "read the log in the syntax of this `NAME`, whatever it looks like: "+strings.Join(syntax.Choices(), ", "))
	flags.Var(importFlag{o, &o.Pattern}, "pattern", "read lines by a `LAYOUT` of your own, such as '<time> [<level>] <message>'")
	flags.Var(importFlag{o, &o.TimeFormat}, "time-format", "read times by a `FORMAT` in strftime's letters, such as '%d/%m/%Y %H:%M:%S'")
	flags.Var(importFlag{o, &o.Encoding}, "encoding", "the `NAME` of the text's encoding if it is not UTF-8, such as windows-1252")
	names := &o.Names
	flags.StringVar(&names.Time, "time-field", "", "the `FIELD` that holds the time")
	flags.StringVar(&names.Level, "level-field", "", "the `FIELD` that holds the level")
	flags.StringVar(&names.Message, "message-field", "", "the `FIELD` that holds the message")
	flags.StringVar(&names.User, "user-field", "", "the `FIELD` that holds the user id")
	flags.StringVar(&names.IP, "ip-field", "", "the `FIELD` that holds the client's address")
}

// An importFlag is an option that is checked as it is set, before any store is made.
type importFlag struct {
	options *importer.Options
	value   *string
}

func (f importFlag) String() string { return *f.value }
func (f importFlag) Type() string   { return "string" }

func (f importFlag) Set(value string) error {
	*f.value = value
	return f.options.Check()
}

func (a *app) runImport(ctx context.Context, paths []string, o importer.Options, restoreErased bool) error {
	if len(paths) == 0 {
		if isTerminal(a.stdin) {
			return usagef("name the files or folders to import, or pipe a log in")
		}
		paths = []string{importer.Stdin}
	}
	store, err := a.importStore(o.DryRun)
	if err != nil {
		return err
	}
	if restoreErased && store != nil {
		store.RestoreErased()
	}
	bar := a.newProgress("Importing")
	o.Zone, o.Stdin = a.zone, a.stdin
	o.Progress = func(p importer.Progress) {
		bar.updateWith(p.Done, p.Total, counted(p.Entries, "entry", "entries")+", "+showBytes(p.Done))
	}
	o.Problem = func(p importer.Problem) {
		bar.clear()
		a.warnf("%s", p)
	}
	stopRetention := func() {}
	if o.Follow {
		stopRetention = a.keepRetaining(ctx, store, bar)
	}
	summary, err := importer.Import(ctx, store, paths, o)
	stopRetention()
	bar.clear()
	if exitCode(err) == exitUsage {
		return err
	}
	if n := len(summary.Problems); n > 0 && err == nil {
		err = partialf("not everything could be read: see the %s above", plural(n, "warning", "warnings"))
	}
	a.warnOfEncoding(summary)
	return cmp.Or(a.reportImport(summary), err)
}

func (a *app) warnOfEncoding(s importer.Summary) {
	if i := slices.IndexFunc(s.Files, func(f importer.File) bool { return f.NotUTF8 > 0 }); i >= 0 {
		a.warnf("%s not UTF-8, the first in %s: a search or an erasure cannot match such letters; name the encoding, as in --encoding windows-1252",
			counted(s.NotUTF8, "entry is", "entries are"), importer.Name(s.Files[i].Path))
	}
}

// importStore is nil for a dry run where there is no store yet.
func (a *app) importStore(dryRun bool) (*engine.Store, error) {
	if !dryRun {
		return a.createStore()
	}
	store, err := a.openStore()
	if errors.Is(err, engine.ErrNoStore) {
		return nil, nil
	}
	return store, err
}

// keepRetaining runs the retention rules in the background. Stop waits for a run that is under way.
func (a *app) keepRetaining(ctx context.Context, store *engine.Store, bar *progressBar) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		retention.RunHourly(ctx, store, func(plan retention.Plan, outcome retention.Outcome, err error) {
			bar.clear()
			a.printNotes(plan)
			if done := outcome.Receipt; done.Deleted+done.Anonymized > 0 {
				a.notef("Retention deleted %s and anonymized %s.", counted(done.Deleted, "entry", "entries"), showCount(done.Anonymized))
			}
			if err != nil {
				a.warnf("retention: %v", err)
			}
		})
	})
	return func() {
		cancel()
		running.Wait()
	}
}
