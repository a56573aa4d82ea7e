package cli

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"testing"
)

// The store in testdata/store-v1-text is never made again either. Its active shard holds lines that
// version 1 did not split as they are split now. The JSON files are what that version printed of it.
const version1Text = "../testdata/store-v1-text"

func TestTextInAStoreOfVersion1KeepsItsMeaning(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(version1Text, "store"))); err != nil {
		t.Fatal(err)
	}
	run := func(args ...string) []byte {
		t.Helper()
		command := exec.Command("shardlog", append(args, "--store", dir, "--tz", "UTC")...)
		command.Dir = version1Text
		out, err := command.Output()
		if err != nil {
			t.Fatalf("%q: %v", args, err)
		}
		return out
	}
	expectAsReleased := func(flags ...string) {
		t.Helper()
		for file, args := range map[string][]string{
			"page.json": {"query", "--instance", "default"}, "receipts.json": {"audit", "--user", "u_gone"}, "rules.json": {"retention"},
		} {
			released, err := os.ReadFile(filepath.Join(version1Text, file))
			var want, got any
			if err != nil || json.Unmarshal(released, &want) != nil || json.Unmarshal(run(append(append(args, "--json"), flags...)...), &got) != nil {
				t.Fatalf("%s cannot be compared: %v", file, err)
			}
			if !holdsAll(got, want) {
				t.Errorf("%q gives\n%v\nand version 1 gave\n%v", args, got, want)
			}
		}
	}

	before := filesOf(t, dir)
	expectAsReleased("--read-only")
	expectAsReleased()
	if !maps.Equal(filesOf(t, dir), before) {
		t.Error("reading changed the store")
	}
	for _, change := range [][]string{{"import", "sources"}, {"import", "sources/mixed.log", "--instance", "new"}, {"compact"}, {"check"}} {
		run(change...)
		expectAsReleased()
	}
}

// holdsAll compares decoded JSON. An object may have gained keys.
func holdsAll(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, _ := got.(map[string]any)
		for key, value := range want {
			if !holdsAll(object[key], value) {
				return false
			}
		}
		return true
	case []any:
		list, _ := got.([]any)
		for i := range want {
			if len(list) != len(want) || !holdsAll(list[i], want[i]) {
				return false
			}
		}
		return true
	}
	return reflect.DeepEqual(got, want)
}

func filesOf(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		var data []byte
		if err == nil && !entry.IsDir() {
			data, err = os.ReadFile(path)
		}
		files[path] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}
