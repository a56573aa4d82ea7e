package derived

import (
	"bytes"

	"github.com/shardlog/shardlog/engine/record"
)

// IsByteList reports a value that spells a derived one as numbers, and changes only with that.
func IsByteList(r *record.Record, slot int) bool {
	return r.Shape.Slots[slot] == BytesSlot() && len(bytes.Trim(r.Raw(slot), "0123456789, ")) == 0
}
