package syntax

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine/internal/capture"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/role"
	"github.com/shardlog/shardlog/engine/when"
)

// Names overrides the usual names of the roles. A role whose name is set is looked for under that path alone.
type Names = role.Names

// Options are what a user may say about a log. The zero value goes by content and the usual names.
type Options struct {
	Names      Names
	Zone       *time.Location // of times that name none; the machine's when nil
	TimeFormat *when.Format   // tried before the usual forms of a time

	Syntax  string // one of [Choices]; a line that is not in it is a plain sentence
	Pattern string // such as "<time> [<level>] <message>"; a line that does not match it is read as if there were none
}

// Choices returns the values of [Options.Syntax].
func Choices() []string {
	return []string{"json", "logfmt", "syslog", "access", "csv", "tsv", "klog", "text", "plain"}
}

// Check returns an error for a syntax or a pattern that a parser would ignore.
func (o Options) Check() error {
	if o.Syntax != "" && !slices.Contains(Choices(), o.Syntax) {
		return fmt.Errorf("unknown syntax %q; use %s", o.Syntax, strings.Join(Choices(), ", "))
	}
	if o.Pattern == "" {
		return nil
	}
	_, err := capture.Compile(o.Pattern)
	return err
}

// IsTable reports whether the user said that the first line is a header, whatever it looks like.
func (o Options) IsTable() bool { return o.Syntax == "csv" || o.Syntax == "tsv" }

// syntaxSet has a bit for each syntax.
type syntaxSet uint16

const anySyntax = ^syntaxSet(0)

func (set syntaxSet) has(s record.Syntax) bool { return set&(1<<s) != 0 }

// allowed returns the syntaxes that a line may be read in.
func (o Options) allowed() syntaxSet {
	for s := range record.Syntax(record.Syntaxes) {
		if o.Syntax == s.String() && !o.IsTable() {
			return 1 << s
		}
	}
	return anySyntax
}
