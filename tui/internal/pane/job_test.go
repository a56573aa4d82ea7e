package pane

import (
	"context"
	"slices"
	"testing"
)

func TestANewerRequestCancelsAnOlderAndDropsItsReply(t *testing.T) {
	runner := NewRunner(t.Context())
	var job Job
	var replies []string
	job.Start(runner, func(ctx context.Context) Reply {
		<-ctx.Done()
		return func() { replies = append(replies, "blocked") }
	})
	for _, name := range []string{"quick", "latest"} {
		job.Start(runner, func(context.Context) Reply { return func() { replies = append(replies, name) } })
	}
	for !runner.Idle() {
		runner.Next().(Reply)()
	}
	if !slices.Equal(replies, []string{"latest"}) || job.Busy() {
		t.Errorf("replies %v, busy %v", replies, job.Busy())
	}
}
