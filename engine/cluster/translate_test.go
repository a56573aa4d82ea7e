package cluster

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/query"
)

func filtersOf(t *testing.T, f engine.Filter) (filters []string) {
	t.Helper()
	sel, err := new(Cluster).selectionOf(f)
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range sel.shares {
		filters = append(filters, s.candidates(), all(s.rows, s.sure))
	}
	return filters
}

func TestAUsersTextStaysInsideQuotes(t *testing.T) {
	quoted := regexp.MustCompile(`"(\\.|[^"\\])*"`)
	for _, text := range []string{`") OR * | delete evil ("`, `evil\`, "evil\n|evil", "`evil'", "evil\xff"} {
		for _, node := range []*query.Node{query.Phrase(text), query.Users(text), query.Equals(query.Field{Path: text}, text), query.Has(query.Field{Path: text})} {
			for _, filter := range filtersOf(t, engine.Filter{}.And(node)) {
				if syntax := quoted.ReplaceAllString(filter, ""); strings.Contains(syntax, "evil") || strings.ContainsAny(syntax, "|\"\n") {
					t.Errorf("%s becomes %s", node, filter)
				}
			}
		}
	}
}

func TestLevelsNeedNoRowToTravel(t *testing.T) {
	tree, _ := query.Parse("NOT level:>=error")
	want := `!("shardlog.level":in("error","fatal"))`
	if got := translate(tree, new(Cluster).shippedLeaf); got != exactly(want) {
		t.Errorf("the translation is %+v", got)
	}
}

func TestASearchForAPersonDoesNotNameThem(t *testing.T) {
	filter := mayName(identifiersOf([]engine.Person{{ID: "u_001237", Linked: []engine.Identifier{{Kind: "email", Text: "annabel@example.com"}}}})...)
	if strings.Contains(filter, "001237") || strings.Contains(filter, "annabel") || !strings.Contains(filter, "1237") {
		t.Errorf("the filter is %s", filter)
	}
}

func TestManyHostsAndValuesKeepWithinAQuerysLength(t *testing.T) {
	at := position{through: map[string]uint64{}}
	var users []string
	for i := range 1000 {
		at.through[newIdentity()], users = 1e9, append(users, "user-"+strconv.Itoa(i))
	}
	back, err := positionOf(at.watermark())
	filters := filtersOf(t, engine.Filter{Users: users, Through: at.watermark()})
	for identity := range at.through {
		if err != nil || back.through[identity] != 1e9 || strings.Count(fmt.Sprint(filters), identity) != 1 {
			t.Fatalf("the store %s is not asked for once: %v", identity, err)
		}
	}
	for _, filter := range filters {
		if len(filter) > 2*longestClause {
			t.Errorf("a filter has %d bytes", len(filter))
		}
	}
}
