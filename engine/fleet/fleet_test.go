package fleet_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/enginetest"
	"github.com/shardlog/shardlog/engine/fleet"
)

// down is a store that erases nothing just now.
type down struct{ *engine.Store }

var errDown = errors.New("it is down")

func (down) Link(context.Context, []string, engine.Links) (engine.Links, error) {
	return engine.Links{}, errDown
}
func (down) Tombstones(context.Context) ([]engine.Tombstone, error)   { return nil, errDown }
func (down) Plan(context.Context, engine.Change) (engine.Plan, error) { return engine.Plan{}, errDown }

func storeOf(t *testing.T, origin string, lines ...string) *engine.Store {
	store, _ := enginetest.StoreOf(t, engine.Options{Origin: origin}, lines)
	return store
}

func erase(t *testing.T, a, b engine.Source) (engine.Outcome, error) {
	t.Helper()
	both := fleet.New(fleet.Member{Origin: "a", Source: a}, fleet.Member{Origin: "b", Source: b})
	people, linkErr := engine.People(t.Context(), both, []string{"u_1042"})
	plan, planErr := both.Plan(t.Context(), engine.Change{Action: engine.ActionDelete, People: people})
	if err := engine.JoinErrors(linkErr, planErr); engine.Failed(err) {
		t.Fatal(err)
	}
	return both.Apply(t.Context(), plan, nil)
}

const (
	signup   = `{"time":"2026-02-10T08:00:00Z","userId":"u_1042","email":"ann@example.com"}`
	mailSent = `{"time":"2026-02-10T08:00:01Z","msg":"mail sent to ann@example.com"}`
)

func TestIdentifiersAreLinkedAcrossStores(t *testing.T) {
	a, b := storeOf(t, "a", signup), storeOf(t, "b", mailSent)
	outcome, err := erase(t, a, b)
	if err != nil || outcome.Deleted != 1 || outcome.Redacted != 1 || len(outcome.Receipts) != 2 || outcome.Receipts[1].Origin != "b" {
		t.Errorf("%+v, %v", outcome, err)
	}
	if found := slices.Concat(enginetest.Traces(t, a, "u_1042", "ann@"), enginetest.Traces(t, b, "ann@")); len(found) > 0 {
		t.Errorf("traces are left in %q", found)
	}
}

func TestAnIdentifierThatAnotherStoreTiesToSomebodyElseStays(t *testing.T) {
	a, b := storeOf(t, "a", signup), storeOf(t, "b", `{"time":"2026-02-10T08:00:00Z","userId":"u_7","email":"ann@example.com"}`)
	if outcome, err := erase(t, a, b); err != nil || outcome.Deleted != 1 || outcome.Redacted != 0 {
		t.Errorf("%+v, %v", outcome, err)
	}
}

func TestRunningAgainFinishesOnAStoreThatWasMissed(t *testing.T) {
	a, b := storeOf(t, "a", signup), storeOf(t, "b", mailSent)
	outcome, err := erase(t, a, down{b})
	if partial, ok := errors.AsType[*engine.PartialError](err); !ok || partial.Hosts[0].Origin != "b" || !outcome.Incomplete || outcome.Deleted != 1 {
		t.Fatalf("%+v, %v", outcome, err)
	}
	// Only a's keyed hashes now say whose the address was.
	if outcome, err = erase(t, a, b); err != nil || outcome.Redacted != 1 || outcome.Incomplete {
		t.Errorf("%+v, %v", outcome, err)
	}
	if found := enginetest.Traces(t, b, "ann@"); len(found) > 0 {
		t.Errorf("traces are left in %q", found)
	}
}

func TestRunningAgainFinishesWhicheverStoresWereMissedInTurn(t *testing.T) {
	a, b := storeOf(t, "a", signup), storeOf(t, "b", mailSent)
	_, firstErr := erase(t, a, down{b})
	_, secondErr := erase(t, down{a}, b)
	outcome, err := erase(t, a, b)
	if !engine.IsPartial(firstErr) || !engine.IsPartial(secondErr) || err != nil || outcome.Redacted != 1 {
		t.Errorf("%v; %v; %+v, %v", firstErr, secondErr, outcome, err)
	}
	if plan := planOf(t, engine.ActionDelete, a, b); len(plan.Members["a"].Replay)+len(plan.Members["b"].Replay) > 0 {
		t.Errorf("what both have recorded is replayed: %+v", plan.Members)
	}
}

func TestAnEarlierDeleteElsewhereDoesNotTurnAnonymizingIntoDeleting(t *testing.T) {
	a, b := storeOf(t, "a", signup), storeOf(t, "b", signup, mailSent)
	if _, err := a.Delete(t.Context(), engine.Filter{Users: []string{"u_1042"}}); err != nil {
		t.Fatal(err)
	}
	if plan := planOf(t, engine.ActionAnonymize, a, b); plan.Deleted != 0 || plan.Anonymized != 1 || plan.Redacted != 1 {
		t.Errorf("%+v", plan.Tally)
	}
}

func planOf(t *testing.T, action string, a, b engine.Source) engine.Plan {
	t.Helper()
	both := fleet.New(fleet.Member{Origin: "a", Source: a}, fleet.Member{Origin: "b", Source: b})
	plan, err := both.Plan(t.Context(), engine.Change{Action: action, People: []engine.Person{{ID: "u_1042"}}})
	if err != nil {
		t.Fatal(err)
	}
	return plan
}
