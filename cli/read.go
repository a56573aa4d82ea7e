package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/fleet"
	"github.com/shardlog/shardlog/engine/query"
)

// selection is the entries that a reading command was asked about.
type selection struct {
	store   engine.Source
	ended   <-chan struct{} // closed once files that are followed have no more; nil for a store
	filter  engine.Filter
	query   *query.Pipeline
	shown   []string // the fields of --fields, each of which also shows those under it
	matched bool     // set by the command: something was found
}

// reading completes a command whose arguments are some operands, such as FIELD, and then QUERY.
// It adds the flags that every reading command has, and hands run the selection.
func (a *app) reading(cmd *cobra.Command, operands []string, run func(ctx context.Context, s *selection, args []string) error) *cobra.Command {
	var (
		from     sourceOptions
		shard    string
		exitCode bool
	)
	flags := a.addFilterFlags(cmd)
	cmd.Flags().StringVar(&shard, "shard", "", "read only the shard with this `ID`, as 'shardlog shards' lists it")
	addFileFlags(cmd, &from)
	cmd.Flags().BoolVar(&exitCode, "exit-code", false, "exit with 5 if anything matches, and with 2 on an unknown field or instance")
	cmd.Args = func(_ *cobra.Command, args []string) error {
		for i, operand := range operands {
			if i >= len(args) || args[i] == "" {
				return usagef("%s needs its %s", cmd.Name(), operand)
			}
		}
		return nil
	}
	cmd.ValidArgsFunction = a.completeArguments(operands)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		ctx, queryArgs := cmd.Context(), args[len(operands):]
		s, err := a.selection(flags, queryArgs)
		if err := cmp.Or(err, from.validate(cmd.Flags())); err != nil {
			return err
		}
		if _, err := query.Parse(s.filter.Query); err != nil && !takesStages(cmd) {
			return usagef("%w", err)
		}
		if len(from.files) == 0 {
			a.hintAtFiles(queryArgs)
		}
		named := namedFields(cmd, operands, args)
		from.noteReads(cmd, named, s.query)
		err = a.withSource(ctx, from, s, func() (err error) {
			if shard != "" {
				s.filter.Shard, err = shardID(s.store, shard)
			}
			if err == nil && exitCode {
				err = a.refuseUnknownNames(ctx, s, named...)
			}
			if err != nil {
				return err
			}
			return run(ctx, s, args[:len(operands)])
		})
		if err == nil && exitCode && s.matched {
			return errFound
		}
		return err
	}
	return cmd
}

func takesStages(cmd *cobra.Command) bool { return cmd.Name() == "query" || cmd.Name() == "compare" }

// selection reads the filter flags and the QUERY arguments.
func (a *app) selection(flags *filterFlags, queryArgs []string) (s *selection, err error) {
	s = &selection{}
	if s.filter, err = a.filter(flags, queryArgs); err != nil {
		return nil, err
	}
	if s.query, err = query.ParsePipeline(s.filter.Query); err != nil {
		return nil, usagef("%w", err)
	}
	return s, nil
}

func shardID(source engine.Source, name string) (string, error) {
	inspector, ok := source.(engine.Inspector)
	if !ok {
		return "", usagef("--shard needs a single store that has shards")
	}
	return inspector.ShardID(name)
}

// namedFields returns the fields that a command was given outside its query: as FIELD, and with --by.
func namedFields(cmd *cobra.Command, operands, args []string) (fields []string) {
	if at := slices.Index(operands, fieldOperand); at >= 0 {
		fields = append(fields, args[at])
	}
	if by, _ := cmd.Flags().GetString("by"); by != "" {
		fields = append(fields, by)
	}
	return fields
}

// warnOfTypos names the fields and the instance that the store has never seen, and syntax that was
// read as text. Looking is costly, so it looks only where a typo would mislead: when nothing matched,
// under a NOT, and among the fields that are shown, extra or in stages, whose absence would only leave blanks.
func (a *app) warnOfTypos(ctx context.Context, s *selection, matched bool, extra ...string) {
	if !matched {
		a.warnOfInstance(s.store, s.filter.Instance)
	}
	if problem := unknownOrigin(s); problem != "" {
		a.warnf("%s", problem)
	}
	suspect := s.query.Filter.Negations()
	if !matched {
		suspect = s.query.Filter
	}
	if hint := suspect.Hint(); hint != "" {
		a.warnf("%s", hint)
	}
	var named []*query.Node
	if len(suspect.Paths()) > 0 {
		named = append(named, s.query.Filter)
	}
	for _, name := range s.shown {
		if field := query.ParseField(name); !s.query.Extracts(field) {
			named = append(named, query.Has(field))
		}
	}
	asked := query.Pipeline{Filter: query.All(named...), Stages: s.query.Stages}
	extra = slices.DeleteFunc(slices.Clone(extra), func(name string) bool { return name == "" })
	unknown, _ := engine.UnknownFields(ctx, s.store, asked.String(), extra...) // the read itself has reported any trouble
	for _, field := range unknown {
		a.warnf("%s", field)
	}
}

// warnOfInstance names the store's instances, if it has some and name is none of them.
func (a *app) warnOfInstance(source engine.Source, name string) {
	if problem := unknownInstance(source, name); problem != "" {
		a.warnf("%s", problem)
	}
}

// unknownInstance says what is wrong with an instance's name, or returns "".
func unknownInstance(source engine.Source, name string) string {
	if name == "" {
		return ""
	}
	if state, err := source.State(context.Background()); err == nil && len(state.Instances) > 0 && !slices.Contains(state.Instances, name) {
		return fmt.Sprintf("the store has no instance %q; it has: %s", name, strings.Join(state.Instances, ", "))
	}
	return ""
}

// unknownOrigin says that a query asks for an origin that none of several stores has, or returns "".
func unknownOrigin(s *selection) (problem string) {
	several, ok := s.store.(*fleet.Fleet)
	if !ok {
		return ""
	}
	var origins []string
	for _, m := range several.Members() {
		origins = append(origins, m.Origin)
	}
	s.query.Filter.Rewrite(func(leaf *query.Node) *query.Node {
		if leaf.Field.Role == query.Origin && !slices.ContainsFunc(origins, func(origin string) bool { return leaf.Test.Match([]byte(origin)) }) {
			problem = fmt.Sprintf("no store matches %s; their origins are: %s", leaf, strings.Join(origins, ", "))
		}
		return leaf
	})
	return problem
}

// explain follows a result, which was printed with printErr, by what may have misled: that nothing
// matched, or that a name is mistyped. Fields are those that the command was asked to show.
func (a *app) explain(ctx context.Context, s *selection, printErr error, matched bool, fields ...string) error {
	if s.matched = matched; failed(printErr) {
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
