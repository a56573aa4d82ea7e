package block

import (
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/wire"
)

// The flags that end stored traits. Format 1 had only the first.
const (
	anonymizedFlag = 1 << iota
	levelSlotFlag  // the number of the level's slot follows
	ruleFlag       // the tag of a retention rule follows
)

// WriteTraits appends an entry's roles, and all its traits but the source.
func WriteTraits(w *wire.Writer, t *Traits, roles record.Roles) {
	for _, slot := range [...]int32{roles.Time, roles.Message, roles.User, roles.IP} {
		record.WriteSlot(w, slot)
	}
	w.Len(int(t.Level))
	flags := 0
	if t.Anonymized {
		flags |= anonymizedFlag
	}
	if roles.Level != record.NoSlot {
		flags |= levelSlotFlag
	}
	if t.Rule != 0 {
		flags |= ruleFlag
	}
	w.Len(flags)
	if roles.Level != record.NoSlot {
		record.WriteSlot(w, roles.Level)
	}
	if t.Rule != 0 {
		w.Fixed32(t.Rule)
	}
}

// ReadTraits undoes WriteTraits, for a shape that has so many slots.
func ReadTraits(r *wire.Reader, t *Traits, slots int) record.Roles {
	slot := func() int32 { return record.ReadSlot(r, slots) }
	roles := record.Roles{Time: slot(), Message: slot(), User: slot(), IP: slot(), Level: record.NoSlot}
	t.Level = entry.Level(r.Below(entry.Levels))
	flags := r.Uint()
	t.Anonymized = flags&anonymizedFlag != 0
	if flags&levelSlotFlag != 0 {
		roles.Level = slot()
	}
	if t.Rule = 0; flags&ruleFlag != 0 {
		t.Rule = r.Fixed32()
	}
	return roles
}
