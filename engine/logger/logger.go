// Package logger writes a program's own log into a store: through log/slog, or as typed events.
//
// Entries are committed in the background, a few times a second. When the store cannot keep up,
// or cannot be written, logging waits: no entry is dropped before [Logger.Close].
package logger

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/shardlog/shardlog/engine"
)

// ErrClosed is returned for what is logged or flushed after [Logger.Close].
var ErrClosed = errors.New("the logger is closed")

// Options are the choices made for a Logger. The zero value is ready for use.
type Options struct {
	Instance  string       // engine.DefaultInstance when empty
	Level     slog.Leveler // the least that is kept; info when nil
	AddSource bool         // record the file and line of each call

	// OnError hears of commits that fail, on a goroutine of its own. They are tried again.
	OnError func(error)
}

// Logger is safe for concurrent use. Close it before the program ends.
type Logger struct {
	handler handler
	queue   *queue
	now     func() time.Time
}

// New starts a logger on a store.
func New(store *engine.Store, options Options) (*Logger, error) {
	if _, err := store.NewWriter(options.Instance); err != nil { // what would make every commit fail
		return nil, err
	}
	q := startQueue((&committer{store: store, instance: options.Instance}).commit, options.OnError)
	return &Logger{handler: newHandler(q, options), queue: q, now: store.Now}, nil
}

// Handler returns the logger as a handler for [slog.New]. Its lines are those of [slog.JSONHandler].
// An attribute with a usual name, such as userId or ip, gives an entry its user or address.
func (l *Logger) Handler() slog.Handler { return l.handler }

// Flush returns once all that was logged before it is durable, or with the reason why it is not yet.
func (l *Logger) Flush(ctx context.Context) error { return l.queue.flush(ctx) }

// Close commits what is waiting and stops the logger. Its error says how many entries could not be stored.
func (l *Logger) Close() error { return l.queue.close() }
