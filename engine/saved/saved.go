// Package saved is the form of what the screen keeps in a store's cache: past queries and saved views.
// The screen writes it, and an erasure reads it to take out what names the erased.
package saved

import (
	"errors"
	"strings"
)

// The prefixes of the cache's keys. The value of a past query is its text.
const (
	HistoryKeys = "screen/history/"
	ViewKeys    = "screen/view/"
)

// separator joins the key=value parts of a view. Nothing in them is escaped, so that a purge sees an id as it is.
const separator = "\x00"

// View is a filter and its columns, under a name.
type View struct {
	Name, Query, Level, Instance, Shard, Period string
	Users, Columns                              []string
}

// Encode returns the view as it is stored.
func (v View) Encode() ([]byte, error) {
	parts := []string{"name=" + v.Name, "query=" + v.Query, "level=" + v.Level, "instance=" + v.Instance, "shard=" + v.Shard, "period=" + v.Period}
	for _, user := range v.Users {
		parts = append(parts, "user="+user)
	}
	for _, column := range v.Columns {
		parts = append(parts, "column="+column)
	}
	if strings.Contains(strings.Join(parts, ""), separator) {
		return nil, errors.New("a view cannot hold a NUL character")
	}
	return []byte(strings.Join(parts, separator)), nil
}

// DecodeView undoes [View.Encode].
func DecodeView(stored []byte) View {
	var v View
	single := map[string]*string{"name": &v.Name, "query": &v.Query, "level": &v.Level, "instance": &v.Instance, "shard": &v.Shard, "period": &v.Period}
	for part := range strings.SplitSeq(string(stored), separator) {
		switch name, value, _ := strings.Cut(part, "="); {
		case single[name] != nil:
			*single[name] = value
		case name == "user":
			v.Users = append(v.Users, value)
		case name == "column":
			v.Columns = append(v.Columns, value)
		}
	}
	return v
}
