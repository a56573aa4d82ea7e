package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/shardlog/shardlog/cli/internal/watermarkfile"
	"github.com/shardlog/shardlog/engine"
)

// errFound ends a command that was asked to say by its exit code that something matches.
var errFound = codedError{errors.New("something matches"), exitFound}

func addCheckpointFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "checkpoint", "", "take only what was stored since the last run with this `FILE`")
	cmd.MarkFlagsMutuallyExclusive("checkpoint", "file")
	cmd.MarkFlagsMutuallyExclusive("checkpoint", "shard")
}

// sinceCheckpoint narrows a selection to what was stored since the last run with the file, if one is named, and
// calls answer. The file moves on only after a whole answer was written, so no entry goes unseen.
// Among several hosts, it moves on for those that answered.
func (a *app) sinceCheckpoint(ctx context.Context, path string, s *selection, answer func() error) error {
	if path == "" {
		return answer()
	}
	file, err := watermarkfile.Open(path)
	if err != nil {
		return checkpointError(path, err)
	}
	defer file.Close()
	s.filter.After = engine.Watermark(file.Watermark)
	if s.filter, err = engine.Pin(ctx, s.store, s.filter); failed(err) {
		return err
	}
	// A read that can match nothing tells a checkpoint that the store refuses from a mistake in the question.
	nothing := engine.Filter{After: s.filter.After, Through: s.filter.After, Until: time.Unix(0, math.MinInt64+1)}
	if _, err := engine.Count(ctx, s.store, nothing); errors.Is(err, engine.ErrInvalid) {
		return usagef("--checkpoint %s: %w; remove the file to start again", path, err)
	}
	err = engine.JoinErrors(err, answer())
	if partial, ok := errors.AsType[*engine.PartialError](err); err != nil && (!ok || len(partial.Shards) > 0) || a.pipeClosed.Load() {
		return err
	}
	return cmp.Or(checkpointError(path, file.Save(string(engine.Advance(s.filter.After, s.filter.Through, err)))), err)
}

func checkpointError(path string, err error) error {
	code := exitFailed
	switch {
	case err == nil:
		return nil
	case errors.Is(err, watermarkfile.ErrInUse):
		code = exitBusy
	case errors.Is(err, watermarkfile.ErrForeign):
		code = exitUsage
	}
	return codedError{fmt.Errorf("--checkpoint %s: %w", path, err), code}
}

// refuseUnknownNames keeps a mistyped field or instance from making an alert that never fires.
func (a *app) refuseUnknownNames(ctx context.Context, s *selection, fields ...string) error {
	if problem := cmp.Or(unknownInstance(s.store, s.filter.Instance), unknownOrigin(s)); problem != "" {
		return usagef("%s", problem)
	}
	unknown, err := engine.UnknownFields(ctx, s.store, s.query.String(), fields...)
	switch {
	case failed(err):
		return err
	case len(unknown) == 0 || err != nil:
		return nil //nolint:nilerr // the field may be in what could not be read, which the answer names
	case unknown[0].Phrase != "" && unknown[0].Nearest == "":
		return usagef("no entry has the field %q; to search for the text, write %s", unknown[0].Name, unknown[0].Phrase)
	}
	return usagef("%s", unknown[0])
}
