package engine_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
)

// This file is the plain model that the model, fault and damage tests hold a store to.

// logged is what the model knows of an entry.
type logged struct {
	entry.Cursor
	instance, user, line string
	anonymized           bool
}

func loggedOf(e entry.Entry) logged {
	return logged{e.Cursor(), e.Instance, e.User, string(e.Line), e.Anonymized}
}

func (l logged) String() string { return fmt.Sprintf("%v %s %.90s\n", l.Cursor, l.instance, l.line) }

func (l logged) matches(f engine.Filter) bool {
	return (f.Users == nil || slices.Contains(f.Users, l.user)) && (f.Instance == "" || f.Instance == l.instance) &&
		(f.Since.IsZero() || l.Nanos >= f.Since.UnixNano()) && (f.Until.IsZero() || l.Nanos < f.Until.UnixNano()) &&
		strings.Contains(l.line, f.Query)
}

// contents is all that a store holds.
type contents struct {
	entries            []logged // oldest first
	lastID             uint64
	checkpoint, policy string
	receipts           int
}

func (c contents) matching(f engine.Filter) []logged {
	return slices.DeleteFunc(slices.Clone(c.entries), func(l logged) bool { return !l.matches(f) })
}

// with gives new entries their ids.
func (c contents) with(entries []logged) contents {
	c.entries = slices.Clone(c.entries)
	for _, l := range entries {
		c.lastID++
		l.ID = c.lastID
		c.entries = append(c.entries, l)
	}
	slices.SortFunc(c.entries, func(a, b logged) int { return a.Compare(b.Cursor) })
	return c
}

// differs says how c is not want, or returns "".
func (c contents) differs(want contents) string {
	if !slices.Equal(c.entries, want.entries) {
		return fmt.Sprintf("%d entries for %d; extra:\n%v\nmissing:\n%v", len(c.entries), len(want.entries),
			notAmong(c.entries, want.entries), notAmong(want.entries, c.entries))
	}
	if c.lastID != want.lastID || c.checkpoint != want.checkpoint || c.policy != want.policy || c.receipts != want.receipts {
		c.entries, want.entries = nil, nil
		return fmt.Sprintf("got %+v, want %+v", c, want)
	}
	return ""
}

func notAmong(entries, others []logged) []logged {
	byPlace := map[entry.Cursor]logged{}
	for _, l := range others {
		byPlace[l.Cursor] = l
	}
	return slices.DeleteFunc(slices.Clone(entries), func(l logged) bool { return byPlace[l.Cursor] == l })
}

func entriesOf(t *testing.T, s *engine.Store, f engine.Filter) (entries []logged, err error) {
	for e, err := range s.Entries(t.Context(), engine.Request{Filter: f, OldestFirst: true}) {
		if err != nil {
			return entries, err
		}
		entries = append(entries, loggedOf(e))
	}
	return entries, nil
}

func contentsOf(t *testing.T, dir string) contents {
	t.Helper()
	s, err := engine.Open(dir, engine.Options{ReadOnly: true})
	noError(t, err)
	entries, entriesErr := entriesOf(t, s, engine.Filter{})
	state, stateErr := s.State(t.Context())
	checkpoints, checkpointsErr := s.Checkpoints("app")
	policy, policyErr := s.Policy()
	receipts, receiptsErr := s.Receipts("")
	noError(t, errors.Join(entriesErr, stateErr, checkpointsErr, policyErr, receiptsErr))
	if state.Count != int64(len(entries)) {
		t.Fatalf("the registry counts %d of %d entries", state.Count, len(entries))
	}
	return contents{entries, state.LastID, string(checkpoints["file"]), string(policy), len(receipts)}
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantSound(t *testing.T, dir string) {
	t.Helper()
	s, err := engine.Open(dir, engine.Options{ReadOnly: true})
	noError(t, err)
	if report, err := s.Check(t.Context(), "", nil); err != nil || len(report.Damaged)+len(report.Strays) > 0 {
		t.Fatalf("check says %+v, %v", report, err)
	}
}

// wantNoLeftovers holds every file to account: nothing is staged or half written, and check finds no stray.
func wantNoLeftovers(t *testing.T, dir string) {
	t.Helper()
	wantSound(t, dir)
	staged, _ := filepath.Glob(dir + "/staging/*")
	halves, _ := filepath.Glob(dir + "/*/*.next")
	if ledgers, _ := filepath.Glob(dir + "/ledger/*"); len(staged)+len(halves) > 0 || len(ledgers) > 1 {
		t.Fatalf("left over: %q, %q, %q", staged, halves, ledgers)
	}
}

// rebuilt returns the entries that a repair finds in a copy of a store whose registry is lost.
func rebuilt(t *testing.T, dir string) []logged {
	t.Helper()
	twin := copyOfStore(t, dir)
	defer os.RemoveAll(twin)
	noError(t, os.RemoveAll(twin+"/registry"))
	_, err := engine.Repair(t.Context(), twin, nil)
	if errors.Is(err, engine.ErrNoStore) {
		return nil
	}
	noError(t, err)
	wantNoLeftovers(t, twin)
	return contentsOf(t, twin).entries
}

func copyOfStore(t *testing.T, dir string) string {
	t.Helper()
	twin := memoryDir(t)
	noError(t, os.CopyFS(twin, os.DirFS(dir)))
	return twin
}

// memoryDir spares the tests a real disk's syncs, where the system has a place for that.
func memoryDir(t *testing.T) string {
	dir, err := os.MkdirTemp("/dev/shm", "shardlog-test-")
	if err != nil {
		return t.TempDir()
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

// world is a store beside its model.
type world struct {
	*rand.Rand
	contents
	dir   string
	now   time.Time
	store *engine.Store
}

func newWorld(t *testing.T, seed uint64, scale int) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 0)), dir: memoryDir(t), now: newYear}
	w.store = w.open(t, w.dir, scale)
	return w
}

func (w *world) open(t *testing.T, dir string, scale int) *engine.Store {
	t.Helper()
	s := createStore(t, dir, &w.now)
	s.Shrink(scale)
	return s
}

func (w *world) do(t *testing.T, operations ...operation) {
	t.Helper()
	for _, op := range operations {
		if err := op.run(t, w.store); err != nil {
			t.Fatalf("%s: %v", op.name, err)
		}
		w.contents = op.effect(w.contents)
	}
}

func (w *world) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w *world) user() string { return w.pick("ann", "anna", "bob", "cy", "u1:x") }

// moment is in one of some months, or with none in one of three. Few distinct times make ties.
func (w *world) moment(months ...int) time.Time {
	if months == nil {
		months = []int{0, 1, 2}
	}
	return newYear.AddDate(0, months[w.IntN(len(months))], 9*w.IntN(4)).Add(time.Duration(w.IntN(3)))
}

func (w *world) lines(instance string, n int, months ...int) []logged {
	entries := make([]logged, n)
	for i := range entries {
		at, user := w.moment(months...), w.user()
		const leadingLetter = 0xa << 60 // hex that is all digits may be a card's number, which is anonymised
		entries[i] = logged{Cursor: entry.Cursor{Nanos: at.UnixNano()}, instance: instance, user: user,
			line: fmt.Sprintf(`{"time":%q,"user":%q,"msg":"%s %x"%s}`, at.Format(time.RFC3339Nano), user,
				w.pick("signup", "purchase", "timeout"), w.Uint64()|leadingLetter, w.pick(``, ``, `,"n":1.50`, ` , "a" : [1,{"b":null}] `))}
	}
	return entries
}

// block returns lines of one month that are long enough to be packed on their own.
func (w *world) block(month int) []logged {
	entries := w.lines("app", 20, month)
	entries[0].line = strings.TrimSuffix(entries[0].line, "}") + `,"pad":"` + strings.Repeat("x", engine.BatchBytes/4) + `"}`
	return entries
}

// newVariedWorld holds some of everything: shards of one block and of several, active parts
// that are due for a fold, shifted ids, a ledger, checkpoints and a policy. The user "cy" has been deleted.
func newVariedWorld(t *testing.T, seed uint64) *world {
	w := newWorld(t, seed, 2)
	w.do(t, importing("", "first", w.lines("app", 60, 0, 1)), erasing("delete", erasure([]engine.Filter{{Users: []string{"cy"}}}, nil)),
		importing("first", "second", w.block(1), w.block(1)), settingPolicy("keep"))
	w.do(t, overtaken(appending(w.lines("app", 12, 0)), appending(w.lines("web", 3, 0))))
	for range 4 {
		w.do(t, appending(w.lines("app", 2, 2)))
	}
	return w
}

func sameEntry(e entry.Entry, l logged) bool { return loggedOf(e) == l }
