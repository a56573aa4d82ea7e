package retention_test

import (
	"context"
	"errors"
	"testing"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/enginetest"
	"github.com/shardlog/shardlog/engine/fleet"
	"github.com/shardlog/shardlog/retention"
)

// late is a store that answers only once the identifiers have been linked.
type late struct{ *engine.Store }

func (late) Link(context.Context, []string, engine.Links) (engine.Links, error) {
	return engine.Links{}, errors.New("it is down")
}

func TestAHostThatGaveNoIdentifiersIsLeftForTheNextRun(t *testing.T) {
	a, _ := enginetest.StoreOf(t, engine.Options{Origin: "a"}, []string{`{"userId":"u_1042","email":"ann@example.com"}`})
	b, _ := enginetest.StoreOf(t, engine.Options{Origin: "b"}, []string{`{"msg":"mail sent to ann@example.com"}`})
	for _, first := range []engine.Source{late{a}, a} {
		both := fleet.New(fleet.Member{Origin: "a", Source: first}, fleet.Member{Origin: "b", Source: b})
		plan, planErr := retention.Prepare(t.Context(), both, retention.Request{Action: retention.Delete, Filter: engine.Filter{Users: []string{"u_1042"}}})
		if _, err := plan.Apply(t.Context(), both, nil); engine.Failed(planErr) || engine.Failed(err) {
			t.Fatal(planErr, err)
		}
	}
	if found := enginetest.Traces(t, b, "ann@"); len(found) > 0 {
		t.Errorf("traces are left in %q", found)
	}
}
