package query

import "testing"

func TestLevelsPrintAsABoundWhereOneFits(t *testing.T) {
	for typed, want := range map[string]string{
		"level:>=warn": "level:>=warn", "level:>info": "level:>=warn", "level:<info": "level:<=debug", "-level:>=error": "NOT level:>=error",
		"level:>=fatal": "level:fatal", "level:>fatal": "level:>fatal", "level:*r*": "level:(error OR trace OR warn)",
	} {
		if node, err := Parse(typed); err != nil || node.String() != want {
			t.Errorf("%s prints as %s, want %s (%v)", typed, node, want, err)
		}
	}
}
