package role

import (
	"bytes"

	"github.com/shardlog/shardlog/engine/record"
)

// An erasure deletes the entries of its user, so a record whose user is in doubt has none.

func (*Finder) findUser(r *record.Record, list []candidate) {
	for i := range list {
		c := &list[i]
		user := r.Raw(int(c.slot))
		if r.Roles.User != record.NoSlot && !c.named || !isUser(c, user) {
			continue
		}
		for _, other := range list[i+1:] {
			if value := r.Raw(int(other.slot)); c.inSentence && other.order == c.order && isUser(&other, value) && !bytes.Equal(value, user) {
				return // as in "moved from user=ann to user=bob"
			}
		}
		r.Roles.User = c.slot
		return
	}
}

// isEnvironment reports the USER=root in a message of sudo or cron, which is whom a command ran as.
func isEnvironment(c candidate, path string) bool { return c.inSentence && path == "USER" }

func isUser(c *candidate, raw []byte) bool {
	if c.kind == record.Literal {
		point := bytes.IndexByte(raw, '.') // 0.25 is a share of the processor; 7.0 is an id that has been a float
		return isDigit(raw[len(raw)-1]) && (point < 0 || string(raw[point:]) == ".0")
	}
	switch string(raw) {
	case "", "-", "undefined", "<nil>":
		return false
	case "null", "true", "false", "None", "nil", "(null)", "<none>", "<unknown>", "[unknown]", "(unknown)":
		return c.kind != record.Bare
	}
	return c.kind != record.Bare || !isAmount(raw)
}

// isAmount recognises the processor's time in user mode, such as 0.25, 12% or 30ms.
func isAmount(raw []byte) bool {
	if !isDigit(raw[0]) {
		return false
	}
	unit := bytes.TrimLeft(raw, "0123456789.")
	_, decimals, _ := bytes.Cut(raw[:len(raw)-len(unit)], []byte("."))
	switch string(unit) {
	case "":
		return allDigits(decimals) && string(decimals) != "0"
	case "s":
		return len(decimals) > 0
	}
	return string(unit) == "%" || string(unit) == "ms"
}
