package engine_test

import (
	"strings"
	"testing"

	"github.com/shardlog/shardlog/engine"
)

func TestDeleteSparesALongerWord(t *testing.T) {
	s := createStore(t, t.TempDir(), &newYear)
	noError(t, s.Append(t.Context(), "", []byte(`{"to":"ann@example.com"}`), []byte(`{"to":"joann@example.com"}`)))
	_, err := s.Delete(t.Context(), engine.Filter{Query: "ann@example.com"})
	noError(t, err)
	if left := contentsOf(t, s.Dir()).entries; len(left) != 1 || !strings.Contains(left[0].line, "joann") {
		t.Fatalf("left %v", left)
	}
}
