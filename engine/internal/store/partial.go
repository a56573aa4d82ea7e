package store

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// MissingHost names a store that did not answer, among several that are read as one.
type MissingHost struct {
	Origin  string `json:"origin"`
	Problem string `json:"problem"`
}

// PartialError comes with a usable result, which may lack entries of the named shards and hosts.
type PartialError struct {
	Shards []Damage      `json:"shards,omitempty"`
	Hosts  []MissingHost `json:"hosts,omitempty"`
}

func (e *PartialError) Error() string {
	var clauses []string
	for _, host := range e.Hosts {
		clauses = append(clauses, fmt.Sprintf("%s is left out: %s", host.Origin, host.Problem))
	}
	for _, d := range e.Shards {
		name := d.Shard
		if !d.From.IsZero() {
			name = fmt.Sprintf("shard %s (%s to %s)", d.Shard, d.From.Format(time.RFC3339), d.To.Format(time.RFC3339))
		}
		if d.Origin != "" {
			name += " on " + d.Origin
		}
		clauses = append(clauses, name+" is unreadable: "+d.Problem)
	}
	if len(e.Shards) > 0 {
		clauses = append(clauses, "run shardlog check --repair")
	}
	return strings.Join(clauses, "; ")
}

// Include adds the shards and hosts of another error that e does not name yet.
func (e *PartialError) Include(other *PartialError) {
	for _, shard := range other.Shards {
		if !slices.ContainsFunc(e.Shards, func(d Damage) bool { return d.Shard == shard.Shard && d.Origin == shard.Origin }) {
			e.Shards = append(e.Shards, shard)
		}
	}
	for _, host := range other.Hosts {
		if !slices.ContainsFunc(e.Hosts, func(h MissingHost) bool { return h.Origin == host.Origin }) {
			e.Hosts = append(e.Hosts, host)
		}
	}
}
