package syntax

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// The digest was made by the last release that wrote format 1. If this test fails, stores of that
// format are misread: correct the splitter, and change neither the digest nor the lines.
func TestFormat1SplitsAsItsReleasesDid(t *testing.T) {
	const want = "fcee277d1901786baeb757c97fd444a6e81e5b647ca57aad62fdc2c9d093bc46"
	pieces := []string{
		"1", "0", "-", ".", "e", "12", "null", "true", "NaN", "Infinity", `\r`, "abcdefgh", " ", "é", "\xff", "\t", `"`, `\`, `\"`, `\\`,
		`\n`, `\\n`, `\/`, `\x`, `\u003c`, `\\u003c`, `\u0022`, `\ud83d`, "{", "}", ",", `{\"a\":1}`, "k=v", "", "", "", "",
	}
	templates := []string{
		`{"a":"%"}`, `{"a":%}`, `{"a":[%,"%"]}`, `{"a":{"b":1%},"msg":"%"}`, `{"a":[1%,],}`, `{"a":1,%}`, `%{"a":"%"}%`, `{"%":1}`, `%`,
		`{"log":"%"}`, `{"log":"{\"a\":\"%\"}\n"}`, `{"log":"{\"a\":1%}","b":%}`, `{"log":"level=info msg=%\n"}`,
		`{"message":"{\"a\":\"%\"}"}`, `{"MESSAGE":[104,105%]}`, `{"@mt":"% {A}","A":1}`, `{"attributes":[{"key":"k","value":{"intValue":"1%"}}]}`,
		`2026-02-10T08:00:00Z stdout F %`, `2026-02-10T08:00:00Z stderr P {"a":"%"}`, `level=info msg=%`, `Feb 10 08:00:00 host app[1]: %`,
		strings.Repeat("x", 250) + `%{"a":1}`,
	}
	random, digest := rand.NewPCG(1, 2), sha256.New()
	pick := func(list []string) string { return list[random.Uint64()%uint64(len(list))] }
	var splitter Format1
	for range 20_000 {
		line := pick(templates)
		for strings.Contains(line, "%") {
			line = strings.Replace(line, "%", pick(pieces)+pick(pieces), 1)
		}
		r, err := splitter.Split([]byte(line))
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintln(digest, r.Shape.JSON, r.Shape.Gaps, r.Shape.Slots, r.Spans)
	}
	if got := fmt.Sprintf("%x", digest.Sum(nil)); got != want {
		t.Errorf("the splits have the digest %s, want %s", got, want)
	}
}
