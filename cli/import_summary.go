package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/shardlog/shardlog/importer"
)

// namedFiles is how many files each note of the summary names; --json has them all.
const namedFiles = 10

// reportImport says what was stored. It does so after a failure too, since that much stays.
func (a *app) reportImport(s importer.Summary) error {
	a.warnOfUnmatchedRoles(s)
	if a.json {
		return a.printJSON(s)
	}
	if err := a.printRoles(s); err != nil {
		return err
	}
	a.notef("%s", a.importHeadline(s))
	a.noteFiles(s, func(f importer.File) string {
		if f.Skipped == 0 {
			return ""
		}
		return "skipped " + counted(f.Skipped, "line that was", "lines that were") + " imported before"
	})
	a.noteFiles(s, func(f importer.File) string {
		if f.Unparsed == 0 {
			return ""
		}
		return fmt.Sprintf("%s in no known syntax, and kept as text (%s)", counted(f.Unparsed, "line is", "lines are"), listLines(f))
	})
	a.noteFiles(s, func(f importer.File) string {
		if f.Pending == 0 {
			return ""
		}
		return "the last line is pending: it waits for its newline, or for the file to be still for a minute"
	})
	if s.Suppressed > 0 {
		a.notef("  %s left out as the past of an erased person (--restore-erased takes it in)", counted(s.Suppressed, "entry was", "entries were"))
	}
	if s.Rejected > 0 {
		a.notef("  %s left out for being past a limit", counted(s.Rejected, "line was", "lines were"))
	}
	if s.WithoutTime > 0 {
		a.notef("  %s no time, and took a neighbour's or the file's", counted(s.WithoutTime, "line has", "lines have"))
	}
	if s.UnreadTime != "" {
		a.notef("  the time %q is in no known form, or leaves the order of day and month open (--time-format describes it, as in '%%d/%%m/%%Y %%H:%%M:%%S'; --time-field names another field)", s.UnreadTime)
	}
	if s.AssumedZone > 0 {
		a.notef("  %s no zone: %s was assumed (--tz names another)", counted(s.AssumedZone, "time has", "times have"), s.Zone)
	}
	if s.DryRun && s.Imported == 0 && s.Skipped > 0 {
		a.notef("Add --again to see the roles of those lines.")
	}
	return nil
}

func (a *app) warnOfUnmatchedRoles(s importer.Summary) {
	if s.PatternUnused {
		a.warnf("no line matches --pattern, which must describe a whole line")
	}
	for _, role := range s.Unmatched {
		a.warnf("no record has a usable value in the field that --%s-field names", role)
	}
}

func (a *app) importHeadline(s importer.Summary) string {
	line := "Imported "
	if s.DryRun {
		line = "Would import "
	}
	line += counted(s.Imported, "entry", "entries")
	if s.Imported > 0 {
		line += " (" + showBytes(s.Bytes) + ")"
	}
	if len(s.Files) > 1 {
		line += " from " + showCount(int64(len(s.Files))) + " files"
	}
	line += " into " + s.Instance
	if s.Imported > 0 {
		line += ", " + strings.Join(slices.Compact([]string{a.showTime(s.Oldest), a.showTime(s.Newest)}), " to ")
	}
	return line + "."
}

// noteFiles prints a note for each file that has one.
func (a *app) noteFiles(s importer.Summary, note func(importer.File) string) {
	noted := 0
	for _, file := range s.Files {
		if text := note(file); text != "" {
			if noted++; noted <= namedFiles {
				a.notef("  %s: %s", importer.Name(file.Path), text)
			}
		}
	}
	if noted > namedFiles {
		a.notef("  and likewise %s (--json lists them)", counted(int64(noted-namedFiles), "more file", "more files"))
	}
}

// listLines spells "line 3", or "lines 3, 4, 9, ...".
func listLines(f importer.File) string {
	var numbers []string
	for _, line := range f.UnparsedLines {
		numbers = append(numbers, strconv.FormatInt(line, 10))
	}
	if f.Unparsed > int64(len(numbers)) {
		numbers = append(numbers, "...")
	}
	return plural(len(numbers), "line ", "lines ") + strings.Join(numbers, ", ")
}

// listSyntaxes spells "syslog (1,200), json (3)", the commonest first.
func listSyntaxes(counts map[string]int64) string {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
	for i, name := range names {
		names[i] = fmt.Sprintf("%s (%s)", name, showCount(counts[name]))
	}
	return strings.Join(names, ", ")
}

// printRoles is the result of a dry run.
func (a *app) printRoles(s importer.Summary) error {
	if !s.DryRun || s.Imported == 0 {
		return nil
	}
	t := a.newTable("ROLE", "FIELD", ">ENTRIES", "EXAMPLE")
	for _, name := range importer.RoleNames() {
		if !slices.ContainsFunc(s.Roles, func(r importer.Role) bool { return r.Role == name }) {
			t.add(name, "-", "0", "none found; --"+name+"-field names one")
		}
		for _, r := range s.Roles {
			if r.Role != name {
				continue
			}
			if r.ReadAs != "" && r.ReadAs != r.Example {
				r.Example += " -> " + r.ReadAs
			}
			t.add(name, cmp.Or(r.Field, "(no field)"), showCount(r.Count), r.Example)
		}
	}
	w := bufio.NewWriter(a.stdout)
	fmt.Fprintf(w, "Syntax: %s\n\n", listSyntaxes(s.Syntaxes))
	t.print(w)
	return unlessPipeClosed(w.Flush())
}
