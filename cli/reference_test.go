package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func everyCommand(cmd *cobra.Command) []*cobra.Command {
	commands := []*cobra.Command{cmd}
	for _, child := range cmd.Commands() {
		commands = append(commands, everyCommand(child)...)
	}
	return commands
}

func TestEveryCommandHasExamples(t *testing.T) {
	for _, cmd := range everyCommand(Commands()) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example of itself", cmd.CommandPath())
		}
	}
}

func TestReferenceIsCurrent(t *testing.T) {
	path, want := filepath.Join("..", "docs", "commands.md"), reference(Commands())
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(path)
	if err != nil || string(got) != want {
		t.Fatalf("%s is not what the commands say (%v); run: go test ./cli -run Reference -update", path, err)
	}
}

// reference writes docs/commands.md.
func reference(root *cobra.Command) string {
	var page strings.Builder
	page.WriteString("# Commands\n\nThis page is made from the commands' own help by `go test ./cli -run Reference -update`.\n\n")
	page.WriteString("| Command | Does |\n|---|---|\n")
	for _, cmd := range root.Commands() {
		fmt.Fprintf(&page, "| [`%s`](#shardlog-%[1]s) | %s |\n", cmd.Name(), cmd.Short)
	}

	filtered := &cobra.Command{}
	new(app).addFilterFlags(filtered)
	filters := filtered.Flags()
	all := func(*pflag.Flag) bool { return true }
	page.WriteString("\n## Flags of every command\n" + flagTable(root.PersistentFlags(), all))
	page.WriteString("\n## Filter flags\n" + flagTable(filters, all))

	for _, cmd := range everyCommand(root) {
		if cmd.HasParent() && cmd.Parent().Name() == "completion" {
			continue
		}
		fmt.Fprintf(&page, "\n## %s\n\n```text\n%s\n\n%s\n```\n", cmd.CommandPath(),
			strings.Join(synopses(cmd), "\n"), strings.TrimSpace(cmp.Or(cmd.Long, cmd.Short+".")))
		takesFilters := cmd.Flags().Lookup("since") != nil
		if takesFilters {
			page.WriteString("\nIt takes the [filter flags](#filter-flags).\n")
		}
		page.WriteString(flagTable(cmd.LocalNonPersistentFlags(), func(flag *pflag.Flag) bool {
			return !takesFilters || filters.Lookup(flag.Name) == nil
		}))
		fmt.Fprintf(&page, "\n```sh%s\n```\n", strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n"))
	}
	return page.String()
}

func flagTable(flags *pflag.FlagSet, wanted func(*pflag.Flag) bool) (rows string) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden || !wanted(flag) {
			return
		}
		value, usage := pflag.UnquoteUsage(flag)
		name := strings.TrimSpace("--" + flag.Name + " " + value)
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		switch flag.DefValue {
		case "", "0", "false", "[]":
		default:
			usage += " (default " + flag.DefValue + ")"
		}
		rows += fmt.Sprintf("| `%s` | %s |\n", name, strings.ReplaceAll(usage, "|", `\|`))
	})
	if rows == "" {
		return ""
	}
	return "\n| Flag | Meaning |\n|---|---|\n" + rows
}
