package engine_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/shardlog/shardlog/engine"
)

func TestDeleteTakesNoLongerWordUnasked(t *testing.T) {
	s := createStore(t, t.TempDir(), &newYear)
	noError(t, s.Append(t.Context(), "", []byte(`{"to":"ann@example.com"}`), []byte(`{"to":"joann@example.com"}`)))
	f := engine.Filter{Query: "ann@example.com"}
	if _, err := s.Delete(t.Context(), f); !errors.Is(err, engine.ErrInvalid) {
		t.Fatalf("got %v", err)
	}
	f, _, err := engine.SpareLongerWords(t.Context(), s, f)
	noError(t, err)
	_, err = s.Delete(t.Context(), f)
	noError(t, err)
	if left := contentsOf(t, s.Dir()).entries; len(left) != 1 || !strings.Contains(left[0].line, "joann") {
		t.Fatalf("left %v", left)
	}
}
