package frame

import (
	"strings"
	"testing"
)

const (
	otlpBatch = `{"resourceLogs":[{"resource":{"r":1},"scopeLogs":[{"logRecords":[{"a":1},{}],"scope":{"s":1}},` +
		`{"logRecords":[{"b":"]}"}]}],"schemaUrl":"x"},{"scopeLogs":[{"logRecords":[{}]}]}]}`
	subscription = `{"messageType":"DATA_MESSAGE","owner":"1","logGroup":"g","logStream":"s","subscriptionFilters":["f"],` +
		`"logEvents":[{"id":"1","message":"a"},{"id":"2","message":"b"}]}`
	eventsPage = "{\n \"events\": [\n  {\n   \"message\": \"a\",\n   \"ingestionTime\": 1\n  },\n  {\"message\": \"b\"}\n ],\n" +
		" \"searchedLogStreams\": [],\n \"nextToken\": \"t\"\n}\n"
)

func TestOTLPBatches(t *testing.T) {
	records := func(line string) []string {
		return []string{
			line + `:{"a":1,"resource":{"r":1},"scope":{"s":1}}`, line + `:{"resource":{"r":1},"scope":{"s":1}}`,
			line + `:{"b":"]}","resource":{"r":1}}`, line + ":{}",
		}
	}
	checkFraming(t, otlpBatch, records("1")...)
	checkFraming(t, otlpBatch+otlpBatch+"\n", append(records("1"), records("1")...)...)
	checkFraming(t, "{\"a\":1}\n"+otlpBatch+"\n", append([]string{`1:{"a":1}`}, records("2")...)...)
	checkFraming(t, "{\n \"resource\": { },\n \"scopeLogs\": [{\"logRecords\": [\n  { \"a\": 1 },\n  { \"b\": 2 }\n ]}]\n}\nafter\n",
		`4:{"a":1,"resource":{}}`, `5:{"b":2,"resource":{}}`, "8:after")
}

func TestCloudWatchBatches(t *testing.T) {
	const context = `"owner":"1","logGroup":"g","logStream":"s"}`
	checkFraming(t, subscription+"\n", `1:{"id":"1","message":"a",`+context, `1:{"id":"2","message":"b",`+context)
	checkFraming(t, `{"logGroup":"g","logEvents":[{"a":NaN,},],}`, `1:{"a":NaN,"logGroup":"g"}`)
	checkFraming(t, eventsPage+"after\n", `3:{"message":"a","ingestionTime":1}`, `7:{"message":"b"}`, "12:after")
}

func TestWhatOnlyLooksLikeABatch(t *testing.T) {
	for _, line := range []string{
		`{"resourceLogs":[]}`, `{"resourceLogs":[{"scopeLogs":[{"logRecords":[{},1]}]}]}`, `{"resource":"disk","n":1}`,
		`{"owner":"ann","logEvents":[{"a":1}]}`, `{"events":[{"name":"click"}],"level":"info"}`, `{"events":[]}`, `{"resourceLogs":[{`,
		`{"resource":"` + strings.Repeat("x", 4000) + `","logRecords":[{}` + strings.Repeat(",{}", 1000) + `]}`,
	} {
		checkFraming(t, "a\n"+line+"\nb\n", "1:a", "2:"+line, "3:b")
	}
}
