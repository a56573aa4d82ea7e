package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/query"
)

// selection is the entries that a reading command was asked about.
type selection struct {
	store  *engine.Store
	filter engine.Filter
	query  *query.Node
	shown  []string // the fields of --fields, each of which also shows those under it
}

// reading completes a command whose arguments are some operands, such as FIELD, and then QUERY.
// It adds the filter flags, and hands run the selection.
func (a *app) reading(cmd *cobra.Command, operands []string, run func(ctx context.Context, s selection, args []string) error) *cobra.Command {
	flags := a.addFilterFlags(cmd)
	var shard string
	cmd.Flags().StringVar(&shard, "shard", "", "read only the shard with this `ID`, as 'shardlog shards' lists it")
	cmd.Args = func(_ *cobra.Command, args []string) error {
		for i, operand := range operands {
			if i >= len(args) || args[i] == "" {
				return usagef("%s needs its %s", cmd.Name(), operand)
			}
		}
		return nil
	}
	cmd.ValidArgsFunction = a.completeArguments(operands)
	cmd.RunE = func(_ *cobra.Command, args []string) (err error) {
		var s selection
		if s.filter, err = a.filter(flags, args[len(operands):]); err != nil {
			return err
		}
		if s.query, err = query.Parse(s.filter.Query); err != nil {
			return usagef("%w", err)
		}
		if s.store, err = a.openStore(); err != nil {
			return err
		}
		if shard != "" {
			if s.filter.Shard, err = s.store.ShardID(shard); err != nil {
				return err
			}
		}
		return run(cmd.Context(), s, args[:len(operands)])
	}
	return cmd
}

// warnOfTypos names the fields and the instance that the store has never seen, and syntax that was
// read as text. Looking is costly, so it looks only where a typo would mislead: when nothing matched,
// under a NOT, and among the shown and extra fields, whose absence would only leave blanks.
func (a *app) warnOfTypos(ctx context.Context, s selection, matched bool, extra ...string) {
	if !matched {
		a.warnOfInstance(s.store, s.filter.Instance)
	}
	suspect, suspectText := s.query.Negations(), ""
	if !matched {
		suspect = s.query
	}
	if doubt := suspect.Doubt(); doubt != "" {
		a.warnf("%s", doubt)
	}
	if len(suspect.Paths()) > 0 {
		suspectText = s.filter.Query
	}
	for _, name := range s.shown {
		suspectText += " " + query.ParseField(name).String() + ":*"
	}
	extra = slices.DeleteFunc(slices.Clone(extra), func(name string) bool { return name == "" })
	unknown, _ := s.store.UnknownFields(ctx, suspectText, extra...) // the read itself has reported any trouble
	for _, field := range unknown {
		a.warnf("%s", field)
	}
}

// warnOfInstance names the store's instances, if it has some and name is none of them.
func (a *app) warnOfInstance(store *engine.Store, name string) {
	if name == "" {
		return
	}
	if state, err := store.State(); err == nil && len(state.Instances) > 0 && !slices.Contains(state.Instances, name) {
		a.warnf("the store has no instance %q; it has: %s", name, strings.Join(state.Instances, ", "))
	}
}

// explain follows a result, which was printed with printErr, by what may have misled: that nothing
// matched, or that a name is mistyped. Fields are those that the command was asked to show.
func (a *app) explain(ctx context.Context, s selection, printErr error, matched bool, fields ...string) error {
	if failed(printErr) {
		return printErr
	}
	switch {
	case matched || a.json:
	case len(fields) > 0 && fields[0] != "":
		a.hintf("Nothing matches, or no match has a usable value for %s.", fields[0])
	default:
		a.hintf("Nothing matches.")
	}
	a.warnOfTypos(ctx, s, matched, fields...)
	return printErr
}
