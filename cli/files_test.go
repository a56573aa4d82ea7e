package cli

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A temporary store keeps only what its question needs, which must never show in the answer.
func TestAFileAnswersAsAStoreOfItDoes(t *testing.T) {
	sample, err := os.ReadFile(filepath.Join("..", "testdata", "sample.ndjson"))
	if err != nil {
		t.Fatal(err)
	}
	odd := `{"time":"2026-02-10T08:00:00Z","msg":"\u0054IMEOUT in Größe","tags":["a","b"],"ip":"10.1.1.1:80"}
{"time":"2026-02-10T08:00:01Z","msg":"left with service=orders"}
2026-02-10 08:00:02 ERROR lost user=u1 after 3 tries
`
	dir := t.TempDir()
	file, store := filepath.Join(dir, "app.log"), filepath.Join(dir, "store")
	if err := os.WriteFile(file, append(sample, strings.Repeat(odd, 3)...), 0o600); err != nil {
		t.Fatal(err)
	}
	run := func(args ...string) []byte {
		t.Helper()
		output, err := exec.CommandContext(t.Context(), "shardlog", append(args, "--json", "--tz=UTC")...).Output()
		if err != nil {
			t.Fatalf("%s: %v", args, err)
		}
		return output
	}
	run("import", file, "--store", store)
	for _, question := range []string{
		"count", "count timeout", "count GRÖßE", "count service=orders", "count NOT service=orders", "count http:*",
		"count level:error OR timeout", "count --level warn -timeout", "count --user u1", "count ip:10.0.0.0/8", `count "error lost"`,
		"top tags", "top ip", "top user message:lost", "top level", "top .level", "top message http.status:>=500",
		"stats http.status --by service", "histogram --by level service:orders", "patterns --level warn", "fields timeout",
	} {
		args := strings.Fields(question)
		if got, want := run(append(args, "--file", file)...), run(append(args, "--store", store)...); !bytes.Equal(got, want) {
			t.Errorf("%s: the file gives %.300s, and the store %.300s", question, got, want)
		}
	}
}
