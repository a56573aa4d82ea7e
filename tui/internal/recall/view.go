package recall

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/when"
	"github.com/shardlog/shardlog/retention"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

// View is a scope and its columns, under a name.
type View struct {
	Name    string
	Scope   pane.Scope
	Columns []string
}

const separator = retention.ViewSeparator

// Save stores a view, in place of any with its name.
func (m *Memory) Save(v View) error {
	parts := []string{
		"name=" + v.Name, "query=" + v.Scope.Query, "level=" + v.Scope.Level.String(),
		"instance=" + v.Scope.Instance, "shard=" + v.Scope.Shard, "period=" + cmp.Or(v.Scope.Period, v.Scope.Range()),
	}
	for _, user := range v.Scope.Users {
		parts = append(parts, "user="+user)
	}
	for _, column := range v.Columns {
		parts = append(parts, "column="+column)
	}
	if strings.Contains(strings.Join(parts, ""), separator) {
		return errors.New("a view cannot hold a NUL character")
	}
	if !m.set(keyOf(viewKeys, v.Name), strings.Join(parts, separator), 0) {
		return errors.New("this view names something that was erased, so it is not saved")
	}
	return nil
}

// Discard removes a view.
func (m *Memory) Discard(name string) { m.remove(keyOf(viewKeys, name)) }

// Views returns the saved views by name. A period such as 15m counts back from now.
func (m *Memory) Views() []View {
	var views []View
	for _, item := range m.under(viewKeys) {
		views = append(views, m.decode(item.Value))
	}
	slices.SortFunc(views, func(a, b View) int { return cmp.Compare(a.Name, b.Name) })
	return views
}

func (m *Memory) decode(stored []byte) View {
	var v View
	for part := range strings.SplitSeq(string(stored), separator) {
		switch name, value, _ := strings.Cut(part, "="); name {
		case "name":
			v.Name = value
		case "query":
			v.Scope.Query = value
		case "level":
			v.Scope.Level, _ = entry.ParseLevel(value) // "" is no level
		case "instance":
			v.Scope.Instance = value
		case "shard":
			v.Scope.Shard = value
		case "period":
			v.Scope.Period = value
			v.Scope.Since, v.Scope.Until, _ = when.ParseRange(value, m.env.Store.Now(), m.env.Zone) // "" is no bounds
		case "user":
			v.Scope.Users = append(v.Scope.Users, value)
		case "column":
			v.Columns = append(v.Columns, value)
		}
	}
	return v
}
