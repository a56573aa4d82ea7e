package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/tui/format"
)

// The exit codes, on which scripts depend.
const (
	exitDone        = 0
	exitFailed      = 1
	exitUsage       = 2
	exitPartial     = 3
	exitBusy        = 4
	exitFound       = 5
	exitInterrupted = 130
)

// codedError is an error that chooses its exit code.
type codedError struct {
	error
	code int
}

func (e codedError) Unwrap() error { return e.error }

// usagef is the error for wrong usage, or for a request that is refused. It accepts %w.
func usagef(message string, args ...any) error {
	return codedError{fmt.Errorf(message, args...), exitUsage}
}

// partialf is the error for a job that was done in part. It accepts %w.
func partialf(message string, args ...any) error {
	return codedError{fmt.Errorf(message, args...), exitPartial}
}

// failed reports whether err leaves no result to show.
func failed(err error) bool { return err != nil && exitCode(err) != exitPartial }

func exitCode(err error) int {
	coded, isCoded := errors.AsType[codedError](err)
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	case isCoded:
		return coded.code
	case errors.Is(err, engine.ErrInvalid), errors.Is(err, engine.ErrReadOnly):
		return exitUsage
	case errors.Is(err, engine.ErrBusy):
		return exitBusy
	case engine.IsPartial(err):
		return exitPartial
	default:
		return exitFailed
	}
}

// exit says what went wrong, if anything, and returns the exit code.
func (a *app) exit(cmd *cobra.Command, err error) int {
	if err == nil || errors.Is(err, errFound) {
		return exitCode(err)
	}
	code, message := exitCode(err), err.Error()
	switch {
	case !a.started && code == exitFailed: // cobra refused the arguments
		code = exitUsage
		message += fmt.Sprintf("\nSee '%s --help'.", cmd.CommandPath())
	case code == exitInterrupted:
		message = "interrupted"
	}
	fmt.Fprint(a.stderr, palette(a.stderr).Paint(format.Red, "shardlog:"), " ")
	for line := range strings.SplitSeq(message, "\n") {
		fmt.Fprintln(a.stderr, format.Printable(line))
	}
	if syntax, ok := errors.AsType[*query.SyntaxError](err); ok {
		a.pointAt(syntax)
	}
	return code
}

// pointAt shows a query with a mark under its mistake.
func (a *app) pointAt(syntax *query.SyntaxError) {
	const around = 36 // characters, so that a long query stays on one line
	text := []rune(syntax.Query)
	at := min(max(syntax.Column-1, 0), len(text))
	before := format.Printable(string(text[max(at-around, 0):at]))
	after := format.Printable(string(text[at:min(at+around, len(text))]))
	fmt.Fprintf(a.stderr, "  %s%s\n  %*s%s\n", before, after, ansi.StringWidth(before), "", palette(a.stderr).Paint(format.Red, "^"))
}
