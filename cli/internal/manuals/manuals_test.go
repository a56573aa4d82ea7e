package main

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shardlog/shardlog/cli"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md")

func TestReferenceIsCurrent(t *testing.T) {
	path, want := filepath.Join("..", "..", "..", "docs", "commands.md"), reference(cli.Commands())
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(path); string(got) != want {
		t.Fatal("docs/commands.md is not what the commands say; run: go test ./cli/internal/manuals -update")
	}
}

func TestEveryCommandHasAManPageWithExamples(t *testing.T) {
	dir := t.TempDir()
	if err := write(dir); err != nil {
		t.Fatal(err)
	}
	for _, cmd := range documented(cli.Commands()) {
		page, err := os.ReadFile(filepath.Join(dir, "man", pageName(cmd)+".1"))
		if _, examples, _ := strings.Cut(string(page), ".SH EXAMPLES"); err != nil || !strings.Contains(examples, cmd.CommandPath()) {
			t.Errorf("%s has no example of itself (%v)", cmd.CommandPath(), err)
		}
	}
}
