package cluster_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/enginetest"
)

func erase(t *testing.T, eraser engine.Eraser, change engine.Change, users ...string) (engine.Outcome, error) {
	t.Helper()
	var err error
	if len(users) > 0 {
		if change.People, err = engine.People(t.Context(), eraser, users); err != nil {
			t.Fatal(err)
		}
	}
	plan, err := eraser.Plan(t.Context(), change)
	if err != nil {
		t.Fatal(err)
	}
	outcome, err := eraser.Apply(t.Context(), plan, nil)
	if err == nil && (outcome.Deleted != plan.Deleted || outcome.Redacted != plan.Redacted || outcome.Anonymized != plan.Anonymized) {
		t.Errorf("%+v was planned, and %+v done", plan.Tally, outcome.Tally)
	}
	return outcome, err
}

func peopleLines() []string {
	return dated(
		`"userId":"u_1042","email":"ann.berg@example.com","msg":"signed in"`,
		`"userId":"u_2000","msg":"wrote to ann.berg%40example.com"`,
		`"userId":"u_2000","msg":"follows u\u005f\u0031042"`,
		`"msg":"giant u_1042 `+strings.Repeat("x", 300<<10)+`"`,
		`"userId":"u_10420","msg":"somebody else","level":"debug"`,
		`"userId":"u_3000","msg":"key sk_live_0123456789abcdef leaked","ip":"10.1.2.3"`,
		`"userId":"u_4000","msg":"saw u_2000","ip":"10.1.2.4","level":"warn"`,
	)
}

func TestErasingGivesWhatAStoreWould(t *testing.T) {
	t.Parallel()
	c := newTenant(t)
	host, _ := enginetest.StoreOf(t, engine.Options{}, peopleLines())
	model, _ := enginetest.StoreOf(t, engine.Options{}, peopleLines())
	c.ship(host)
	both := func(change engine.Change, users ...string) {
		t.Helper()
		got, gotErr := erase(t, c, change, users...)
		want, wantErr := erase(t, model, change, users...)
		if want.ShardsDropped, want.ShardsRewritten = 0, 0; gotErr != nil || wantErr != nil || got.Tally != want.Tally || got.Entries() == 0 {
			t.Errorf("the cluster gives %+v, %v; a store %+v, %v", got.Receipt, gotErr, want.Receipt, wantErr)
		}
	}
	both(engine.Change{Action: engine.ActionDelete}, "u_1042")
	both(engine.Change{Action: engine.ActionDelete, Delete: []engine.Filter{{Query: "level:debug"}}})
	both(engine.Change{Action: engine.ActionRedact, Secrets: []string{"sk_live_0123456789abcdef"}})
	checkSame(t, c, model, "")

	// Neither the same store nor another copy of the person's past brings anything back.
	if result, err := c.Ship(t.Context(), host, recheck); err != nil || result.Shipped != 0 || result.Suppressed != 2 {
		t.Errorf("shipping again gives %+v, %v", result, err)
	}
	checkSame(t, c, model, "")
	other, _ := enginetest.StoreOf(t, engine.Options{}, peopleLines()[:2])
	if result := c.ship(other); result.Shipped != 1 || result.Suppressed != 1 || len(linesOf(t, c, "berg")) > 0 {
		t.Errorf("shipping another store gives %+v", result)
	}

	if _, err := erase(t, c, engine.Change{Action: engine.ActionAnonymize, Anonymize: []engine.Filter{{Query: "level:warn"}}}); err != nil {
		t.Fatal(err)
	}
	if got := entriesOf(t, c, "level:warn"); len(got) != 1 || !got[0].Anonymized || strings.Contains(string(got[0].Line), "u_2000") || got[0].IP == "10.1.2.4" {
		t.Errorf("anonymising leaves %+v", got)
	}
	theirs, err := c.Receipts("u_1042")
	v, verifyErr := c.Verify(t.Context(), nil)
	if err != nil || verifyErr != nil || len(theirs) != 1 || v.Receipts != 4 || v.Erased != 2 || len(v.Breaks)+int(v.Entries+v.Mentions) > 0 {
		t.Errorf("the user's receipts are %+v, %v; verifying gives %+v, %v", theirs, err, v, verifyErr)
	}
}

func TestErasingSparesTheRowsBesideAnotherShippersRow(t *testing.T) {
	t.Parallel()
	c := newTenant(t)
	bystander := foreignRow(1, `"app":"cart","_msg":"beside it"`)
	c.insert(
		foreignRow(0, `"app":"cart","_msg":"first of its block","user_id":"u_1042"`),
		foreignRow(1, `"app":"cart","_msg":"theirs","user_id":"u_1042"`), bystander, bystander,
		foreignRow(1, `"app":"cart","_msg":"names u_1042"`), foreignRow(3, `"app":"u_1042","_msg":"{\"msg\":\"inner u_1042\"}"`),
		foreignRow(2, `"app":"cart","_msg":"noise"`), foreignRow(2, `"app":"cart","_msg":"noise"`), foreignRow(2, `"app":"cart","_msg":"signal"`),
	)
	people, peopleErr := erase(t, c, engine.Change{Action: engine.ActionDelete}, "u_1042")
	noise, noiseErr := erase(t, c, engine.Change{Action: engine.ActionDelete, Delete: []engine.Filter{{Query: "noise"}}})
	var messages []string
	for _, e := range entriesOf(t, c, "") {
		messages = append(messages, e.Message)
	}
	slices.Sort(messages)
	state, _ := c.State(t.Context())
	if want := []string{"beside it", "beside it", "inner redacted", "names redacted", "signal"}; !slices.Equal(messages, want) || state.Count != 5 ||
		peopleErr != nil || noiseErr != nil || people.Deleted != 2 || people.Redacted != 2 || noise.Deleted != 2 {
		t.Errorf("%q are left, counted as %d, after %+v, %v and %+v, %v", messages, state.Count, people.Tally, peopleErr, noise.Tally, noiseErr)
	}
}

func TestAReceiptSaysWhatCouldNotBeDeleted(t *testing.T) {
	t.Parallel()
	c := newTenant(t)
	tomorrow := time.Now().Add(24 * time.Hour).UTC().Format(time.RFC3339)
	host, _ := enginetest.StoreOf(t, engine.Options{}, []string{fmt.Sprintf(`{"time":%q,"userId":"u_1042"}`, tomorrow)})
	c.ship(host)
	outcome, err := erase(t, c, engine.Change{Action: engine.ActionDelete}, "u_1042")
	stored, _ := c.Receipts("")
	if !engine.IsPartial(err) || !outcome.Incomplete || len(stored) != 1 || !strings.HasPrefix(stored[0].Unconfirmed, "1 of the rows") {
		t.Errorf("the erasure gives %+v, %v", stored, err)
	}
}

func TestAnErasureThatFailedIsFinishedByTheNext(t *testing.T) {
	t.Parallel()
	c := newTenant(t)
	host, _ := enginetest.StoreOf(t, engine.Options{}, peopleLines()[:2])
	c.ship(host)
	c.insert(foreignRow(5, `"_msg":"names u_1042"`), foreignRow(5, `"_msg":"beside it"`))
	failing := c.behindProxy("/delete/run_task", func(w http.ResponseWriter, _ func()) { w.WriteHeader(http.StatusBadGateway) })
	if outcome, err := erase(t, failing, engine.Change{Action: engine.ActionDelete}, "u_1042"); !engine.IsPartial(err) || outcome.Unconfirmed == "" {
		t.Fatalf("the first gives %+v, %v", outcome.Receipt, err)
	}
	// The entry that tied the address to the person is gone, as if one node had carried the delete out.
	if _, err := erase(t, c, engine.Change{Action: engine.ActionDelete, Delete: []engine.Filter{{Query: "user:u_1042"}}}); err != nil {
		t.Fatal(err)
	}
	_, err := erase(t, c, engine.Change{Action: engine.ActionDelete}, "u_1042")
	if left := linesOf(t, c, ""); err != nil || len(left) != 3 || len(linesOf(t, c, "berg OR u_1042")) > 0 {
		t.Errorf("the second leaves %q, %v", left, err)
	}
}
