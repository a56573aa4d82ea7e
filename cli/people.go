package cli

import (
	"context"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/retention"
)

// withMentions widens a filter from its users' entries to all that their erasure would touch.
func withMentions(ctx context.Context, source engine.Source, f engine.Filter) (_ engine.Filter, err error) {
	if len(f.Users) == 0 {
		return f, usagef("--mentions of whom? Name a --user")
	}
	f.Mentions = true
	if eraser, ok := source.(engine.Eraser); ok {
		f.People, err = engine.People(ctx, eraser, f.Users)
	}
	if failed(err) {
		return f, err
	}
	return f, nil // the read meets the same damage, and reports it
}

// anonymously runs an export on a selection whose entries are anonymised, and says what they may still give away.
func (a *app) anonymously(ctx context.Context, s *selection, o queryOptions, export func() error) error {
	if pipeline, err := query.ParsePipeline(s.filter.Query); err == nil && len(pipeline.Stages) > 0 {
		return usagef("--anonymize takes no stages, which work on the values as they are stored; export first, and run them on that with --file")
	}
	exported := engine.Request{Filter: s.filter, OldestFirst: o.oldestFirst, Limit: o.limit}
	exported.Cursor, _ = entry.ParseCursor(o.cursor) // the export refuses a bad one
	if page := a.json || isTerminal(a.stdout) && o.format == ""; page && !o.limitGiven && o.checkpoint == "" {
		exported.Limit = engine.DefaultPageSize
	}
	source, usersErr := engine.NewAnonymous(ctx, s.store, exported)
	if failed(usersErr) {
		return usersErr
	}
	stored := s.store
	s.store = source
	err := export()
	s.store = stored
	a.printLines(a.stderr, retention.MayRemain(source.MayRemain()))
	return engine.JoinErrors(err, usersErr)
}
