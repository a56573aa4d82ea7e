package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/shardlog/shardlog/cli"
)

// documented lists cmd and the commands under it. One page covers all the shells of completion.
func documented(cmd *cobra.Command) []*cobra.Command {
	commands := []*cobra.Command{cmd}
	if cmd.Name() != "completion" {
		for _, child := range cmd.Commands() {
			commands = append(commands, documented(child)...)
		}
	}
	return commands
}

func pageName(cmd *cobra.Command) string { return strings.ReplaceAll(cmd.CommandPath(), " ", "-") }

// manPage returns Markdown for md2man.
func manPage(cmd *cobra.Command) string {
	page := fmt.Sprintf("%s 1 \"\" shardlog \"shardlog manual\"\n===\n", strings.ToUpper(pageName(cmd)))
	add := func(heading, body string) {
		if body != "" {
			page += "\n# " + heading + "\n\n" + body + "\n"
		}
	}
	const definition = "**%s**\n: %s\n\n"
	var commands string
	for _, child := range documented(cmd)[1:] {
		commands += fmt.Sprintf(definition, pageName(child)+"(1)", child.Short)
	}
	own, filters, global := cli.Flags(cmd)
	add("NAME", pageName(cmd)+" - "+cmd.Short)
	add("SYNOPSIS", fenced("", cmd.UseLine()))
	add("DESCRIPTION", fenced("", description(cmd)))
	add("COMMANDS", commands)
	add("OPTIONS", listFlags(own, definition))
	add("FILTERS", listFlags(filters, definition))
	add("OPTIONS OF EVERY COMMAND", listFlags(global, definition))
	add("EXAMPLES", fenced("", examples(cmd)))
	if cmd.HasParent() {
		add("SEE ALSO", "**"+pageName(cmd.Parent())+"(1)**")
	}
	return page
}

// reference returns docs/commands.md.
func reference(root *cobra.Command) string {
	page := "# Commands\n\nThis page is made from the commands' own help by `go test ./cli/internal/manuals -update`.\n\n"
	page += "| Command | Does |\n|---|---|\n"
	for _, cmd := range root.Commands() {
		page += fmt.Sprintf("| [`%s`](#%s) | %s |\n", cmd.Name(), pageName(cmd), cmd.Short)
	}
	_, filters, global := cli.Flags(root)
	page += "\n## Flags of every command\n" + flagTable(global) + "\n## Filters\n" + flagTable(filters)
	for _, cmd := range documented(root) {
		own, filters, _ := cli.Flags(cmd)
		page += "\n## " + cmd.CommandPath() + "\n\n" + fenced("text", cmd.UseLine()+"\n\n"+description(cmd)) + "\n"
		if filters.HasFlags() {
			page += "\nIt takes the [filters](#filters).\n"
		}
		page += flagTable(own) + "\n" + fenced("sh", examples(cmd)) + "\n"
	}
	return page
}

func flagTable(flags *pflag.FlagSet) string {
	if !flags.HasFlags() {
		return ""
	}
	return "\n| Flag | Meaning |\n|---|---|\n" + listFlags(flags, "| `%s` | %s |\n")
}

// listFlags formats each flag's spelling and meaning.
func listFlags(flags *pflag.FlagSet, layout string) (list string) {
	flags.VisitAll(func(flag *pflag.Flag) {
		value, meaning := pflag.UnquoteUsage(flag)
		spelling := strings.TrimSpace("--" + flag.Name + " " + value)
		if flag.Shorthand != "" {
			spelling = "-" + flag.Shorthand + ", " + spelling
		}
		switch flag.DefValue {
		case "", "0", "false", "[]":
		default:
			meaning += " (default " + flag.DefValue + ")"
		}
		list += fmt.Sprintf(layout, spelling, meaning)
	})
	return list
}

func description(cmd *cobra.Command) string {
	return strings.TrimSpace(cmp.Or(cmd.Long, cmd.Short+"."))
}

func examples(cmd *cobra.Command) string {
	return strings.TrimSpace(strings.ReplaceAll(cmd.Example, "\n  ", "\n"))
}

// fenced keeps text that was laid out by hand from being read as Markdown.
func fenced(language, text string) string { return "```" + language + "\n" + text + "\n```" }
