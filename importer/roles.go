package importer

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax"
)

// The roles, in the order in which a dry run lists them.
const (
	timeRole = iota
	levelRole
	messageRole
	userRole
	ipRole
	roleCount
)

// RoleNames lists the values of [Role.Role].
func RoleNames() []string { return []string{"time", "level", "message", "user", "ip"} }

// roleSet has a bit for each role.
type roleSet uint8

func roleSlots(r *syntax.Parsed) [roleCount]int32 {
	return [...]int32{r.Roles.Time, r.Roles.Level, r.Roles.Message, r.Roles.User, r.Roles.IP}
}

func (set *roleSet) add(r *syntax.Parsed) {
	bit := func(role int, slot int32) roleSet {
		if slot == record.NoSlot {
			return 0
		}
		return 1 << role
	}
	roles := &r.Roles
	*set |= bit(timeRole, roles.Time) | bit(levelRole, roles.Level) | bit(messageRole, roles.Message) | bit(userRole, roles.User) | bit(ipRole, roles.IP)
}

// unmatched lists the roles that were given a name, and never r.
func (set roleSet) unmatched(names syntax.Names) []string {
	var roles []string
	for role, name := range [...]string{names.Time, names.Level, names.Message, names.User, names.IP} {
		if name != "" && set&(1<<role) == 0 {
			roles = append(roles, RoleNames()[role])
		}
	}
	return roles
}

const (
	maxRoleFields   = 100 // a log whose keys never repeat has no end of them
	maxExampleBytes = 200
)

type roleKey struct {
	role  int
	field string
}

type roleUse struct {
	count           int64
	example, readAs string
}

// noteRoles counts the fields that play a record's roles, and keeps the first example of each.
func (res *result) noteRoles(r *syntax.Parsed) {
	for role, slot := range roleSlots(r) {
		inText := role == timeRole && r.HasTime || role == levelRole && r.Level != entry.NoLevel
		if slot == record.NoSlot && !inText {
			continue
		}
		key := roleKey{role: role}
		if slot != record.NoSlot {
			key.field = r.Shape.Slots[slot].Path
		}
		if use := res.roles[key]; use != nil {
			use.count++
		} else if len(res.roles) < maxRoleFields {
			if res.roles == nil {
				res.roles = map[roleKey]*roleUse{}
			}
			res.roles[key] = firstUse(r, role, slot)
		}
	}
}

func firstUse(r *syntax.Parsed, role int, slot int32) *roleUse {
	value := r.Line
	if slot != record.NoSlot {
		value = r.Value(new([]byte), int(slot))
	}
	use := &roleUse{count: 1, example: example(value)}
	switch role {
	case timeRole:
		use.readAs = time.Unix(0, r.Nanos).UTC().Format(time.RFC3339Nano)
	case levelRole:
		use.readAs = r.Level.String()
	case ipRole:
		use.readAs = string(record.Address(value))
	}
	return use
}

func example(value []byte) string {
	return strings.ToValidUTF8(string(value[:min(len(value), maxExampleBytes)]), "")
}

func mergeRoles(into, from map[roleKey]*roleUse) {
	for key, use := range from {
		if known := into[key]; known != nil {
			known.count += use.count
		} else if len(into) < maxRoleFields {
			into[key] = use
		}
	}
}

// listRoles puts each role's commonest field first.
func listRoles(uses map[roleKey]*roleUse) []Role {
	var roles []Role
	for _, key := range slices.SortedFunc(maps.Keys(uses), func(a, b roleKey) int {
		return cmp.Or(a.role-b.role, cmp.Compare(uses[b].count, uses[a].count), cmp.Compare(a.field, b.field))
	}) {
		use := uses[key]
		roles = append(roles, Role{RoleNames()[key.role], key.field, use.count, use.example, use.readAs})
	}
	return roles
}
