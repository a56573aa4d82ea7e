package query

import (
	"strconv"
	"strings"

	"github.com/shardlog/shardlog/engine/internal/pattern"
)

// Like returns the query text that matches the messages with the same pattern as this one.
func Like(message string) string { return "message:~~" + strconv.Quote(message) }

func likenessTest(example string) *Test {
	wanted := string(pattern.Append(nil, []byte(example)))
	return &Test{kind: likeness, texts: []string{wanted}, needle: strings.ToLower(pattern.Constant(wanted))}
}

func (t *Test) matchLikeness(value []byte) bool {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = pattern.Append((*buffer)[:0], value)
	return string(*buffer) == t.texts[0]
}
