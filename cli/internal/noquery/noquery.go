// Package noquery keeps Bubble Tea from asking the terminal for its colours at start-up.
// That question costs every command a round trip over ssh, swallows type-ahead, and
// waits five seconds on a terminal that does not answer.
//
// Bubble Tea asks from an init function, unless TERM is "dumb". This package imports
// only os, so it is initialised first. A test on a silent terminal guards that order.
package noquery

import "os"

var term, termIsSet = os.LookupEnv("TERM")

func init() { os.Setenv("TERM", "dumb") }

// Restore gives TERM its value back. Call it first thing in main.
func Restore() {
	if termIsSet {
		os.Setenv("TERM", term)
	} else {
		os.Unsetenv("TERM")
	}
}
