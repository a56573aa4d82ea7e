package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/stage"
	"github.com/shardlog/shardlog/tui/format"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

func kindOf(path string) format.Kind {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".csv":
		return format.CSV
	case ".txt":
		return format.Text
	case ".log":
		return format.Raw
	default:
		return format.NDJSON
	}
}

func resolve(typed string) (string, error) {
	if typed == "" {
		return "", errors.New("type a name for the file")
	}
	if rest, found := strings.CutPrefix(typed, "~/"); found {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	return filepath.Abs(typed)
}

// Name proposes a name for a new file.
func Name(env pane.Env, stem, ending string) string {
	return stem + "-" + env.Now().In(env.Zone).Format("20060102-150405") + ending
}

// Text saves a text in a new file, whose name is as it was typed, and says what it was.
func Text(env pane.Env, what, name, text string) {
	env.Runner.Go(func(context.Context) pane.Reply {
		path, err := writeText(name, text)
		return func() {
			if env.Notify("Saved " + what + " to " + path); err != nil {
				env.Fail(err)
			}
		}
	})
}

func writeText(name, text string) (path string, err error) {
	if path, err = resolve(name); err != nil {
		return "", err
	}
	return path, fill(path, func(file io.Writer) error {
		_, err := io.WriteString(file, text)
		return err
	})
}

// fill makes a new file that only its owner can read. If it cannot finish the file, it removes it.
func fill(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists and was left as it is; choose another name", path)
	} else if err != nil {
		return err
	}
	err = write(file)
	// The export may be the only copy after the delete that follows it.
	if closeErr := errors.Join(file.Sync(), file.Close()); closeErr != nil {
		err = closeErr
	}
	if !pane.Usable(err) {
		return errors.Join(err, os.Remove(path))
	}
	return err
}

func writeEntries(ctx context.Context, source engine.Source, request engine.Request, writer *format.Writer, progress engine.Progress) (written int64, err error) {
	for e, readErr := range source.Entries(ctx, request) {
		if err = readErr; err == nil {
			err = writer.Write(e)
		}
		if err != nil {
			break
		}
		if written++; written%engine.MaxPageSize == 0 {
			progress(written, 0)
		}
	}
	return written, cmp.Or(writer.Flush(), ctx.Err(), err)
}

func writeRows(ctx context.Context, env pane.Env, request engine.Request, writer *format.Writer) (written int64, err error) {
	table, err := stage.Rows(ctx, env.Source, request, env.Zone)
	if !pane.Usable(err) {
		return 0, err
	}
	return int64(len(table.Rows)), cmp.Or(writer.WriteTable(table), ctx.Err(), err)
}
