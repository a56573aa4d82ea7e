package role

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestTheManualListsTheNames(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/recognised.md")
	if err != nil {
		t.Fatal(err)
	}
	for label, names := range map[string]string{
		"Time": roleNames[timeRole], "Level": roleNames[levelRole], "Message": roleNames[messageRole], "User": roleNames[userRole], "Address": roleNames[ipRole],
		"Message stand-ins": messageStandIns, "Containers": containerNames, "Signs of syslog": syslogNames, "Time endings": timeSuffixes, "Other times": otherTimeWords, "Own times": ownTimeWords,
	} {
		_, row, _ := strings.Cut(string(manual), "\n| "+label+" | ")
		row, _, _ = strings.Cut(row, " |\n")
		if want := strings.Fields(names); !slices.Equal(strings.Fields(strings.ReplaceAll(row, "`", "")), want) {
			t.Errorf("the row should be:\n| %s | `%s` |", label, strings.Join(want, "` `"))
		}
	}
}

func TestNoNameIsListedTwice(t *testing.T) {
	seen := map[string]bool{}
	for name := range strings.FieldsSeq(strings.Join(roleNames[:], " ") + " " + messageStandIns) {
		folded := string(fold(nil, name))
		if seen[folded] {
			t.Errorf("%s is listed twice", name)
		}
		seen[folded] = true
	}
}
