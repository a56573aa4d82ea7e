package cluster

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/shardlog/shardlog/engine"
)

func TestAnAddressIsShownWithoutItsCredentials(t *testing.T) {
	for text, want := range map[string]string{
		"http://logs:9428/": "http://logs:9428",
		"HTTPS://ann:s3cret@logs/a/?ProjectID=3&AccountID=012": "https://logs/a?AccountID=12&ProjectID=3",
		"http://s3cret@logs?AccountID=0":                       "http://logs",
		"http://ann:s3cret/x@logs":                             "",
		"http://ann:12/s3cret@logs":                            "",
		"http://ann:12#s3cret@logs":                            "",
		"http://ann:s3cret%zz@logs":                            "",
		"http://logs?token=s3cret":                             "",
		"http://logs?AccountID=s3cret":                         "",
		"ann:s3cret@logs":                                      "",
	} {
		address, err := ParseAddress(text)
		if address.String() != want || errors.Is(err, engine.ErrInvalid) != (want == "") || strings.Contains(fmt.Sprint(err), "s3cret") {
			t.Errorf("%s gives %q, %v", text, address, err)
		}
	}
}

func countAt(t *testing.T, credentials Credentials, userinfo string, answer http.HandlerFunc) error {
	t.Helper()
	server := httptest.NewServer(answer)
	defer server.Close()
	address, err := ParseAddress(strings.Replace(server.URL, "//", "//"+userinfo, 1) + "?AccountID=12")
	if err != nil {
		t.Fatal(err)
	}
	_, err = engine.Count(t.Context(), Open(address, Options{Credentials: credentials}), engine.Filter{})
	return err
}

func TestCredentialsAreSentButNeverRepeated(t *testing.T) {
	check := func(credentials Credentials, userinfo, want string) {
		t.Helper()
		err := countAt(t, credentials, userinfo, func(w http.ResponseWriter, r *http.Request) {
			got := r.Header.Get("Authorization")
			if got != want || r.Header.Get("AccountID") != "12" {
				t.Errorf("the header is %v", r.Header)
			}
			_, password, _ := r.BasicAuth()
			http.Error(w, "refused "+got+" "+password, http.StatusUnauthorized)
		})
		_, secret, _ := strings.Cut(want, " ")
		if text := fmt.Sprint(err); !strings.Contains(text, "401") || strings.Contains(text, secret) || strings.Contains(text, "s3cret") {
			t.Errorf("the error is %v", err)
		}
	}
	check(Credentials{Token: "s3cret"}, "", "Bearer s3cret")
	check(Credentials{User: "ann", Password: "s3cret"}, "", "Basic YW5uOnMzY3JldA==")
	check(Credentials{Token: "unused"}, "ann:s3cret@", "Basic YW5uOnMzY3JldA==")
}

func TestAnAnswerThatIsNotWholeIsAFailure(t *testing.T) {
	for name, answer := range map[string]http.HandlerFunc{
		"a page":     func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "<html>Sign in</html>") },
		"a redirect": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/login", http.StatusFound) },
		"cut short": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "99")
			fmt.Fprintln(w, `{"n":"1"}`)
		},
	} {
		if err := countAt(t, Credentials{}, "", answer); !engine.Failed(err) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestAFrozenClusterIsToldFromASlowOne(t *testing.T) {
	for frozen, want := range map[bool]string{true: "stopped answering", false: "<nil>"} {
		probed := make(chan struct{}, 100)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_ = r.ParseForm() // only a request that was read hears of a hang-up
			switch {
			case frozen:
				<-r.Context().Done()
			case r.URL.Path == "/health":
				probed <- struct{}{}
			default:
				<-probed
				<-probed
				fmt.Fprintln(w, `{"n":"1"}`)
			}
		}))
		address, _ := ParseAddress(server.URL)
		_, err := Open(address, Options{Patience: 2 * time.Second}).count(t.Context(), everything)
		if !strings.Contains(fmt.Sprint(err), want) || errors.Is(err, engine.ErrUnreachable) != frozen {
			t.Errorf("got %v, want %s", err, want)
		}
		server.Close()
	}
}
