package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/shardlog/shardlog/tui/format"
)

const maxHelpWidth = 110

// printUsage lays help out as cobra does, but with headings in bold and flags wrapped to the terminal.
func printUsage(cmd *cobra.Command) error {
	colours, width := palette(os.Stdout), min(cmp.Or(terminalWidth(os.Stdout), maxHelpWidth), maxHelpWidth)
	var sections []string
	add := func(heading, body string) {
		if body != "" {
			sections = append(sections, colours.Paint(format.Bold, heading)+"\n"+strings.TrimRight(body, "\n")+"\n")
		}
	}
	add("Usage:", "  "+strings.Join(synopses(cmd), "\n  "))
	add("Examples:", cmd.Example)
	for _, group := range cmd.Groups() {
		add(group.Title, listCommands(cmd, group.ID))
	}
	if len(cmd.Groups()) > 0 {
		add("Other commands:", listCommands(cmd, ""))
	} else {
		add("Commands:", listCommands(cmd, ""))
	}
	own, filters, global := Flags(cmd)
	add("Flags:", own.FlagUsagesWrapped(width))
	add("Filters:", filters.FlagUsagesWrapped(width))
	add("Flags of every command:", global.FlagUsagesWrapped(width))
	_, err := fmt.Fprint(cmd.OutOrStderr(), strings.Join(sections, "\n"))
	return err
}

// Flags sorts a command's flags into the sections of its help, each in the order of definition.
func Flags(cmd *cobra.Command) (own, filters, global *pflag.FlagSet) {
	own, filters, global = &pflag.FlagSet{}, &pflag.FlagSet{}, cmd.Root().PersistentFlags()
	cmd.Flags().SortFlags = false
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		switch {
		case flag.Hidden, flag.Name == "help", global.Lookup(flag.Name) != nil:
		case flag.Annotations[filterAnnotation] != nil:
			filters.AddFlag(flag)
		default:
			own.AddFlag(flag)
		}
	})
	return own, filters, global
}

func synopses(cmd *cobra.Command) (lines []string) {
	if cmd.Runnable() {
		lines = append(lines, cmd.UseLine())
	}
	if cmd.HasAvailableSubCommands() {
		lines = append(lines, cmd.CommandPath()+" COMMAND [--help]")
	}
	return lines
}

func listCommands(parent *cobra.Command, group string) (list string) {
	for _, cmd := range parent.Commands() {
		if cmd.GroupID == group && cmd.IsAvailableCommand() {
			list += fmt.Sprintf("  %-*s %s\n", cmd.NamePadding(), cmd.Name(), cmd.Short)
		}
	}
	return list
}
