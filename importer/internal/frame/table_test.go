package frame

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/shardlog/shardlog/engine/syntax"
)

func TestTables(t *testing.T) {
	checkFraming(t, "time,message\n1,\"a,\"\"b\"\"\n\n  c\"\n2,d", "2:time|message=1,\"a,\"\"b\"\"\n\n  c\"", "5:time|message=2,d")
	checkFraming(t, byteOrderMark+"Level;Message\r\ninfo;\"a\r\nb\"\r\n;\r\n\r\nwarn;c\r\n", "2:Level|Message=info;\"a\nb\"", "6:Level|Message=warn;c")
	checkFraming(t, "a\tb\tc\n\t1\t2\n3\t4\t5\n", "2:a|b|c=\t1\t2", "3:a|b|c=3\t4\t5")
	checkFraming(t, "sep=|\na|b\nx|y\n", "3:a|b=x|y")
	checkFraming(t, "\"name\",\"city\"\n\"ann\",\"Oslo\"\n", `2:name|city="ann","Oslo"`)
	checkFraming(t, "time,level,message\n")
}

func TestTitlesAboveTables(t *testing.T) {
	const table, row = "user,message\nann,hi\n", "4:user|message=ann,hi"
	checkFraming(t, "\n,\n"+table, row)
	checkFraming(t, "Weekly report,\n,\n"+table, "1:Weekly report,", row)
	checkFraming(t, "Weekly report\n\n"+table, "1:Weekly report", row)
	checkFraming(t, "# Exported: today\n# Source: a, b\n"+table, "1:# Exported: today", "2:# Source: a, b", row)
	checkFraming(t, "starting\nuser,message\nann,hi\n", "1:starting", "3:user|message=ann,hi")
}

func TestColumnsThatACommentNames(t *testing.T) {
	checkFraming(t, "#path\thttp\n#fields\tts\tuser\n#types\ttime\tstring\n1\tann\n", "1:#path\thttp", "3:#types\ttime\tstring", "4:ts|user=1\tann")
	checkFraming(t, "#Fields: time c-ip\n08:00 ::1\n#Date: today\n#Fields: time cs-username\n08:01 ann\n",
		"2:time|c-ip=08:00 ::1", "3:#Date: today", "5:time|cs-username=08:01 ann")
}

func TestOtherLinesInTables(t *testing.T) {
	const header = "time,message\n"
	checkFraming(t, header+"1,a\n"+byteOrderMark+header+"2,b\ntime,user,ip\n3,ann,\n", "2:time|message=1,a", "4:time|message=2,b", "6:time|user|ip=3,ann,")
	checkFraming(t, header+"1,a\n{\"b\":1,\"c\":2}\nthe end\n", "2:time|message=1,a", `3:{"b":1,"c":2}`, "4:the end")

	// A row of plain words is no header, whatever its words.
	checkFraming(t, "user,action,n\nann,login,1\nuser,login,x\nerror,timeout\n", "2:user|action|n=ann,login,1", "3:user|action|n=user,login,x", "4:user|action|n=error,timeout")

	// A stray quote takes no other row with it.
	checkFraming(t, header+"1,\"a\n2,b\n", `2:time|message=1,"a`, "3:time|message=2,b")
	checkFraming(t, header+"1,\"a\n2,\"b\"\n", `2:time|message=1,"a`, `3:time|message=2,"b"`)
	checkFraming(t, "time\tmessage\n08:00\t\"a\n08:01\t5\"\n", "2:time|message=08:00\t\"a", "3:time|message=08:01\t5\"")
}

func TestTextWithCommasIsNoTable(t *testing.T) {
	for _, text := range []string{
		"starting, please wait\nloaded 3, done\n",
		"hello, user\ngoodbye, ann\n",
		"2026-02-10 08:00:00,120 INFO up\n2026-02-10 08:00:01,120 INFO on\n",
		"INFO\tstarting\nINFO\t3 workers\n",
		"main\tstarting\nmain\t3 workers\n",
		"ann,login,ok\nbob,logout,ok\n",
		"connected to db,will retry\nworker,1\n",
		"red,green,blue\nready\n",
		"Summary,\nall is well\n",
		"a,b,c\n",
	} {
		got, _ := drain(frameText(strings.NewReader(text), Ended))
		if len(got) != strings.Count(text, "\n") || strings.Contains(strings.Join(got, ""), "=") {
			t.Errorf("got %q", got)
		}
	}
}

func TestTableThatGrows(t *testing.T) {
	var text bytes.Buffer
	f := New(&text, Options{})
	step := func(more string, end End, want ...string) {
		t.Helper()
		text.WriteString(more)
		f.Retry()
		f.SetEnd(end)
		if got, _ := drain(f); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	step("at,status,path\n", Paused)
	step("1,200,\"a\n", Paused)
	step("b\"\n", Paused, "2:at|status|path=1,200,\"a\nb\"")
	step("2,\"4\n0\",c", Ended, "4:at|status|path=2,\"4\n0\",c")
	step("d\n", Ended, "4:at|status|path=2,\"4\n0\",cd")
}

func TestWhatTheUserSaysSteersFraming(t *testing.T) {
	check := func(o syntax.Options, text string, want ...string) {
		t.Helper()
		f := New(strings.NewReader(text), Options{Syntax: o})
		f.SetEnd(Ended)
		if got, _ := drain(f); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	check(syntax.Options{Syntax: "csv"}, "1st,2nd\na,b\n", "2:1st|2nd=a,b")
	check(syntax.Options{Syntax: "tsv"}, "a,b,c\td\n1\t2\n", "2:a,b,c|d=1\t2")
	check(syntax.Options{Syntax: "text"}, "time,message\n1,a\n", "1:time,message", "2:1,a")
	check(syntax.Options{Syntax: "plain"}, "[\n{\n \"a\": 1\n},\n", "1:[", "2:{", `3: "a": 1`, "4:},")
	check(syntax.Options{Pattern: "<user>,<message>"}, "user,message\nann,1\n", "1:user,message", "2:ann,1")
	check(syntax.Options{Pattern: "    * <message>"}, "jobs\n    * one\n      more\n", "1:jobs", "2:    * one\n      more")
}
