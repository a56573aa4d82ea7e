package derived

import "bytes"

// AppendUncoloured appends a line without its colours, and reports whether it had any. If not, it appends nothing.
func AppendUncoloured(dst, line []byte) (_ []byte, coloured bool) {
	done := 0
	for at := 0; ; {
		distance := bytes.IndexByte(line[at:], '\x1b')
		if distance < 0 {
			break
		}
		at += distance
		if end := ColourEnd(line, at); end > at {
			dst, done, at = append(dst, line[done:at]...), end, end
		} else {
			at++
		}
	}
	if done == 0 {
		return dst, false
	}
	return append(dst, line[done:]...), true
}

// ColourEnd passes over the codes that set a colour or clear the line.
func ColourEnd(line []byte, at int) int {
	for at+1 < len(line) && line[at] == '\x1b' && line[at+1] == '[' {
		end := at + len("\x1b[")
		for end < len(line) && (line[end]-'0' <= 9 || line[end] == ';' || line[end] == ':') {
			end++
		}
		if end == len(line) || line[end] != 'm' && line[end] != 'K' {
			break
		}
		at = end + 1
	}
	return at
}
