package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/shardlog/shardlog/cli/internal/tempstore"
	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/importer"
)

// sourceOptions say what a command reads: the store, unless they name files.
type sourceOptions struct {
	files   []string
	imports importer.Options // how to read the files

	// What the command reads, so that nothing else of the files has to be packed.
	fields     []query.Field // of the entries; see [engine.Question]
	neighbours bool          // also entries that do not match
}

// everyField is what a command reads that shows whole entries.
var everyField = []query.Field{{Role: query.AnyValue}}

// noteReads fills in what a command reads, given the fields that were named to it.
func (o *sourceOptions) noteReads(cmd *cobra.Command, named []string, asked *query.Pipeline) {
	o.imports.Follow, _ = cmd.Flags().GetBool("follow") // only query has the flag
	// A person's identifiers are learned from entries that the query need not match.
	o.neighbours = cmd.Name() == "compare" || slices.ContainsFunc([]string{"context", "mentions", "anonymize"}, cmd.Flags().Changed)
	switch cmd.Name() {
	case "count", "top", "stats", "histogram":
		for _, name := range named {
			o.fields = append(o.fields, query.ParseField(name))
		}
	case "patterns":
		o.fields = []query.Field{{Role: query.Message}}
	default:
		o.fields = everyField
	}
	if fields, only := fieldsOfRows(asked); only {
		o.fields = fields
	}
}

// fileAnnotation marks the flags that say how to read files.
const fileAnnotation = "file"

// addFileFlags gives cmd --file. The flags that go with it are import's, and help leaves them to that command.
func addFileFlags(cmd *cobra.Command, o *sourceOptions) {
	cmd.Flags().StringArrayVar(&o.files, "file", nil,
		"read this file, folder or - (`PATH`, repeatable) and no store; import's flags for syntax and roles apply")
	flags := &pflag.FlagSet{}
	addReadingFlags(flags, &o.imports)
	flags.VisitAll(func(flag *pflag.Flag) { flag.Hidden, flag.Annotations = true, map[string][]string{fileAnnotation: {}} })
	cmd.Flags().AddFlagSet(flags)
	cmd.MarkFlagsMutuallyExclusive("file", "shard")
}

func (o *sourceOptions) validate(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(flag *pflag.Flag) {
		switch {
		case len(o.files) == 0 && flag.Annotations[fileAnnotation] != nil:
			err = usagef("--%s goes with --file; a store's entries were read at import", flag.Name)
		case len(o.files) > 0 && flag.Name == "store":
			err = usagef("--file reads no store; leave out one of --file and --store")
		}
	})
	for _, path := range o.files {
		if isMissing(path) {
			err = usagef("there is no file %q", path)
		}
	}
	return err
}

// withSource is the one way in which a reading command gets what it reads. It sets the selection's source, and calls use.
func (a *app) withSource(ctx context.Context, o sourceOptions, s *selection, use func() error) (err error) {
	if len(o.files) == 0 {
		if s.store, err = a.openSource(ctx); err != nil {
			return err
		}
		return use()
	}
	store, err := tempstore.Open()
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(store.Remove(), err) }()
	s.store, o.imports.Instance = store.Store, s.filter.Instance
	if o.imports.Follow {
		return a.whileLoading(ctx, store.Store, o, s, use)
	}
	question := &engine.Question{Fields: o.fields}
	if !o.neighbours {
		terms := s.filter
		terms.Query = ""
		flagged, err := terms.Tree()
		if err != nil {
			return usagef("%w", err)
		}
		question.Filter = query.All(flagged, s.query.Filter)
	}
	store.KeepOnly(question)
	loadErr := a.loadFiles(ctx, store.Store, o)
	if failed(loadErr) {
		return loadErr
	}
	return cmp.Or(use(), loadErr)
}

// whileLoading calls use while the files go on being read. The selection hears when they end.
func (a *app) whileLoading(ctx context.Context, store *engine.Store, o sourceOptions, s *selection, use func() error) error {
	ctx, stop := context.WithCancel(ctx)
	ended := make(chan struct{})
	var loadErr error
	go func() {
		defer close(ended)
		loadErr = a.loadFiles(ctx, store, o)
	}()
	s.ended = ended
	err := use()
	stop()
	if <-ended; errors.Is(loadErr, context.Canceled) {
		return err
	}
	return cmp.Or(loadErr, err)
}

// loadFiles reads files into a temporary store. It fails if they gave only problems.
func (a *app) loadFiles(ctx context.Context, store *engine.Store, o sourceOptions) error {
	bar := a.newProgress("Reading")
	defer bar.clear()
	imports := o.imports
	imports.Zone, imports.Stdin, imports.Eager = a.zone, a.stdin, true
	if !imports.Follow {
		imports.Progress = func(p importer.Progress) { bar.updateWith(p.Done, p.Total, counted(p.Entries, "entry", "entries")) }
	}
	imports.Problem = func(p importer.Problem) {
		bar.clear()
		a.warnf("%s", p)
	}
	imports.Streams = a.openRemoteFiles(ctx, o.files, imports.Follow, func(text string) { a.warnf("%s", text) })
	summary, err := importer.Import(ctx, store, o.files, imports)
	bar.clear()
	a.warnOfEncoding(summary)
	a.warnOfUnmatchedRoles(summary)
	switch problems := len(summary.Problems); {
	case err != nil || problems == 0:
		return err
	case summary.Imported == 0:
		return errors.New("nothing could be read")
	default:
		return partialf("not everything could be read: see the %s above", plural(problems, "warning", "warnings"))
	}
}

// hintAtFiles tells a person who evidently meant a pipe or a file that the store is what is read.
// Standard input is never taken unasked, since ssh and loops hand a command one that is not meant for it.
func (a *app) hintAtFiles(args []string) {
	if !isTerminal(a.stdout) {
		return
	}
	if isRedirected(a.stdin) {
		a.hintf("This reads the store, not standard input. To read that, add --file -.")
	}
	for _, arg := range args {
		if info, err := os.Stat(arg); err == nil && (info.Mode().IsRegular() || info.IsDir() && strings.Contains(arg, "/")) {
			a.hintf("This searches the store for the text %q. To read that file, write --file before it.", arg)
			return
		}
	}
}
