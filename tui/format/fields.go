package format

import (
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
)

// Value returns an entry's value for a field, which is named as in a query. The names time and
// timestamp give the entry's time, unless its line has that key. The values of an array are
// joined by commas, as are the members of an object.
func Value(e entry.Entry, field string) (string, bool) {
	return newPicker(e, time.UTC).text(field)
}

// NamesTime reports whether every entry has a value for field, because it stands for the time.
func NamesTime(field string) bool { return field == "time" || field == "timestamp" }

// picker finds an entry's values by name.
type picker struct {
	entry  entry.Entry
	zone   *time.Location
	fields []record.Field
}

func newPicker(e entry.Entry, zone *time.Location) *picker { return &picker{entry: e, zone: zone} }

// pick returns the values at a name or under it. Those at it have the name as their path.
func (p *picker) pick(name string) []record.Field {
	field := query.ParseField(name).At(p.entry.Origin)
	if field.Role != query.Key {
		return stringField(name, query.RoleValue(&p.entry, field.Role))
	}
	if p.fields == nil {
		p.fields = p.entry.Fields()
	}
	var picked []record.Field
	for _, f := range p.fields {
		if rest, ok := strings.CutPrefix(f.Path, field.Path); ok && f.Kind != record.Text && (rest == "" || rest[0] == '.') {
			f.Path = name + rest
			picked = append(picked, f)
		}
	}
	if picked == nil && NamesTime(name) {
		return stringField(name, p.entry.Time().In(p.zone).Format(time.RFC3339Nano))
	}
	return picked
}

func (p *picker) text(name string) (string, bool) {
	picked := p.pick(name)
	parts := make([]string, len(picked))
	for i, f := range picked {
		parts[i] = f.Value
		if f.Path != name {
			parts[i] = f.Path[len(name)+1:] + "=" + f.Value
		}
	}
	return strings.Join(parts, ", "), len(parts) > 0
}

func stringField(name, value string) []record.Field {
	if value == "" {
		return nil
	}
	return []record.Field{{Slot: record.Slot{Path: name, Kind: record.String}, Value: value}}
}
