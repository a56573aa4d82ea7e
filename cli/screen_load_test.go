package cli

import (
	"strings"
	"testing"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/importer"
	"github.com/shardlog/shardlog/tui"
)

func TestTheScreenOnlyWarnsOfTextThatIsNotUTF8(t *testing.T) {
	store, err := engine.Open(t.TempDir(), engine.Options{Create: true})
	if err != nil {
		t.Fatal(err)
	}
	var last tui.Loading
	o := importer.Options{Instance: "default", Stdin: strings.NewReader("M\xfcller\n")}
	err = load(t.Context(), store, []string{"-"}, o, func(l tui.Loading) { last = l })
	if err != nil || !strings.Contains(last.Warning, "--encoding") {
		t.Errorf("got %v, and the warning %q", err, last.Warning)
	}
}
