package watermarkfile

import (
	"errors"
	"path/filepath"
	"testing"
)

func TestOneRunHasTheFileAtATime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "seen")
	first, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Open(path); !errors.Is(err, ErrInUse) {
		t.Errorf("a second run got %v", err)
	}
	if err := first.Save("17"); err != nil {
		t.Fatal(err)
	}
	first.Close()
	second, err := Open(path)
	if err != nil || second.Watermark != "17" {
		t.Fatalf("got %+v, %v", second, err)
	}
	second.Close()
}
