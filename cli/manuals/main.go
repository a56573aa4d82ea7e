// Command manuals writes the man pages and shell completions of a release into a folder.
// It is a program of its own so that shardlog does not load a Markdown renderer at every start.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/shardlog/shardlog/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manuals DIR")
	}
	if err := write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func write(dir string) error {
	man, completions := filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	if err := errors.Join(os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755)); err != nil {
		return err
	}
	root := cli.Commands()
	prepare(root)
	return errors.Join(
		doc.GenManTree(root, &doc.GenManHeader{Source: "shardlog", Manual: "shardlog manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "shardlog.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_shardlog")),
		root.GenFishCompletionFile(filepath.Join(completions, "shardlog.fish"), true),
	)
}

// prepare fences the descriptions, which are laid out by hand and would be read as Markdown.
func prepare(cmd *cobra.Command) {
	cmd.DisableAutoGenTag = true
	if cmd.Long != "" {
		cmd.Long = "```\n" + strings.TrimSpace(cmd.Long) + "\n```"
	}
	for _, child := range cmd.Commands() {
		prepare(child)
	}
}
