package importer

import (
	"fmt"
	"time"
)

// Summary says what an import stored or, in a dry run, would store.
type Summary struct {
	Counts
	Bytes      int64     `json:"bytes"` // of the imported lines
	Oldest     time.Time `json:"oldest,omitzero"`
	Newest     time.Time `json:"newest,omitzero"`
	Zone       string    `json:"zone,omitempty"`       // the one that was assumed
	UnreadTime string    `json:"unreadTime,omitempty"` // the first time that was in no known form
	Instance   string    `json:"instance"`
	DryRun     bool      `json:"dryRun"`
	Files      []File    `json:"files"`
	Problems   []Problem `json:"problems"`            // any at all means that the import was done in part
	Roles      []Role    `json:"roles,omitempty"`     // only in a dry run
	Unmatched  []string  `json:"unmatched,omitempty"` // roles whose field in Options.Names no record had

	Syntaxes      map[string]int64 `json:"syntaxes,omitempty"`      // how many entries were read in each
	PatternUnused bool             `json:"patternUnused,omitempty"` // no line matched Options.Pattern
}

// Counts are numbers of lines.
type Counts struct {
	Imported    int64 `json:"imported"`
	Skipped     int64 `json:"skipped"`           // imported before
	Unparsed    int64 `json:"unparsed"`          // imported, as plain sentences without fields
	WithoutTime int64 `json:"withoutTime"`       // imported with a neighbour's time, or the file's
	AssumedZone int64 `json:"assumedZone"`       // imported with a time that carries no zone
	NotUTF8     int64 `json:"notUTF8,omitempty"` // imported as they are, though Options.Encoding might have read them
	Rejected    int64 `json:"rejected"`          // left out for being past a limit
	Pending     int64 `json:"pending"`           // last lines that wait for their end
	Suppressed  int64 `json:"suppressed"`        // left out as the past of an erased person
}

func (c *Counts) add(more Counts) {
	c.Imported += more.Imported
	c.Skipped += more.Skipped
	c.Suppressed += more.Suppressed
	c.Unparsed += more.Unparsed
	c.WithoutTime += more.WithoutTime
	c.AssumedZone += more.AssumedZone
	c.NotUTF8 += more.NotUTF8
	c.Rejected += more.Rejected
	c.Pending += more.Pending
}

// File is one path's share of a summary.
type File struct {
	Path string `json:"path"`
	Counts
	UnparsedLines []int64 `json:"unparsedLines,omitempty"` // the first few
}

// Problem names input that could not be imported.
type Problem struct {
	Path   string `json:"path"`
	Line   int64  `json:"line,omitempty"`
	Reason string `json:"problem"`
}

func (p Problem) String() string { return p.where() + ": " + p.Reason }

func (p Problem) where() string {
	if p.Line == 0 {
		return Name(p.Path)
	}
	return fmt.Sprintf("%s:%d", Name(p.Path), p.Line)
}

// Name is what to call a path in a message.
func Name(path string) string {
	if path == Stdin {
		return "standard input"
	}
	return path
}

// Role is a field that was chosen to play a role.
type Role struct {
	Role    string `json:"role"`  // time, level, message, user or ip
	Field   string `json:"field"` // "" for text outside any field
	Count   int64  `json:"count"`
	Example string `json:"example"`
	ReadAs  string `json:"readAs,omitempty"` // the example as a time, a level or an address
}
