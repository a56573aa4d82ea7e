package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine"
)

// longer returns how long to wait before connecting again, given the wait before the attempt that failed.
func longer(backoff time.Duration) time.Duration {
	return min(max(2*backoff, 250*time.Millisecond), 8*time.Second)
}

// Connect makes the first connection, for which alone ssh may prompt. Calls do that as needed,
// so it matters only before something else takes the terminal.
func (s *Store) Connect(ctx context.Context) error {
	_, err := s.connection(ctx)
	return err
}

// connection returns the live one. Once one has failed, callers do not wait for the next: they
// get the failure while it is made in the background, so a host that is down slows nobody.
func (s *Store) connection(ctx context.Context) (*http.ClientConn, error) {
	s.first.Do(func() { s.dials.Go(func() { s.dial(s.options.SSH) }) })
	select {
	case <-s.tried:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.live != nil && s.live.Err() != nil {
		s.live.Close()
		s.live, s.failure = nil, errLost
	}
	if s.live == nil && !s.dialing && time.Now().After(s.retryAt) && s.life.Err() == nil {
		quiet := s.options.SSH
		quiet.Prompts, s.dialing = false, true
		s.dials.Go(func() { s.dial(quiet) })
	}
	return s.live, s.failure
}

func (s *Store) dial(ssh SSH) {
	live, err := s.newConnection(ssh)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.live, s.dialing = live, false
	if err == nil {
		s.failure, s.backoff = nil, 0
	} else {
		s.failure, s.backoff = farError{err.Error(), engine.ErrUnreachable}, longer(s.backoff)
	}
	s.retryAt = time.Now().Add(s.backoff)
	select {
	case <-s.tried:
	default:
		close(s.tried)
	}
}

func (s *Store) newConnection(ssh SSH) (*http.ClientConn, error) {
	program := cmp.Or(s.options.Program, "shardlog")
	command := quote(strings.TrimPrefix(program, "~/")) + " serve"
	if strings.HasPrefix(program, "~/") {
		command = "~/" + command
	}
	if s.options.ReadOnly {
		command += " --read-only"
	}
	started, theirs, err := ssh.start(s.life, s.address, command, "", greeting)
	if exit, ok := errors.AsType[*exitError](err); ok && exit.code == exitNotFound {
		return nil, fmt.Errorf("%s is not installed there, or not on the PATH that ssh gives; install it, or set SHARDLOG_REMOTE to its path", program)
	} else if ok && exit.code == exitUsage {
		return nil, fmt.Errorf("its shardlog cannot serve a store; install this version there. It said: %w", err)
	} else if err != nil {
		return nil, err
	}
	if theirs != strconv.Itoa(version) {
		started.Close()
		return nil, fmt.Errorf("its shardlog speaks protocol %.10q, and this one %d; install the same version on both", theirs, version)
	}
	const window = 2 << 20 // of each call: what a host may send that has not been read
	transport := &http.Transport{
		Protocols: plainHTTP2(), DisableCompression: true,
		HTTP2:       &http.HTTP2Config{SendPingTimeout: ssh.patience() / 2, PingTimeout: ssh.patience() / 2, MaxReceiveBufferPerStream: window},
		DialContext: func(context.Context, string, string) (net.Conn, error) { return pipeConn{started}, nil },
	}
	conn, err := transport.NewClientConn(s.life, "http", "shardlog:80")
	if err != nil {
		started.Close()
		return nil, err
	}
	return conn, nil
}

// Close ends the connection, or the attempt at one, and with it the far side's process.
func (s *Store) Close() error {
	s.mutex.Lock()
	s.end()
	s.mutex.Unlock()
	s.dials.Wait()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.live != nil {
		s.live.Close()
	}
	return nil
}
