package remote

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// SSH says how to reach other hosts. The zero value runs the user's ssh, and lets it ask nothing.
type SSH struct {
	Command string // a shell command that replaces ssh, and is given its arguments
	Prompts bool   // ssh may ask for passwords and confirm host keys on the terminal

	// Patience is how long a host may be silent before it counts as down. 0 is ten seconds.
	Patience time.Duration
}

func (s SSH) patience() time.Duration { return cmp.Or(s.Patience, 10*time.Second) }

// session is one running ssh.
type session struct {
	process *exec.Cmd
	input   *os.File
	output  *os.File
	reader  *bufio.Reader
	stderr  lastLine
	ended   chan struct{} // closed once the process has ended, and status says how
	status  error
}

// prompting lets one ssh at a time use the terminal.
var prompting sync.Mutex

// start runs a command on a host, and returns the rest of the first line of its output that starts with
// a greeting. What comes before, such as a login script's banner, is passed over.
//
// Hosts are first tried with no prompts, so that any number can connect at once.
// Only those that need an answer are then tried with the terminal, in turn.
func (s SSH) start(ctx context.Context, a Address, command, input, greeting string) (*session, string, error) {
	quiet, cancel := context.WithTimeoutCause(ctx, s.patience(), fmt.Errorf("it did not answer within %v", s.patience()))
	defer cancel()
	started, rest, err := s.try(quiet, a, command, input, greeting, false)
	if exit, ok := errors.AsType[*exitError](err); ok && s.Prompts && exit.wantsAnswer() {
		prompting.Lock()
		defer prompting.Unlock()
		return s.try(ctx, a, command, input, greeting, true)
	}
	return started, rest, err
}

func (s SSH) try(ctx context.Context, a Address, command, input, greeting string, terminal bool) (*session, string, error) {
	arguments := []string{"-T", "--", a.destination(), command}
	if a.Port != "" {
		arguments = append([]string{"-p", a.Port}, arguments...)
	}
	if !terminal { // ssh would try an empty password three times, which can lock the account
		arguments = append([]string{"-oBatchMode=yes"}, arguments...)
	}
	process := exec.Command("ssh", arguments...)
	if s.Command != "" {
		process = exec.Command("sh", append([]string{"-c", "exec " + s.Command + ` "$@"`, "ssh"}, arguments...)...)
	}
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: !terminal}
	started, err := startSession(process)
	if err != nil {
		return nil, "", fmt.Errorf("run ssh: %w", err)
	}
	stop := context.AfterFunc(ctx, func() { started.Close() })
	_, _ = io.WriteString(started, input) // if ssh has gone, its output ends too
	rest, err := started.awaitGreeting(greeting)
	if !stop() {
		err = context.Cause(ctx)
	}
	if err != nil {
		started.Close()
		return nil, "", err
	}
	return started, rest, nil
}

func startSession(process *exec.Cmd) (*session, error) {
	theirInput, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirInput.Close()
	output, theirOutput, err := os.Pipe()
	if err != nil {
		input.Close()
		return nil, err
	}
	defer theirOutput.Close()
	s := &session{process: process, input: input, output: output, reader: bufio.NewReader(output), ended: make(chan struct{})}
	// A ControlMaster that ssh leaves behind may keep standard error open.
	process.Stdin, process.Stdout, process.Stderr, process.WaitDelay = theirInput, theirOutput, &s.stderr, 100*time.Millisecond
	if err := process.Start(); err != nil {
		input.Close()
		output.Close()
		return nil, err
	}
	go func() {
		s.status = process.Wait()
		close(s.ended)
	}()
	return s, nil
}

func (s *session) awaitGreeting(greeting string) (string, error) {
	const longestBanner = 64 << 10
	for read := 0; read < longestBanner; {
		line, err := s.reader.ReadSlice('\n')
		read += len(line)
		if _, rest, found := bytes.Cut(line, []byte(greeting)); found && err == nil {
			return string(bytes.TrimSpace(rest)), nil
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return "", cmp.Or(s.failure(), errors.New("its command ended without a word; is another one forced in authorized_keys?"))
		}
	}
	return "", errors.New("it sends something other than what was asked for; is another command forced in authorized_keys?")
}

func (s *session) Read(p []byte) (int, error)  { return s.reader.Read(p) }
func (s *session) Write(p []byte) (int, error) { return s.input.Write(p) }

// Close ends ssh. The far side then sees its input end.
func (s *session) Close() error {
	s.input.Close()
	s.output.Close()
	_ = s.process.Process.Signal(syscall.SIGTERM) // it may have ended
	return nil
}

// failure says why ssh has ended, once its output has. It is nil after a success.
func (s *session) failure() error {
	select {
	case <-s.ended:
	case <-time.After(time.Second):
		return errLost
	}
	if exit, ok := errors.AsType[*exec.ExitError](s.status); ok {
		return &exitError{exit.ExitCode(), s.stderr.String()}
	}
	return nil
}

// exitError is how ssh, or the command that it ran, failed.
type exitError struct {
	code int
	said string
}

// The exit codes that have a meaning.
const (
	exitUsage    = 2
	exitNotFound = 127
	exitOfSSH    = 255
)

func (e *exitError) Error() string {
	if e.code < 0 {
		return "the connection was lost"
	}
	return cmp.Or(e.said, fmt.Sprint("ssh ended with code ", e.code))
}

func (e *exitError) wantsAnswer() bool {
	return e.code == exitOfSSH && (strings.Contains(e.said, "Permission denied") ||
		strings.Contains(e.said, "verification failed") || strings.Contains(e.said, "authentication failures"))
}

// lastLine keeps the end of what a process writes.
type lastLine struct {
	text  []byte
	wrote atomic.Bool // since somebody last cleared it
}

func (l *lastLine) Write(p []byte) (int, error) {
	const keep = 1000
	l.wrote.Store(true)
	l.text = append(l.text, p[max(len(p)-keep, 0):]...)
	l.text = l.text[max(len(l.text)-keep, 0):]
	return len(p), nil
}

// String returns the last line, with the one before it where ssh splits a complaint in two.
func (l *lastLine) String() string {
	lines := strings.FieldsFunc(string(l.text), func(r rune) bool { return r == '\n' || r == '\r' })
	return strings.Join(lines[max(len(lines)-2, 0):], " ")
}

// quote spells text as one word of a POSIX shell.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
