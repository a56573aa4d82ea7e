package format

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/syntax"
)

// stored makes the entry that a store would make of a line.
func stored(line string) entry.Entry {
	r, err := syntax.NewParser(syntax.Options{Zone: time.UTC}).Parse([]byte(line))
	if err != nil {
		panic(err)
	}
	e := entry.Entry{ID: 7, Nanos: time.Date(2026, 2, 10, 8, 0, 0, 5e8, time.UTC).UnixNano(), Instance: "default", Level: r.Level}
	e.SetRecord(&r.Record)
	return e
}

func written(o Options, lines ...string) string {
	var out strings.Builder
	w := NewWriter(&out, o)
	for _, line := range lines {
		_ = w.Write(stored(line)) // a Builder takes everything
	}
	_ = w.Flush()
	return out.String()
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("\ngot  %q\nwant %q", got, want)
	}
}

func TestPrintable(t *testing.T) {
	equal(t, Printable(`Größe 界 "a\b" 👩‍🚀 �`), `Größe 界 "a\b" 👩‍🚀 �`)
	equal(t, Printable("\x1b]0;title\a"), `\x1b]0;title\a`)
	equal(t, Printable("a\r\nb\tc\x00\x7f"), `a\r\nb\tc\x00\x7f`)
	equal(t, Printable("\u009b2J \u202eexe\u2066"), `\u009b2J \u202eexe\u2066`)
	equal(t, Printable("\x9b\xe7\x95"), `\x9b\xe7\x95`)
}

func TestNDJSON(t *testing.T) {
	check := func(line, want string) {
		t.Helper()
		equal(t, written(Options{}, line), want+"\n")
	}
	check(`{ "a" : 1.50, "a":"\u00e9" }`, `{ "a" : 1.50, "a":"\u00e9" }`)
	check(`booting "worker" {4`, `{"timestamp":"2026-02-10T08:00:00.5Z","message":"booting \"worker\" {4"}`)
	check(`web | {"a": NaN,"b":"\x16","c":1,}`, `{"a": "NaN","b":"\\x16","c":1,"_prefix":"web |"}`)
	equal(t, written(Options{Fields: []string{"a"}}, `{"a":-Infinity}`), `{"a":"-Infinity"}`+"\n")
	check(`[1,2]`, `{"timestamp":"2026-02-10T08:00:00.5Z","message":"[1,2]"}`)
	check(`2026-02-10T08:00:09Z stderr F {"code":7} `, `{"code":7,"_prefix":"2026-02-10T08:00:09Z stderr F"}`)
	check("{\"code\":7,\"name\":\"Jos\xe9\"}", `{"code":7,"name":"Jos�"}`)
}

func TestPickedFields(t *testing.T) {
	const line = `{"lvl":"WARNING","uid":7,"level":"x","tags":["a","b"],"http":{"status":500,"path":"/a b"},"none":null}`
	check := func(kind Kind, fields, want string) {
		t.Helper()
		equal(t, written(Options{Kind: kind, Fields: strings.Split(fields, ",")}, line), want+"\n")
	}
	check(NDJSON, "http.status,tags,none,missing,.level", `{"http.status":500,"tags":["a","b"],"none":null,".level":"x"}`)
	check(NDJSON, "http.status,http,time", `{"http.status":500,"http.path":"/a b","time":"2026-02-10T08:00:00.5Z"}`)
	check(NDJSON, "htt", `{}`)
	check(CSV, "tags,missing,http", "tags,missing,http\n"+`"a, b",,"status=500, path=/a b"`)
	check(CSV, "missing", "missing\n"+`""`)
	check(Text, "instance,http.status", "default  500")
}

func TestCSVCellsAreNeverFormulas(t *testing.T) {
	check := func(value, want string) {
		t.Helper()
		quoted, _ := json.Marshal(value)
		rows, err := csv.NewReader(strings.NewReader(written(Options{Kind: CSV, Fields: []string{"v"}}, `{"v":`+string(quoted)+`}`))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		equal(t, rows[1][0], want)
	}
	check("=1+2", "'=1+2")
	check("\t@SUM(A1)", "'\t'@SUM(A1)")
	check("-2+3", "'-2+3")
	check("+A1", "'+A1")
	check("-Inf", "'-Inf")
	check("-2.5", "-2.5")
	check("a=b,\n\"c\"", "a=b,\n\"c\"")
	equal(t, written(Options{Kind: CSV}), "timestamp,instance,level,user,ip,message,record\n")
}

func TestTextAlignsAndWraps(t *testing.T) {
	lines := []string{
		`{"time":"2026-02-10T08:00:00Z","level":"error","userId":"界1","msg":"failed\n","path":"/a b","n":1}`,
		`{"level":"info","msg":"ok"}`,
		`web-1  | {"code":7}`,
	}
	equal(t, written(Options{Kind: Text, Zone: time.FixedZone("", 3600)}, lines...), ""+
		"2026-02-10 09:00:00.500  ERROR  界1  failed  path=\"/a b\" n=1\n"+
		"2026-02-10 09:00:00.500  INFO        ok\n"+
		"2026-02-10 09:00:00.500              code=7 _prefix=\"web-1  |\"\n")
	equal(t, written(Options{Kind: Text, Width: 56}, lines[0]), ""+
		"2026-02-10 08:00:00.500  ERROR  界1  failed  path=\"/a b\"\n"+
		"    n=1\n")
	const trace = `{"msg":"one two three four five","stack":"main()\n\tmain.go:7\n"}`
	equal(t, written(Options{Kind: Text, Width: 40}, trace), ""+
		"2026-02-10 08:00:00.500  one two three\n"+
		"    four five\n"+
		"    stack=main()\n"+
		"      main.go:7\n")
	equal(t, written(Options{Kind: Text}, trace), `2026-02-10 08:00:00.500  one two three four five  stack=main()\n\tmain.go:7\n`+"\n")
}

func TestTextHighlightsMatches(t *testing.T) {
	q, err := query.Parse("timeout -other")
	if err != nil {
		t.Fatal(err)
	}
	got := written(Options{Kind: Text, Palette: true, Query: q, Fields: []string{"k"}}, `{"k":"\u001b TimeOut other"}`)
	equal(t, got, `\x1b `+string(highlight)+"TimeOut"+reset+" other\n")
}

func TestExtrasLeaveOutRolesThatAnImportNamed(t *testing.T) {
	e := stored(`{"ts":1770710400,"what":"hello","who":"ann","msg":"other"}`)
	e.Split.Roles.Message, e.Split.Roles.User = 1, 2
	if extras := Extras(e); len(extras) != 1 || extras[0].Path != "msg" {
		t.Errorf("got %v", extras)
	}
}

func anyLine() *rapid.Generator[string] {
	piece := rapid.SampledFrom([]string{
		`{"a":`, `{"msg":"`, `"`, `"}`, `}`, `{`, `1`, `NaN`, `,`, `\x`, ` `, "\t", "\r", `\u001b`, "\x1b", "\u009b", "\u202e", "\xff", "界", "web | ", `,"b":`,
		"2026-02-10T08:00:09Z stderr F ",
	})
	return rapid.Map(rapid.SliceOfN(piece, 1, 7), func(pieces []string) string { return strings.Join(pieces, "") })
}

func TestEveryLineMakesOneObjectThatMeansTheSameOnATerminal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line := anyLine().Draw(t, "line")
		var piped, shown, inPage map[string]any
		for object, text := range map[*map[string]any]string{
			&piped:  written(Options{}, line),
			&shown:  written(Options{Terminal: true}, line),
			&inPage: string(appendEntry(nil, stored(line), nil, nil)),
		} {
			if err := json.Unmarshal([]byte(text), object); err != nil || !utf8.ValidString(text) {
				t.Fatalf("%q: %v", text, err)
			}
		}
		if !reflect.DeepEqual(piped, shown) {
			t.Fatalf("%v is shown as %v", piped, shown)
		}
	})
}

func TestEveryFormatIsHarmlessOnATerminal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kind := rapid.SampledFrom([]Kind{Text, NDJSON, Raw, CSV}).Draw(t, "kind")
		got := written(Options{Kind: kind, Terminal: true}, anyLine().Draw(t, "line"))
		if !utf8.ValidString(got) || strings.ContainsAny(got, "\x1b\t\r\u009b\u202e") {
			t.Fatalf("wrote %q", got)
		}
	})
}

func TestExportAllocatesNothing(t *testing.T) {
	for _, e := range []entry.Entry{stored(`{"msg":"hello"}`), stored("a plain line")} {
		for _, kind := range []Kind{NDJSON, Raw} {
			w := NewWriter(io.Discard, Options{Kind: kind})
			if allocations := testing.AllocsPerRun(100, func() { _ = w.Write(e) }); allocations > 0 {
				t.Errorf("%s of %s allocates %v times", kind, e.Line, allocations)
			}
		}
	}
}
