package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/stage"
	"github.com/shardlog/shardlog/tui/format"
)

type queryOptions struct {
	limit       int
	limitGiven  bool
	cursor      string
	oldestFirst bool
	follow      bool
	context     int
	fields      []string
	format      string
	checkpoint  string
	mentions    bool
	anonymize   bool
}

func (a *app) queryCommand() *cobra.Command {
	var o queryOptions
	cmd := &cobra.Command{
		Use:        "query [QUERY]",
		Short:      "Print the matching entries, newest first",
		SuggestFor: []string{"search", "grep", "find", "tail", "export", "logs"},
		Long: `Print the matching entries, newest first.

On a terminal this is one page of text. In a pipe it is every match, as NDJSON.
With --json it is one page, {entries, nextCursor, hasMore}, of 500 entries by
default and 1,000 at most.

QUERY:
  timeout  "two words"      a substring of any value, in any letter case
  http.status:500           the whole value of a field
  path:/api/*  stack:*      wildcards; presence
  durationMs:>=250          numbers, and level:>=warn
  service:(orders OR cart)  a set
  ip:10.2.0.0/16            a network
  path:~"^/v[12]/"          a regular expression (RE2)
  a b  a OR b  -a  f!=v     and, or, not; brackets group

The names user, level, ip, message, instance, source and origin stand for an
entry's roles, whatever its producer calls them.

STAGES follow the query, each after a bar with a space on both sides:
  extract "for <who> " [from FIELD]   make fields of the message; ~"RE2" works too
  where QUERY                         keep the entries or rows that match
  stats F [as NAME], ... by KEY, ...  F: count; uniq, sum, min, max, mean, pNN(FIELD)
                                      KEY: a field, pattern, or a step such as 5m
  sort [-]FIELD, ...    head N        order and cut the entries or rows

The rows of stats are a table on a terminal, flat NDJSON in a pipe, and a list
with --json.`,
		Example: `  shardlog query timeout --since 1h
  shardlog query 'http.status:>=500' --user u_1042 --context 3
  shardlog query --level error --follow
  shardlog query '| stats count, p95(durationMs) by service | sort -count'
  shardlog query 'http.method:POST | sort -durationMs | head 10'
  shardlog query --since 2026-03 --until 2026-04 --format raw > march.ndjson
  shardlog query --fields time,user,http.path --format csv
  shardlog query --level error --file app.log --file app.log.1.gz
  shardlog query --json --cursor 1772352000000000000:4711`,
	}
	a.reading(cmd, nil, func(ctx context.Context, s *selection, _ []string) (err error) {
		o.limitGiven = cmd.Flags().Changed("limit")
		if o.mentions {
			if s.filter, err = withMentions(ctx, s.store, s.filter); err != nil {
				return err
			}
		}
		export := func() error { return a.runQuery(ctx, s, o) }
		if o.anonymize {
			return a.sinceCheckpoint(ctx, o.checkpoint, s, func() error { return a.anonymously(ctx, s, o, export) })
		}
		return a.sinceCheckpoint(ctx, o.checkpoint, s, export)
	})
	flags := cmd.Flags()
	addLimitFlag(cmd, &o.limit, "print at most this many matches; 0 is all")
	flags.StringVar(&o.cursor, "cursor", "", "go on after this `CURSOR`, from the previous page")
	flags.BoolVar(&o.oldestFirst, "oldest-first", false, "start with the oldest entry")
	flags.BoolVarP(&o.follow, "follow", "f", false, "print the newest matches oldest first, then those that arrive")
	flags.IntVarP(&o.context, "context", "C", 0, "also print the `N` entries on each side of a match")
	flags.StringSliceVar(&o.fields, "fields", nil, "print only these `FIELDS`, separated by commas; time is the entry's time")
	flags.StringVar(&o.format, "format", "", "the `FORMAT`: text, ndjson, raw (the stored lines) or csv")
	flags.BoolVar(&o.mentions, "mentions", false, "with --user: every entry that their erasure would touch")
	flags.BoolVar(&o.anonymize, "anonymize", false, "put pseudonyms for users, take out what else identifies, and say what may remain")
	addCheckpointFlag(cmd, &o.checkpoint)
	return cmd
}

func (o queryOptions) validate(json, rows bool) error {
	switch {
	case json && (o.format != "" || o.follow || o.context != 0):
		return errors.New("--json prints one page, so it goes with none of --format, --follow and --context; use --format ndjson")
	case json && !rows && o.limitGiven && (o.limit == 0 || o.limit > engine.MaxPageSize):
		return errors.New("a --json page holds 1 to 1,000 entries; page with --cursor, or stream with --format ndjson")
	case o.follow && (o.context != 0 || o.cursor != ""):
		return errors.New("--follow goes with neither --context nor --cursor")
	case o.checkpoint != "" && (o.follow || o.cursor != "" || o.limit > 0):
		return errors.New("--checkpoint prints all that is new, so it goes with none of --follow, --cursor and --limit")
	case o.anonymize && o.follow:
		return errors.New("--anonymize must know every user first, so it does not go with --follow")
	case o.context < 0 || o.context > engine.MaxPageSize:
		return errors.New("--context is 0 to 1,000 entries")
	case slices.Contains(o.fields, ""):
		return errors.New("--fields has an empty name")
	case len(o.fields) > 0 && o.format == string(format.Raw):
		return errors.New("--format raw prints whole lines; use --fields with text, ndjson or csv")
	default:
		return nil
	}
}

func (a *app) runQuery(ctx context.Context, s *selection, o queryOptions) (err error) {
	for i, name := range o.fields {
		o.fields[i] = strings.TrimSpace(name)
	}
	if err := cmp.Or(o.validate(a.json, s.query.MakesRows()), o.validateStages(s.query, s.ended != nil)); err != nil {
		return usagef("%w", err)
	}
	request := engine.Request{Filter: s.filter, OldestFirst: o.oldestFirst, Limit: o.limit}
	if s.query.MakesRows() {
		return a.printRows(ctx, s, request, o)
	}
	source := stage.Over(s.store)
	if o.cursor != "" {
		if request.Cursor, err = entry.ParseCursor(o.cursor); err != nil {
			return usagef("%w", err)
		}
	}
	s.shown = slices.DeleteFunc(slices.Clone(o.fields), format.NamesTime)
	if a.json {
		var page engine.Page
		if o.checkpoint == "" {
			page, err = engine.ReadPage(ctx, source, request)
		} else { // the next run will not see what this one leaves out
			page.Entries, err = collect(source.Entries(ctx, request))
		}
		return a.explain(ctx, s, a.report(pageJSON(page, o.fields, s.query.Extracted()), err, nil), len(page.Entries) > 0)
	}

	output := format.Options{
		Kind: format.NDJSON, Fields: o.fields, Zone: a.zone, Query: s.query.Filter, Added: s.query.Extracted(),
		Terminal: isTerminal(a.stdout), Width: terminalWidth(a.stdout), Palette: palette(a.stdout),
	}
	if o.format != "" {
		if output.Kind, err = format.ParseKind(o.format); err != nil {
			return usagef("%w", err)
		}
	} else if output.Terminal {
		output.Kind = format.Text
		if !o.limitGiven && o.checkpoint == "" {
			request.Limit = engine.DefaultPageSize
		}
	}
	request.LinesOnly = output.LinesOnly()
	p := &printer{store: source, out: format.NewWriter(a.stdout, output)}

	if s.ended != nil {
		if o.limit > 0 {
			return usagef("files are followed from their first line; leave out --limit")
		}
		return a.whileRead(ctx, func() error { return p.followUntil(ctx, s.filter, s.ended) })
	}
	if o.follow {
		a.warnOfTypos(ctx, s, false)
		return a.whileRead(ctx, func() error { return p.follow(ctx, request, a.warnf) })
	}
	err = a.whileRead(ctx, func() error {
		result, err := p.print(ctx, request, o.context, output.Terminal)
		if !result.more.IsZero() {
			a.hintf("There is more: go on with --cursor %s, or take all with --limit 0.", result.more)
		}
		return err
	})
	if s.matched = p.matched.Load(); a.pipeClosed.Load() {
		return err
	}
	return a.explain(ctx, s, err, s.matched)
}

// pageJSON is what query --json prints. It is put together by hand because the stored
// lines are JSON already, and an encoder would parse them again.
func pageJSON(page engine.Page, fields, added []string) jsontext.Value {
	const entryJSONBytes = 200 // about what an entry adds to its line and message
	size := 0
	for _, e := range page.Entries {
		size += len(e.Line) + len(e.Message) + entryJSONBytes
	}
	data := append(make([]byte, 0, size), `{"entries":`...)
	data = format.AppendEntries(data, page.Entries, fields, added...)
	if page.HasMore {
		data = fmt.Appendf(data, `,"nextCursor":"%s"`, page.NextCursor)
	}
	return fmt.Appendf(data, `,"hasMore":%t}`, page.HasMore)
}
