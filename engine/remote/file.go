package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
)

// OpenFile reads a file on another host, where it needs only sh, cat and tail. With follow
// it goes on as the file grows and is rotated.
func (s SSH) OpenFile(ctx context.Context, a Address, follow bool) (io.ReadCloser, error) {
	const greeting = "shardlog file follows"
	read := `exec cat <"$file"`
	if follow { // tail ends when our side of the connection does
		read = `tail -n +1 -F -- "$file" & read -r _; kill $!`
	}
	// The script goes through standard input, so the user's login shell, whichever it is, never parses the path.
	script := fmt.Sprintf(`{ file=%s; if [ -d "$file" ]; then echo "it is a folder; name its files" >&2; exit 1; fi; `+
		`: <"$file"; echo %s; %s; exit; }`+"\n", quote(a.Path), greeting, read)
	started, _, err := s.start(ctx, a, "sh", script, greeting)
	if err != nil {
		return nil, err
	}
	return &file{started, follow}, nil
}

// file tells a connection that broke from a file that ended.
type file struct {
	*session
	follow bool
}

func (f *file) Read(p []byte) (int, error) {
	n, err := f.session.Read(p)
	if errors.Is(err, io.EOF) {
		if f.follow {
			err = errors.New("the connection was lost")
		}
		err = cmp.Or(f.failure(), err)
	}
	return n, err
}
