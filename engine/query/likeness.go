package query

import (
	"strconv"

	"github.com/shardlog/shardlog/engine/internal/pattern"
)

// Like returns the query text that matches the messages which fit an example, and none of the exceptions.
func Like(example string, exceptions ...string) string {
	text := "message:~~" + strconv.Quote(example)
	for _, exception := range exceptions {
		text += " -" + Like(exception)
	}
	return text
}

func likenessTest(example string) *Test {
	template := pattern.Compile(example)
	return &Test{kind: Likeness, texts: []string{example}, template: template, needle: fold(template.Constant())}
}

func (t *Test) matchLikeness(value []byte) bool { return t.template.Match(value) }
