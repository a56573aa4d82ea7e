package object

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/role"
	"github.com/shardlog/shardlog/engine/when"
)

// splitter also finds the roles, and makes one value of a line that holds no object.
type splitter struct{ Splitter }

func (s *splitter) split(line []byte) (*record.Record, error) {
	r := &record.Record{Split: record.Split{Roles: record.NoRoles()}}
	memo, err := s.Split(line, r, false)
	if memo == nil {
		r.Shape, r.Spans = &record.Shape{Gaps: []string{"", ""}, Slots: []record.Slot{{}}}, []record.Span{{End: uint32(len(line))}}
		return r, err
	}
	role.NewFinder(role.Names{}, when.Reader{Zone: time.UTC}).Find(r, memo, new(role.NoFacts()))
	return r, nil
}

func fieldsOf(line []byte) []record.Field {
	r, err := new(splitter).split(line)
	if err != nil {
		panic(err)
	}
	return r.Fields()
}

func TestFields(t *testing.T) {
	check := func(line string, want ...string) {
		t.Helper()
		var got []string
		for _, f := range fieldsOf([]byte(line)) {
			got = append(got, fmt.Sprintf("%c %s=%s", "TLSWB"[f.Kind], f.Path, f.Value))
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	plain := func(line string) { t.Helper(); check(line, "T ="+line) }

	check(`{}`)
	check(` { "a" : 1.50 , "b":{"c":[true,{"d":null},[]],"e.f":""} } `, "L a=1.50", "L b.c=true", "L b.c.d=null", "S b.e.f=")
	check(`{"\u00e9":"\ud83d\ude00\ud800\/\n","a":1,"a":2}`, "S é=😀\ufffd/\n", "L a=1", "L a=2")
	check("{\"a\":\"\xff\\t\"}", "S a=\xff\t")
	check(`web-1  | {"a":1}`, "T =web-1  | ", "L a=1")
	check(`{"log":"{\"a\":{\"b\":\"\u003c\\\"é\\\\\"},\"n\":7}\n","stream":"stdout"}`, `W a.b=<"é\`, "L n=7", "S stream=stdout")
	check(`{"log":"{torn\n"}`, "S log={torn")
	check(`{"log":"a\r\n","b":"c\n"}`, "S log=a", "S b=c\n")
	check(`{"log":"C:\\n"}`, `S log=C:\n`)
	check(`{"a": NaN, "b":[-Infinity,Infinity],"c":":NaN,"}`, "L a=NaN", "L b=-Infinity", "L b=Infinity", "S c=:NaN,")
	check(`{"log":"{\"a\":NaN}\n"}`, "L a=NaN")
	check("{\"a\":\"\t\\x16\\n\"}", "S a=\t\\x16\n")
	check(`{"log":"{\"a\":\"\\x16\"}"}`, `W a=\x16`)
	plain(`{"a":NaN1}`)
	check(`{"a":1, }`, "L a=1")
	plain(`{"a":1,,}`)
	plain(`{"a":-NaN}`)
	check(`{"log":"{\"n\":\u0031}"}`, `S log={"n":1}`)
	check(`{"a":[1,],"b":{"c":",]", } , }`, "L a=1", "S b.c=,]")
	check(`{"message":"{\"msg\":\"m\"}\n","a":1}`, "W msg=m", "L a=1")
	check(`{"MESSAGE":"{\"id\":7}"}`, "L id=7", `S MESSAGE={"id":7}`)
	check(`{"MESSAGE":[27,91,49,109,104]}`, "T raw=27,91,49,109,104", "B MESSAGE=h")
	check(`{"message":"{User} left"}`, "S message={User} left")
	check(`{"MESSAGE":[ 104, 10 ],"RGB":[1],"_X":[256]}`, "T raw= 104, 10 ", "L RGB=1", "L _X=256", "B MESSAGE=h\n")
	check(`{"@mt":"{{{A}}} {@B} {C,4:x2} {D} {E} {","@r":["0a"],"A":"\n","B":{"x":1},"C":10,"D":[1,2]}`,
		"S @mt={{{A}}} {@B} {C,4:x2} {D} {E} {", "S @r=0a", "S A=\n", "L B.x=1", "L C=10", "L D=1", "L D=2", "B @m={\n} {x: 1} 0a [1, 2] {E} {")
	check(`{"MessageTemplate":"Hi {A}","Properties":{"A":"ann"}}`, "S MessageTemplate=Hi {A}", "S Properties.A=ann", "B RenderedMessage=Hi ann")
	check(`{"body":{"stringValue":"m"},"attributes":[{"key":"n","value":{"intValue":"7"}},{"key":"e","value":{}},`+
		`{"key":"l","value":{"arrayValue":{"values":[{"boolValue":true},{"doubleValue":0.5}]}}},`+
		`{"key":"o","value":{"kvlistValue":{"values":[{"key":"k","value":{"stringValue":"v"}}]}}}],`+
		`"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"s"}}]}}`,
		"S body=m", "L n=7", "L l=true", "L l=0.5", "S o.k=v", "S service.name=s")
	check(`{"Body":{"Type":"String","Value":"m"},"Attributes":[{"Key":"o","Value":{"Type":"Map","Value":[{"Key":"k","Value":{"Type":"Int64","Value":7}}]}}]}`, "S Body=m", "L o.k=7")
	check(`{"body":{"value":1},"attributes":{"key":"k","value":2}}`, "L body.value=1", "S attributes.key=k", "L attributes.value=2")
	plain(``)
	plain(`[{"a":1}]`)
	plain(`"text"`)
	plain(`{"a":01}`)
	plain(`{"a":1}{"a":2}`)
	plain(`{"a":"torn`)
	plain(`{"\x16":1}`)
	plain(`loaded config {}`)
	plain(strings.Repeat("x", maxPrefixBytes+1) + `{"a":1}`)
}

func TestLinesOfOneShapeShareIt(t *testing.T) {
	var s splitter
	shapeOf := func(line string) *record.Shape {
		r, err := s.split([]byte(line))
		if err != nil {
			t.Fatal(err)
		}
		return r.Shape
	}
	for _, pair := range [][2]string{
		{`{"a":1,"b":"x"}`, `{"a":null,"b":"\n"}`},
		{`a | {"a":1}`, `b | {"a":2}`},
		{`{"log":"{\"a\":\"x\"}\n"}`, `{"log":"{\"a\":\"\u005cn\"}\n"}`},
		{"{\"a\":1,\"b\":\"\xff\"}", "{\"a\":1,\"b\":\"\xfe\"}"},
	} {
		if shapeOf(pair[0]) != shapeOf(pair[1]) {
			t.Errorf("%q have different shapes", pair)
		}
	}
}

// checkSplit holds a splitter that has seen other lines to one that has seen none, and both to encoding/json.
func checkSplit(t interface{ Fatalf(string, ...any) }, warm *splitter, line []byte) {
	cold, coldErr := new(splitter).split(line)
	r, err := warm.split(line)
	if !errors.Is(err, coldErr) {
		t.Fatalf("%q: warm %v, cold %v", line, err, coldErr)
	}
	if err != nil {
		return
	}
	if !reflect.DeepEqual(r.Shape, cold.Shape) || !slices.Equal(r.Spans, cold.Spans) {
		t.Fatalf("%q:\nwarm %+v %v\ncold %+v %v", line, r.Shape, r.Spans, cold.Shape, cold.Spans)
	}
	joined := []byte(r.Shape.Gaps[0])
	for i := range r.Shape.Inline() {
		joined = append(append(joined, r.Raw(i)...), r.Shape.Gaps[i+1]...)
	}
	if !bytes.Equal(joined, line) {
		t.Fatalf("%q joins to %q", line, joined)
	}
	isObject := json.Valid(line) && bytes.TrimSpace(line)[0] == '{'
	plain := r.Shape.Syntax == record.Plain
	endsInValue := r.Shape.Gaps[len(r.Shape.Gaps)-1] == ""
	if r.Shape.JSON != (isObject && utf8.Valid(line)) || isObject && endsInValue || plain != endsInValue {
		t.Fatalf("%q: JSON is %v, Plain is %v", line, r.Shape.JSON, plain)
	}
	var scratch []byte
	for i, slot := range r.Shape.Slots {
		want := string(r.Raw(i))
		valid := utf8.Valid(line)
		for kind := slot.Kind; kind >= record.String && kind != record.Bare && valid; kind-- {
			valid = json.Unmarshal([]byte(`"`+want+`"`), &want) == nil
		}
		if got := r.Value(&scratch, i); valid && string(got) != want {
			t.Fatalf("%q: value %d is %q, want %q", line, i, got, want)
		}
	}
}

// drawLine fills one of a few templates, so that most lines meet a known shape, with values that are often nearly valid.
func drawLine(t *rapid.T) []byte {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{
		"1", "0", "-", ".", "e", "+", "12", "null", "true", "fals", "NaN", "Infinity", `\r`, "abcdefgh", " ", "!#", "é", "\xff", "\t", "\x7f", `"`, `\`, `\"`, `\\`, `\\\"`, `\\\\`,
		`\n`, `\\n`, `\/`, `\\/`, `\\\/`, `\x`, `\u003c`, `\\u003c`, `\u005c`, `\u0022`, `\ud83d`, `\\ud83d`, `\ude00`, `\u12`, "{", "}", ",", `{\"a\":1}`,
	}), 0, 3)
	template := rapid.SampledFrom([]string{
		`{"a":"%"}`, `{"a":%}`, `{"a":[%,"%"]}`, `{"a":{"b":%},"msg":"%"}`, `{"log":"%"}`, `{"log":"{\"a\":\"%\"}\n"}`,
		`{"log":"{\"a\":%}"}`, `{"log":"%","log":"%"}`, `{"log":"{\"a\":%}","b":%}`, `{"a key of some length":"%","0123456789":"%","and another one":%}`, `%{"a":"%"}%`, `{"%":1}`, `{"a":1%}`, `{"log":"{\"%\":1}"}`, `{"ip":"%","level":%,"user":%}`,
		`{"message":"%"}`, `{"message":"{\"%\":1%}"}`, `{"MESSAGE":[1%]}`, `{"MESSAGE":[%]}`, `{"@mt":"{%}%","a":1}`, `{"a":[1%]%}`,
		`{"attributes":[{"key":"%","value":{"intValue":"%"}}]}`, `{"body":{"stringValue":"%"}}`,
	}).Draw(t, "template")
	parts := strings.Split(template, "%")
	line := parts[0]
	for _, part := range parts[1:] {
		line += strings.Join(pieces.Draw(t, "value"), "") + part
	}
	return []byte(line)
}

func TestTheSplitDependsOnTheLineAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var warm splitter
		for range 200 {
			checkSplit(t, &warm, drawLine(t))
		}
	})
}

func FuzzSplit(f *testing.F) {
	for _, seed := range []string{`{"a":[1.5e3,"x\n"],"b":{"c":null}}`, `{"log":"{\"a\":\"\\u003c\",\"n\":1}\n","time":"x"}`, `web | {"ip":"[::1]:80"}`,
		`{"MESSAGE":[104,105],"@mt":"{A}","A":1,"message":"{\"a\":1}"}`, `{"attributes":[{"key":"k","value":{"intValue":"1"}}]}`} {
		f.Add([]byte(seed), []byte(seed))
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		var warm splitter
		for _, line := range [][]byte{first, second, first} {
			checkSplit(t, &warm, line)
		}
	})
}

func TestEncodeIsTheInverseOfDecode(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		for kind, frame := range map[record.Kind][2]string{record.String: {`{"a":"`, `"}`}, record.Wrapped: {`{"log":"{\"a\":\"`, `\"}"}`}} {
			line := append(kind.Encode([]byte(frame[0]), text), frame[1]...)
			if got, want := fieldsOf(line), []record.Field{{Slot: record.Slot{Path: "a", Kind: kind}, Value: text}}; !slices.Equal(got, want) {
				t.Fatalf("%s holds %v, want %v", line, got, want)
			}
		}
	})
}

func TestLimits(t *testing.T) {
	nested := func(depth int) []byte {
		return []byte(strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth))
	}
	var s splitter
	if r, err := s.split(nested(MaxDepth)); err != nil || len(r.Shape.Slots[0].Path) > maxPathBytes {
		t.Errorf("at the limit of depth: %v", err)
	}
	if _, err := s.split(nested(MaxDepth + 1)); !errors.Is(err, ErrTooDeep) {
		t.Errorf("past the limit of depth: %v", err)
	}
	if _, err := s.split([]byte(`{"a":[` + strings.Repeat("1,", maxValues) + `1]}`)); !errors.Is(err, ErrTooWide) {
		t.Errorf("past the limit of values: %v", err)
	}
	if _, err := s.split(make([]byte, MaxLineBytes+1)); !errors.Is(err, ErrTooLong) {
		t.Errorf("past the limit of length: %v", err)
	}
}

func TestALongKeyIsNotPaidForByEveryMember(t *testing.T) {
	line := []byte(`{"` + strings.Repeat("k", 100_000) + `":{` + strings.Repeat(`"a":1,`, 20_000) + `"a":1},"user":"ann"}`)
	var s splitter
	r, err := s.split(line)
	if err != nil {
		t.Fatal(err)
	}
	if size := s.learner.shapeBytes; size > 10*len(line) {
		t.Errorf("a line of %d bytes has a shape of %d", len(line), size)
	}
	if r.Roles.User == record.NoSlot {
		t.Error("the user was lost")
	}
}
