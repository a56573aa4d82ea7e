package cluster

import (
	"encoding/base64"
	"fmt"
	"hash/crc32"
	"iter"
	"slices"
	"strings"
)

// partBytes keeps a part's row under half of the 256 KiB that VictoriaLogs takes in a line by default.
const partBytes = 90 << 10

// partMark starts a part's text, which could otherwise be all digits and be stored as a number.
const partMark = "b"

// partsOf cuts data into base64. A part's label has its number, how many there are, and the checksum of the whole.
func partsOf(data []byte) iter.Seq2[string, string] {
	return func(yield func(label, text string) bool) {
		count, sum := max((len(data)+partBytes-1)/partBytes, 1), crc32.ChecksumIEEE(data)
		for i := range count {
			part := data[i*partBytes : min((i+1)*partBytes, len(data))]
			if !yield(fmt.Sprintf("%d/%d/%x", i+1, count, sum), partMark+base64.StdEncoding.EncodeToString(part)) {
				return
			}
		}
	}
}

// assembler puts parts together, in whatever order they come.
type assembler map[whole]map[int]string

type whole struct {
	name  string
	count int
	sum   uint32
}

// add takes the row of a part, and returns the data once that was its last.
func (a assembler) add(name string, r *row) (data []byte, complete bool) {
	w, number := whole{name: name}, 0
	if _, err := fmt.Sscanf(r.get(partField), "%d/%d/%x", &number, &w.count, &w.sum); err != nil || number < 1 || number > w.count {
		return nil, false
	}
	if a[w] == nil {
		a[w] = map[int]string{}
	}
	parts := a[w]
	if parts[number] = strings.TrimPrefix(r.get(dataField), partMark); len(parts) < w.count {
		return nil, false
	}
	delete(a, w)
	for i := range w.count {
		data, _ = base64.StdEncoding.AppendDecode(data, []byte(parts[i+1])) // the checksum covers a failure
	}
	return data, crc32.ChecksumIEEE(data) == w.sum
}

// isWhole reports whether some labels are those of one row, or of all the parts of one whole, each once.
func isWhole(labels []string) bool {
	if len(labels) == 0 || labels[0] == "" {
		return len(labels) == 1
	}
	sum := labels[0][strings.LastIndexByte(labels[0], '/')+1:]
	for i := range labels {
		if !slices.Contains(labels, fmt.Sprintf("%d/%d/%s", i+1, len(labels), sum)) {
			return false
		}
	}
	return true
}
