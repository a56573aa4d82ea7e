package syntax

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"log"
	"log/slog"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-logfmt/logfmt"
	"github.com/leodido/go-syslog/v4/rfc3164"
	"github.com/leodido/go-syslog/v4/rfc5424"
	"k8s.io/klog/v2/textlogger"
	"pgregory.net/rapid"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/record"
)

// The tests here have real writers make lines, and hold the fields to what an independent parser finds.

var (
	anyKey     = rapid.StringMatching(`k[a-zA-Z0-9_.]{0,8}`)
	anyName    = rapid.StringMatching(`[a-z][a-z0-9]{0,8}[0-9]`)
	anyAddress = rapid.StringMatching(`192\.0\.2\.[1-9][0-9]?|2001:db8::[1-9a-f]{1,4}`)
	anyWords   = rapid.StringMatching(`[a-z]{7}( [a-zA-Z0-9"\\\]\[é,:]{1,6}){0,5}`)
	anyText    = rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("ab =\"\\\n\t,;[]\x1b\x00é😀"))))
	anyTime    = rapid.Map(rapid.Int64Range(1e15, 1.7e15), func(micros int64) time.Time { return time.UnixMicro(micros).UTC() })
)

func parseAs(t rapid.TB, p *Parser, syntax record.Syntax, line string) *Parsed {
	t.Helper()
	r, err := p.Parse([]byte(line))
	if err != nil || r.Shape.Syntax != syntax {
		t.Fatalf("%q is no %v: %v, %v", line, syntax, describe(r), err)
	}
	checkSound(t, r, line)
	return r
}

// fieldsOf leaves out the pairs in a message, which other parsers do not look for.
func fieldsOf(r *Parsed) map[string]string {
	fields := map[string]string{}
	for i, f := range r.Fields() {
		if f.Kind != record.Text && (i < r.Shape.Inline() || int(r.Spans[i].End) > len(r.Line)) {
			fields[f.Path] = f.Value
		}
	}
	return fields
}

func messageOf(r *Parsed) string {
	if r.Roles.Message == record.NoSlot {
		return ""
	}
	return r.Fields()[r.Roles.Message].Value
}

func checkFields(t *rapid.T, r *Parsed, want map[string]string) {
	t.Helper()
	if got := fieldsOf(r); !maps.Equal(got, want) {
		t.Fatalf("%q:\ngot  %q\nwant %q", r.Line, got, want)
	}
}

func chomp(b *bytes.Buffer) string { return strings.TrimSuffix(b.String(), "\n") }

func TestLogfmtAgreesWithGoLogfmt(t *testing.T) {
	p := NewParser(Options{})
	rapid.Check(t, func(t *rapid.T) {
		var out bytes.Buffer
		encoder := logfmt.NewEncoder(&out)
		for key, value := range rapid.MapOfN(anyKey, anyText, 2, 8).Draw(t, "pairs") {
			if err := encoder.EncodeKeyval(key, value); err != nil {
				t.Fatal(err)
			}
		}
		r, want := parseAs(t, p, record.Logfmt, out.String()), map[string]string{}
		decoder := logfmt.NewDecoder(&out)
		for decoder.ScanRecord(); decoder.ScanKeyval(); {
			want[string(decoder.Key())] = string(decoder.Value())
		}
		checkFields(t, r, want)
	})
}

func TestLogfmtReadsWhatSlogWrites(t *testing.T) {
	p := NewParser(Options{})
	rapid.Check(t, func(t *rapid.T) {
		at, message := anyTime.Draw(t, "time").Truncate(time.Millisecond), anyText.Draw(t, "message")
		want := rapid.MapOf(rapid.StringMatching(`k[a-z ]{0,4}`), rapid.OneOf(anyText, rapid.Just("\xff\a"))).Draw(t, "attributes")
		written := slog.NewRecord(at, slog.LevelWarn, message, 0)
		for key, value := range want {
			written.Add(key, value)
		}
		var out bytes.Buffer
		if err := slog.NewTextHandler(&out, nil).Handle(t.Context(), written); err != nil {
			t.Fatal(err)
		}
		r := parseAs(t, p, record.Logfmt, chomp(&out))
		want["time"], want["level"], want["msg"] = at.Format("2006-01-02T15:04:05.000Z"), "WARN", message
		if checkFields(t, r, want); r.Nanos != at.UnixNano() || r.Level != entry.Warn || messageOf(r) != message {
			t.Fatalf("%q: %s", r.Line, describe(r))
		}
	})
}

func TestRFC5424AgreesWithGoSyslog(t *testing.T) {
	p := NewParser(Options{})
	rapid.Check(t, func(t *rapid.T) {
		written := new(rfc5424.SyslogMessage)
		written.SetVersion(1).SetPriority(16*8 + rapid.Uint8Range(0, 7).Draw(t, "severity")).SetTimestamp(anyTime.Draw(t, "time").Format(time.RFC3339))
		for _, set := range []func(string) rfc5424.Builder{written.SetHostname, written.SetAppname, written.SetProcID, written.SetMsgID} {
			if rapid.Bool().Draw(t, "present") {
				set(anyName.Draw(t, "name"))
			}
		}
		for key, value := range rapid.MapOf(anyKey, rapid.StringMatching(`([a-z =\[é]|\\["\\\]]){1,8}`)).Draw(t, "data") {
			written.SetParameter("id"+strconv.Itoa(len(key)%2)+"@32473", key, value)
		}
		line, err := written.SetMessage(anyWords.Draw(t, "message")).(*rfc5424.SyslogMessage).String()
		if err != nil {
			t.Fatal(err)
		}
		parsed, err := rfc5424.NewParser().Parse([]byte(line))
		if err != nil {
			t.Fatal(err)
		}
		m := parsed.(*rfc5424.SyslogMessage)
		want := present(map[string]*string{"host": m.Hostname, "app": m.Appname, "pid": m.ProcID, "msgid": m.MsgID, "facility": m.FacilityLevel()})
		if m.StructuredData != nil {
			for _, params := range *m.StructuredData {
				maps.Copy(want, params)
			}
		}
		r := parseAs(t, p, record.Syslog, line)
		if checkFields(t, r, want); r.Nanos != m.Timestamp.UnixNano() || messageOf(r) != *m.Message || (r.Level >= entry.Error) != (*m.Severity <= 3) {
			t.Fatalf("%q: %s", line, describe(r))
		}
	})
}

func present(values map[string]*string) map[string]string {
	fields := map[string]string{}
	for name, value := range values {
		if value != nil {
			fields[name] = *value
		}
	}
	return fields
}

func TestRFC3164AgreesWithGoSyslog(t *testing.T) {
	p := NewParser(Options{Zone: time.UTC})
	rapid.Check(t, func(t *rapid.T) {
		at := anyTime.Draw(t, "time").Format(time.Stamp)
		line := fmt.Sprintf("<%d>%s %s %s%s: %s", rapid.IntRange(16*8, 191).Draw(t, "priority"), at, anyName.Draw(t, "host"),
			anyName.Draw(t, "app"), rapid.StringMatching(`(\[[0-9]{1,5}\])?`).Draw(t, "pid"), rapid.StringMatching(`[a-z]{7}[ -~]{0,20}`).Draw(t, "message"))
		parsed, err := rfc3164.NewParser().Parse([]byte(line))
		if err != nil {
			t.Fatal(err)
		}
		m, r := parsed.(*rfc3164.SyslogMessage), parseAs(t, p, record.Syslog, line)
		checkFields(t, r, present(map[string]*string{"host": m.Hostname, "app": m.Appname, "pid": m.ProcID, "facility": m.FacilityLevel()}))
		if messageOf(r) != *m.Message || time.Unix(0, r.Nanos).UTC().Format(time.Stamp) != at {
			t.Fatalf("%q: %s", line, describe(r))
		}
	})
}

func TestAccessLogsAgreeWithARegularExpression(t *testing.T) {
	const quoted = `(?:[^"\\]|\\.)*`
	combined := regexp.MustCompile(`^(?P<client>\S+) - (?:-|(?P<user>[^[]+)) \[.*?\] "(?P<method>\S+) (?P<path>` + quoted + `) (?P<protocol>HTTP/\S+)" (?P<status>\d+) (?:-|(?P<bytes>\d+))` +
		`(?: "(?P<referer>` + quoted + `)" "(?P<agent>` + quoted + `)"(?: (?P<extra>.+))?)?$`)
	escape, unescape := strings.NewReplacer(`"`, `\"`, `\`, `\\`), strings.NewReplacer(`\"`, `"`, `\\`, `\`) // as Apache does
	p := NewParser(Options{})
	rapid.Check(t, func(t *rapid.T) {
		draw := func(pattern string) string { return escape.Replace(rapid.StringMatching(pattern).Draw(t, "part")) }
		at := anyTime.Draw(t, "time").Truncate(time.Second)
		line := fmt.Sprintf(`%s - %s [%s] "%s %s HTTP/1.1" %s %s`, anyAddress.Draw(t, "client"), draw(`-|[a-z]{2,5}( [a-z]{2})?`),
			at.In(time.FixedZone("", 19800)).Format("02/Jan/2006:15:04:05 -0700"), draw(`GET|POST|M-SEARCH`), draw(`/[!-~]{0,12}`), draw(`[1-5][0-9]{2}`), draw(`-|[0-9]{1,6}`))
		if rapid.Bool().Draw(t, "combined") {
			line += fmt.Sprintf(` "%s" "%s"%s`, draw(`[!-~]{1,9}`), draw(`[ -~]{1,20}`), draw(`( 0\.[0-9]{3})?`))
		}
		want := map[string]string{}
		for i, value := range combined.FindStringSubmatch(line) {
			if i > 0 && value != "" {
				want[combined.SubexpNames()[i]] = unescape.Replace(value)
			}
		}
		r := parseAs(t, p, record.Access, line)
		if checkFields(t, r, want); r.Nanos != at.UnixNano() || r.Roles.IP == record.NoSlot {
			t.Fatalf("%q: %s", line, describe(r))
		}
	})
}

func TestKlogReadsWhatKlogWrites(t *testing.T) {
	p := NewParser(Options{Zone: time.UTC})
	oneLine := anyText.Filter(func(s string) bool { return !strings.Contains(s, "\n") })
	rapid.Check(t, func(t *rapid.T) {
		var out bytes.Buffer
		at, message, want := anyTime.Draw(t, "time"), anyText.Draw(t, "message"), rapid.MapOf(anyKey, oneLine).Draw(t, "pairs")
		logger := textlogger.NewLogger(textlogger.NewConfig(textlogger.Output(&out), textlogger.FixedTime(at)))
		for key, value := range want {
			logger = logger.WithValues(key, value)
		}
		logger.Info(message)
		r := parseAs(t, p, record.Klog, chomp(&out))
		header := strings.Fields(out.String())
		want["msg"], want["thread"], want["caller"] = message, header[2], strings.TrimSuffix(header[3], "]")
		if checkFields(t, r, want); r.Level != entry.Info || time.Unix(0, r.Nanos).UTC().Format(time.StampMicro) != at.Format(time.StampMicro) {
			t.Fatalf("%q: %s", r.Line, describe(r))
		}
	})
}

func TestRowsAgreeWithEncodingCSV(t *testing.T) {
	p := NewParser(Options{})
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfNDistinct(anyKey, 2, 6, rapid.ID).Draw(t, "names")
		cells := rapid.SliceOfN(anyText.Filter(func(s string) bool { return !strings.Contains(s, "\r") }), len(names), len(names)).Draw(t, "cells")
		var out bytes.Buffer
		w := csv.NewWriter(&out)
		w.Comma = rapid.SampledFrom([]rune(",;\t")).Draw(t, "delimiter")
		if err := w.WriteAll([][]string{names, cells}); err != nil {
			t.Fatal(err)
		}
		header, row, _ := strings.Cut(chomp(&out), "\n")
		table, likely := ReadHeader([]byte(header))
		if count, open := table.Cells([]byte(row)); !likely || !slices.Equal(table.Names(), names) || count != len(names) || open {
			t.Fatalf("%q has the names %q, and %q has %d cells", header, table.Names(), row, count)
		}
		reader := csv.NewReader(&out)
		reader.Comma = w.Comma
		rows, err := reader.ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		want := map[string]string{}
		for i, name := range rows[0] {
			want[name] = rows[1][i]
		}
		r, err := p.ParseRow(table, []byte(row))
		if err != nil {
			t.Fatal(err)
		}
		checkSound(t, r, row)
		checkFields(t, r, want)
	})
}

func TestTextReadsWhatGosLoggersWrite(t *testing.T) {
	var out bytes.Buffer
	defer log.SetOutput(log.Writer())
	log.SetOutput(&out)
	p := NewParser(Options{})
	rapid.Check(t, func(t *rapid.T) {
		out.Reset()
		message, want := rapid.StringMatching(`[a-z]{1,6}( [a-z]{1,6}){0,4}`).Draw(t, "message"), rapid.MapOf(anyKey, rapid.OneOf(anyName, anyWords)).Draw(t, "pairs")
		logger := slog.Default()
		for key, value := range want {
			logger = logger.With(key, value)
		}
		logger.Error(message)
		r, got := parseAs(t, p, record.General, chomp(&out)), map[string]string{}
		for _, f := range r.Fields()[r.Shape.Inline():] {
			got[f.Path] = f.Value
		}
		if _, said, _ := strings.Cut(chomp(&out), " ERROR "); !maps.Equal(got, want) || messageOf(r) != said || r.Level != entry.Error || !r.HasTime {
			t.Fatalf("%q: %s", r.Line, describe(r))
		}
	})
}

func TestAPatternReadsWhatItsLayoutWrites(t *testing.T) {
	p := NewParser(Options{Pattern: "#<job> [<user>] <time> <level> <message>", Zone: time.UTC})
	rapid.Check(t, func(t *rapid.T) {
		at := anyTime.Draw(t, "time").Truncate(time.Second)
		want := map[string]string{"job": anyName.Draw(t, "job"), "user": anyName.Draw(t, "user"), "time": at.Format(time.DateTime), "level": "warn", "message": anyWords.Draw(t, "message")}
		r := parseAs(t, p, record.Pattern, fmt.Sprintf("#%s [%-8s] %s %-6s %s", want["job"], want["user"], want["time"], want["level"], want["message"]))
		if checkFields(t, r, want); r.Nanos != at.UnixNano() || r.Level != entry.Warn || r.Roles.User == record.NoSlot {
			t.Fatalf("%q: %s", r.Line, describe(r))
		}
	})
}
