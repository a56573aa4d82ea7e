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

// write makes a new file that only its owner can read. If it cannot finish the file, it removes it.
func write(ctx context.Context, store *engine.Store, request engine.Request, path string, options format.Options, progress engine.Progress) (written int64, err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return 0, fmt.Errorf("%s exists and was left as it is; choose another name", path)
	} else if err != nil {
		return 0, err
	}
	request.LinesOnly = options.LinesOnly()
	writer := format.NewWriter(file, options)
	for e, readErr := range store.Entries(ctx, request) {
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
