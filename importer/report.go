package importer

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax"
)

// So many lines of a file are named; the rest are only counted.
const (
	namedUnparsed = 5
	namedRejected = 100
)

// A result is what became of a run's lines.
type result struct {
	Counts
	bytes          int64
	oldest, newest int64
	unparsed       []int64
	unreadTime     string
	rejected       []Problem
	syntaxes       [record.Syntaxes]int64
	played         roleSet
	roles          map[roleKey]*roleUse
}

func (res *result) count(r *syntax.Parsed, line int64) {
	res.Imported++
	res.bytes += int64(len(r.Line))
	res.oldest, res.newest = min(res.oldest, r.Nanos), max(res.newest, r.Nanos)
	if !r.HasTime {
		if res.WithoutTime++; res.unreadTime == "" && r.UnreadTime != record.NoSlot {
			res.unreadTime = example(r.Value(new([]byte), int(r.UnreadTime)))
		}
	} else if r.AssumedZone {
		res.AssumedZone++
	}
	if !r.Shape.JSON && !utf8.Valid(r.Line) {
		res.NotUTF8++
	}
	res.syntaxes[r.Shape.Syntax]++
	if r.Shape.Syntax == record.Plain {
		if res.Unparsed++; res.Unparsed <= namedUnparsed {
			res.unparsed = append(res.unparsed, line)
		}
	} else {
		res.played.add(r)
	}
}

func (res *result) reject(line int64, why error) {
	if res.Rejected++; res.Rejected <= namedRejected {
		res.rejected = append(res.rejected, Problem{Line: line, Reason: why.Error() + "; it was left out"})
	}
}

// A report gathers a summary. Lines count only once they are committed. It is safe for concurrent use.
type report struct {
	options *Options

	mu             sync.Mutex
	summary        Summary
	files          map[string]int // indexes into summary.Files
	problems       map[Problem]bool
	roles          map[roleKey]*roleUse
	oldest, newest int64
	played         roleSet
	progress       Progress
}

func newReport(o *Options) *report {
	return &report{
		options: o, summary: Summary{Instance: o.Instance, DryRun: o.DryRun, Syntaxes: map[string]int64{}},
		files: map[string]int{}, problems: map[Problem]bool{}, roles: map[roleKey]*roleUse{},
		oldest: math.MaxInt64, newest: math.MinInt64,
	}
}

func (r *report) file(path string) *File {
	i, known := r.files[path]
	if !known {
		i, r.files[path] = len(r.summary.Files), len(r.summary.Files)
		r.summary.Files = append(r.summary.Files, File{Path: path})
	}
	return &r.summary.Files[i]
}

func (r *report) settle(runs []run) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, run := range runs {
		res, file := &run.result, r.file(run.source.path)
		slices.SortFunc(res.rejected, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
		for _, p := range res.rejected[:min(int64(len(res.rejected)), max(namedRejected-file.Rejected, 0))] {
			p.Path = file.Path
			r.addProblem(p)
		}
		file.add(res.Counts)
		file.UnparsedLines = append(file.UnparsedLines, res.unparsed[:min(len(res.unparsed), namedUnparsed-len(file.UnparsedLines))]...)
		if r.summary.Bytes += res.bytes; res.Imported > 0 {
			r.oldest, r.newest = min(r.oldest, res.oldest), max(r.newest, res.newest)
		}
		for s, count := range res.syntaxes {
			if count > 0 {
				r.summary.Syntaxes[record.Syntax(s).String()] += count
			}
		}
		r.played |= res.played
		r.summary.UnreadTime = cmp.Or(r.summary.UnreadTime, res.unreadTime)
		mergeRoles(r.roles, res.roles)
	}
}

// pending notes whether a file's last line waits for its end.
func (r *report) pending(path string, waits bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.file(path).Pending = 0; waits {
		r.file(path).Pending = 1
	}
}

func (r *report) problem(path string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.addProblem(Problem{Path: path, Reason: explain(err)})
}

func (r *report) addProblem(p Problem) {
	if r.problems[p] {
		return
	}
	r.problems[p] = true
	r.summary.Problems = append(r.summary.Problems, p)
	if r.options.Problem != nil {
		r.options.Problem(p)
	}
}

// advance notes that a source has been read up to an offset, which gave more entries.
func (r *report) advance(src *source, offset, entries int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.progress.Done += offset - src.done
	r.progress.Entries += entries
	src.done = offset
	if r.options.Progress != nil {
		r.options.Progress(r.progress)
	}
}

func (r *report) finish() Summary {
	s := r.summary
	for _, file := range s.Files {
		s.add(file.Counts)
	}
	if s.Imported > 0 {
		s.Oldest, s.Newest = time.Unix(0, r.oldest).UTC(), time.Unix(0, r.newest).UTC()
		s.PatternUnused = r.options.Pattern != "" && s.Syntaxes[record.Pattern.String()] == 0
		s.Unmatched = r.played.unmatched(r.options.Names)
	}
	if s.AssumedZone > 0 {
		if s.Zone = r.options.Zone.String(); s.Zone == "Local" {
			s.Zone, _ = s.Newest.In(r.options.Zone).Zone()
		}
	}
	s.Roles = listRoles(r.roles)
	return s
}
