package cli

import (
	"context"
	"errors"
	"slices"
	"strconv"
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
}

// reading completes a command whose arguments are some operands, such as FIELD, and then QUERY.
// It adds the filter flags, and hands run the selection.
func (a *app) reading(cmd *cobra.Command, operands []string, run func(ctx context.Context, s selection, args []string) error) *cobra.Command {
	flags := a.addFilterFlags(cmd)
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
		return run(cmd.Context(), s, args[:len(operands)])
	}
	return cmd
}

// warnOfTypos names the fields and the instance that the store has never seen. Looking is costly,
// so it looks only where a typo would mislead: when nothing matched, when a field is negated,
// and among the extra fields, whose absence would only leave blanks.
func (a *app) warnOfTypos(ctx context.Context, s selection, matched bool, extra ...string) {
	if !matched && s.filter.Instance != "" {
		if state, err := s.store.State(); err == nil && !slices.Contains(state.Instances, s.filter.Instance) {
			a.warnf("the store has no instance %q; it has: %s", s.filter.Instance, strings.Join(state.Instances, ", "))
		}
	}
	suspect := ""
	if negatesField(s.query) || !matched && len(s.query.Paths()) > 0 {
		suspect = s.filter.Query
	}
	extra = slices.DeleteFunc(slices.Clone(extra), func(name string) bool {
		return name == "" || query.ParseField(name).Role != query.Key
	})
	if suspect == "" && len(extra) == 0 {
		return
	}
	unknown, _ := s.store.UnknownFields(ctx, suspect, extra...) // the read itself has reported any trouble
	for _, field := range unknown {
		if field.Nearest == "" {
			a.warnf("no entry has the field %q; 'shardlog fields' lists them", field.Name)
		} else {
			a.warnf("no entry has the field %q; did you mean %q?", field.Name, field.Nearest)
		}
	}
}

func negatesField(n *query.Node) bool {
	return n.Op == query.Not && len(n.Paths()) > 0 || slices.ContainsFunc(n.Children, negatesField)
}

// explain follows a result, which was printed with printErr, by what may have misled: that nothing
// matched, or that a name is mistyped. Fields are those that the command was asked to show.
func (a *app) explain(ctx context.Context, s selection, printErr error, matched bool, fields ...string) error {
	if failed(printErr) {
		return printErr
	}
	if !matched && !a.json {
		a.hintf("Nothing matches.")
	}
	a.warnOfTypos(ctx, s, matched, fields...)
	return printErr
}

// limitFlag is --limit, where 0 is no limit.
type limitFlag int

func addLimitFlag(cmd *cobra.Command, limit *int, usage string) {
	cmd.Flags().VarP((*limitFlag)(limit), "limit", "n", usage)
}

func (l *limitFlag) String() string { return strconv.Itoa(int(*l)) }
func (l *limitFlag) Type() string   { return "N" }

func (l *limitFlag) Set(text string) error {
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return errors.New("want a whole number, 0 or more")
	}
	*l = limitFlag(n)
	return nil
}
