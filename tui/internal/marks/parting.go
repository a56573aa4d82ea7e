package marks

import (
	"context"
	"slices"
	"time"

	"github.com/shardlog/shardlog/tui/internal/pane"
	"github.com/shardlog/shardlog/tui/internal/recall"
)

// partingTimeout keeps a host that is down from holding up the exit.
const partingTimeout = 2 * time.Second

// Parting returns the timeline to print when the screen has closed, if notes would be lost with it, and otherwise "".
func Parting(ctx context.Context, env pane.Env, memory *recall.Memory) string {
	marks := memory.Marks()
	if memory.KeepsMarks() || !slices.ContainsFunc(marks, func(mark recall.Mark) bool { return mark.Note != "" }) {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), partingTimeout)
	defer cancel()
	excerpts, _ := readExcerpts(ctx, env.Source, recall.Places(marks)) // the timeline says which could not be read
	return markdown(marks, excerpts, env.Zone)
}
