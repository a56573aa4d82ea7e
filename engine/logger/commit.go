package logger

import (
	"bytes"
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/when"
)

// committer turns slog's lines into entries.
type committer struct {
	writer   *engine.Writer
	now      func() time.Time
	splitter record.Splitter
	finder   *record.Finder
	batch    engine.Batch
}

func newCommitter(writer *engine.Writer, now func() time.Time) *committer {
	return &committer{writer: writer, now: now, finder: record.NewFinder(record.Names{}, time.UTC)}
}

// commit stores all of the lines or none.
func (c *committer) commit(lines []byte) error {
	size := 0
	for line := range bytes.Lines(lines) {
		r, err := c.splitter.Split(line[:len(line)-1])
		if err != nil {
			return err
		}
		roles, nanos := c.roles(r)
		c.batch.Add(r, roles, nanos, "")
		if size += len(line); size >= engine.BatchBytes {
			c.writer.Write(&c.batch)
			size = 0
		}
	}
	if size > 0 {
		c.writer.Write(&c.batch)
	}
	return c.writer.Commit(context.Background())
}

// roles takes the time, level and message by their places, since slog writes its own first
// and an attribute may have the same name. The user and the address go by their usual names.
func (c *committer) roles(r *record.Record) (record.Roles, int64) {
	roles := c.finder.Find(r).Roles
	first := func(key string) int {
		return slices.IndexFunc(r.Shape.Slots, func(slot record.Slot) bool { return slot.Path == key })
	}
	roles.Message = int32(first(slog.MessageKey))
	var level slog.Level
	if level.UnmarshalText(r.Raw(first(slog.LevelKey))) == nil {
		roles.Level = levelOf(level)
	}
	if nanos, _, ok := when.Log(r.Raw(0), time.UTC); ok {
		roles.Time = 0
		return roles, nanos
	}
	roles.Time = record.NoSlot
	return roles, c.now().UnixNano()
}

// levelOf continues slog's steps of four to either side: below debug is trace, and error+4 is fatal.
func levelOf(level slog.Level) entry.Level {
	const step = slog.LevelInfo - slog.LevelDebug
	const trace, fatal = slog.LevelDebug - step, slog.LevelError + step
	return entry.Trace + entry.Level((min(max(level, trace), fatal)-trace)/step)
}
