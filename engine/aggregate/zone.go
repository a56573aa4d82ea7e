package aggregate

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
)

// Zone is the time zone whose days and hours a step follows. The zero Zone is UTC.
//
// As JSON it is the zone's changes of offset, and not its name: "Local" means something else
// on another host, and the groups of two hosts merge only if their steps begin at the same instants.
type Zone struct{ Location *time.Location }

func (z Zone) location() *time.Location { return cmp.Or(z.Location, time.UTC) }

// MarshalJSON writes the zone as a file of the time zone database would hold it (RFC 8536).
func (z Zone) MarshalJSON() ([]byte, error) {
	const lastYear = 2100
	var starts, kinds, types []byte
	var offsets []int
	for t := time.Unix(0, math.MinInt64).In(z.location()); t.Year() <= lastYear; {
		_, offset := t.Zone()
		if !slices.Contains(offsets, offset) {
			offsets = append(offsets, offset)
			types = append(binary.BigEndian.AppendUint32(types, uint32(offset)), 0, 0)
		}
		starts, kinds = binary.BigEndian.AppendUint64(starts, uint64(t.Unix())), append(kinds, byte(slices.Index(offsets, offset)))
		_, next := t.ZoneBounds()
		if next.IsZero() {
			break
		}
		if !next.After(t) { // ZoneBounds ends a leap year a day early
			next = t.Add(24 * time.Hour)
		}
		t = next
	}
	header := func(changes, offsets, nameBytes int) []byte {
		data := append([]byte("TZif2"), make([]byte, 15+3*4)...)
		for _, count := range []int{changes, offsets, nameBytes} {
			data = binary.BigEndian.AppendUint32(data, uint32(count))
		}
		return data
	}
	return json.Marshal(slices.Concat(header(0, 0, 0), header(len(kinds), len(offsets), 1), starts, kinds, types, []byte{0}))
}

// UnmarshalJSON undoes MarshalJSON.
func (z *Zone) UnmarshalJSON(text []byte) error {
	var data []byte
	err := json.Unmarshal(text, &data)
	if err == nil {
		z.Location, err = time.LoadLocationFromTZData("", data)
	}
	if err != nil {
		return fmt.Errorf("the time zone of a summary: %w", err)
	}
	return nil
}
