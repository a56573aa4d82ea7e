package logger_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"time"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/logger"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func Example() {
	dir := must(os.MkdirTemp("", "shardlog"))
	defer os.RemoveAll(dir)
	store := must(engine.Open(dir, engine.Options{Create: true}))
	logs := must(logger.New(store, logger.Options{Instance: "shop"}))

	app := slog.New(logs.Handler())
	app.Info("order placed", "userId", "u_0042", "items", 2)
	app.Error("payment failed", "userId", "u_0007", "ip", "192.0.2.7")
	if err := logs.Close(); err != nil {
		fmt.Println(err)
	}

	page := must(store.Page(context.Background(), engine.Request{Filter: engine.Filter{Level: entry.Error}}))
	for _, e := range page.Entries {
		fmt.Println(e.Level, e.User, e.IP, e.Message)
	}
	// Output: error u_0007 192.0.2.7 payment failed
}

type securityEvent struct {
	Time    time.Time `json:"time"`
	Message string    `json:"message"`
	IP      string    `json:"ipAddress"`
}

type securityPage struct {
	Entries    []securityEvent `json:"entries"`
	NextCursor string          `json:"nextCursor,omitempty"`
	HasMore    bool            `json:"hasMore"`
}

// securityLog serves the signed-in user their own auth and security events, newest first.
func securityLog(store *engine.Store, pageSize int, signedIn func(*http.Request) string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		user := signedIn(r)
		if user == "" {
			http.Error(w, "sign in first", http.StatusUnauthorized)
			return
		}
		request := engine.Request{Limit: pageSize, Filter: engine.Filter{Users: []string{user}, Query: "category:(auth OR security)"}}
		if cursor := r.FormValue("cursor"); cursor != "" {
			var err error
			if request.Cursor, err = entry.ParseCursor(cursor); err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
				return
			}
		}
		page, err := store.Page(r.Context(), request)
		if err != nil {
			http.Error(w, "the log cannot be read", http.StatusInternalServerError)
			return
		}
		reply := securityPage{Entries: []securityEvent{}, HasMore: page.HasMore}
		for _, e := range page.Entries {
			reply.Entries = append(reply.Entries, securityEvent{e.Time(), e.Message, e.IP})
		}
		if page.HasMore {
			reply.NextCursor = page.NextCursor.String()
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(reply) // it fails only when the client has gone
	}
}

func Example_securityLog() {
	dir := must(os.MkdirTemp("", "shardlog"))
	defer os.RemoveAll(dir)
	store := must(engine.Open(dir, engine.Options{Create: true}))
	logs := must(logger.New(store, logger.Options{}))

	ann := logger.Client{User: "ann", IP: "192.0.2.1"}
	logs.Auth(ann, "login succeeded")
	logs.User(ann, "avatar changed")
	logs.Auth(logger.Client{User: "bob"}, "login succeeded")
	logs.Security(ann, "password changed")
	logs.Suspicious(logger.Client{User: "ann", IP: "203.0.113.9"}, "login from a new country")
	if err := logs.Close(); err != nil {
		fmt.Println(err)
	}

	handler := securityLog(store, 2, func(*http.Request) string { return "ann" })
	for page := (securityPage{HasMore: true}); page.HasMore; {
		response := httptest.NewRecorder()
		handler(response, httptest.NewRequest(http.MethodGet, "/me/security-log?cursor="+page.NextCursor, nil))
		if err := json.Unmarshal(response.Body.Bytes(), &page); err != nil {
			fmt.Println(err)
			return
		}
		for _, e := range page.Entries {
			fmt.Println(e.IP, e.Message)
		}
		fmt.Println("more:", page.HasMore)
	}
	// Output:
	// 203.0.113.9 login from a new country
	// 192.0.2.1 password changed
	// more: true
	// 192.0.2.1 login succeeded
	// more: false
}
