package cluster

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/internal/store"
)

func dialer() *net.Dialer { return &net.Dialer{Timeout: 10 * time.Second} }

// callError is a call that failed.
type callError struct {
	text   string
	status int // 0 when no answer came
}

func (e *callError) Error() string { return e.text }

// Is tells a follower that the cluster is worth waiting for. A 400 may be about the query.
func (e *callError) Is(target error) bool {
	return target == engine.ErrUnreachable && mayPass(e) && e.status != http.StatusBadRequest
}

// mayPass reports whether trying again later could help. VictoriaLogs answers 400 to some of its own troubles.
func mayPass(err error) bool {
	call, ok := errors.AsType[*callError](err)
	return ok && (call.status == 0 || call.status >= http.StatusInternalServerError ||
		call.status == http.StatusBadRequest || call.status == http.StatusRequestTimeout || call.status == http.StatusTooManyRequests)
}

// failure makes an error of a problem, which may repeat what the request held.
func (c *Cluster) failure(ctx context.Context, status int, problem string) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	o := c.options
	basic := base64.StdEncoding.EncodeToString([]byte(o.User + ":" + o.Password))
	for _, secret := range []string{basic, o.Token, cmp.Or(o.Password, o.User)} {
		if secret != "" {
			problem = strings.ReplaceAll(problem, secret, "***")
		}
	}
	if problem = fmt.Sprintf("%.500s", strings.Join(strings.Fields(problem), " ")); o.Origin == "" {
		problem = c.address.Host + ": " + problem
	}
	return &callError{problem, status}
}

// post returns the body of a successful answer.
func (c *Cluster) post(ctx context.Context, path string, header http.Header, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.address.base+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header
	c.identify(request)
	answer, err := c.do(request)
	if err != nil {
		return nil, c.failure(ctx, 0, cmp.Or(errors.Unwrap(err), err).Error())
	}
	if answer.StatusCode/100 == 2 {
		c.noteClock(answer.Header.Get("Date"))
		return answer.Body, nil
	}
	defer answer.Body.Close()
	said, _ := io.ReadAll(io.LimitReader(answer.Body, 64<<10)) // the status is enough to go on
	if end := bytes.LastIndex(said, []byte("]: ")); end >= 0 && bytes.HasPrefix(said, []byte("cannot execute query [")) {
		said = said[end+len("]: "):] // the LogsQL is not what the user wrote
	}
	return nil, c.failure(ctx, answer.StatusCode, answer.Status+hintFor(answer.StatusCode)+": "+string(said))
}

// identify adds the tenant and the credentials.
func (c *Cluster) identify(request *http.Request) {
	for name := range c.address.tenant {
		request.Header.Set(name, c.address.tenant.Get(name))
	}
	if o := c.options; o.Token != "" {
		request.Header.Set("Authorization", "Bearer "+o.Token)
	} else if o.User+o.Password != "" {
		request.SetBasicAuth(o.User, o.Password)
	}
}

func hintFor(status int) string {
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return " (set SHARDLOG_CLUSTER_TOKEN, or SHARDLOG_CLUSTER_USER and SHARDLOG_CLUSTER_PASSWORD)"
	case status == http.StatusNotFound || status/100 == 3:
		return " (is this the address of VictoriaLogs itself?)"
	case status == http.StatusBadGateway:
		return " (is a storage node down?)"
	}
	return ""
}

func (c *Cluster) noteClock(date string) {
	const noise = 5 * time.Second // the header has whole seconds, and takes time to come
	if theirs, err := http.ParseTime(date); err == nil {
		skew := time.Until(theirs)
		if skew.Abs() < noise {
			skew = 0
		}
		c.skew.Store(int64(skew))
	}
}

// call sends a form in the body, where no access log keeps it.
func (c *Cluster) call(ctx context.Context, path string, form url.Values) (io.ReadCloser, error) {
	return c.post(ctx, path, http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}, []byte(form.Encode()))
}

// flush asks for what was inserted to be visible at once. A proxy may forbid that; rows then show within about two seconds.
func (c *Cluster) flush(ctx context.Context) (done bool) {
	body, err := c.call(ctx, "/internal/force_flush", nil)
	if err == nil {
		body.Close()
	}
	return err == nil
}

// row is a line of an answer. It is valid only until the next, but its strings last.
type row struct {
	line   []byte
	fields []field
}

type field struct{ name, value string }

func (r *row) get(name string) string {
	for _, f := range r.fields {
		if f.name == name {
			return f.value
		}
	}
	return ""
}

func (r *row) number(name string) int64 {
	n, _ := strconv.ParseInt(r.get(name), 10, 64) // what is missing is 0
	return n
}

func (r *row) nanos(name string) int64 {
	t, err := time.Parse(time.RFC3339Nano, r.get(name))
	if err != nil {
		return 0
	}
	return store.NanosOf(t)
}

// read takes a line that is an object of strings.
func (r *row) read(decoder *jsontext.Decoder, line []byte) error {
	r.line, r.fields = line, r.fields[:0]
	decoder.Reset(bytes.NewBuffer(line), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if start, err := decoder.ReadToken(); err != nil || start.Kind() != '{' {
		return strconv.ErrSyntax
	}
	for decoder.PeekKind() != '}' {
		var pair [2]string
		for i := range pair {
			token, err := decoder.ReadToken()
			if err != nil || token.Kind() != '"' {
				return strconv.ErrSyntax
			}
			pair[i] = token.String()
		}
		r.fields = append(r.fields, field{pair[0], pair[1]})
	}
	return nil
}

// query hands use each row of an answer. It may end early with [store.ErrEnough].
func (c *Cluster) query(ctx context.Context, logsQL string, use func(*row) error) error {
	const longestRow = 16 << 20 // VictoriaLogs holds 2 MiB, which escapes can make six times as long
	body, err := c.call(ctx, "/select/logsql/query", url.Values{"query": {logsQL}, "allow_partial_response": {"false"}})
	if err != nil {
		return err
	}
	defer body.Close()
	lines := bufio.NewScanner(body)
	lines.Buffer(make([]byte, 64<<10), longestRow)
	var r row
	var decoder jsontext.Decoder
	for lines.Scan() {
		if r.read(&decoder, lines.Bytes()) != nil {
			return c.failure(ctx, 0, "the answer was cut short, or is not that of VictoriaLogs")
		}
		if err := use(&r); errors.Is(err, store.ErrEnough) {
			return nil
		} else if err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return c.failure(ctx, 0, "the answer was cut short: "+err.Error())
	}
	return nil
}

// count returns how many rows some filters match, which must not overlap.
func (c *Cluster) count(ctx context.Context, filters ...string) (total int64, _ error) {
	for _, filter := range filters {
		err := c.query(ctx, filter+" | stats count() n", func(r *row) error {
			total += r.number("n")
			return nil
		})
		if err != nil {
			return 0, err
		}
	}
	return total, nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
