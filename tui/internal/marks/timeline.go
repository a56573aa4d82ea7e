package marks

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/tui/format"
	"github.com/shardlog/shardlog/tui/internal/draw"
	"github.com/shardlog/shardlog/tui/internal/recall"
)

const (
	excerptBytes  = 8 << 10 // room for a stack trace
	headlineBytes = 512
)

// excerpt is what the list and the timeline show of a marked entry.
type excerpt struct {
	absence  string // why there is nothing else, if there is not
	level    entry.Level
	headline string
	source   string
	text     string
	omitted  int // bytes of the line that are not in text
}

func excerptOf(e entry.Entry) excerpt {
	text := draw.Start(string(e.Line[:min(len(e.Line), excerptBytes+1)]), excerptBytes)
	headline, _, _ := strings.Cut(cmp.Or(format.RowOf(e).Headline, text), "\n")
	source := cmp.Or(e.Source, e.Instance)
	if e.Origin != "" {
		source = e.Origin + ":" + source
	}
	return excerpt{
		level: e.Level, headline: strings.Clone(draw.Start(headline, headlineBytes)),
		source: source, text: text, omitted: len(e.Line) - len(text),
	}
}

func timeOf(mark recall.Mark) time.Time { return time.Unix(0, mark.Place.Nanos) }

// markdown writes a section for each mark: its time and note, the entry's source, and the entry as it was logged.
func markdown(marks []recall.Mark, excerpts map[entry.Cursor]excerpt, zone *time.Location) string {
	var out strings.Builder
	out.WriteString("# Timeline\n")
	for _, mark := range marks {
		out.WriteString("\n## " + timeOf(mark).In(zone).Format("2006-01-02 15:04:05.000 MST"))
		if mark.Note != "" {
			out.WriteString(": " + format.Printable(mark.Note))
		}
		e := excerpts[mark.Place]
		if e.absence != "" {
			out.WriteString("\n\n" + e.absence + "\n")
			continue
		}
		source := format.Printable(e.source)
		if quote := fence(source, 1); len(quote) > 1 {
			source = quote + " " + source + " " + quote
		} else {
			source = quote + source + quote
		}
		fmt.Fprintf(&out, "\n\nFrom %s:\n\n%s\n", source, fence(e.text, 3))
		for line := range strings.SplitSeq(e.text, "\n") {
			out.WriteString(format.Printable(strings.ReplaceAll(line, "\t", "    ")) + "\n")
		}
		out.WriteString(fence(e.text, 3) + "\n")
		if e.omitted > 0 {
			out.WriteString("\nThe entry goes on for " + format.Bytes(int64(e.omitted)) + ".\n")
		}
	}
	return out.String()
}

// fence returns a run of backticks that text does not hold, so that a log cannot end its own code block.
func fence(text string, least int) string {
	ticks := strings.Repeat("`", least)
	for strings.Contains(text, ticks) {
		ticks += "`"
	}
	return ticks
}
