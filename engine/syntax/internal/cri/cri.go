// Package cri knows the prefix that a container runtime writes before each of a program's lines.
package cri

import "bytes"

// PrefixEnd returns the length of "2026-02-10T08:00:00Z stdout F ", or 0 where a line does not begin so.
func PrefixEnd(line []byte) int {
	const shortest, longest = len("2006-01-02T15:04:05Z"), len("2006-01-02T15:04:05.999999999+07:00")
	if len(line) < shortest || line[10] != 'T' || line[0]-'0' > 9 {
		return 0
	}
	at := bytes.IndexByte(line[:min(len(line), longest+1)], ' ')
	end := at + len(" stdout F ")
	if at < shortest || end > len(line) {
		return 0
	}
	switch string(line[at:end]) {
	case " stdout F ", " stdout P ", " stderr F ", " stderr P ":
		return end
	}
	return 0
}
