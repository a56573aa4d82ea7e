// Command manuals writes the man pages and shell completions of a release into a folder.
// Its test keeps docs/commands.md current. All come from the commands' own help.
// It is a program of its own so that shardlog does not load a Markdown renderer at every start.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/cpuguy83/go-md2man/v2/md2man"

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
	for _, cmd := range documented(root) {
		if err := os.WriteFile(filepath.Join(man, pageName(cmd)+".1"), md2man.Render([]byte(manPage(cmd))), 0o644); err != nil {
			return err
		}
	}
	return errors.Join(
		root.GenBashCompletionFileV2(filepath.Join(completions, "shardlog.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_shardlog")),
		root.GenFishCompletionFile(filepath.Join(completions, "shardlog.fish"), true),
	)
}
