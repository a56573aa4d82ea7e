package remote_test

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/enginetest"
	"github.com/shardlog/shardlog/engine/fleet"
	"github.com/shardlog/shardlog/engine/remote"
)

// localSSH stands in for ssh: it hands the command to a shell, as sshd would.
const localSSH = `sh -c 'shift $(($# - 1)); eval "exec $1"' ssh`

// testSSH reaches a host named "host" on which this binary and its files lie at the same paths.
// SHARDLOG_TEST_SSH names a real ssh for that, as .ci/run does.
func testSSH() remote.SSH {
	return remote.SSH{Command: cmp.Or(os.Getenv("SHARDLOG_TEST_SSH"), localSSH)}
}

// TestMain plays the far side when it is run as "serve".
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != "serve" {
		os.Exit(m.Run())
	}
	client := struct {
		io.Reader
		io.WriteCloser
	}{os.Stdin, os.Stdout}
	_ = remote.Serve(context.Background(), client, func(path, origin string) (*engine.Store, error) {
		return engine.Open(path, engine.Options{Origin: origin, ReadOnly: slices.Contains(os.Args, "--read-only")})
	})
}

func open(t *testing.T, dir string, options remote.Options) *remote.Store {
	t.Helper()
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	options.Program, options.Command = cmp.Or(options.Program, program), cmp.Or(options.Command, testSSH().Command)
	store := remote.Open(remote.Address{Host: "host", Path: dir}, options)
	t.Cleanup(func() { store.Close() })
	return store
}

func TestAStoreBehindSSHIsASource(t *testing.T) {
	enginetest.TestSource(t, func(t *testing.T, lines []string) (engine.Source, func(...string)) {
		store, add := enginetest.StoreOf(t, engine.Options{}, lines)
		return open(t, store.Dir(), remote.Options{}), add
	})
}

func TestHostsAndALocalStoreAreOneSource(t *testing.T) {
	enginetest.TestSource(t, func(t *testing.T, lines []string) (engine.Source, func(...string)) {
		var members []fleet.Member
		var adds []func(...string)
		for _, origin := range []string{"local", "web 1", "web2"} {
			store, add := enginetest.StoreOf(t, engine.Options{Origin: origin}, nil)
			members, adds = append(members, fleet.Member{Origin: origin, Source: store}), append(adds, add)
			if origin != "local" {
				members[len(members)-1].Source = open(t, store.Dir(), remote.Options{Origin: origin})
			}
		}
		deal := func(lines ...string) {
			hands := make([][]string, len(adds))
			for i, line := range lines {
				hands[i%len(adds)] = append(hands[i%len(adds)], line)
			}
			for i, add := range adds {
				add(hands[i]...)
			}
		}
		deal(lines...)
		return fleet.New(members...), deal
	})
}

func TestWhatIsWrongWithAHostIsSaid(t *testing.T) {
	says := func(script string) string { return `sh -c '` + script + `' ssh` }
	for want, options := range map[string]remote.Options{
		"host: no-such-shardlog is not installed there":   {Program: "no-such-shardlog"},
		"install this version there":                      {SSH: remote.SSH{Command: says(`echo unknown command >&2; exit 2`)}},
		`speaks protocol "7", and this one 1`:             {SSH: remote.SSH{Command: says(`echo shardlog serves protocol 7`)}},
		"Connection refused":                              {SSH: remote.SSH{Command: says(`echo Connection refused >&2; exit 255`)}},
		"did not answer within 200ms":                     {SSH: remote.SSH{Command: says(`exec sleep 9`), Patience: 200 * time.Millisecond}},
		"stopped answering":                               {SSH: remote.SSH{Command: says(`echo shardlog serves protocol 1; exec sleep 9`), Patience: 2 * time.Second}},
		"sends something other than what was asked for":   {SSH: remote.SSH{Command: says(`exec yes`)}},
		"no store at /no/such 'store' $(here) `or there`": {},
	} {
		_, err := open(t, "/no/such 'store' $(here) `or there`", options).State(t.Context())
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestABannerIsPassedOver(t *testing.T) {
	store, _ := enginetest.StoreOf(t, engine.Options{}, []string{"one"})
	chatty := remote.SSH{Command: `sh -c 'printf "Welcome\nno newline"; shift $(($# - 1)); eval "exec $1"' ssh`}
	if count, err := engine.Count(t.Context(), open(t, store.Dir(), remote.Options{SSH: chatty}), engine.Filter{}); count != 1 || err != nil {
		t.Errorf("%d, %v", count, err)
	}
}

func TestReadOnlyHoldsOnTheFarSide(t *testing.T) {
	store, _ := enginetest.StoreOf(t, engine.Options{}, []string{`{"userId":"u_1"}`})
	forced := remote.SSH{Command: `sh -c 'shift $(($# - 1)); eval "exec $1 --read-only"' ssh`}
	far := open(t, store.Dir(), remote.Options{SSH: forced})
	plan, err := far.Plan(t.Context(), engine.Change{Action: engine.ActionDelete, People: []engine.Person{{ID: "u_1"}}})
	if err != nil || plan.Deleted != 1 {
		t.Fatalf("%+v, %v", plan, err)
	}
	if _, err := far.Apply(t.Context(), plan, nil); !errors.Is(err, engine.ErrReadOnly) {
		t.Errorf("got %v", err)
	}
}

func TestAFollowerMissesNothingOfAHostThatWasDown(t *testing.T) {
	near, addNear := enginetest.StoreOf(t, engine.Options{Origin: "near"}, []string{"near 1"})
	far, addFar := enginetest.StoreOf(t, engine.Options{}, []string{"far 1"})
	up := filepath.Join(t.TempDir(), "up")
	flaky := remote.SSH{Command: `sh -c 'test -e ` + up + ` || exit 255; shift $(($# - 1)); eval "exec $1"' ssh`}
	both := fleet.New(fleet.Member{Origin: "near", Source: near}, fleet.Member{Origin: "far", Source: open(t, far.Dir(), remote.Options{SSH: flaky, Origin: "far"})})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var got []string
	for page, err := range engine.Follow(ctx, both, engine.Filter{}) {
		if partial, ok := errors.AsType[*engine.PartialError](err); ok {
			got = append(got, "without "+partial.Hosts[0].Origin)
			addNear("near 2")
			addFar("far 2")
			_ = os.WriteFile(up, nil, 0o600) // otherwise the test times out
		}
		for _, e := range page {
			got = append(got, string(e.Line))
		}
		if len(got) >= 5 {
			break
		}
	}
	if slices.Sort(got); !slices.Equal(got, []string{"far 1", "far 2", "near 1", "near 2", "without far"}) {
		t.Errorf("got %q", got)
	}
}

func TestAFileIsReadAndFollowedWhateverItsName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "-a 'b' $(c)\n*.log")
	if err := os.WriteFile(path, []byte("one\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	address := remote.Address{Host: "host", Path: path}
	file, err := testSSH().OpenFile(t.Context(), address)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if text, err := io.ReadAll(file); string(text) != "one\n" || err != nil {
		t.Errorf("%q, %v", text, err)
	}

	followed, err := testSSH().FollowFile(t.Context(), address, func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	defer followed.Close()
	text := make([]byte, len("one\ntwo\n"))
	_, firstErr := io.ReadFull(followed, text[:4])
	writeErr := errors.Join(os.Rename(path, path+".1"), os.WriteFile(path, []byte("two\n"), 0o600))
	if _, err := io.ReadFull(followed, text[4:]); string(text) != "one\ntwo\n" || errors.Join(firstErr, writeErr, err) != nil {
		t.Errorf("%q, %v", text, err)
	}

	address.Path += ".missing"
	if _, err := testSSH().FollowFile(t.Context(), address, func(string) {}); err == nil || !strings.Contains(err.Error(), "No such file") {
		t.Errorf("got %v", err)
	}
}

func TestAddresses(t *testing.T) {
	for text, want := range map[string]remote.Address{
		"ssh://web1":                      {Host: "web1"},
		"ssh://ops@web1:2222/var/a b?c#d": {User: "ops", Host: "web1", Port: "2222", Path: "/var/a b?c#d"},
		"ssh://[2001:db8::1]:22/~/logs":   {Host: "2001:db8::1", Port: "22", Path: "logs"},
		"ssh://-oProxyCommand=x":          {},
		"ssh://-l@web1":                   {},
		"ssh://web$(x)":                   {},
		"ssh://web1:x":                    {},
		"ssh://ops:secret@web1":           {},
	} {
		if got, err := remote.ParseStore(text); got != want || (err != nil) != (want.Host == "") || err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("%s is %+v, %v", text, got, err)
		}
	}
	for text, want := range map[string]remote.Address{
		"ops@web1:/var/log/a:b": {User: "ops", Host: "web1", Path: "/var/log/a:b"},
		"web1:~/app/log":        {Host: "web1", Path: "app/log"},
		"level:error":           {}, "./web1:/x": {}, "https://example.com/": {}, "-x:/y": {},
	} {
		if got, ok := remote.ParseFile(text); ok != (want.Host != "") || ok && got != want {
			t.Errorf("%s is %+v, %v", text, got, ok)
		}
	}
}
