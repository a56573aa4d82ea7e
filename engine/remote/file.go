package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

// OpenFile reads a file on another host, where it needs only sh, cat and tail.
func (s SSH) OpenFile(ctx context.Context, a Address) (io.ReadCloser, error) {
	return s.openFile(ctx, a, 0, false)
}

// FollowFile is [SSH.OpenFile] for a file that grows and is rotated. When the connection breaks,
// it connects again and goes on after the last bytes that it had. It tells warn of both.
func (s SSH) FollowFile(ctx context.Context, a Address, warn func(string)) (io.ReadCloser, error) {
	first, err := s.openFile(ctx, a, 0, true)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	reader, writer := io.Pipe()
	s.Prompts = false
	f := &followedFile{PipeReader: reader, out: writer, ssh: s, address: a, warn: warn, stop: stop, ended: make(chan struct{})}
	go f.run(ctx, first)
	return f, nil
}

func (s SSH) openFile(ctx context.Context, a Address, offset int64, follow bool) (*file, error) {
	const greeting = "shardlog file follows"
	read := `exec cat <"$file"`
	if follow { // it answers each line of ours, and ends when our side of the connection does
		read = fmt.Sprintf(`tail -c +%d -F -- "$file" 2>/dev/null & while read -r _ && kill -0 $!; do echo >&2; done; kill $!`, offset+1)
	} else if offset > 0 {
		read = fmt.Sprintf(`exec tail -c +%d <"$file"`, offset+1)
	}
	// The script goes through standard input, so the user's login shell, whichever it is, never parses the path.
	script := fmt.Sprintf(`{ file=%s; if [ -d "$file" ]; then echo "it is a folder; name its files" >&2; exit 1; fi; `+
		`: <"$file"; echo %s; %s; exit; }`+"\n", quote(a.Path), greeting, read)
	started, _, err := s.start(ctx, a, "sh", script, greeting)
	if err != nil {
		return nil, err
	}
	return &file{started, follow, s.patience()}, nil
}

// file tells a connection that broke or froze from a file that ended or is quiet.
type file struct {
	*session
	follow   bool
	patience time.Duration
}

func (f *file) Read(p []byte) (int, error) {
	for asked := false; ; asked = true {
		_ = f.output.SetReadDeadline(time.Now().Add(f.patience / 2)) // the read fails too if the pipe is closed
		n, err := f.session.Read(p)
		switch {
		case errors.Is(err, io.EOF) && f.follow:
			return n, errLost
		case errors.Is(err, io.EOF):
			return n, cmp.Or(f.failure(), err)
		case !errors.Is(err, os.ErrDeadlineExceeded):
			return n, err
		case !f.stderr.wrote.Swap(false) && asked:
			return 0, errLost
		case f.follow:
			_, _ = io.WriteString(f.session, "\n") // no answer comes if this fails
		}
	}
}

// followedFile is what one connection after another has read of a file.
type followedFile struct {
	*io.PipeReader
	out     *io.PipeWriter
	ssh     SSH
	address Address
	warn    func(string)
	stop    context.CancelFunc
	ended   chan struct{}

	received int64  // the place in the file, or more if it was rotated
	last     []byte // the bytes before that
}

func (f *followedFile) run(ctx context.Context, current *file) {
	defer close(f.ended)
	for {
		f.drain(ctx, current)
		if ctx.Err() == nil {
			f.warn(fmt.Sprintf("%v; trying again", errLost))
		}
		next, err := f.reopen(ctx)
		if err != nil {
			f.out.CloseWithError(err)
			return
		}
		current = next
	}
}

// drain passes on what one connection gives, until it breaks or ctx ends.
func (f *followedFile) drain(ctx context.Context, current *file) {
	defer current.Close()
	defer context.AfterFunc(ctx, func() { current.Close() })()
	_, _ = io.Copy(f, current) // a followed file has no end, so this always fails
}

func (f *followedFile) Write(p []byte) (int, error) {
	const remembered = 1 << 10 // several lines, so that they occur only once
	f.received += int64(len(p))
	f.last = append(f.last, p[max(len(p)-remembered, 0):]...)
	f.last = f.last[max(len(f.last)-remembered, 0):]
	return f.out.Write(p)
}

// reopen tries until ctx ends.
func (f *followedFile) reopen(ctx context.Context) (*file, error) {
	for backoff := longer(0); ; backoff = longer(backoff) {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(backoff):
		}
		offset, err := f.findLast(ctx, f.received-int64(len(f.last)))
		if err == nil && offset == 0 { // it may have been rotated while it was followed
			offset, err = f.findLast(ctx, 0)
		}
		if err != nil {
			continue
		}
		next, err := f.ssh.openFile(ctx, f.address, offset, true)
		if err != nil {
			continue
		}
		if offset == 0 && len(f.last) > 0 {
			f.warn("it was replaced while the host was away, and is read from its start; the old file's last lines may be missing")
			if !bytes.HasSuffix(f.last, []byte("\n")) {
				_, _ = io.WriteString(f.out, "\n") // it fails only once nobody reads
			}
			f.last = nil
		}
		f.received = offset
		return next, nil
	}
}

// findLast returns the furthest place, from an offset on, at which the last bytes received can have ended, or 0.
func (f *followedFile) findLast(ctx context.Context, offset int64) (end int64, _ error) {
	const chunk = 64 << 10
	file, err := f.ssh.openFile(ctx, f.address, offset, false)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { file.Close() })()
	var window bytes.Buffer // of the file from offset on
	for rest := io.LimitReader(file, f.received-offset); err == nil; {
		_, err = io.CopyN(&window, rest, chunk)
		if at := bytes.LastIndex(window.Bytes(), f.last); at >= 0 {
			end = offset + int64(at+len(f.last))
		}
		offset += int64(len(window.Next(max(window.Len()-len(f.last), 0))))
	}
	if !errors.Is(err, io.EOF) {
		return 0, err
	}
	return end, nil
}

// Close returns once ssh has been told to end.
func (f *followedFile) Close() error {
	f.stop()
	f.PipeReader.Close()
	<-f.ended
	return nil
}
