package cli

import (
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
)

// shieldNegations lets a query start with a dash, as in "shardlog count -level:debug": it puts
// a space before such an argument, so that it is not read as flags. What looks more like
// flags gets an error instead, as does any such argument of a command that erases.
func shieldNegations(root *cobra.Command, args []string) ([]string, error) {
	cmd, _, err := root.Find(args)
	if err != nil || cmd.Flags().Lookup("since") == nil {
		return args, nil //nolint:nilerr // cobra reports it
	}
	cmd.InitDefaultHelpFlag()
	args = slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		name, dashed := strings.CutPrefix(args[i], "-")
		if !dashed || name == "" {
			continue
		}
		if long, ok := strings.CutPrefix(name, "-"); ok {
			if flag := cmd.Flag(long); flag != nil && flag.NoOptDefVal == "" {
				i++ // the flag's value
			}
			continue
		}
		if flag := cmd.Flags().ShorthandLookup(name[:1]); flag != nil && strings.Trim(name[1:], "=0123456789") == "" {
			if len(name) == 1 && flag.NoOptDefVal == "" {
				i++
			}
			continue
		}
		switch long, _, _ := strings.Cut(name, "="); {
		case cmd.Flag(long) != nil:
			return nil, usagef("write --%s with two dashes; to exclude that from a search, write 'NOT %s'", long, name)
		case cmd.GroupID != groupRead, looksLikeFlags(name):
			return nil, usagef("unknown flag -%s; to exclude that in a query, write 'NOT %s'", name, name)
		}
		args[i] = " " + args[i]
	}
	return args, nil
}

// looksLikeFlags reports whether what follows a dash is one or two letters, as in -i and -A3,
// or three of the letters that people give to grep, as in -inr.
func looksLikeFlags(name string) bool {
	letters := strings.TrimRight(name, "0123456789")
	if letters == "" || strings.ContainsFunc(letters, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) }) {
		return false
	}
	return len(letters) <= 2 || len(letters) == 3 && strings.Trim(letters, "EFHPRcilnqrvw") == ""
}

// unshield gives back an argument that is not part of a query as it was typed.
func unshield(arg string) string {
	if strings.HasPrefix(arg, " -") {
		return arg[1:]
	}
	return arg
}
