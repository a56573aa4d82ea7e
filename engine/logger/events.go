package logger

import (
	"context"
	"log/slog"
	"runtime"
)

// Client is whom an event concerns. Either field may be empty, and IP may be an [net/http.Request.RemoteAddr].
type Client struct{ User, IP string }

// Auth logs a login, a logout or the like, in the category "auth".
// Here and in the other events, args are further attributes, as for [slog.Logger.Info].
func (l *Logger) Auth(c Client, message string, args ...any) {
	l.event(slog.LevelInfo, "auth", c, message, args)
}

// Security logs a change to an account's protection, in the category "security".
func (l *Logger) Security(c Client, message string, args ...any) {
	l.event(slog.LevelInfo, "security", c, message, args)
}

// Suspicious logs a warning in the category "security".
func (l *Logger) Suspicious(c Client, message string, args ...any) {
	l.event(slog.LevelWarn, "security", c, message, args)
}

// System logs what the program itself did, in the category "system".
func (l *Logger) System(c Client, message string, args ...any) {
	l.event(slog.LevelInfo, "system", c, message, args)
}

// User logs what a person did, in the category "user".
func (l *Logger) User(c Client, message string, args ...any) {
	l.event(slog.LevelInfo, "user", c, message, args)
}

// Maintenance logs upkeep, in the category "maintenance".
func (l *Logger) Maintenance(c Client, message string, args ...any) {
	l.event(slog.LevelInfo, "maintenance", c, message, args)
}

// Info logs at the level info, in no category.
func (l *Logger) Info(c Client, message string, args ...any) {
	l.event(slog.LevelInfo, "", c, message, args)
}

// Warning logs at the level warn, in no category.
func (l *Logger) Warning(c Client, message string, args ...any) {
	l.event(slog.LevelWarn, "", c, message, args)
}

// Error logs at the level error, in no category.
func (l *Logger) Error(c Client, message string, args ...any) {
	l.event(slog.LevelError, "", c, message, args)
}

func (l *Logger) event(level slog.Level, category string, c Client, message string, args []any) {
	ctx := context.Background()
	if !l.handler.Enabled(ctx, level) {
		return
	}
	var caller [1]uintptr
	runtime.Callers(3, caller[:]) // past Callers, event and the event's method
	r := slog.NewRecord(l.now(), level, message, caller[0])
	r.Add(args...)
	// These come last, so that they win over an argument of the same name.
	for _, a := range [...]slog.Attr{slog.String("category", category), slog.String("userId", c.User), slog.String("ipAddress", c.IP)} {
		if a.Value.String() != "" {
			r.AddAttrs(a)
		}
	}
	_ = l.handler.Handle(ctx, r) // it fails only after Close, as slog's own methods do unheard
}
