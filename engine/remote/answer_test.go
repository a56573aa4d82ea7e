package remote

import (
	"bufio"
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/shardlog/shardlog/engine"
)

func TestWhatAHostSendsIsChecked(t *testing.T) {
	frame := func(kind byte, text string) string {
		var b bytes.Buffer
		_ = writeFrame(&b, kind, []byte(text))
		return b.String()
	}
	end := func(sent string) error {
		return (&answer{ctx: t.Context(), frames: bufio.NewReader(strings.NewReader(sent))}).end()
	}
	for sent, want := range map[string]error{
		frame(outcomeFrame, `{}`):             nil,
		frame(outcomeFrame, `{}`)[:6]:         errLost,
		"d\xff\xff\xff\xff":                   errMalformed,
		frame(dataFrame, "unasked"):           errMalformed,
		frame('?', `{}`):                      errMalformed,
		frame(outcomeFrame, `{"partial":{}}`): errMalformed,
		frame(outcomeFrame, `{"partial":{"hosts":[{"origin":"another"}]}}`): errMalformed,
	} {
		if err := end(sent); !errors.Is(err, want) && (err == nil || want == nil || err.Error() != want.Error()) {
			t.Errorf("%q gives %v, want %v", sent, err, want)
		}
	}
	long := strings.Repeat("x", 1<<20)
	for _, text := range []string{`{"problem":"` + long + `"}`, `{"partial":{"shards":[{"problem":"` + long + `"}]}}`} {
		if err := end(frame(outcomeFrame, text)); err == nil || len(err.Error()) > 3000 || errors.Is(err, engine.ErrUnreachable) {
			t.Errorf("got %.100v", err)
		}
	}
}
