package cli

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/query"
)

// The operands that come before a QUERY.
const (
	fieldOperand = "FIELD"
	userOperand  = "ID"
)

const (
	completionTimeout = 2 * time.Second
	maxCompletions    = 200
	offerOnly         = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
)

// lookup lists what a store has to offer for a word that starts with prefix.
type lookup func(ctx context.Context, store engine.Source, prefix string) ([]string, error)

// addCompletion adds the completion command, and completes the flags of every command by their names.
func (a *app) addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	examples := map[string]string{
		"completion": "  source <(shardlog completion bash)",
		"bash":       "  shardlog completion bash > /etc/bash_completion.d/shardlog",
		"zsh":        `  shardlog completion zsh > "${fpath[1]}/_shardlog"`,
		"fish":       "  shardlog completion fish > ~/.config/fish/completions/shardlog.fish",
		"powershell": "  shardlog completion powershell | Out-String | Invoke-Expression",
	}
	flags := map[string]cobra.CompletionFunc{
		"user":     a.complete(lookUpUsers, offerOnly),
		"instance": a.complete(lookUpInstances, offerOnly),
		"shard":    a.complete(lookUpShards, offerOnly),
		"by":       a.complete(lookUpFields, offerOnly),
		"fields":   a.complete(lookUpFieldList, offerOnly|cobra.ShellCompDirectiveNoSpace),
		"level":    cobra.FixedCompletions([]string{"trace", "debug", "info", "warn", "error", "fatal"}, offerOnly),
		"format":   cobra.FixedCompletions([]string{"text", "ndjson", "raw", "csv"}, offerOnly),
		"since":    cobra.FixedCompletions([]string{"15m", "1h", "24h", "7d", "today", "yesterday"}, offerOnly),
		"until":    cobra.FixedCompletions([]string{"today", "yesterday"}, offerOnly),
		"step":     cobra.FixedCompletions([]string{"1m", "5m", "1h", "1d", "1w"}, offerOnly),
	}
	var visit func(cmd *cobra.Command)
	visit = func(cmd *cobra.Command) {
		if cmd.Example == "" {
			cmd.Example = examples[cmd.Name()]
		}
		if cmd.Name() == "completion" {
			cmd.Short = "Print a shell's script for completing commands, users and fields"
			cmd.RunE = func(*cobra.Command, []string) error { return usagef("name a shell: bash, zsh, fish or powershell") }
		}
		for name, complete := range flags {
			if cmd.Flags().Lookup(name) != nil {
				_ = cmd.RegisterFlagCompletionFunc(name, complete) // a command's own comes first
			}
		}
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(root)
}

// completeArguments completes a reading command's operands, and then the fields of its QUERY.
func (a *app) completeArguments(operands []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
		switch {
		case len(args) >= len(operands):
			return a.complete(lookUpFields, offerOnly|cobra.ShellCompDirectiveNoSpace)(cmd, args, prefix)
		case operands[len(args)] == userOperand:
			return a.complete(lookUpUsers, offerOnly)(cmd, args, prefix)
		default:
			return a.complete(lookUpFields, offerOnly)(cmd, args, prefix)
		}
	}
}

func (a *app) completeShards(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, offerOnly
	}
	return a.complete(lookUpShards, offerOnly)(cmd, args, prefix)
}

// complete offers nothing when the store is missing or slow. A log chooses these words,
// so it offers none that a shell could act on.
func (a *app) complete(find lookup, directive cobra.ShellCompDirective) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
		store, err := a.openSource(cmd.Context())
		if err != nil {
			return nil, directive
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		words, _ := find(ctx, store, prefix)
		return slices.DeleteFunc(words, func(word string) bool {
			return word == "" || !strings.HasPrefix(word, prefix) || strings.ContainsFunc(word, specialToShells)
		}), directive
	}
}

func specialToShells(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.,@:+/", r)
}

func lookUpUsers(ctx context.Context, store engine.Source, prefix string) (users []string, err error) {
	var filter engine.Filter
	if prefix != "" {
		filter.Query = "user:~" + strconv.Quote("^"+regexp.QuoteMeta(prefix))
	}
	top, err := engine.Top(ctx, store, filter, "user", maxCompletions)
	for _, user := range top {
		users = append(users, user.Value)
	}
	return users, err
}

func lookUpInstances(ctx context.Context, store engine.Source, _ string) ([]string, error) {
	state, err := store.State(ctx)
	return state.Instances, err
}

func lookUpFields(ctx context.Context, store engine.Source, _ string) (names []string, err error) {
	for role := query.User; role <= query.Source; role++ {
		names = append(names, query.Field{Role: role}.String())
	}
	roles := len(names)
	fields, err := engine.Fields(ctx, store, engine.Filter{})
	for _, field := range fields {
		if !slices.Contains(names[:roles], field.Name) {
			names = append(names, field.Name)
		}
	}
	return names, err
}

// lookUpFieldList completes the last name of a list with commas.
func lookUpFieldList(ctx context.Context, store engine.Source, prefix string) ([]string, error) {
	names, err := lookUpFields(ctx, store, "")
	for i := range names {
		names[i] = prefix[:strings.LastIndex(prefix, ",")+1] + names[i]
	}
	return names, err
}

func lookUpShards(_ context.Context, store engine.Source, _ string) (ids []string, err error) {
	inspector, ok := store.(engine.Inspector)
	if !ok {
		return nil, nil
	}
	registries, err := inspector.Registries()
	for _, registry := range registries {
		for _, shard := range registry.Shards {
			ids = append(ids, shard.ID)
		}
	}
	return ids, err
}
