package cluster

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/syntax"
)

const someStore = "SAAAAAAAAAAAA"

func FuzzAnEntrySurvivesItsRows(f *testing.F) {
	for _, line := range []string{
		`{"msg":"a\nb n=1","user":"ann","tags":[1,2],"e":""}`, "12.10", "caf\xe9", "level=warn msg=\"a b\"\n\tat main", strings.Repeat("\x01", 100<<10),
	} {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		parsed, err := syntax.NewParser(syntax.Options{}).Parse(line)
		if err != nil {
			t.Skip()
		}
		want := entry.Entry{ID: 7, Nanos: 1e18 + 1, Instance: "1.10", Source: "a\xff.log", Level: parsed.Level, Anonymized: true}
		want.SetRecord(&parsed.Record)
		var rows [][]byte
		for _, row := range new(encoder).rows(&shipment{want, someStore, "web1"}) {
			rows = append(rows, bytes.Clone(row))
		}
		d := new(Cluster).newDecoder()
		for i, text := range slices.Backward(rows) {
			var r row
			if err := r.read(new(jsontext.Decoder), text); err != nil || len(text) > longestLine || !jsontext.Value(text).IsValid() {
				t.Fatalf("the row is %.300q: %v", text, err)
			}
			got, complete, err := d.decode(&r)
			if err != nil || complete != (i == 0) {
				t.Fatalf("row %d of %d gives %v, %v", i, len(rows), complete, err)
			}
			described := func(e entry.Entry) []any {
				return []any{e.Nanos, e.Instance, e.Source, e.Level, e.Anonymized, string(e.Line), e.Fields(), e.Split.Roles}
			}
			if complete && (got.number != 7 || got.Origin != "web1" || !reflect.DeepEqual(described(got.Entry), described(want))) {
				t.Errorf("%.300q came back as %.300q", line, got.Line)
			}
		}
	})
}

func TestARowWhoseSplitDoesNotFitIsReadAsForeign(t *testing.T) {
	parsed, _ := syntax.NewParser(syntax.Options{}).Parse([]byte(`{"msg":"hello there"}`))
	e := entry.Entry{ID: 1, Nanos: 1, Instance: "default"}
	e.SetRecord(&parsed.Record)
	for _, text := range new(encoder).rows(&shipment{e, someStore, ""}) {
		var r row
		_ = r.read(new(jsontext.Decoder), bytes.ReplaceAll(text, []byte("hello there"), []byte("hi")))
		if got, _, err := new(Cluster).newDecoder().decode(&r); err != nil || !got.foreign || got.Message != "hi" {
			t.Errorf("it gives %+v, %v", got, err)
		}
	}
}

func TestWhichValuesAreHeldExactly(t *testing.T) {
	for want, values := range map[bool][]string{
		true:  {"0", "-12", "12.1", "10.0.0.1", "1e3", "29ms", "u_007", "é", "2026-01-01T00:00:00Z"},
		false: {"", "007", "12.10", "1.0", "-0", "1_000", "01.2.3.4", "0.1234567890123456789", "2026-01-01 00:00:00.500Z", "\xff"},
	} {
		for _, value := range values {
			if isHeldExactly([]byte(value)) != want {
				t.Errorf("%q: want %v", value, want)
			}
		}
	}
}
