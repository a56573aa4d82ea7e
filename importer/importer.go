// Package importer turns files, folders and pipes into entries, each line once.
//
// Text takes this way, with one file or package for each step:
//
//	walk, follow, rotation   find the files, and notice when they change
//	internal/checkpoint      passes over what the instance holds; a stream skips this step
//	internal/frame           unpacks the bytes and cuts them into records
//	feed, chunk, pipeline    gather records, parse them in parallel, and commit them in order
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/syntax"
	"github.com/shardlog/shardlog/engine/when"
	"github.com/shardlog/shardlog/importer/internal/disk"
	"github.com/shardlog/shardlog/importer/internal/frame"
)

// Stdin is the path that stands for [Options.Stdin].
const Stdin = "-"

// Options are the choices of one import. The zero value imports what is new into the default instance.
type Options struct {
	Instance   string
	Names      syntax.Names   // fields that play a role, where the usual names are wrong
	Zone       *time.Location // for times that carry none; the machine's when nil
	Syntax     string         // as in [syntax.Options]
	Pattern    string         // as in [syntax.Options]
	TimeFormat string         // in strftime's letters; it is tried before the usual forms of a time
	Encoding   string         // of text that has no byte-order mark; UTF-8 when empty

	Follow bool // go on reading as files grow, rotate and appear, until the context ends
	DryRun bool // store nothing, and fill Summary.Roles
	Strict bool // stop before the first line that is in no known syntax
	Again  bool // import what the instance already holds, too
	Eager  bool // a screen is waiting: commit the first entries at once, and keep no last line waiting

	Stdin   io.Reader            // os.Stdin when nil
	Streams map[string]io.Reader // by path, what is read in place of a file of that name

	// These may be nil. They are called from one goroutine at a time.
	Progress func(Progress)
	Problem  func(Problem) // hears each of Summary.Problems as it arises
}

func (o *Options) syntax() syntax.Options {
	format, _ := o.timeFormat() // Check reports its error
	return syntax.Options{Names: o.Names, Zone: o.Zone, TimeFormat: format, Syntax: o.Syntax, Pattern: o.Pattern}
}

func (o *Options) timeFormat() (format *when.Format, err error) {
	if o.TimeFormat != "" {
		format, err = when.ParseFormat(o.TimeFormat)
	}
	return format, err
}

// Check returns an error for a syntax, a pattern, a time format or an encoding that [Import] would refuse.
func (o *Options) Check() error {
	_, err := o.timeFormat()
	return cmp.Or(o.syntax().Check(), err, frame.CheckEncoding(o.Encoding))
}

func (o *Options) framing() frame.Options {
	return frame.Options{Syntax: o.syntax(), NoContinuations: o.Strict, Patience: holdFor}
}

// Progress says how far an import has come.
type Progress struct {
	Done, Total int64 // bytes as they lie on disk; Total is 0 when a pipe leaves it unknown
	Entries     int64 // read so far
}

// A job is one call of Import.
type job struct {
	Options
	store     *engine.Store
	storeInfo disk.Info // of its folder
	now       func() time.Time
	report    *report
}

// Import reads files, folders and streams into store. With DryRun, store may be nil.
//
// Input that cannot be read is no error: it is named in the summary's Problems, and the rest is imported.
// When ctx ends, what has been read is committed, and the error is ctx's. The summary holds in any case.
func Import(ctx context.Context, store *engine.Store, paths []string, o Options) (Summary, error) {
	if err := o.Check(); err != nil {
		return Summary{}, fmt.Errorf("%w: %w", engine.ErrInvalid, err)
	}
	o.Instance, o.Zone = cmp.Or(o.Instance, engine.DefaultInstance), cmp.Or(o.Zone, time.Local)
	if o.Stdin == nil {
		o.Stdin = os.Stdin
	}
	j := &job{Options: o, store: store, now: time.Now, report: newReport(&o)}
	if store != nil {
		j.now = store.Now
		j.storeInfo, _ = disk.Stat(store.Dir()) // if it is not there, no walk meets it
	} else if !o.DryRun {
		return Summary{}, engine.ErrNoStore
	}
	stored, streams := j.splitStreams(paths)
	run := j.importAll
	if o.Follow {
		run = j.followAll
	}
	err := run(ctx, stored, streams)
	return j.report.finish(), cmp.Or(err, ctx.Err())
}

func (j *job) importAll(ctx context.Context, stored, streams []string) error {
	var files []*file
	var total int64
	for _, in := range j.list(stored, j.report.problem) {
		files = append(files, newFile(in.path, j.Again))
		total += in.info.Size
	}
	if len(streams) == 0 {
		j.report.progress.Total = total
	}
	if len(files) > 0 {
		if err := j.withCheckpoints(ctx, func(f *feed) error { return f.readFiles(files) }); err != nil {
			return err
		}
	}
	return j.importStreams(ctx, streams)
}

func (j *job) followAll(ctx context.Context, stored, streams []string) error {
	group, ctx := errgroup.WithContext(ctx)
	if len(stored) > 0 {
		w := newFollower(j, stored)
		defer w.close()
		group.Go(func() error { return j.withCheckpoints(ctx, w.follow) })
	}
	group.Go(func() error { return j.importStreams(ctx, streams) })
	return group.Wait()
}

// withCheckpoints calls read with the store's checkpoints, and again with the new ones whenever another
// importer got its commit in first. Each such round is some importer's progress, so the rounds end.
func (j *job) withCheckpoints(ctx context.Context, read func(*feed) error) error {
	for {
		var stored map[string][]byte
		var err error
		if j.store != nil {
			if stored, err = j.store.Checkpoints(j.Instance); err != nil {
				return err
			}
		}
		f, err := j.startFeed(ctx, stored)
		if err != nil {
			return err
		}
		readErr := read(f)
		err = f.finish()
		if !errors.Is(err, engine.ErrConflict) && (!j.Follow || !errors.Is(err, engine.ErrBusy)) {
			return cmp.Or(err, readErr)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
}
