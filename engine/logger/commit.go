package logger

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/registry"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax"
	"github.com/shardlog/shardlog/engine/when"
)

// committer turns slog's lines into entries.
type committer struct {
	store  *engine.Store
	writer writer
	parser *syntax.Parser
	batch  engine.Batch
	failed *attempt // the last, unless it succeeded
}

// writer is an [engine.Writer], or in tests one that fails.
type writer interface {
	Write(*engine.Batch)
	Commit(context.Context, ...engine.MarkChange) error
}

// An attempt is a commit that may have stored its lines in spite of an error,
// as when only the last sync of the disk failed.
type attempt struct {
	afterID   uint64
	lastLine  []byte
	lastNanos int64
}

func newCommitter(store *engine.Store, w writer) *committer {
	return &committer{store: store, writer: w, parser: syntax.NewParser(syntax.Options{Zone: time.UTC})}
}

// commit stores all of the lines or none. After an error, give it the same lines again: they are stored once.
func (c *committer) commit(lines []byte) error {
	ctx := context.Background()
	stored, err := c.wasStored(ctx, c.failed)
	switch {
	case err != nil:
	case stored:
		err = c.store.Disk().Sync(registry.Dir)
	default:
		err = c.try(ctx, lines)
	}
	if err == nil {
		c.failed = nil
	}
	return err
}

func (c *committer) wasStored(ctx context.Context, a *attempt) (bool, error) {
	if a == nil {
		return false, nil
	}
	at := time.Unix(0, a.lastNanos)
	filter := engine.Filter{AfterID: a.afterID, Since: at, Until: at.Add(1)}
	for e, err := range c.store.Entries(ctx, engine.Request{Filter: filter, LinesOnly: true}) {
		if errors.As(err, new(*engine.DamageError)) {
			break // damage does not pass, and must not block the program for ever
		}
		if err != nil || bytes.Equal(e.Line, a.lastLine) {
			return err == nil, err
		}
	}
	return false, nil
}

func (c *committer) try(ctx context.Context, lines []byte) error {
	before, err := c.store.State(ctx)
	if err != nil {
		return err
	}
	this, size := attempt{afterID: before.LastID}, 0
	for line := range bytes.Lines(lines) {
		r, err := c.parser.Parse(line[:len(line)-1])
		if err != nil {
			return err // the gate lets no such line through
		}
		nanos := c.castRoles(r)
		c.batch.Add(&r.Record, r.Level, nanos, "")
		this.lastLine, this.lastNanos = r.Line, nanos
		if size += len(line); size >= engine.BatchBytes {
			c.writer.Write(&c.batch)
			size = 0
		}
	}
	if size > 0 {
		c.writer.Write(&c.batch)
	}
	if err = c.writer.Commit(ctx); err != nil {
		c.failed = &this
	}
	return err
}

// castRoles takes the time, level and message by their places, since slog writes its own first
// and an attribute may have the same name. The user and the address go by their usual names.
func (c *committer) castRoles(r *syntax.Parsed) int64 {
	roles := &r.Roles
	first := func(key string) int {
		return slices.IndexFunc(r.Shape.Slots, func(slot record.Slot) bool { return slot.Path == key })
	}
	roles.Message = int32(first(slog.MessageKey))
	var level slog.Level
	if level.UnmarshalText(r.Raw(first(slog.LevelKey))) == nil {
		roles.Level, r.Level = int32(first(slog.LevelKey)), levelOf(level)
	}
	if nanos, _, ok := when.Log(r.Raw(0), time.UTC); ok {
		roles.Time = 0
		return nanos
	}
	roles.Time = record.NoSlot
	return c.store.Now().UnixNano()
}

// levelOf continues slog's steps of four to either side: below debug is trace, and error+4 is fatal.
func levelOf(level slog.Level) entry.Level {
	const step = slog.LevelInfo - slog.LevelDebug
	const trace, fatal = slog.LevelDebug - step, slog.LevelError + step
	return entry.Trace + entry.Level((min(max(level, trace), fatal)-trace)/step)
}
