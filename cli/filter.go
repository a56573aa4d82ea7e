package cli

import (
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/when"
)

// filterAnnotation marks the flags that help lists as filters.
const filterAnnotation = "filter"

// filterFlags are the flags that select entries, as they were typed.
type filterFlags struct {
	since, until string
	users        []string
	level        string
	instance     string
}

// addFilterFlags gives cmd the flags that select entries.
func (a *app) addFilterFlags(cmd *cobra.Command) *filterFlags {
	f := &filterFlags{}
	flags := &pflag.FlagSet{}
	flags.StringVar(&f.since, "since", "", "at or after `TIME`: 2026-03-01T08:00, 2026-03, 15m, 7d, today (alias --from)")
	flags.StringVar(&f.until, "until", "", "before `TIME` (alias --to)")
	flags.StringArrayVar(&f.users, "user", nil, "of the user with exactly this `ID` (repeatable)")
	flags.StringVar(&f.level, "level", "", "at this `LEVEL` or worse: trace, debug, info, warn, error, fatal")
	flags.Var((*singleFlag)(&f.instance), "instance", "of the instance with this `NAME`")
	flags.VisitAll(func(flag *pflag.Flag) { flag.Annotations = map[string][]string{filterAnnotation: {}} })
	cmd.Flags().AddFlagSet(flags)
	cmd.Flags().SetNormalizeFunc(resolveAlias)
	return f
}

func resolveAlias(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	switch name {
	case "from":
		return "since"
	case "to":
		return "until"
	default:
		return pflag.NormalizedName(name)
	}
}

// filter resolves the flags and the QUERY arguments, which are joined by spaces.
func (a *app) filter(f *filterFlags, queryArgs []string) (engine.Filter, error) {
	filter := engine.Filter{
		Query:    strings.TrimSpace(strings.Join(queryArgs, " ")),
		Users:    f.users,
		Instance: f.instance,
	}
	var err error
	if filter.Since, err = a.typedTime("--since", f.since); err != nil {
		return filter, err
	}
	if filter.Until, err = a.typedTime("--until", f.until); err != nil {
		return filter, err
	}
	if f.until != "" && filter.Since.After(filter.Until) {
		return filter, usagef("--since %s is later than --until %s; swap them", f.since, f.until)
	}
	if f.level != "" {
		if filter.Level, err = entry.ParseLevel(f.level); err != nil {
			return filter, usagef("--level: %w", err)
		}
	}
	return filter, nil
}

func (a *app) typedTime(flag, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	t, err := when.Parse(text, a.now, a.zone)
	if err != nil {
		return t, usagef("%s: %w", flag, err)
	}
	return t, nil
}
