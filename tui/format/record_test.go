package format

import (
	"strings"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax"
)

// writeStored writes a record as it comes back from a store, where derived values are copies.
func writeStored(t *testing.T, kind Kind, text string) string {
	t.Helper()
	r, err := syntax.NewParser(syntax.Options{Zone: time.UTC}).Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	e := entry.Entry{Nanos: time.Date(2026, 2, 10, 8, 0, 0, 0, time.UTC).UnixNano(), Level: r.Level}
	e.SetRecord(new(record.Join(r.Shape, r.Roles, func(dst []byte, slot int) []byte { return append(dst, r.Raw(slot)...) })))
	var out strings.Builder
	w := NewWriter(&out, Options{Kind: kind})
	if err := w.Write(e); err != nil || w.Flush() != nil {
		t.Fatal(err)
	}
	return strings.TrimSuffix(out.String(), "\n")
}

func TestARowSaysEachThingOnce(t *testing.T) {
	check := func(text, want string) {
		t.Helper()
		if got := strings.TrimPrefix(writeStored(t, Text, text), "2026-02-10 08:00:00.000  "); got != want {
			t.Errorf("\ngot  %s\nwant %s", got, want)
		}
	}
	check("2026-02-10 08:00:00 ERROR failed n=3\n\tat a\n\tat b", "ERROR  failed n=3  (+2 lines)")
	check("Feb 10 08:00:00 gate sshd[25]: refused from 192.0.2.9 host=x", "refused from 192.0.2.9 host=x  host=gate app=sshd pid=25")
	check(`Feb 10 08:00:00 gate dockerd[3]: level=warning msg="no space" disk=a`, "WARN  no space  host=gate app=dockerd pid=3 disk=a")
	check(`192.0.2.4 - ann [10/Feb/2026:08:00:00 +0000] "GET /a HTTP/1.1" 200 5`, "ann  GET /a 200  client=192.0.2.4 protocol=HTTP/1.1 bytes=5")
	check(`{"msg":"handled request","request":{"method":"GET","uri":"/a"},"status":404,"duration":0.2}`, "GET /a 404 duration=0.2 handled request")
	check(`{"msg":"declined","method":"GET","path":"/a","status":402}`, "declined  method=GET path=/a status=402")
	check(`{"MESSAGE":"refused from 192.0.2.9 n=3","_PID":"7"}`, "refused from 192.0.2.9 n=3  _PID=7")
	check(`{"log":"WARN slow\n","stream":"stdout","time":"2026-02-10T08:00:00Z"}`, "WARN  slow  stream=stdout")
	check("\x1b[31mERROR\x1b[0m slow \x1b[36mn=\x1b[0m1", "ERROR  slow n=1")
}

func TestEveryRecordIsExportedAsOneObject(t *testing.T) {
	const stamp = `"timestamp":"2026-02-10T08:00:00Z"`
	check := func(text, want string) {
		t.Helper()
		if got := writeStored(t, NDJSON, text); got != want {
			t.Errorf("\ngot  %s\nwant %s", got, want)
		}
	}
	check(`level=WARN msg=slow n=3 q="4" zip=007 version=1.10 big=1234567890123456 user=7 tag=a tag=b timestamp=x`,
		`{`+stamp+`,"level":"warn","message":"slow","msg":"slow","n":3,"q":"4","zip":"007","version":"1.10","big":"1234567890123456","user":"7","tag":["a","b"],"_timestamp":"x"}`)
	check("a=1 b=2\n  more", `{`+stamp+`,"message":"a=1 b=2","a":1,"b":2,"_continuation":"  more"}`)
	check(`{"a":{"b":1}}`+"\n\tat {x}", `{"a":{"b":1},"_continuation":"\tat {x}"}`)
	check(`[2026-02-10 08:00:00] local.ERROR: declined {"a":{"b":NaN}} []`,
		`{"a":{"b":"NaN"},`+stamp+`,"level":"error","message":"declined","context":"local","_prefix":"[2026-02-10 08:00:00] local.ERROR: declined"}`)
	check("web-1  | hello", `{`+stamp+`,"message":"hello","_prefix":"web-1  |"}`)
}

func TestNoPartOfACellIsAFormula(t *testing.T) {
	for cell, want := range map[string]string{
		"a;=1+1": "a;'=1+1", "a\t@b\n+c": "a\t'@b\n'+c", `a;"=b`: `a;'"=b`, "＝1": "'＝1", "a;－b;＋c;＠d": "a;'－b;'＋c;'＠d", "a;-5;b-c": "a;-5;b-c",
	} {
		if got := defuse(cell); got != want {
			t.Errorf("%q became %q, want %q", cell, got, want)
		}
	}
}
