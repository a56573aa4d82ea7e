package retention

import (
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/shardlog/shardlog/engine/when"
)

// Periods with a meaning of their own.
const (
	defaultKeep = 30 * 24 * time.Hour // of a rule that is set with no limit
	Forever     = time.Duration(math.MaxInt64)
)

// Key says which entries a rule is for. A store has one rule for each key; the zero Key is its default.
type Key struct {
	Instance string `json:"instance,omitempty"` // "" is every instance
	Where    string `json:"where,omitempty"`    // a query
}

// Rule limits how long entries stay. A zero limit is not set.
type Rule struct {
	Key
	Keep           time.Duration `json:"keep,omitempty"`
	AnonymizeAfter time.Duration `json:"anonymizeAfter,omitempty"`
	MaxSize        int64         `json:"maxSize,omitempty"` // bytes on disk, of the instance or else the store
	// Unchecked marks a rule set before there were entries to check its field names against.
	Unchecked bool `json:"unchecked,omitempty"`
	// Tag is kept only when an erasure rewrites the query, from which it otherwise follows.
	Tag uint32 `json:"tag,omitempty"`
}

// String names the entries of the key, in words that are safe to print.
func (k Key) String() string {
	switch {
	case k == Key{}:
		return "default"
	case k.Where == "":
		return instances(k.Instance)
	case k.Instance == "":
		return quoteQuery(k.Where)
	}
	return quoteQuery(k.Where) + " in " + instances(k.Instance)
}

// String is the rule on one line, as in "default: keep 90d, anonymize after 30d".
func (r Rule) String() string { return r.Key.String() + ": " + r.Limits() }

// Limits says in words what the rule does.
func (r Rule) Limits() string {
	var limits []string
	if r.Keep != 0 {
		limits = append(limits, "keep "+FormatPeriod(r.Keep))
	}
	switch r.period(Anonymize) {
	case 0:
	case Forever:
		limits = append(limits, "never anonymize")
	default:
		limits = append(limits, "anonymize after "+FormatPeriod(r.AnonymizeAfter))
	}
	if r.MaxSize != 0 {
		limits = append(limits, "at most "+formatSize(r.MaxSize))
	}
	return strings.Join(limits, ", ")
}

// period returns the age at which the rule wants the action done, or 0 if it leaves that to other rules.
// A rule that keeps entries keeps them whole unless it says otherwise, for anonymising cannot be undone.
func (r Rule) period(action Action) time.Duration {
	switch {
	case action == Delete:
		return r.Keep
	case r.AnonymizeAfter == 0 && r.Keep != 0:
		return Forever
	}
	return r.AnonymizeAfter
}

func (r Rule) check() error {
	switch {
	case r.Keep < 0 || r.AnonymizeAfter < 0 || r.MaxSize < 0:
		return refuse("a rule's limits cannot be negative")
	case r.Keep == 0 && r.AnonymizeAfter == 0 && r.MaxSize == 0:
		return refuse("that leaves the rule with no limit: clear it instead")
	case r.MaxSize != 0 && r.Where != "":
		return refuse("a size limit is for the store or an instance, not for a query")
	case r.Keep != 0 && r.AnonymizeAfter >= r.Keep:
		return refuse("entries would be deleted (after %s) before they are anonymized (after %s): change both, or turn one off",
			FormatPeriod(r.Keep), FormatPeriod(r.AnonymizeAfter))
	}
	return nil
}

// off is typed to take a limit out of a rule.
const off = "off"

// ParsePeriod reads a rule's period: a duration such as 90d, "forever", or "off", which is 0.
func ParsePeriod(text string) (time.Duration, error) {
	switch text {
	case off:
		return 0, nil
	case "forever":
		return Forever, nil
	}
	if err := CheckTyped(text); err != nil {
		return 0, err
	}
	period, err := when.ParseDuration(text)
	if err != nil {
		return 0, refuse("%v", err)
	}
	if period <= 0 {
		return 0, refuse("a period of %s would take every entry: write forever for no end, or off to drop the limit", text)
	}
	return period, nil
}

// FormatPeriod is the inverse of [ParsePeriod].
func FormatPeriod(period time.Duration) string {
	switch period {
	case 0:
		return off
	case Forever:
		return "forever"
	}
	return when.FormatDuration(period)
}

// ParseSize reads a rule's size: 20GB, 512MiB, or "off", which is 0.
func ParseSize(text string) (int64, error) {
	if text == off {
		return 0, nil
	}
	// A bare 20, meant as gigabytes, would empty the store.
	const smallest = 1000
	size, err := humanize.ParseBytes(text)
	if err != nil || size < smallest || size > math.MaxInt64 {
		return 0, refuse("%q is not a size of 1kB or more: write it like 500MB or 20GB", text)
	}
	return int64(size), nil
}

func formatSize(bytes int64) string { return humanize.Bytes(uint64(bytes)) }
