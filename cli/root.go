// Package cli is shardlog's command line: it turns arguments into calls of the engine,
// the importer, retention and the screen, and their results into output and an exit code.
package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/shardlog/shardlog/cli/internal/noquery"
)

// The headings under which help lists commands.
const (
	groupImport = "import"
	groupRead   = "read"
	groupErase  = "erase"
	groupStore  = "store"
)

// Main runs the command that the process's arguments name, and returns its exit code.
func Main() int {
	noquery.Restore()
	postponeFirstCollection()
	boundGarbage()
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	defer a.hangUp()
	root := a.rootCommand(os.Args[1:]...)
	args, err := shieldNegations(root, os.Args[1:])
	if err != nil {
		return a.exit(root, err)
	}
	root.SetArgs(args)
	return a.exit(root.ExecuteContextC(interruptible()))
}

// Commands returns the tree of commands, for making their manuals.
func Commands() *cobra.Command { return new(app).rootCommand() }

// rootCommand makes the tree of commands, or as much of it as some arguments need.
func (a *app) rootCommand(args ...string) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := a.screenCommand()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.PersistentPreRunE = a.start
	a.registerGlobalFlags(root)
	root.AddGroup(
		&cobra.Group{ID: groupImport, Title: "Bring logs in:"},
		&cobra.Group{ID: groupRead, Title: "Search and summarise:"},
		&cobra.Group{ID: groupErase, Title: "Erase:"},
		&cobra.Group{ID: groupStore, Title: "Look after the store:"},
	)
	root.SetUsageFunc(printUsage)
	defer a.addCompletion(root)
	// These answer in a few milliseconds, of which making every command's flags would be a tenth.
	quick := map[string]func() *cobra.Command{
		"query": a.queryCommand, "count": a.countCommand, "top": a.topCommand, "histogram": a.histogramCommand,
		"stats": a.statsCommand, "fields": a.fieldsCommand,
	}
	if len(args) > 0 && quick[args[0]] != nil {
		addCommands(root, groupRead, quick[args[0]]())
		return root
	}
	addCommands(root, groupImport, a.importCommand(), a.shipCommand())
	addCommands(root, groupRead, a.queryCommand(), a.countCommand(), a.topCommand(), a.histogramCommand(),
		a.statsCommand(), a.fieldsCommand(), a.patternsCommand(), a.compareCommand(), a.userCommand())
	addCommands(root, groupErase, a.deleteCommand(), a.anonymizeCommand(), a.redactCommand(), a.retentionCommand(),
		a.auditCommand(), a.verifyCommand())
	addCommands(root, groupStore, a.shardsCommand(), a.checkCommand(), a.compactCommand(), a.backupCommand(), a.serveCommand())
	root.AddCommand(a.versionCommand())
	return root
}

func addCommands(root *cobra.Command, group string, commands ...*cobra.Command) {
	for _, cmd := range commands {
		cmd.GroupID = group
		root.AddCommand(cmd)
	}
}

// interruptible returns a context that ends on the signals that ask a process to stop,
// so that commands clean up. A second Ctrl-C does not wait for that.
func interruptible() context.Context {
	signal.Ignore(syscall.SIGPIPE) // a closed pipe is then an error like any other
	signals := []os.Signal{syscall.SIGTERM, os.Interrupt}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	_ = stop // the handlers last as long as the process
	context.AfterFunc(ctx, func() { signal.Reset(os.Interrupt) })
	return ctx
}
