package syntax

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine/record"
)

// rolesOf spells what is found as "clock|level|message|user|address".
func rolesOf(t *testing.T, names Names, line string) string {
	t.Helper()
	r, err := NewParser(Options{Names: names, Zone: time.UTC}).Parse([]byte(line))
	if err != nil {
		t.Fatal(err)
	}
	value := func(slot int32) []byte {
		if slot == record.NoSlot {
			return nil
		}
		return r.Value(new([]byte), int(slot))
	}
	clock := ""
	if r.HasTime {
		clock = time.Unix(0, r.Nanos).UTC().Format("15:04")
	}
	return strings.Join([]string{clock, r.Level.String(), string(value(r.Roles.Message)), string(value(r.Roles.User)), string(record.Address(value(r.Roles.IP)))}, "|")
}

// Each case of testdata/roles.txt is a line, and under it the roles that it should be given.
func TestRoles(t *testing.T) {
	text, err := os.ReadFile("testdata/roles.txt")
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(text), "\n")
	for i, want := range lines {
		if want, isResult := strings.CutPrefix(want, "=> "); isResult {
			if got := rolesOf(t, Names{}, lines[i-1]); got != want {
				t.Errorf("testdata/roles.txt:%d: got %s, want %s", i+1, got, want)
			}
		}
	}
}

func TestColours(t *testing.T) {
	const text = "\x1b[90m2026-02-10 08:00:00\x1b[0m \x1b[1;31mERROR\x1b[0m m"
	for line, want := range map[string]string{
		text:                                   "08:00|error|m||",
		"\x1b[36mweb-1  |\x1b[0m {\"user\":7}": "|||7|",
	} {
		if got := rolesOf(t, Names{}, line); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestATimeInTwoFields(t *testing.T) {
	for line, want := range map[string]string{
		`{"instant":{"epochSecond":1770710400,"nanoOfSecond":1200}}`: "2026-02-10T08:00:00.0000012Z",
		`{"timestamp":{"nanos":500000000,"seconds":1770710400}}`:     "2026-02-10T08:00:00.5Z",
		`{"time":"08:00:01","date":"2026-02-10"}`:                    "2026-02-10T08:00:01Z",
		`{"date":"2026-02-10T08:00:00Z","time":12}`:                  "2026-02-10T08:00:00Z",
		`{"date":1770710400,"time":12}`:                              "2026-02-10T08:00:00Z",
	} {
		r, err := NewParser(Options{Zone: time.UTC}).Parse([]byte(line))
		if err != nil {
			t.Fatal(err)
		}
		if got := time.Unix(0, r.Nanos).UTC().Format(time.RFC3339Nano); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestOverrides(t *testing.T) {
	names := Names{Time: "at.ms", Level: "sev", Message: "what", User: "Account", IP: "peer"}
	for line, want := range map[string]string{
		`{"ts":1770714000,"at":{"ms":1770710400000},"level":"info","sev":3,"msg":"no","what":404,"user":"no","account":7,"peer":"host"}`: "08:00|error|404|7|host",
		`{"ts":1770714000,"level":"info","msg":"no","user":"no","ip":"192.0.2.1"}`:                                                       "||||",
		`{"log":"{\"account\":7}","time":"2026-02-10T08:00:00Z"}`:                                                                        "08:00|||7|",
	} {
		if got := rolesOf(t, names, line); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}
