package logger

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/shardlog/shardlog/engine"
)

// appender is an [engine.Store], or in tests one that fails.
type appender interface {
	Append(ctx context.Context, instance string, lines ...[]byte) error
	Sync() error
}

// committer stores slog's lines.
type committer struct {
	store    appender
	instance string
	unsynced bool // the last lines are stored, but the disk has not confirmed it
}

// commit stores all of the lines or none. After an error, give it the same lines again: they are stored once.
func (c *committer) commit(lines []byte) error {
	if c.unsynced {
		err := c.store.Sync()
		c.unsynced = err != nil
		return err
	}
	err := c.store.Append(context.Background(), c.instance, slices.Collect(bytes.Lines(lines))...)
	c.unsynced = errors.Is(err, engine.ErrUnsynced)
	return err
}
