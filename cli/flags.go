package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// refuseEmpty catches --flag "$UNSET", which must not pass for the flag's absence.
// Only a cursor may be empty, so that a loop can start with none.
func refuseEmpty(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		if flag.Name != "cursor" && (len(values) == 0 || slices.Contains(values, "")) {
			err = usagef("--%s has an empty value", flag.Name)
		}
	})
	return err
}

// singleFlag takes one value. Whoever repeats it means both values, and would get only the last.
type singleFlag string

func (s *singleFlag) String() string { return string(*s) }
func (s *singleFlag) Type() string   { return "string" }

func (s *singleFlag) Set(text string) error {
	if *s != "" && string(*s) != text {
		return fmt.Errorf("it is already %q, and takes one value", string(*s))
	}
	*s = singleFlag(text)
	return nil
}

// limitFlag is --limit, where 0 is no limit.
type limitFlag int

func addLimitFlag(cmd *cobra.Command, limit *int, usage string) {
	cmd.Flags().VarP((*limitFlag)(limit), "limit", "n", usage)
}

func (l *limitFlag) String() string { return strconv.Itoa(int(*l)) }
func (l *limitFlag) Type() string   { return "N" }

func (l *limitFlag) Set(text string) error {
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return errors.New("want a whole number, 0 or more")
	}
	*l = limitFlag(n)
	return nil
}
