package recall

import (
	"cmp"
	"errors"
	"slices"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/saved"
	"github.com/shardlog/shardlog/engine/when"
	"github.com/shardlog/shardlog/tui/internal/pane"
)

// View is a scope and its columns, under a name.
type View struct {
	Name    string
	Scope   pane.Scope
	Columns []string
}

// Save stores a view, in place of any with its name.
func (m *Memory) Save(v View) error {
	stored, err := saved.View{
		Name: v.Name, Query: v.Scope.Query, Level: v.Scope.Level.String(), Instance: v.Scope.Instance, Shard: v.Scope.Shard,
		Period: cmp.Or(v.Scope.Period, v.Scope.Range()), Users: v.Scope.Users, Columns: v.Columns,
	}.Encode()
	if err != nil {
		return err
	}
	if !m.set(keyOf(viewKeys, v.Name), string(stored), 0) {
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
	kept := saved.DecodeView(stored)
	v := View{Name: kept.Name, Columns: kept.Columns}
	v.Scope.Filter = engine.Filter{Query: kept.Query, Instance: kept.Instance, Shard: kept.Shard, Users: kept.Users}
	v.Scope.Period = kept.Period
	v.Scope.Level, _ = entry.ParseLevel(kept.Level)                                         // "" is no level
	v.Scope.Since, v.Scope.Until, _ = when.ParseRange(kept.Period, m.env.Now(), m.env.Zone) // "" is no bounds
	return v
}
