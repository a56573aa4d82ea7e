package export

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/shardlog/shardlog/engine"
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

// create makes a new file that only its owner can read.
func create(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s exists and was left as it is; choose another name", path)
	}
	return file, err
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
	file, err := create(path)
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(path))
	}
	return path, nil
}

// write puts the matches in a new file. If it cannot finish the file, it removes it.
func write(ctx context.Context, source engine.Source, request engine.Request, path string, options format.Options, progress engine.Progress) (written int64, err error) {
	file, err := create(path)
	if err != nil {
		return 0, err
	}
	request.LinesOnly = options.LinesOnly()
	writer := format.NewWriter(file, options)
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
	// The export may be the only copy after the delete that follows it.
	if writeErr := errors.Join(writer.Flush(), file.Sync(), file.Close(), ctx.Err()); writeErr != nil {
		err = writeErr
	}
	if !pane.Usable(err) {
		return 0, errors.Join(err, os.Remove(path))
	}
	return written, err
}
