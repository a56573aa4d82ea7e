package when

import (
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // for servers that have none; it is read only when a zone is missing
)

// Zone finds a zone by its IANA name or its offset. "" is the machine's.
func Zone(name string) (*time.Location, error) {
	switch strings.ToLower(name) {
	case "", "local":
		return time.Local, nil
	case "utc", "z":
		return time.UTC, nil
	}
	s := scanner{text: []byte(name)}
	if offset, ok := s.offset(); ok && s.at == len(name) {
		return time.FixedZone(name, offset), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("unknown time zone %q; use a name such as Europe/Berlin or UTC, or an offset such as +05:30", name)
	}
	return zone, nil
}

// zoneWordOffset gives a zone word's commonest meaning, in seconds east of UTC.
// The time package cannot: it reads any word but the local zone's as UTC.
func zoneWordOffset(word []byte) (int, bool) {
	const hour, half = 3600, 1800
	switch string(word) {
	case "Z", "z", "UT", "UTC", "utc", "GMT", "gmt", "WET":
		return 0, true
	case "CET", "MET", "BST", "WEST", "WAT":
		return 1 * hour, true
	case "CEST", "MEST", "EET", "SAST", "CAT":
		return 2 * hour, true
	case "EEST", "MSK", "EAT", "IDT", "TRT":
		return 3 * hour, true
	case "PKT", "UZT":
		return 5 * hour, true
	case "IST":
		return 5*hour + half, true
	case "WIB", "ICT":
		return 7 * hour, true
	case "HKT", "SGT", "MYT", "PHT", "AWST", "WITA":
		return 8 * hour, true
	case "JST", "KST", "WIT":
		return 9 * hour, true
	case "ACST":
		return 9*hour + half, true
	case "AEST":
		return 10 * hour, true
	case "ACDT":
		return 10*hour + half, true
	case "AEDT":
		return 11 * hour, true
	case "NZST":
		return 12 * hour, true
	case "NZDT":
		return 13 * hour, true
	case "NDT":
		return -2*hour - half, true
	case "ADT", "BRT", "ART", "CLST", "UYT":
		return -3 * hour, true
	case "NST":
		return -3*hour - half, true
	case "EDT", "AST", "CLT":
		return -4 * hour, true
	case "EST", "CDT", "COT", "PET":
		return -5 * hour, true
	case "CST", "MDT":
		return -6 * hour, true
	case "MST", "PDT":
		return -7 * hour, true
	case "PST", "AKDT":
		return -8 * hour, true
	case "AKST":
		return -9 * hour, true
	case "HST":
		return -10 * hour, true
	}
	return 0, false
}
