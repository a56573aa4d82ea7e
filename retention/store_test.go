package retention_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/retention"
)

const day = 24 * time.Hour

// today is the clock of every store in these tests.
var today = time.Date(2026, 6, 15, 12, 0, 0, 0, time.UTC)

// fixture is a store whose methods fail the test on an error.
type fixture struct {
	*engine.Store
	t *testing.T
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	return openFixture(t, t.TempDir(), engine.Options{Create: true})
}

func openFixture(t *testing.T, dir string, options engine.Options) fixture {
	t.Helper()
	options.Now = func() time.Time { return today }
	store, err := engine.Open(dir, options)
	if err != nil {
		t.Fatal(err)
	}
	return fixture{store, t}
}

func (f fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// aged returns a line of that age, with more fields.
func aged(age time.Duration, fields string, args ...any) []byte {
	return fmt.Appendf(nil, `{"time":"%s",%s}`, today.Add(-age).Format(time.RFC3339Nano), fmt.Sprintf(fields, args...))
}

func (f fixture) add(instance string, lines ...[]byte) {
	f.t.Helper()
	f.must(f.Append(f.t.Context(), instance, lines...))
}

func (f fixture) sealAll() {
	f.t.Helper()
	registries, err := f.Registries()
	f.must(err)
	for _, registry := range registries {
		if registry.ActiveShardID != "" {
			f.must(f.Seal(f.t.Context(), registry.ActiveShardID))
		}
	}
}

// entries returns all that the store holds, oldest first.
func (f fixture) entries() (all []entry.Entry) {
	f.t.Helper()
	for e, err := range f.Entries(f.t.Context(), engine.Request{OldestFirst: true}) {
		f.must(err)
		all = append(all, e)
	}
	return all
}

func (f fixture) copy() fixture {
	f.t.Helper()
	dir := f.t.TempDir()
	f.must(os.CopyFS(dir, os.DirFS(f.Dir())))
	return openFixture(f.t, dir, engine.Options{})
}

func (f fixture) prepare(action retention.Action, filter engine.Filter) retention.Plan {
	f.t.Helper()
	plan, err := retention.Prepare(f.t.Context(), f.Store, retention.Request{Action: action, Filter: filter})
	f.must(err)
	return plan
}

func (f fixture) prepareRun() retention.Plan {
	f.t.Helper()
	plan, err := retention.PrepareRun(f.t.Context(), f.Store)
	f.must(err)
	return plan
}

func (f fixture) apply(plan retention.Plan) retention.Outcome {
	f.t.Helper()
	outcome, err := plan.Apply(f.t.Context(), f.Store, nil)
	f.must(err)
	return outcome
}

func (f fixture) set(rule retention.Rule) {
	f.t.Helper()
	_, err := retention.Set(f.t.Context(), f.Store, rule.Key, func(r *retention.Rule) { *r = rule })
	f.must(err)
}

func where(query string) retention.Key { return retention.Key{Where: query} }

func user(ids ...string) engine.Filter { return engine.Filter{Users: ids} }

func wantRefusal(t *testing.T, err error, words string) {
	t.Helper()
	if !errors.Is(err, engine.ErrInvalid) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want a refusal that says %q", err, words)
	}
}
