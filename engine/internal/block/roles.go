package block

import (
	"math/bits"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
)

// storedRoles are the roles that a query can name and a slot can play.
var storedRoles = [...]query.Role{query.User, query.IP, query.Message}

// slotOf returns the slot that plays a role, or NoSlot.
func slotOf(role query.Role, roles *record.Roles) int32 {
	switch role {
	case query.User:
		return roles.User
	case query.IP:
		return roles.IP
	case query.Message:
		return roles.Message
	}
	return record.NoSlot
}

// columnFlags say enough about a column for many reads to do without the layout.
type columnFlags uint8

const (
	oneToARow columnFlags = 1      // no row has two of its values
	amongText columnFlags = 1 << 7 // the block has a line that is searched as a whole; see [searchedWhole]
)

// somePlay is the flag of a column that has values in a role. It is 0 for what is not a stored role.
func somePlay(role query.Role) columnFlags {
	if i := slices.Index(storedRoles[:], role); i >= 0 {
		return 2 << (2 * i)
	}
	return 0
}

// allPlay is the flag of a column whose every value is in a role.
func allPlay(role query.Role) columnFlags { return somePlay(role) << 1 }

// UserHashBits is the width of a UserHash. It is too short to identify anyone, and long
// enough that few blocks are opened for the wrong user.
const UserHashBits = 24

// UserHash is how a shard's index knows a user.
func UserHash(user []byte) uint32 { return uint32(xxhash.Sum64(user) >> (64 - UserHashBits)) }

// userSet gathers a block's distinct hashes.
type userSet struct {
	hashes []uint32
	table  []uint32 // a hash plus one, with linear probing
}

func (s *userSet) add(hash uint32) { s.hashes = append(s.hashes, hash) }

// take drops the repeats, and empties the set.
func (s *userSet) take() []uint32 {
	size := uint32(2) << bits.Len(uint(len(s.hashes)))
	s.table = append(s.table[:0], make([]uint32, size)...)
	distinct := s.hashes[:0]
	for _, hash := range s.hashes {
		at := hash & (size - 1)
		for s.table[at] != 0 && s.table[at] != hash+1 {
			at = (at + 1) & (size - 1)
		}
		if s.table[at] == 0 {
			s.table[at], distinct = hash+1, append(distinct, hash)
		}
	}
	s.hashes = s.hashes[:0]
	return slices.Clone(distinct)
}
