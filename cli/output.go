package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"golang.org/x/term"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/tui/format"
)

// report prints a result: as JSON with --json, and otherwise by calling text.
// It takes the error that came with the result, and returns it. After a failure it prints
// nothing; what is missing is named in the JSON, if that is an object.
func (a *app) report(result any, resultErr error, text func(w io.Writer)) error {
	if failed(resultErr) {
		return resultErr
	}
	if a.json {
		return cmp.Or(a.printPartialJSON(result, resultErr), resultErr)
	}
	w := bufio.NewWriter(a.stdout)
	text(w)
	return cmp.Or(a.written(w.Flush()), resultErr)
}

// encodeJSON encodes as encoding/json would, but that an empty list is [] and raw values keep their spelling.
func encodeJSON(value any) (jsontext.Value, error) {
	if encoded, ok := value.(jsontext.Value); ok {
		return encoded, nil
	}
	return json.Marshal(value, jsonv1.DefaultOptionsV1(),
		json.FormatNilSliceAsNull(false), jsontext.EscapeForHTML(false), jsontext.EscapeForJS(false))
}

// printJSON prints a result on one line, or indented on a terminal.
func (a *app) printJSON(result any) error { return a.printPartialJSON(result, nil) }

// printPartialJSON adds to a result that is an object the shards and the hosts that its error names.
func (a *app) printPartialJSON(result any, resultErr error) error {
	data, err := encodeJSON(result)
	if err != nil {
		return err
	}
	if partial, ok := errors.AsType[*engine.PartialError](resultErr); ok && data.Kind() == '{' {
		member, err := encodeJSON(struct {
			Shards []engine.Damage      `json:"damaged,omitempty"`
			Hosts  []engine.MissingHost `json:"missing,omitempty"`
		}(*partial))
		if err != nil {
			return err
		}
		data = append(append(data[:len(data)-1], ','), member[1:]...) // the two objects as one
	}
	if isTerminal(a.stdout) {
		if err := data.Indent(jsontext.WithIndent("  ")); err != nil {
			return err
		}
		data = format.AppendPrintableJSON(nil, data)
	}
	_, err = a.stdout.Write(append(data, '\n'))
	return a.written(err)
}

// written takes the outcome of writing a result. It forgives a closed pipe, but notes it.
func (a *app) written(err error) error {
	if errors.Is(err, syscall.EPIPE) {
		a.pipeClosed.Store(true)
	}
	return unlessPipeClosed(err)
}

// unlessPipeClosed forgives a reader that has seen enough, such as head.
func unlessPipeClosed(err error) error {
	if errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return err
}

// notef tells the person something that is not part of the result, on a line of its own.
func (a *app) notef(message string, args ...any) {
	fmt.Fprintln(a.stderr, format.Printable(fmt.Sprintf(message, args...)))
}

// hintf is a note that only a person at a terminal gets.
func (a *app) hintf(message string, args ...any) {
	if isTerminal(a.stdout) {
		fmt.Fprintln(a.stderr, palette(a.stderr).Paint(format.Faint, format.Printable(fmt.Sprintf(message, args...))))
	}
}

// warnf points out a likely mistake that does not stop the command.
func (a *app) warnf(message string, args ...any) {
	fmt.Fprint(a.stderr, palette(a.stderr).Paint(format.Yellow, "warning:"), " ")
	a.notef(message, args...)
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// terminalWidth is 0 when f is not a terminal.
func terminalWidth(f *os.File) int {
	width, _, err := term.GetSize(int(f.Fd()))
	if err != nil {
		return 0
	}
	return cmp.Or(width, 80)
}

// palette says whether what is written to f may be coloured.
func palette(f *os.File) format.Palette {
	return format.Palette(os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && isTerminal(f))
}

// showTime spells a time to the second, in the zone of --tz.
func (a *app) showTime(t time.Time) string { return t.In(a.zone).Format(time.DateTime) }

// The commands spell figures as the screen does.
var (
	showCount = format.Count
	showBytes = format.Bytes
	counted   = format.Counted
)

func plural[N int | int64](n N, one, many string) string { return format.Plural(n, one, many) }
