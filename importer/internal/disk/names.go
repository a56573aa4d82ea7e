package disk

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// rotationSuffix is what rotation adds to a name or puts before its extension: a count, or a date with maybe more.
var rotationSuffix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\.\d{1,4}|\.old|\.bak|[-._]\d{4}[-._]?\d\d[-._]?\d\d[-._:T\d]*Z?)$`)
})

// IsPacked reports whether a name is that of a compressed file.
func IsPacked(name string) bool {
	return slices.Contains([]string{".gz", ".zst", ".bz2", ".xz"}, filepath.Ext(name))
}

// Originals returns the names from which packing or rotation may have made a name.
// For app.log.1.gz they are app.log.1 and app.log, and for app-2026-02-10.log it is app.log.
func Originals(name string) []string {
	var names []string
	if IsPacked(name) {
		name = strings.TrimSuffix(name, filepath.Ext(name))
		names = append(names, name)
	}
	for _, extension := range []string{"", filepath.Ext(name)} {
		stem := strings.TrimSuffix(name, extension)
		if at := rotationSuffix().FindStringIndex(stem); at != nil && at[0] > 0 {
			return append(names, stem[:at[0]]+extension)
		}
	}
	return names
}

// IsRotationOf reports whether a name is one that rotation gives to a log's earlier files.
func IsRotationOf(name, log string) bool {
	return strings.HasPrefix(name, Stem(log)) && slices.Contains(Originals(name), log)
}

// IsNumberedLike reports whether two names differ only in their numbers and their packing.
func IsNumberedLike(a, b string) bool {
	words := func(name string) []string {
		if IsPacked(name) {
			name = Stem(name)
		}
		return strings.FieldsFunc(name, unicode.IsDigit)
	}
	return slices.Equal(words(a), words(b))
}

// Stem returns a name without its extension.
func Stem(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }
